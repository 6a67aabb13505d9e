//! A runtime's memory: its limits, what it shares with others, and its collections.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};

const MEBIBYTE: f64 = (1 << 20) as f64;
/// Native code runs in this part of a thread's stack, below the deepest script.
const NATIVE_STACK: usize = 512 << 10;

/// In MiB. NaN leaves a limit to V8.
#[derive(Clone, Copy)]
pub struct Limits {
    pub young: f64,
    pub old: f64,
    pub code: f64,
    pub stack: f64,
}

fn bytes(mebibytes: f64) -> usize {
    (mebibytes * MEBIBYTE) as usize
}

impl Limits {
    /// Fills in V8's choices for a machine with this much memory, and raises what V8 could not start with.
    pub fn completed(self, memory: u64) -> Self {
        let defaults = v8::CreateParams::default().heap_limits_from_system_memory(memory, 0);
        let choose = |given: f64, least: f64, most: f64, default: usize| {
            if given.is_nan() { default as f64 / MEBIBYTE } else { given.clamp(least, most) }
        };
        Self {
            young: choose(self.young, 1.0, 3072.0, defaults.max_young_generation_size_in_bytes()),
            old: choose(self.old, 2.0, 1e7, defaults.max_old_generation_size_in_bytes()),
            code: choose(self.code, 4.0, 2048.0, defaults.code_range_size_in_bytes()),
            stack: choose(self.stack, 0.25, 4096.0, bytes(4.0)),
        }
    }

    pub fn thread_stack_size(&self) -> usize {
        bytes(self.stack) + NATIVE_STACK
    }

    pub fn parameters(&self) -> v8::CreateParams {
        v8::CreateParams::default()
            .set_max_young_generation_size_in_bytes(bytes(self.young))
            .set_max_old_generation_size_in_bytes(bytes(self.old))
            .set_code_range_size_in_bytes(bytes(self.code))
    }

    /// Call this near the top of a thread of [`thread_stack_size`](Self::thread_stack_size).
    pub fn limit_stack(&self, isolate: &mut v8::Isolate) {
        unsafe extern "C" {
            /// The crate offers only the limit in `CreateParams`, which V8 overwrites as it starts.
            #[link_name = "_ZN2v87Isolate13SetStackLimitEm"]
            fn set_stack_limit(isolate: v8::UnsafeRawIsolatePtr, lowest_address: usize);
        }
        let here = 0u8;
        // SAFETY: V8 only compares with this address, which lies inside the thread's stack.
        unsafe { set_stack_limit(isolate.as_raw_isolate_ptr(), (&raw const here).addr() - bytes(self.stack)) }
    }
}

/// Ends the process with the words and the signal that operators' tools look for.
pub(crate) unsafe extern "C" fn on_out_of_memory(location: *const c_char, details: &v8::OomDetails) {
    // SAFETY: V8 passes a C string, or null.
    let location = if location.is_null() { c"" } else { unsafe { CStr::from_ptr(location) } }.to_string_lossy();
    let what = if details.is_heap_oom { "JavaScript heap" } else { "process" };
    let line = format!("FATAL ERROR: {location} Allocation failed - {what} out of memory\n");
    let _ = rondo_reactor::sys::process::write_standard(true, line.as_bytes());
    std::process::abort()
}

/// The memory of a buffer, on its way to another runtime.
#[derive(Clone)]
pub struct BufferMemory(pub v8::SharedRef<v8::BackingStore>);

// SAFETY: a backing store's count is atomic, and V8 lets any thread use and release it.
unsafe impl Send for BufferMemory {}

/// Hears of a collection's kind, before it (`false`) and after (`true`). It must not touch the heap's objects.
pub type CollectionObserver = fn(&mut v8::Isolate, v8::GCType, bool);

thread_local! {
    static OBSERVER: Cell<Option<CollectionObserver>> = const { Cell::new(None) };
}

pub fn observe_collections(isolate: &mut v8::Isolate, observer: CollectionObserver) {
    extern "C" fn tell(
        isolate: v8::UnsafeRawIsolatePtr,
        kind: v8::GCType,
        _: v8::GCCallbackFlags,
        is_after: *mut c_void,
    ) {
        // SAFETY: V8 passes the isolate that runs on this thread.
        let mut isolate = unsafe { v8::Isolate::from_raw_isolate_ptr(isolate) };
        if let Some(observer) = OBSERVER.get() {
            observer(&mut isolate, kind, !is_after.is_null());
        }
    }
    if OBSERVER.replace(Some(observer)).is_none() {
        isolate.add_gc_prologue_callback(tell, std::ptr::null_mut(), v8::GCType::kGCTypeAll);
        isolate.add_gc_epilogue_callback(tell, std::ptr::dangling_mut(), v8::GCType::kGCTypeAll);
    }
}

/// Calls `listener` after each collection. It must not touch the heap.
pub fn after_collections(isolate: &mut v8::Isolate, listener: fn()) {
    extern "C" fn tell(_: v8::UnsafeRawIsolatePtr, _: v8::GCType, _: v8::GCCallbackFlags, listener: *mut c_void) {
        // SAFETY: it is the pointer that was given below.
        unsafe { std::mem::transmute::<*mut c_void, fn()>(listener)() }
    }
    isolate.add_gc_epilogue_callback(tell, listener as *mut c_void, v8::GCType::kGCTypeAll);
}
