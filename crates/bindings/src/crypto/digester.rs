//! A hash or an HMAC under way.
//!
//! SHA-1 and SHA-256 are nearly all of a server's hashing. Where the processor has instructions for them they
//! bypass OpenSSL, whose start takes milliseconds and whose layers cost more than hashing a short input.

use hmac::{Hmac, KeyInit, Mac};
use sha1::Sha1;
use sha2::digest::{self, FixedOutput};
use sha2::{Digest, Sha256};

use super::Outcome;
use super::ffi::digest as openssl;

const LONGEST_KEPT_KEY: usize = 256;

pub enum Algorithm {
    Sha1,
    Sha256,
    Fetched(openssl::Algorithm),
}

/// Without them, OpenSSL's assembly is twice as fast as the crates.
fn has_sha_instructions() -> bool {
    cfg_select! {
        target_arch = "x86_64" => { is_x86_feature_detected!("sha") }
        target_arch = "aarch64" => { std::arch::is_aarch64_feature_detected!("sha2") }
        _ => { false }
    }
}

impl Algorithm {
    pub fn find(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "sha1" | "sha-1" if has_sha_instructions() => Some(Self::Sha1),
            "sha256" | "sha-256" | "sha2-256" if has_sha_instructions() => Some(Self::Sha256),
            _ => openssl::Algorithm::fetch(name).map(Self::Fetched),
        }
    }

    /// OpenSSL's name for it, its size, and whether its output can have any length.
    pub fn facts(&self) -> (&str, usize, bool) {
        match self {
            Self::Sha1 => ("SHA1", Sha1::output_size(), false),
            Self::Sha256 => ("SHA2-256", Sha256::output_size(), false),
            Self::Fetched(fetched) => (fetched.name(), fetched.size(), fetched.is_extendable()),
        }
    }
}

#[derive(Clone, Default)]
enum Running {
    #[default]
    InOpenSsl,
    Sha1(Sha1),
    Sha256(Sha256),
    HmacSha1(Hmac<Sha1>),
    HmacSha256(Hmac<Sha256>),
}

/// A server signs with one key again and again, and preparing a key costs as much as signing a token.
struct Keyed {
    algorithm: &'static Algorithm,
    key: Vec<u8>,
    prepared: Running,
}

impl Keyed {
    /// Takes the same time wherever the keys differ.
    fn prepared_for(&self, algorithm: &Algorithm, key: &[u8]) -> Option<&Running> {
        let differences = self.key.iter().zip(key).fold(0, |all, (one, other)| all | (one ^ other));
        let is_same_key = self.key.len() == key.len() && std::hint::black_box(differences) == 0;
        (std::ptr::eq(self.algorithm, algorithm) && is_same_key).then_some(&self.prepared)
    }
}

impl Drop for Keyed {
    fn drop(&mut self) {
        self.key.fill(0);
        std::hint::black_box(&self.key);
    }
}

/// A result that was had before it was asked for, unless its length is 0.
#[derive(Default)]
struct Early {
    bytes: [u8; 32],
    length: usize,
}

impl Early {
    #[inline(never)]
    fn compute<State: digest::Update + FixedOutput>(&mut self, start: impl FnOnce() -> State, data: &[u8]) {
        let mut state = start();
        state.update(data);
        self.length = State::output_size();
        state.finalize_into((&mut self.bytes[..State::output_size()]).try_into().expect("it has that size"));
    }
}

#[derive(Default)]
pub struct Digester {
    running: Running,
    early: Early,
    contexts: Option<openssl::Contexts>,
    keyed: Option<Keyed>,
}

fn prepare<M: KeyInit>(key: &[u8]) -> M {
    M::new_from_slice(key).expect("HMAC takes a key of any length")
}

impl Digester {
    fn contexts(&mut self) -> Outcome<&mut openssl::Contexts> {
        match &mut self.contexts {
            Some(contexts) => Ok(contexts),
            none => Ok(none.insert(openssl::Contexts::new()?)),
        }
    }

    /// With a key, it is an HMAC.
    #[inline]
    pub fn start(&mut self, algorithm: &'static Algorithm, key: Option<&[u8]>) -> Outcome {
        self.running = match (algorithm, key) {
            (_, Some(key)) => return self.start_hmac(algorithm, key),
            (Algorithm::Sha1, None) => Running::Sha1(Sha1::new()),
            (Algorithm::Sha256, None) => Running::Sha256(Sha256::new()),
            (Algorithm::Fetched(fetched), None) => self.contexts()?.start_hash(fetched).map(|()| Running::InOpenSsl)?,
        };
        Ok(())
    }

    fn start_hmac(&mut self, algorithm: &'static Algorithm, key: &[u8]) -> Outcome {
        if let Some(prepared) = self.keyed.as_ref().and_then(|keyed| keyed.prepared_for(algorithm, key)) {
            self.running = prepared.clone();
            return if let Algorithm::Fetched(_) = algorithm { self.contexts()?.start_hmac(None) } else { Ok(()) };
        }
        self.keyed = None;
        self.running = match algorithm {
            Algorithm::Sha1 => Running::HmacSha1(prepare(key)),
            Algorithm::Sha256 => Running::HmacSha256(prepare(key)),
            Algorithm::Fetched(fetched) => {
                self.contexts()?.start_hmac(Some((fetched, key))).map(|()| Running::InOpenSsl)?
            }
        };
        if key.len() <= LONGEST_KEPT_KEY {
            self.keyed = Some(Keyed { algorithm, key: key.to_vec(), prepared: self.running.clone() });
        }
        Ok(())
    }

    /// Starts, and absorbs all that there will be. That spares the crates' hashes three copies of their state.
    #[inline]
    pub fn start_with_all(&mut self, algorithm: &'static Algorithm, key: Option<&[u8]>, data: &[u8]) -> Outcome {
        match (algorithm, key, key.and_then(|key| self.keyed.as_ref()?.prepared_for(algorithm, key))) {
            (Algorithm::Sha1, None, _) => self.early.compute(Sha1::new, data),
            (Algorithm::Sha256, None, _) => self.early.compute(Sha256::new, data),
            (.., Some(Running::HmacSha1(prepared))) => self.early.compute(|| prepared.clone(), data),
            (.., Some(Running::HmacSha256(prepared))) => self.early.compute(|| prepared.clone(), data),
            _ => return self.start(algorithm, key).and_then(|()| self.absorb(data)),
        }
        Ok(())
    }

    #[inline]
    pub fn absorb(&mut self, data: &[u8]) -> Outcome {
        match &mut self.running {
            Running::InOpenSsl => return self.contexts()?.absorb(data),
            Running::Sha1(hash) => hash.update(data),
            Running::Sha256(hash) => hash.update(data),
            Running::HmacSha1(hmac) => hmac.update(data),
            Running::HmacSha256(hmac) => hmac.update(data),
        }
        Ok(())
    }

    /// Lends `take` the result. Only an extendable hash heeds `length`.
    #[inline]
    pub fn finish<R>(&mut self, length: usize, take: impl FnOnce(&[u8]) -> R) -> Outcome<R> {
        if self.early.length > 0 {
            return Ok(take(&self.early.bytes[..std::mem::take(&mut self.early.length)]));
        }
        Ok(match std::mem::take(&mut self.running) {
            Running::InOpenSsl => self.contexts()?.finish(length, take)?,
            Running::Sha1(hash) => take(&hash.finalize()),
            Running::Sha256(hash) => take(&hash.finalize()),
            Running::HmacSha1(hmac) => take(&hmac.finalize().into_bytes()),
            Running::HmacSha256(hmac) => take(&hmac.finalize().into_bytes()),
        })
    }

    pub fn duplicate(&self) -> Outcome<Self> {
        let in_use = self.contexts.as_ref().filter(|_| matches!(self.running, Running::InOpenSsl));
        let contexts = in_use.map(openssl::Contexts::duplicate).transpose()?;
        Ok(Self { running: self.running.clone(), contexts, early: Early::default(), keyed: None })
    }
}
