//! Key derivation functions and MACs, which differ only in their names and settings.

use std::cell::RefCell;

use rondo_engine::{Callback, Error, Result, Scope, binding};
use sha1::Sha1;
use sha2::Sha256;

use super::digest::algorithm;
use super::digester::{Algorithm, Digester};
use super::failure::{now, run};
use super::ffi::derivation::{self, Mac};
use super::ffi::params::Params;
use crate::owned::Owned;

#[binding]
pub fn derive(
    scope: &mut Scope,
    name: String,
    params: Params,
    length: u32,
    done: Option<Callback>,
) -> Result<Option<Vec<u8>>> {
    run(scope, done, move || derivation::derive(&name, &params, length as usize))
}

/// OpenSSL's copies its contexts, and so allocates, in every round.
#[binding]
pub fn pbkdf2(
    scope: &mut Scope,
    digest: u32,
    password: Vec<u8>,
    salt: Vec<u8>,
    rounds: u32,
    length: u32,
    done: Option<Callback>,
) -> Result<Option<Vec<u8>>> {
    let derive = match algorithm(digest)? {
        Algorithm::Sha1 => ::pbkdf2::pbkdf2_hmac::<Sha1>,
        Algorithm::Sha256 => ::pbkdf2::pbkdf2_hmac::<Sha256>,
        Algorithm::Fetched(_) => return Err(Error::wrong_type("a digest that bypasses OpenSSL")),
    };
    run(scope, done, move || {
        let mut key = vec![0; length as usize];
        derive(&password, &salt, rounds, &mut key);
        Ok(key)
    })
}

/// RFC 5869, with a digest of `size` bytes. OpenSSL 3.0's refuses an empty key, and setting it up costs more than this.
#[binding]
#[allow(clippy::too_many_arguments)]
pub fn hkdf(
    scope: &mut Scope,
    digest: u32,
    size: u32,
    key: Vec<u8>,
    salt: Vec<u8>,
    info: Vec<u8>,
    length: u32,
    done: Option<Callback>,
) -> Result<Option<Vec<u8>>> {
    let (algorithm, size, length) = (algorithm(digest)?, size as usize, length as usize);
    run(scope, done, move || {
        let mut digester = Digester::default();
        digester.start_with_all(algorithm, Some(&salt), &key)?;
        let secret = digester.finish(size, <[u8]>::to_vec)?;
        let mut output = Vec::with_capacity(length + size);
        for counter in (1..=u8::MAX).take(length.div_ceil(size.max(1))) {
            digester.start(algorithm, Some(&secret))?;
            let previous = &output[output.len().saturating_sub(size)..];
            [previous, &info, &[counter]].into_iter().try_for_each(|part| digester.absorb(part))?;
            digester.finish(size, |block| output.extend_from_slice(block))?;
        }
        // The rest of the last block must not linger behind the result.
        Ok(output[..length.min(output.len())].to_vec())
    })
}

/// Emptied when the MAC is finished.
type MacState = Owned<RefCell<Option<Mac>>>;

fn finished() -> Error {
    Error::wrong_type("a MAC that has not finished")
}

#[binding]
pub fn start_mac(scope: &mut Scope, name: &str, params: Params, key: &[u8]) -> Result<MacState> {
    now(scope, || Mac::start(name, &params, key)).map(|mac| Owned::new(RefCell::new(Some(mac))))
}

#[binding]
pub fn absorb_into_mac(scope: &mut Scope, state: MacState, data: &[u8]) -> Result {
    now(scope, || state.borrow_mut().as_mut().ok_or_else(finished)?.absorb(data))
}

#[binding]
pub fn finish_mac(
    scope: &mut Scope,
    state: MacState,
    rest: Vec<u8>,
    done: Option<Callback>,
) -> Result<Option<Vec<u8>>> {
    let mut mac = state.take().ok_or_else(finished)?;
    run(scope, done, move || mac.absorb(&rest).and_then(|()| mac.finish()))
}
