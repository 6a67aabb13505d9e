//! Hashes and HMAC, in contexts that are used again and again.

use std::ffi::{c_char, c_ulong};
use std::ptr::{null, null_mut};

use openssl_sys as sys;

use super::{Boxed, Outcome, borrow_text, c_string, check, errors};

unsafe extern "C" {
    fn EVP_MD_get0_name(md: *const sys::EVP_MD) -> *const c_char;
    fn EVP_MD_get_flags(md: *const sys::EVP_MD) -> c_ulong;
}

const EVP_MD_FLAG_XOF: c_ulong = 2;
const LONGEST_DIGEST: usize = sys::EVP_MAX_MD_SIZE as usize;

/// A hash function. Fetching one takes locks and look-ups, so it is kept.
pub struct Algorithm(Boxed<sys::EVP_MD>);

impl Algorithm {
    pub fn fetch(name: &str) -> Option<Self> {
        let name = c_string(name).ok()?;
        // SAFETY: the names are C strings, and a fetched digest is ours to free.
        let found = unsafe {
            let fetch = |name| Boxed::new(sys::EVP_MD_fetch(null_mut(), name, null()), sys::EVP_MD_free).ok();
            // Providers do not know old names such as RSA-SHA256.
            fetch(name.as_ptr()).or_else(|| {
                let old = sys::EVP_get_digestbyname(name.as_ptr());
                if old.is_null() { None } else { fetch(EVP_MD_get0_name(old)) }
            })
        };
        errors::clear();
        found.map(Self)
    }

    pub fn name(&self) -> &str {
        // SAFETY: the name lives as long as the digest.
        unsafe { borrow_text(EVP_MD_get0_name(self.0.as_ptr())) }.unwrap_or_default()
    }

    pub fn size(&self) -> usize {
        // SAFETY: a live digest.
        unsafe { sys::EVP_MD_get_size(self.0.as_ptr()) }.max(0) as usize
    }

    /// Whether its output can have any length.
    pub fn is_extendable(&self) -> bool {
        // SAFETY: a live digest.
        unsafe { EVP_MD_get_flags(self.0.as_ptr()) & EVP_MD_FLAG_XOF != 0 }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Idle,
    Hash,
    ExtendableHash,
    Hmac,
}

pub struct Contexts {
    hash: Boxed<sys::EVP_MD_CTX>,
    hmac: Boxed<sys::HMAC_CTX>,
    mode: Mode,
}

impl Contexts {
    pub fn new() -> Outcome<Self> {
        // SAFETY: each context is new, and is given the function that frees it.
        unsafe {
            let hash = Boxed::new(sys::EVP_MD_CTX_new(), sys::EVP_MD_CTX_free)?;
            Ok(Self { hash, hmac: Boxed::new(sys::HMAC_CTX_new(), sys::HMAC_CTX_free)?, mode: Mode::Idle })
        }
    }

    pub fn start_hash(&mut self, algorithm: &Algorithm) -> Outcome {
        self.mode = Mode::Idle;
        // SAFETY: live objects; the context takes its own reference to the digest.
        check(unsafe { sys::EVP_DigestInit_ex(self.hash.as_ptr(), algorithm.0.as_ptr(), null_mut()) })?;
        self.mode = if algorithm.is_extendable() { Mode::ExtendableHash } else { Mode::Hash };
        Ok(())
    }

    /// `None` starts afresh with the last key. HMAC keeps a bare pointer to the digest, hence `'static`.
    pub fn start_hmac(&mut self, keying: Option<(&'static Algorithm, &[u8])>) -> Outcome {
        self.mode = Mode::Idle;
        let (digest, key, length) = match keying {
            Some((algorithm, key)) => (algorithm.0.as_ptr().cast_const(), key.as_ptr(), super::c_int_length(key)?),
            None => (null(), null(), 0),
        };
        // SAFETY: live objects. Null means "as last time"; an empty slice is not null.
        check(unsafe { sys::HMAC_Init_ex(self.hmac.as_ptr(), key.cast(), length, digest, null_mut()) })?;
        self.mode = Mode::Hmac;
        Ok(())
    }

    #[inline]
    pub fn absorb(&mut self, data: &[u8]) -> Outcome {
        // SAFETY: the mode says which context was started.
        check(unsafe {
            match self.mode {
                Mode::Idle => 0,
                Mode::Hmac => sys::HMAC_Update(self.hmac.as_ptr(), data.as_ptr(), data.len()),
                _ => sys::EVP_DigestUpdate(self.hash.as_ptr(), data.as_ptr().cast(), data.len()),
            }
        })
    }

    /// Lends `take` the result. Only an extendable hash heeds `length`.
    #[inline]
    pub fn finish<R>(&mut self, length: usize, take: impl FnOnce(&[u8]) -> R) -> Outcome<R> {
        let mode = std::mem::replace(&mut self.mode, Mode::Idle);
        if mode == Mode::ExtendableHash {
            let mut output = vec![0; length];
            if length > 0 {
                // SAFETY: a started context, and room for `length` bytes.
                check(unsafe { sys::EVP_DigestFinalXOF(self.hash.as_ptr(), output.as_mut_ptr(), length) })?;
            }
            return Ok(take(&output));
        }
        let (mut output, mut size) = ([0; LONGEST_DIGEST], 0);
        // SAFETY: the mode says which context was started, and no fixed digest is longer than `output`.
        check(unsafe {
            match mode {
                Mode::Hmac => sys::HMAC_Final(self.hmac.as_ptr(), output.as_mut_ptr(), &mut size),
                Mode::Hash => sys::EVP_DigestFinal_ex(self.hash.as_ptr(), output.as_mut_ptr(), &mut size),
                _ => 0,
            }
        })?;
        Ok(take(&output[..size as usize]))
    }

    pub fn duplicate(&self) -> Outcome<Self> {
        let copy = Self { mode: self.mode, ..Self::new()? };
        // SAFETY: the mode says which context was started.
        check(unsafe {
            match self.mode {
                Mode::Idle => 1,
                Mode::Hmac => sys::HMAC_CTX_copy(copy.hmac.as_ptr(), self.hmac.as_ptr()),
                _ => sys::EVP_MD_CTX_copy_ex(copy.hash.as_ptr(), self.hash.as_ptr()),
            }
        })?;
        Ok(copy)
    }
}

// SAFETY: a fetched digest never changes.
unsafe impl Sync for Algorithm {}
