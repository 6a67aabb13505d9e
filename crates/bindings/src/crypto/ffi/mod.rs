//! Safe wrappers for the parts of OpenSSL 3 that the `openssl` crate lacks. Only 3.0's symbols are linked.

#![allow(unsafe_code)]

pub mod checks;
pub mod cipher;
pub mod derivation;
pub mod digest;
pub mod errors;
pub mod key;
pub mod names;
pub mod operations;
pub mod params;

use std::ffi::{CStr, CString, c_char, c_int};
use std::ptr::NonNull;

use openssl_sys as sys;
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

fn c_int_length(bytes: &[u8]) -> Outcome<c_int> {
    c_int::try_from(bytes.len()).map_err(|_| Error::out_of_range("data is too big").into())
}

/// OpenSSL's way with output: a first call without a buffer learns the size, and a second fills one.
fn sized_output(mut call: impl FnMut(*mut u8, &mut usize) -> c_int) -> Outcome<Vec<u8>> {
    let mut size = 0;
    check(call(std::ptr::null_mut(), &mut size))?;
    output_within(size, call)
}

fn output_within(mut size: usize, call: impl FnOnce(*mut u8, &mut usize) -> c_int) -> Outcome<Vec<u8>> {
    let mut output = vec![0; size];
    check(call(output.as_mut_ptr(), &mut size))?;
    output.truncate(size);
    Ok(output)
}

/// What `write` puts into a BIO.
fn written_by(write: impl FnOnce(*mut sys::BIO) -> c_int) -> Outcome<Vec<u8>> {
    // SAFETY: the BIO is new, and its contents are copied before it is freed.
    unsafe {
        let output = Boxed::new(sys::BIO_new(sys::BIO_s_mem()), sys::BIO_free_all)?;
        check(write(output.as_ptr()))?;
        let mut start = std::ptr::null_mut();
        let length = sys::BIO_get_mem_data(output.as_ptr(), &mut start);
        Ok(if length > 0 { std::slice::from_raw_parts(start.cast(), length as usize).to_vec() } else { Vec::new() })
    }
}

/// Nearly every operation starts from a name, so this is also where the library is initialised.
fn c_string(text: &str) -> Outcome<CString> {
    sys::init();
    CString::new(text).map_err(|_| Error::wrong_type("a string without null bytes").into())
}

/// # Safety
/// `text` is null, or a C string that lives for `'a`.
unsafe fn borrow_text<'a>(text: *const c_char) -> Option<&'a str> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str().ok()).flatten()
}
