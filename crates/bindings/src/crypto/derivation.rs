//! PBKDF2, scrypt, HKDF, Argon2 and KMAC, which differ only in their names and settings.

use rondo_engine::{Callback, Result, Scope, binding};

use super::failure::run;
use super::ffi::derivation;
use super::ffi::params::Params;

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

#[binding]
pub fn mac(
    scope: &mut Scope,
    name: String,
    params: Params,
    key: Vec<u8>,
    data: Vec<u8>,
    room: u32,
    done: Option<Callback>,
) -> Result<Option<Vec<u8>>> {
    run(scope, done, move || derivation::mac(&name, &params, &key, &data, room as usize))
}
