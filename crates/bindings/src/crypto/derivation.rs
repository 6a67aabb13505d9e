//! Key derivation functions and MACs, which differ only in their names and settings.

use std::cell::RefCell;

use rondo_engine::{Callback, Error, Result, Scope, binding};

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
