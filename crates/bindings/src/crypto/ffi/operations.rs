//! What is done with an asymmetric key: signing, encrypting, agreeing on a secret.

use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr::{null, null_mut};

use foreign_types::ForeignType;
use openssl::bn::BigNum;
use openssl::dh::Dh;
use openssl::pkey::Private;
use openssl_sys::{self as sys, EVP_MD_CTX, EVP_PKEY, EVP_PKEY_CTX, OSSL_PARAM};

use super::key::{Key, context_for};
use super::params::Params;
use super::{Boxed, Outcome, c_string, check, errors, sized_output};

/// Declares functions that have one signature.
macro_rules! alike {
    ($($name:ident),* => $parameters:tt) => {
        unsafe extern "C" {
            $(fn $name $parameters -> c_int;)*
        }
    };
}

alike!(EVP_DigestSignInit_ex, EVP_DigestVerifyInit_ex => (
    context: *mut EVP_MD_CTX,
    inner: *mut *mut EVP_PKEY_CTX,
    digest: *const c_char,
    library: *mut c_void,
    properties: *const c_char,
    key: *mut EVP_PKEY,
    params: *const OSSL_PARAM,
));
alike!(EVP_PKEY_encapsulate_init, EVP_PKEY_decapsulate_init => (context: *mut EVP_PKEY_CTX, params: *const OSSL_PARAM));

/// `EVP_MD_CTX_FLAG_FINALISE`, which spares OpenSSL copying the context to finish with.
const USED_ONCE: c_int = 0x200;

unsafe extern "C" {
    fn EVP_MD_CTX_set_flags(context: *mut EVP_MD_CTX, flags: c_int);
    fn DH_compute_key_padded(secret: *mut u8, peer: *const sys::BIGNUM, own: *mut sys::DH) -> c_int;
    fn EVP_PKEY_encapsulate(
        context: *mut EVP_PKEY_CTX,
        wrapped: *mut u8,
        wrapped_size: *mut usize,
        secret: *mut u8,
        secret_size: *mut usize,
    ) -> c_int;
    fn EVP_PKEY_decapsulate(
        context: *mut EVP_PKEY_CTX,
        secret: *mut u8,
        size: *mut usize,
        wrapped: *const u8,
        length: usize,
    ) -> c_int;
}

type Start = unsafe extern "C" fn(*mut EVP_PKEY_CTX) -> c_int;
type Apply = unsafe extern "C" fn(*mut EVP_PKEY_CTX, *mut u8, *mut usize, *const u8, usize) -> c_int;

fn started(key: &Key, start: Start, params: &Params) -> Outcome<Boxed<EVP_PKEY_CTX>> {
    let context = context_for(key)?;
    // SAFETY: a live context and list.
    unsafe {
        check(start(context.as_ptr()))?;
        params.apply_to(context.as_ptr())?;
    }
    Ok(context)
}

unsafe extern "C" fn start_decapsulating(context: *mut EVP_PKEY_CTX) -> c_int {
    // SAFETY: the caller's live context.
    unsafe { EVP_PKEY_decapsulate_init(context, null()) }
}

unsafe extern "C" fn start_encapsulating(context: *mut EVP_PKEY_CTX) -> c_int {
    // SAFETY: the caller's live context.
    unsafe { EVP_PKEY_encapsulate_init(context, null()) }
}

/// An operation from bytes to bytes, with no hashing. Numbered as in `lib/bindings/crypto.d.ts`.
pub fn apply(operation: u32, key: &Key, params: &Params, data: &[u8]) -> Outcome<Vec<u8>> {
    let (start, apply): (Start, Apply) = match operation {
        0 => (sys::EVP_PKEY_encrypt_init, sys::EVP_PKEY_encrypt),
        1 => (sys::EVP_PKEY_decrypt_init, sys::EVP_PKEY_decrypt),
        2 => (sys::EVP_PKEY_sign_init, sys::EVP_PKEY_sign),
        3 => (sys::EVP_PKEY_verify_recover_init, sys::EVP_PKEY_verify_recover),
        _ => (start_decapsulating, EVP_PKEY_decapsulate),
    };
    let context = started(key, start, params)?;
    // SAFETY: `sized_output` gives a buffer with its size.
    sized_output(|output, size| unsafe { apply(context.as_ptr(), output, size, data.as_ptr(), data.len()) })
}

fn verdict(status: c_int) -> bool {
    errors::clear();
    status == 1
}

pub fn verify_digest(key: &Key, params: &Params, digest: &[u8], signature: &[u8]) -> Outcome<bool> {
    let context = started(key, sys::EVP_PKEY_verify_init, params)?;
    // SAFETY: each pointer comes with its length.
    Ok(verdict(unsafe {
        sys::EVP_PKEY_verify(context.as_ptr(), signature.as_ptr(), signature.len(), digest.as_ptr(), digest.len())
    }))
}

fn started_on_message(key: &Key, digest: Option<&str>, params: &Params, signs: bool) -> Outcome<Boxed<EVP_MD_CTX>> {
    let start = if signs { EVP_DigestSignInit_ex } else { EVP_DigestVerifyInit_ex };
    let (digest, mut inner) = (digest.map(c_string).transpose()?, null_mut());
    let digest = digest.as_ref().map_or(null(), |name: &CString| name.as_ptr());
    // SAFETY: live objects; `inner` belongs to the context.
    unsafe {
        let context = Boxed::new(sys::EVP_MD_CTX_new(), sys::EVP_MD_CTX_free)?;
        check(start(context.as_ptr(), &mut inner, digest, null_mut(), null(), key.as_ptr(), null()))?;
        params.apply_to(inner)?;
        EVP_MD_CTX_set_flags(context.as_ptr(), USED_ONCE);
        Ok(context)
    }
}

pub fn sign(key: &Key, digest: Option<&str>, params: &Params, data: &[u8]) -> Outcome<Vec<u8>> {
    let context = started_on_message(key, digest, params, true)?;
    // SAFETY: `sized_output` gives a buffer with its size.
    sized_output(|output, size| unsafe {
        sys::EVP_DigestSign(context.as_ptr(), output, size, data.as_ptr(), data.len())
    })
}

pub fn verify(key: &Key, digest: Option<&str>, params: &Params, data: &[u8], signature: &[u8]) -> Outcome<bool> {
    let context = started_on_message(key, digest, params, false)?;
    // SAFETY: each pointer comes with its length.
    Ok(verdict(unsafe {
        sys::EVP_DigestVerify(context.as_ptr(), signature.as_ptr(), signature.len(), data.as_ptr(), data.len())
    }))
}

pub fn agree(key: &Key, peer: &Key, params: &Params) -> Outcome<Vec<u8>> {
    let context = started(key, sys::EVP_PKEY_derive_init, params)?;
    // SAFETY: live objects, and `sized_output` gives a buffer with its size.
    unsafe {
        check(sys::EVP_PKEY_derive_set_peer(context.as_ptr(), peer.as_ptr()))?;
        sized_output(|output, size| sys::EVP_PKEY_derive(context.as_ptr(), output, size))
    }
}

/// As long as the prime. The crate's `compute_key` puts a short secret's zeros at the wrong end.
pub fn padded_secret(own: &Dh<Private>, peer: &BigNum) -> Outcome<Vec<u8>> {
    let mut secret = vec![0; own.prime_p().num_bytes() as usize];
    // SAFETY: live objects, and OpenSSL writes as many bytes as the prime has.
    check(unsafe { DH_compute_key_padded(secret.as_mut_ptr(), peer.as_ptr(), own.as_ptr()) })?;
    Ok(secret)
}

/// The shared secret, and what is sent to the key's owner.
pub fn encapsulate(key: &Key, params: &Params) -> Outcome<(Vec<u8>, Vec<u8>)> {
    let context = started(key, start_encapsulating, params)?;
    let (mut wrapped_size, mut secret_size) = (0, 0);
    // SAFETY: the first call gives the sizes, and the second fills buffers of those sizes.
    unsafe {
        check(EVP_PKEY_encapsulate(context.as_ptr(), null_mut(), &mut wrapped_size, null_mut(), &mut secret_size))?;
        let (mut wrapped, mut secret) = (vec![0; wrapped_size], vec![0; secret_size]);
        check(EVP_PKEY_encapsulate(
            context.as_ptr(),
            wrapped.as_mut_ptr(),
            &mut wrapped_size,
            secret.as_mut_ptr(),
            &mut secret_size,
        ))?;
        wrapped.truncate(wrapped_size);
        secret.truncate(secret_size);
        Ok((secret, wrapped))
    }
}
