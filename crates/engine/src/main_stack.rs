//! Spares the first isolate a reading of all of `/proc/self/maps`.
//!
//! glibc reads that to answer `pthread_getattr_np` for the main thread, and V8 then ignores the answer in favour of
//! `__libc_stack_end`, as it does if the call fails. So for that one question, it fails.

use std::cell::Cell;
use std::ffi::c_int;

use libc::{pthread_attr_t, pthread_t};

thread_local! {
    static REFUSES_NEXT: Cell<bool> = const { Cell::new(false) };
}

/// Runs `make_isolate`, within which V8 asks where this thread's stack starts.
pub(crate) fn unasked<T>(make_isolate: impl FnOnce() -> T) -> T {
    // SAFETY: neither call has conditions.
    REFUSES_NEXT.set(unsafe { libc::gettid() == libc::getpid() });
    let isolate = make_isolate();
    REFUSES_NEXT.set(false);
    isolate
}

#[unsafe(no_mangle)]
unsafe extern "C" fn pthread_getattr_np(thread: pthread_t, attributes: *mut pthread_attr_t) -> c_int {
    type Original = unsafe extern "C" fn(pthread_t, *mut pthread_attr_t) -> c_int;
    if REFUSES_NEXT.take() {
        return libc::ENOTSUP;
    }
    // SAFETY: the next function of this name is glibc's, and the arguments are the caller's.
    unsafe {
        let original: Option<Original> =
            std::mem::transmute(libc::dlsym(libc::RTLD_NEXT, c"pthread_getattr_np".as_ptr()));
        original.map_or(libc::ENOSYS, |original| original(thread, attributes))
    }
}
