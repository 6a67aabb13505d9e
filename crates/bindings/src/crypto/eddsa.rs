//! Signatures on Edwards curves. Plain Ed25519 is by the dalek crates, whose arithmetic is quicker than OpenSSL's.
//! Both accept the same signatures: `s` must be reduced, and `R` is compared as bytes.

use ed25519_dalek::hazmat::{ExpandedSecretKey, raw_sign, raw_verify};
use ed25519_dalek::{SecretKey, Signature, VerifyingKey};
use rondo_engine::Error;
use sha2::digest::consts::U64;
use sha2::digest::{FixedOutput, HashMarker, Output, OutputSizeUser, Update};
use zeroize::Zeroizing;

use super::Outcome;
use super::ffi::key::{Key, kind};
use super::ffi::params::Params;

/// OpenSSL's, which is the quicker on a long message.
#[derive(Default)]
struct Sha512(openssl::sha::Sha512);

impl HashMarker for Sha512 {}

impl OutputSizeUser for Sha512 {
    type OutputSize = U64;
}

impl Update for Sha512 {
    fn update(&mut self, data: &[u8]) {
        self.0.update(data);
    }
}

impl FixedOutput for Sha512 {
    fn finalize_into(self, output: &mut Output<Self>) {
        *output = self.0.finish().into();
    }
}

pub fn is_plain_ed25519(key: &Key, digest: Option<&str>, params: &Params) -> bool {
    digest.is_none() && params.is_empty() && kind(key) == Some("ED25519")
}

pub fn sign(key: &Key, data: &[u8]) -> Outcome<Vec<u8>> {
    let seed = Zeroizing::new(key.raw_private_key()?);
    let seed = <&SecretKey>::try_from(&seed[..]).map_err(|_| Error::wrong_type("a private key"))?;
    let secret = ExpandedSecretKey::from(seed);
    // The public half is derived again, as signing with a wrong one would give the secret away.
    Ok(raw_sign::<Sha512>(&secret, data, &VerifyingKey::from(&secret)).to_bytes().into())
}

pub fn verify(key: &Key, data: &[u8], signature: &[u8]) -> Outcome<bool> {
    let parts = VerifyingKey::try_from(&key.raw_public_key()?[..]).ok().zip(Signature::from_slice(signature).ok());
    Ok(parts.is_some_and(|(key, signature)| raw_verify::<Sha512>(&key, data, &signature).is_ok()))
}

/// Whether the key or the signature's `R` is a point of small order. OpenSSL accepts those, and Node does not: with
/// such a key, anyone can make a signature that fits every message.
pub fn has_weak_point(key: &Key, signature: &[u8]) -> Outcome<bool> {
    let is_weak = match kind(key) {
        Some("ED25519") => is_weak_25519,
        Some("ED448") => is_weak_448,
        _ => return Ok(false),
    };
    Ok(is_weak(&key.raw_public_key()?) || is_weak(signature))
}

fn is_weak_25519(bytes: &[u8]) -> bool {
    bytes.first_chunk().is_some_and(|point| VerifyingKey::from_bytes(point).is_ok_and(|point| point.is_weak()))
}

/// The four points have a `y` of 0, 1 or -1, modulo 2^448 - 2^224 - 1. OpenSSL refuses one that is not reduced.
fn is_weak_448(bytes: &[u8]) -> bool {
    let Some(y) = bytes.first_chunk::<56>() else { return false };
    let minus_one = std::array::from_fn(|index| if index % 28 == 0 { 0xfe } else { 0xff });
    (y[0] <= 1 && y[1..] == [0; 55]) || *y == minus_one
}
