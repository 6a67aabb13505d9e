//! The words for OpenSSL's packed error codes.

use std::ffi::{c_char, c_ulong};

use openssl_sys as sys;

use super::borrow_text;

pub const LIBRARY_SSL: i32 = 20;

unsafe extern "C" {
    fn ERR_error_string_n(code: c_ulong, text: *mut c_char, room: usize);
}

#[inline]
pub fn clear() {
    // SAFETY: no arguments.
    unsafe { sys::ERR_clear_error() }
}

/// `error:1C800064:Provider routines::bad decrypt`.
pub fn describe(code: c_ulong) -> String {
    sys::init();
    let mut text = [0; 256];
    // SAFETY: OpenSSL writes a C string of at most the given length.
    unsafe {
        ERR_error_string_n(code, text.as_mut_ptr(), text.len());
        borrow_text(text.as_ptr()).unwrap_or_default().to_owned()
    }
}

pub fn library(code: c_ulong) -> Option<&'static str> {
    // SAFETY: the result is null or static; no provider is ever unloaded.
    unsafe { borrow_text(sys::ERR_lib_error_string(code)) }
}

pub fn reason(code: c_ulong) -> Option<&'static str> {
    // SAFETY: as in `library`.
    unsafe { borrow_text(sys::ERR_reason_error_string(code)) }
}
