//! Allocates the bytes of `ArrayBuffer`s, and has dead ones collected while they are still in the processor's cache.
//!
//! Left alone, V8 scavenges after 64 MiB of new buffers, and at that same mark starts a full collection. A program
//! that streams data would cycle through twice that much cold memory, and mark its whole heap each time round.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::time::Instant;

use rondo_reactor::sys::memory::advise_on_block;

use crate::hidden;

/// How many bytes of new buffers bring on a scavenge. It starts low, since each page costs a fault when first used.
const FIRST_BUDGET: f64 = (1 << 20) as f64;
const USUAL_BUDGET: f64 = (4 << 20) as f64;
/// This keeps clear of V8's own mark.
const MOST_BUDGET: f64 = (48 << 20) as f64;
/// A scavenge is too dear unless it comes after this many bytes for each second that it takes.
const BYTES_PER_SECOND: f64 = 40e9;
/// A larger array of zeros may well be written only here and there, so it gets no huge pages.
const LARGEST_DENSE: usize = 128 << 20;

thread_local! {
    static ISOLATE: RefCell<Option<v8::IsolateHandle>> = const { RefCell::new(None) };
    static BUDGET: Cell<f64> = const { Cell::new(FIRST_BUDGET) };
    /// What is left of the budget. At zero, a scavenge has been asked for.
    static LEFT: Cell<usize> = const { Cell::new(FIRST_BUDGET as usize) };
    static IS_MARKING: Cell<bool> = const { Cell::new(false) };
    static SKIPS_ZEROING: Cell<bool> = const { Cell::new(false) };
}

pub(crate) fn allocator() -> v8::UniqueRef<v8::Allocator> {
    unsafe extern "C" fn allocate(_: &(), length: usize) -> *mut c_void {
        count_young_memory(length);
        // SAFETY: V8 checks for null.
        let block = unsafe { if SKIPS_ZEROING.take() { libc::malloc(length) } else { libc::calloc(length, 1) } };
        if length <= LARGEST_DENSE { advise_on_block(block, length) } else { block }
    }
    unsafe extern "C" fn allocate_uninitialized(_: &(), length: usize) -> *mut c_void {
        count_young_memory(length);
        // SAFETY: as above.
        advise_on_block(unsafe { libc::malloc(length) }, length)
    }
    unsafe extern "C" fn free(_: &(), start: *mut c_void, _: usize) {
        // SAFETY: V8 gives back, once, what it got above.
        unsafe { libc::free(start) }
    }
    unsafe extern "C" fn drop(_: *const ()) {}
    // SAFETY: the functions have no state, so any thread may call them at any time.
    unsafe { v8::new_rust_allocator(&(), &v8::RustAllocatorVtable { allocate, allocate_uninitialized, free, drop }) }
}

/// Call this on the thread of an isolate that was given [`allocator`].
pub(crate) fn watch(isolate: &mut v8::Isolate) {
    extern "C" fn on_marking(_: v8::UnsafeRawIsolatePtr, _: v8::GCType, _: v8::GCCallbackFlags, _: *mut c_void) {
        IS_MARKING.set(true);
    }
    extern "C" fn on_collected(_: v8::UnsafeRawIsolatePtr, kind: v8::GCType, _: v8::GCCallbackFlags, _: *mut c_void) {
        // Buffers may be outliving the scavenges, and so need longer to die young.
        let is_after_marking = kind == v8::GCType::kGCTypeMarkSweepCompact && IS_MARKING.take();
        renew_budget(if is_after_marking { 2.0 } else { 1.0 });
    }
    let collections = v8::GCType::kGCTypeScavenge | v8::GCType::kGCTypeMarkSweepCompact;
    isolate.add_gc_prologue_callback(on_marking, std::ptr::null_mut(), v8::GCType::kGCTypeIncrementalMarking);
    isolate.add_gc_epilogue_callback(on_collected, std::ptr::null_mut(), collections);
    ISOLATE.set(Some(isolate.thread_safe_handle()));
}

/// Like `ArrayBuffer::new`.
///
/// # Safety
/// The caller must write every byte before anything reads it.
pub(crate) unsafe fn unzeroed<'s>(scope: &crate::Scope<'s, '_>, length: usize) -> v8::Local<'s, v8::ArrayBuffer> {
    SKIPS_ZEROING.set(true);
    let buffer = v8::ArrayBuffer::new(scope, length);
    SKIPS_ZEROING.set(false);
    buffer
}

/// Takes from the budget the length of a new buffer, or of other memory that is freed when a young object dies.
#[inline]
pub fn count_young_memory(length: usize) {
    let left = LEFT.replace(LEFT.get().saturating_sub(length));
    if left > 0 && left <= length {
        // An interrupt is served where V8 itself may collect.
        ISOLATE.with_borrow(|it| it.as_ref().map(|it| it.request_interrupt(on_budget_spent, std::ptr::null_mut())));
    }
}

fn renew_budget(factor: f64) {
    BUDGET.set((BUDGET.get() * factor).min(MOST_BUDGET));
    LEFT.set(BUDGET.get() as usize);
}

unsafe extern "C" fn on_budget_spent(isolate: v8::UnsafeRawIsolatePtr, _: *mut c_void) {
    // V8 would finish its marking in one pause rather than scavenge.
    if LEFT.get() > 0 || IS_MARKING.get() {
        return;
    }
    let start = Instant::now();
    // SAFETY: the isolate runs on this thread, and is serving an interrupt.
    unsafe { collect(isolate, NEW_SPACE) };
    let wanted = USUAL_BUDGET.max(start.elapsed().as_secs_f64() * BYTES_PER_SECOND);
    renew_budget(if wanted > BUDGET.get() { 1.125 } else { 0.96 });
}

/// Collects the whole heap, keeps the freed pages, and lets it grow as a new one may. V8 also drops the pending work of
/// the current context, so that must be one in which nothing has run.
pub fn collect_garbage(scope: &mut crate::Scope) {
    const NO_DEPENDANTS: i32 = 0;
    unsafe extern "C" {
        #[link_name = "_ZN2v87Isolate27ContextDisposedNotificationENS_17ContextDependantsE"]
        fn context_disposed(isolate: v8::UnsafeRawIsolatePtr, dependants: i32);
    }
    // SAFETY: whoever holds a scope may allocate, and so collect.
    unsafe {
        collect(scope.as_raw_isolate_ptr(), OLD_SPACE);
        context_disposed(scope.as_raw_isolate_ptr(), NO_DEPENDANTS);
    }
}

const NEW_SPACE: i32 = 1;
const OLD_SPACE: i32 = 2;

/// V8's API offers this only to tests, so it calls `Heap::CollectGarbage`.
unsafe fn collect(isolate: v8::UnsafeRawIsolatePtr, space: i32) {
    const EXTERNAL_MEMORY_PRESSURE: i32 = 7;
    let mut heap = std::ptr::null_mut();
    // SAFETY: the arguments are those of V8's own call in `AllocateExternalBackingStore`; its defaults are zeros.
    unsafe {
        hidden::find_heap(&raw mut heap, isolate);
        hidden::collect_garbage(heap, space, EXTERNAL_MEMORY_PRESSURE, 0, 0, 0);
    }
}
