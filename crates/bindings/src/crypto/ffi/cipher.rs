//! Symmetric ciphers. The crate's own wrapper panics on lengths that a script chooses.

use std::ffi::{c_char, c_int};
use std::ptr::{null, null_mut};

use openssl_sys::{self as sys, EVP_CIPHER, EVP_CIPHER_CTX};
use rondo_engine::ErrorClass;

use super::{Boxed, Failure, Outcome, borrow_text, c_int_length, c_string, check, errors};

unsafe extern "C" {
    fn EVP_CIPHER_get0_name(cipher: *const EVP_CIPHER) -> *const c_char;
    fn EVP_CIPHER_get_mode(cipher: *const EVP_CIPHER) -> c_int;
}

const SET_IV_LENGTH: c_int = 0x9;
const GET_TAG: c_int = 0x10;
const SET_TAG: c_int = 0x11;
/// More than any cipher adds to its input: a block, or a key wrap's header and padding.
const MOST_GROWTH: usize = 64;

pub struct Cipher(pub(super) Boxed<EVP_CIPHER>);

impl Cipher {
    pub fn fetch(name: &str) -> Option<Self> {
        let name = c_string(name).ok()?;
        // SAFETY: the names are C strings, and a fetched cipher is ours to free.
        let found = unsafe {
            let fetch = |name| Boxed::new(sys::EVP_CIPHER_fetch(null_mut(), name, null()), sys::EVP_CIPHER_free).ok();
            fetch(name.as_ptr()).or_else(|| {
                let old = sys::EVP_get_cipherbyname(name.as_ptr());
                if old.is_null() { None } else { fetch(EVP_CIPHER_get0_name(old)) }
            })
        };
        errors::clear();
        found.map(Self)
    }

    pub fn require(name: &str) -> Outcome<Self> {
        Self::fetch(name)
            .ok_or_else(|| Failure::coded(ErrorClass::Error, "ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher"))
    }

    /// Its name, NID, mode, and the lengths of its key, IV and block.
    pub fn facts(&self) -> (String, i32, i32, i32, i32, i32) {
        let cipher = self.0.as_ptr();
        // SAFETY: a live cipher.
        unsafe {
            (
                borrow_text(EVP_CIPHER_get0_name(cipher)).unwrap_or_default().to_owned(),
                sys::EVP_CIPHER_get_nid(cipher),
                EVP_CIPHER_get_mode(cipher),
                sys::EVP_CIPHER_get_key_length(cipher),
                sys::EVP_CIPHER_get_iv_length(cipher),
                sys::EVP_CIPHER_get_block_size(cipher),
            )
        }
    }
}

/// An encryption or a decryption under way.
pub struct Ciphering(Boxed<EVP_CIPHER_CTX>);

impl Ciphering {
    /// `tag_length` is 0 unless the mode must know it in advance.
    pub fn start(cipher: &Cipher, encrypts: bool, key: &[u8], iv: &[u8], tag_length: c_int) -> Outcome<Self> {
        let (key_length, iv_length, direction) = (c_int_length(key)?, c_int_length(iv)?, encrypts.into());
        // SAFETY: a live cipher and a new context. The key and the IV are checked to be as long as OpenSSL will read.
        unsafe {
            let this = Self(Boxed::new(sys::EVP_CIPHER_CTX_new(), sys::EVP_CIPHER_CTX_free)?);
            let context = this.0.as_ptr();
            check(sys::EVP_CipherInit_ex(context, cipher.0.as_ptr(), null_mut(), null(), null(), direction))?;
            if iv_length != sys::EVP_CIPHER_CTX_get_iv_length(context) {
                check(sys::EVP_CIPHER_CTX_ctrl(context, SET_IV_LENGTH, iv_length, null_mut()))?;
            }
            if tag_length > 0 {
                check(sys::EVP_CIPHER_CTX_ctrl(context, SET_TAG, tag_length, null_mut()))?;
            }
            check(sys::EVP_CIPHER_CTX_set_key_length(context, key_length))?;
            let fits = sys::EVP_CIPHER_CTX_get_key_length(context) == key_length
                && sys::EVP_CIPHER_CTX_get_iv_length(context) == iv_length;
            check(fits.into())?;
            let iv = if iv.is_empty() { null() } else { iv.as_ptr() };
            check(sys::EVP_CipherInit_ex(context, null(), null_mut(), key.as_ptr(), iv, direction))?;
            Ok(this)
        }
    }

    pub fn set_padding(&mut self, is_on: bool) {
        // SAFETY: a live context.
        unsafe { sys::EVP_CIPHER_CTX_set_padding(self.0.as_ptr(), is_on.into()) };
    }

    /// CCM must be told the length of the message first.
    pub fn authenticate(&mut self, data: &[u8], message_length: Option<c_int>) -> Outcome {
        let mut ignored = 0;
        // SAFETY: with no output, the input is only read.
        unsafe {
            if let Some(length) = message_length {
                check(sys::EVP_CipherUpdate(self.0.as_ptr(), null_mut(), &mut ignored, null(), length))?;
            }
            check(sys::EVP_CipherUpdate(self.0.as_ptr(), null_mut(), &mut ignored, data.as_ptr(), c_int_length(data)?))
        }
    }

    /// Appends to `output`. `None` ends the message.
    pub fn advance(&mut self, data: Option<&[u8]>, output: &mut Vec<u8>) -> Outcome {
        output.reserve_exact(data.map_or(0, <[u8]>::len) + MOST_GROWTH);
        let (room, mut written) = (output.spare_capacity_mut().as_mut_ptr().cast(), 0);
        // SAFETY: there is room for the input and all that a cipher can add, and OpenSSL says how much it filled.
        unsafe {
            check(match data {
                Some(data) => {
                    sys::EVP_CipherUpdate(self.0.as_ptr(), room, &mut written, data.as_ptr(), c_int_length(data)?)
                }
                None => sys::EVP_CipherFinal(self.0.as_ptr(), room, &mut written),
            })?;
            output.set_len(output.len() + written as usize);
        }
        Ok(())
    }

    pub fn set_tag(&mut self, tag: &[u8]) -> Outcome {
        // SAFETY: the tag comes with its length, and is only read.
        check(unsafe {
            sys::EVP_CIPHER_CTX_ctrl(self.0.as_ptr(), SET_TAG, c_int_length(tag)?, tag.as_ptr().cast_mut().cast())
        })
    }

    pub fn tag(&mut self, length: u16) -> Outcome<Vec<u8>> {
        let mut tag = vec![0; length.into()];
        // SAFETY: the buffer comes with its length.
        check(unsafe { sys::EVP_CIPHER_CTX_ctrl(self.0.as_ptr(), GET_TAG, length.into(), tag.as_mut_ptr().cast()) })?;
        Ok(tag)
    }
}
