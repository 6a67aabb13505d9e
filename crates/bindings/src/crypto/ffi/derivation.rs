//! Key derivation functions and MACs, by name.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::{null, null_mut};

use openssl_sys::OSSL_PARAM;

use super::params::Params;
use super::{Boxed, Outcome, c_string, check, sized_output};

unsafe extern "C" {
    fn EVP_KDF_fetch(library: *mut c_void, name: *const c_char, properties: *const c_char) -> *mut c_void;
    fn EVP_KDF_free(function: *mut c_void);
    fn EVP_KDF_CTX_new(function: *mut c_void) -> *mut c_void;
    fn EVP_KDF_CTX_free(context: *mut c_void);
    fn EVP_KDF_derive(context: *mut c_void, output: *mut u8, length: usize, params: *const OSSL_PARAM) -> c_int;
    fn EVP_MAC_fetch(library: *mut c_void, name: *const c_char, properties: *const c_char) -> *mut c_void;
    fn EVP_MAC_free(function: *mut c_void);
    fn EVP_MAC_CTX_new(function: *mut c_void) -> *mut c_void;
    fn EVP_MAC_CTX_free(context: *mut c_void);
    fn EVP_MAC_init(context: *mut c_void, key: *const u8, length: usize, params: *const OSSL_PARAM) -> c_int;
    fn EVP_MAC_update(context: *mut c_void, data: *const u8, length: usize) -> c_int;
    fn EVP_MAC_final(context: *mut c_void, output: *mut u8, written: *mut usize, room: usize) -> c_int;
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

/// A MAC under way.
pub struct Mac(Boxed<c_void>);

impl Mac {
    pub fn start(name: &str, params: &Params, key: &[u8]) -> Outcome<Self> {
        let (name, params) = (c_string(name)?, params.build()?);
        // SAFETY: live objects, and the key comes with its length. The context keeps its function alive.
        unsafe {
            let function = Boxed::new(EVP_MAC_fetch(null_mut(), name.as_ptr(), null()), EVP_MAC_free)?;
            let context = Boxed::new(EVP_MAC_CTX_new(function.as_ptr()), EVP_MAC_CTX_free)?;
            check(EVP_MAC_init(context.as_ptr(), key.as_ptr(), key.len(), params.as_ptr()))?;
            Ok(Self(context))
        }
    }

    pub fn absorb(&mut self, data: &[u8]) -> Outcome {
        // SAFETY: a started context, and the data comes with its length.
        check(unsafe { EVP_MAC_update(self.0.as_ptr(), data.as_ptr(), data.len()) })
    }

    pub fn finish(self) -> Outcome<Vec<u8>> {
        // SAFETY: `sized_output` gives a buffer with its size.
        sized_output(|output, size| unsafe { EVP_MAC_final(self.0.as_ptr(), output, size, *size) })
    }
}
