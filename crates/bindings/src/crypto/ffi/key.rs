//! Asymmetric keys: making them, taking them apart, reading and writing them.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::{null, null_mut};

use foreign_types::ForeignType;
use openssl::bn::BigNum;
use openssl::pkey::{PKey, Private, Public};
use openssl::x509::X509;
use openssl_sys::{self as sys, BIGNUM, EVP_PKEY, EVP_PKEY_CTX, OSSL_PARAM};

use super::cipher::Cipher;
use super::params::Params;
use super::{Boxed, Outcome, borrow_text, c_int_length, c_string, check, errors, output_within, sized_output};

/// A key of any kind. Whether it has a private part is known to JavaScript, and checked by OpenSSL.
pub type Key = PKey<Private>;

const PUBLIC_KEY: c_int = 0x86;
const KEY_PAIR: c_int = 0x87;
const KEY_PARAMETERS: c_int = 0x84;

unsafe extern "C" {
    fn EVP_PKEY_CTX_new_from_name(
        library: *mut c_void,
        name: *const c_char,
        properties: *const c_char,
    ) -> *mut EVP_PKEY_CTX;
    fn EVP_PKEY_generate(context: *mut EVP_PKEY_CTX, key: *mut *mut EVP_PKEY) -> c_int;
    fn EVP_PKEY_fromdata_init(context: *mut EVP_PKEY_CTX) -> c_int;
    fn EVP_PKEY_fromdata(
        context: *mut EVP_PKEY_CTX,
        key: *mut *mut EVP_PKEY,
        selection: c_int,
        params: *mut OSSL_PARAM,
    ) -> c_int;
    fn EVP_PKEY_get0_type_name(key: *const EVP_PKEY) -> *const c_char;
    fn EVP_PKEY_get_bn_param(key: *const EVP_PKEY, name: *const c_char, number: *mut *mut BIGNUM) -> c_int;
    fn EVP_PKEY_get_octet_string_param(
        key: *const EVP_PKEY,
        name: *const c_char,
        output: *mut u8,
        room: usize,
        written: *mut usize,
    ) -> c_int;
    fn EVP_PKEY_get_utf8_string_param(
        key: *const EVP_PKEY,
        name: *const c_char,
        output: *mut u8,
        room: usize,
        written: *mut usize,
    ) -> c_int;
    fn EVP_PKEY_pairwise_check(context: *mut EVP_PKEY_CTX) -> c_int;
    fn EVP_PKEY_public_check_quick(context: *mut EVP_PKEY_CTX) -> c_int;
    fn OSSL_ENCODER_CTX_new_for_pkey(
        key: *const EVP_PKEY,
        selection: c_int,
        format: *const c_char,
        structure: *const c_char,
        properties: *const c_char,
    ) -> *mut c_void;
    fn PEM_write_bio_PrivateKey_traditional(
        output: *mut sys::BIO,
        key: *const EVP_PKEY,
        cipher: *const sys::EVP_CIPHER,
        passphrase: *const u8,
        length: c_int,
        ask: sys::pem_password_cb,
        argument: *mut c_void,
    ) -> c_int;
    fn PEM_read_bio_X509_AUX(
        input: *mut sys::BIO,
        reused: *mut c_void,
        ask: *const c_void,
        argument: *const c_char,
    ) -> *mut sys::X509;
    fn OSSL_ENCODER_CTX_free(encoder: *mut c_void);
    fn OSSL_ENCODER_CTX_set_cipher(encoder: *mut c_void, name: *const c_char, properties: *const c_char) -> c_int;
    fn OSSL_ENCODER_CTX_set_passphrase(encoder: *mut c_void, passphrase: *const u8, length: usize) -> c_int;
    fn OSSL_ENCODER_to_bio(encoder: *mut c_void, output: *mut sys::BIO) -> c_int;
}

/// # Safety
/// `key` is null or owned by the caller.
unsafe fn adopt(key: *mut EVP_PKEY) -> Outcome<Key> {
    check((!key.is_null()).into())?;
    // SAFETY: the caller's promise.
    Ok(unsafe { Key::from_ptr(key) })
}

pub fn from_public(key: PKey<Public>) -> Key {
    // SAFETY: the reference moves from one wrapper to the other.
    unsafe { Key::from_ptr(std::mem::ManuallyDrop::new(key).as_ptr()) }
}

fn context_for_kind(kind: &str) -> Outcome<Boxed<EVP_PKEY_CTX>> {
    let kind = c_string(kind)?;
    // SAFETY: a C string; the context is new.
    unsafe { Boxed::new(EVP_PKEY_CTX_new_from_name(null_mut(), kind.as_ptr(), null()), sys::EVP_PKEY_CTX_free) }
}

pub(super) fn context_for(key: &Key) -> Outcome<Boxed<EVP_PKEY_CTX>> {
    // SAFETY: the context is new, and takes its own reference to the key.
    unsafe { Boxed::new(sys::EVP_PKEY_CTX_new(key.as_ptr(), null_mut()), sys::EVP_PKEY_CTX_free) }
}

pub fn is_kind_known(kind: &str) -> bool {
    context_for_kind(kind).is_ok()
}

fn generate_in(context: &Boxed<EVP_PKEY_CTX>, only_domain: bool, params: Option<&Params>) -> Outcome<Key> {
    let (context, mut key) = (context.as_ptr(), null_mut());
    // SAFETY: a live context and list; the key is new.
    unsafe {
        check(if only_domain { sys::EVP_PKEY_paramgen_init(context) } else { sys::EVP_PKEY_keygen_init(context) })?;
        if let Some(params) = params {
            params.apply_to(context)?;
        }
        check(EVP_PKEY_generate(context, &mut key))?;
        adopt(key)
    }
}

/// What the settings for a new key describe. Numbered as in `lib/bindings/crypto.d.ts`.
pub const SETTINGS_MAKE_DOMAIN: u32 = 1;
pub const SETTINGS_ARE_DOMAIN: u32 = 2;

pub fn generate(kind: &str, params: &Params, role: u32) -> Outcome<Key> {
    let domain = match role {
        SETTINGS_MAKE_DOMAIN => generate_in(&context_for_kind(kind)?, true, Some(params))?,
        SETTINGS_ARE_DOMAIN => assemble(kind, params, KEY_PARAMETERS)?,
        _ => return generate_in(&context_for_kind(kind)?, false, Some(params)),
    };
    generate_in(&context_for(&domain)?, false, None)
}

fn assemble(kind: &str, parts: &Params, selection: c_int) -> Outcome<Key> {
    let (context, parts, mut key) = (context_for_kind(kind)?, parts.build()?, null_mut());
    // SAFETY: a live context and list; the key is new.
    unsafe {
        check(EVP_PKEY_fromdata_init(context.as_ptr()))?;
        check(EVP_PKEY_fromdata(context.as_ptr(), &mut key, selection, parts.as_ptr()))?;
        adopt(key)
    }
}

pub fn from_parts(kind: &str, parts: &Params, is_private: bool) -> Outcome<Key> {
    assemble(kind, parts, if is_private { KEY_PAIR } else { PUBLIC_KEY })
}

/// Whether the public part is valid and, for a private key, is the one that belongs to it.
pub fn is_sound(key: &Key, is_private: bool) -> bool {
    let test = if is_private { EVP_PKEY_pairwise_check } else { EVP_PKEY_public_check_quick };
    // SAFETY: a live context.
    context_for(key).and_then(|context| check(unsafe { test(context.as_ptr()) })).is_ok()
}

pub fn kind(key: &Key) -> Option<&str> {
    // SAFETY: the name lives as long as the key.
    unsafe { borrow_text(EVP_PKEY_get0_type_name(key.as_ptr())) }
}

pub fn number_part(key: &Key, name: &str) -> Outcome<BigNum> {
    let (name, mut number) = (c_string(name)?, null_mut());
    // SAFETY: a live key; on success the number is new.
    unsafe {
        check(EVP_PKEY_get_bn_param(key.as_ptr(), name.as_ptr(), &mut number))?;
        Ok(BigNum::from_ptr(number))
    }
}

pub fn bytes_part(key: &Key, name: &str) -> Outcome<Vec<u8>> {
    let name = c_string(name)?;
    // SAFETY: each buffer comes with its size.
    let read = |output, size: &mut usize| unsafe {
        EVP_PKEY_get_octet_string_param(key.as_ptr(), name.as_ptr(), output, *size, size)
    };
    // Learning a point's size costs as much as reading it, and the longest has 145 bytes.
    let is_point = name.to_bytes() == b"pub" && kind(key) == Some("EC");
    if is_point { output_within(256, read) } else { sized_output(read) }
}

pub fn text_part(key: &Key, name: &str) -> Outcome<String> {
    let (name, mut text, mut length) = (c_string(name)?, [0; 128], 0);
    // SAFETY: the buffer comes with its size.
    check(unsafe {
        EVP_PKEY_get_utf8_string_param(key.as_ptr(), name.as_ptr(), text.as_mut_ptr(), text.len(), &mut length)
    })?;
    Ok(String::from_utf8_lossy(&text[..length.min(text.len())]).into_owned())
}

/// Without a callback of ours, OpenSSL would ask for a passphrase on the terminal.
unsafe extern "C" fn give_passphrase(output: *mut c_char, room: c_int, _: c_int, given: *mut c_void) -> c_int {
    // SAFETY: `given` is what `decrypt` passed, and `output` has `room` bytes.
    unsafe {
        let Some(passphrase) = (*given.cast::<Option<&[u8]>>()).filter(|bytes| bytes.len() <= room as usize) else {
            return -1;
        };
        output.cast::<u8>().copy_from_nonoverlapping(passphrase.as_ptr(), passphrase.len());
        passphrase.len() as c_int
    }
}

/// Reads a private key that may be encrypted: any PEM, or encrypted PKCS #8 in DER.
pub fn decrypt(bytes: &[u8], is_pem: bool, mut passphrase: Option<&[u8]>) -> Outcome<Key> {
    let read = if is_pem { sys::PEM_read_bio_PrivateKey } else { sys::d2i_PKCS8PrivateKey_bio };
    errors::clear();
    // SAFETY: `bytes` and `passphrase` outlive the reading; the key is new.
    unsafe {
        let input = Boxed::new(sys::BIO_new_mem_buf(bytes.as_ptr().cast(), c_int_length(bytes)?), sys::BIO_free_all)?;
        adopt(read(input.as_ptr(), null_mut(), Some(give_passphrase), (&raw mut passphrase).cast()))
    }
}

/// The first certificate in PEM text.
pub fn read_certificate(pem: &[u8]) -> Outcome<X509> {
    let mut no_passphrase: Option<&[u8]> = None;
    errors::clear();
    // SAFETY: as in `decrypt`.
    unsafe {
        let input = Boxed::new(sys::BIO_new_mem_buf(pem.as_ptr().cast(), c_int_length(pem)?), sys::BIO_free_all)?;
        let found = PEM_read_bio_X509_AUX(
            input.as_ptr(),
            null_mut(),
            give_passphrase as *const c_void,
            (&raw mut no_passphrase).cast(),
        );
        check((!found.is_null()).into())?;
        Ok(X509::from_ptr(found))
    }
}

/// `format` and `structure` are OpenSSL's names, such as `PEM` and `PrivateKeyInfo`.
pub fn encode(
    key: &Key,
    is_private: bool,
    format: &str,
    structure: &str,
    cipher: Option<(&str, &[u8])>,
) -> Outcome<Vec<u8>> {
    // For these, the encoder takes an empty passphrase for none.
    if structure == "type-specific"
        && let Some((cipher, passphrase)) = cipher
    {
        let (cipher, length) = (Cipher::require(cipher)?, c_int_length(passphrase)?);
        // SAFETY: live objects, and the passphrase comes with its length.
        return super::written_by(|output| unsafe {
            PEM_write_bio_PrivateKey_traditional(
                output,
                key.as_ptr(),
                cipher.0.as_ptr(),
                passphrase.as_ptr(),
                length,
                None,
                null_mut(),
            )
        });
    }
    let (format, structure) = (c_string(format)?, c_string(structure)?);
    let selection = if is_private { KEY_PAIR } else { PUBLIC_KEY };
    // SAFETY: live objects and C strings; the output is copied before its BIO is freed.
    unsafe {
        let encoder =
            OSSL_ENCODER_CTX_new_for_pkey(key.as_ptr(), selection, format.as_ptr(), structure.as_ptr(), null());
        let encoder = Boxed::new(encoder, OSSL_ENCODER_CTX_free)?;
        if let Some((cipher, passphrase)) = cipher {
            check(OSSL_ENCODER_CTX_set_cipher(encoder.as_ptr(), c_string(cipher)?.as_ptr(), null()))?;
            check(OSSL_ENCODER_CTX_set_passphrase(encoder.as_ptr(), passphrase.as_ptr(), passphrase.len()))?;
        }
        super::written_by(|output| OSSL_ENCODER_to_bio(encoder.as_ptr(), output))
    }
}
