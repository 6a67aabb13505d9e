//! Safe wrappers for the parts of OpenSSL 3 that the `openssl` crate lacks. Only 3.0's symbols are linked.

#![allow(unsafe_code)]

pub mod digest;
pub mod errors;

use std::ffi::{CStr, CString, c_char, c_int};
use std::ptr::NonNull;

use rondo_engine::Error;

use super::{Failure, Outcome};

/// An object that OpenSSL allocated, with the function that frees it.
pub struct Boxed<T> {
    pointer: NonNull<T>,
    free: unsafe extern "C" fn(*mut T),
}

// SAFETY: an OpenSSL object may move between threads as long as one uses it at a time.
unsafe impl<T> Send for Boxed<T> {}

impl<T> Boxed<T> {
    /// Null is OpenSSL's failure.
    ///
    /// # Safety
    /// `pointer` is null or owned by the caller, and `free` is what frees it.
    unsafe fn new(pointer: *mut T, free: unsafe extern "C" fn(*mut T)) -> Outcome<Self> {
        NonNull::new(pointer).map(|pointer| Self { pointer, free }).ok_or_else(Failure::queued)
    }

    fn as_ptr(&self) -> *mut T {
        self.pointer.as_ptr()
    }
}

impl<T> Drop for Boxed<T> {
    fn drop(&mut self) {
        // SAFETY: see `new`.
        unsafe { (self.free)(self.as_ptr()) }
    }
}

#[inline]
fn check(status: c_int) -> Outcome {
    if status > 0 { Ok(()) } else { Err(Failure::queued()) }
}

fn c_string(text: &str) -> Outcome<CString> {
    CString::new(text).map_err(|_| Error::wrong_type("a string without null bytes").into())
}

/// # Safety
/// `text` is null, or a C string that lives for `'a`.
unsafe fn borrow_text<'a>(text: *const c_char) -> Option<&'a str> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str().ok()).flatten()
}
