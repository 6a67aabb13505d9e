//! Key derivation functions and MACs, by name.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::{null, null_mut};

use openssl_sys::OSSL_PARAM;

use super::params::Params;
use super::{Boxed, Outcome, c_string, check};

unsafe extern "C" {
    fn EVP_KDF_fetch(library: *mut c_void, name: *const c_char, properties: *const c_char) -> *mut c_void;
    fn EVP_KDF_free(function: *mut c_void);
    fn EVP_KDF_CTX_new(function: *mut c_void) -> *mut c_void;
    fn EVP_KDF_CTX_free(context: *mut c_void);
    fn EVP_KDF_derive(context: *mut c_void, output: *mut u8, length: usize, params: *const OSSL_PARAM) -> c_int;
    fn EVP_Q_mac(
        library: *mut c_void,
        name: *const c_char,
        properties: *const c_char,
        inner_algorithm: *const c_char,
        params: *const OSSL_PARAM,
        key: *const u8,
        key_length: usize,
        data: *const u8,
        data_length: usize,
        output: *mut u8,
        room: usize,
        written: *mut usize,
    ) -> *mut u8;
}

pub fn derive(name: &str, params: &Params, length: usize) -> Outcome<Vec<u8>> {
    let (name, params, mut output) = (c_string(name)?, params.build()?, vec![0; length]);
    // SAFETY: live objects, and room for `length` bytes.
    unsafe {
        let function = Boxed::new(EVP_KDF_fetch(null_mut(), name.as_ptr(), null()), EVP_KDF_free)?;
        let context = Boxed::new(EVP_KDF_CTX_new(function.as_ptr()), EVP_KDF_CTX_free)?;
        if length > 0 {
            check(EVP_KDF_derive(context.as_ptr(), output.as_mut_ptr(), length, params.as_ptr()))?;
        }
    }
    Ok(output)
}

pub fn mac(name: &str, params: &Params, key: &[u8], data: &[u8], room: usize) -> Outcome<Vec<u8>> {
    let (name, params, mut output, mut written) = (c_string(name)?, params.build()?, vec![0; room], 0);
    // SAFETY: each pointer comes with its length.
    let result = unsafe {
        EVP_Q_mac(
            null_mut(),
            name.as_ptr(),
            null(),
            null(),
            params.as_ptr(),
            key.as_ptr(),
            key.len(),
            data.as_ptr(),
            data.len(),
            output.as_mut_ptr(),
            room,
            &mut written,
        )
    };
    check((!result.is_null()).into())?;
    output.truncate(written);
    Ok(output)
}
