//! Stands in for two functions that V8 reaches, which take long over an answer that hardly matters.

use std::cell::Cell;
use std::ffi::c_int;
use std::sync::LazyLock;

use libc::{pthread_attr_t, pthread_t};

type GetAttributes = unsafe extern "C" fn(pthread_t, *mut pthread_attr_t) -> c_int;

/// The first isolate's call finds it. Later, `dlsym` could wait for an addon that is loading and waits for the caller.
static ORIGINAL: LazyLock<Option<GetAttributes>> = LazyLock::new(|| {
    // SAFETY: the next function of this name is glibc's.
    unsafe { std::mem::transmute(libc::dlsym(libc::RTLD_NEXT, c"pthread_getattr_np".as_ptr())) }
});

thread_local! {
    static REFUSES_NEXT: Cell<bool> = const { Cell::new(false) };
}

/// A new isolate asks where its thread's stack starts. For the main thread glibc reads all of `/proc/self/maps`, and V8
/// then takes `__libc_stack_end` instead, as it does if the call fails. So that one call fails.
pub(crate) fn with_stack_unasked<T>(make_isolate: impl FnOnce() -> T) -> T {
    // SAFETY: neither call has conditions.
    REFUSES_NEXT.set(unsafe { libc::gettid() == libc::getpid() });
    let isolate = make_isolate();
    REFUSES_NEXT.set(false);
    isolate
}

#[unsafe(no_mangle)]
unsafe extern "C" fn pthread_getattr_np(thread: pthread_t, attributes: *mut pthread_attr_t) -> c_int {
    match *ORIGINAL {
        // SAFETY: the arguments are the caller's.
        Some(original) if !REFUSES_NEXT.take() => unsafe { original(thread, attributes) },
        _ => libc::ENOTSUP,
    }
}

/// Abseil's `UnscaledCycleClock::Frequency`. The first thread to wait for one of V8's mutexes would measure it, by
/// sleeping for 3 ms, or up to 255 on a busy machine. It only says how often a waiter's priority is read again.
#[cfg(target_arch = "x86_64")]
#[cfg_attr(shared_v8, unsafe(export_name = env!("CYCLE_FREQUENCY_SYMBOL")))]
#[cfg_attr(not(shared_v8), unsafe(export_name = "_ZN4absl13base_internal18UnscaledCycleClock9FrequencyEv"))]
extern "C" fn cycles_per_second() -> f64 {
    3e9
}
