//! Signatures, RSA encryption, key agreement and encapsulation.

use openssl::ecdsa::EcdsaSig;
use rondo_engine::{Callback, Result, Scope, binding};

use super::failure::{run, run_on};
use super::ffi::key::Key;
use super::ffi::operations;
use super::ffi::params::Params;
use super::numbers::big;
use super::{Outcome, eddsa};
use crate::owned::Owned;

#[binding]
pub fn apply_key(
    scope: &mut Scope,
    operation: u32,
    key: Owned<Key>,
    params: Params,
    data: Vec<u8>,
    done: Option<Callback>,
) -> Result<Option<Vec<u8>>> {
    let key = key.clone();
    run(scope, done, move || operations::apply(operation, &key, &params, &data))
}

#[binding]
pub fn sign(
    scope: &mut Scope,
    key: Owned<Key>,
    digest: Option<String>,
    params: Params,
    data: &[u8],
    done: Option<Callback>,
) -> Result<Option<Vec<u8>>> {
    let key = key.clone();
    run_on(scope, done, data, move |data| {
        let digest = digest.as_deref();
        match eddsa::is_plain_ed25519(&key, digest, &params) {
            true => eddsa::sign(&key, data),
            false => operations::sign(&key, digest, &params, data),
        }
    })
}

#[binding]
pub fn verify(
    scope: &mut Scope,
    key: Owned<Key>,
    digest: Option<String>,
    params: Params,
    data: &[u8],
    signature: Vec<u8>,
    done: Option<Callback>,
) -> Result<Option<bool>> {
    let key = key.clone();
    run_on(scope, done, data, move |data| {
        let digest = digest.as_deref();
        let fits = match eddsa::is_plain_ed25519(&key, digest, &params) {
            true => eddsa::verify(&key, data, &signature)?,
            false => operations::verify(&key, digest, &params, data, &signature)?,
        };
        Ok(fits && !eddsa::has_weak_point(&key, &signature)?)
    })
}

#[binding]
pub fn verify_digest(
    scope: &mut Scope,
    key: Owned<Key>,
    params: Params,
    digest: &[u8],
    signature: &[u8],
) -> Result<bool> {
    super::failure::now(scope, || operations::verify_digest(&key, &params, digest, signature))
}

#[binding]
pub fn agree(
    scope: &mut Scope,
    key: Owned<Key>,
    peer: Owned<Key>,
    params: Params,
    done: Option<Callback>,
) -> Result<Option<Vec<u8>>> {
    let (key, peer) = (key.clone(), peer.clone());
    run(scope, done, move || operations::agree(&key, &peer, &params))
}

#[binding]
pub fn encapsulate(
    scope: &mut Scope,
    key: Owned<Key>,
    params: Params,
    done: Option<Callback>,
) -> Result<Option<(Vec<u8>, Vec<u8>)>> {
    let key = key.clone();
    run(scope, done, move || operations::encapsulate(&key, &params))
}

/// A DSA or ECDSA signature from DER to IEEE P1363: `r` and `s` side by side, each of `width` bytes.
#[binding]
pub fn signature_to_pair(der: &[u8], width: i32) -> Option<Vec<u8>> {
    let signature = EcdsaSig::from_der(der).ok()?;
    Some([signature.r().to_vec_padded(width).ok()?, signature.s().to_vec_padded(width).ok()?].concat())
}

#[binding]
pub fn signature_from_pair(pair: &[u8], width: usize) -> Option<Vec<u8>> {
    let (r, s) = pair.split_at_checked(width).filter(|(_, s)| s.len() == width)?;
    let encode = || -> Outcome<_> { Ok(EcdsaSig::from_private_components(big(r)?, big(s)?)?.to_der()?) };
    encode().ok()
}
