//! Symmetric encryption, in steps for node:crypto and whole for WebCrypto.
//!
//! As with hashes, the newest cipher has no handle, and gets one only if it is overtaken.

use std::cell::RefCell;

use openssl::nid::Nid;
use rondo_engine::{Callback, Error, Result, Scope, binding};

use super::Outcome;
use super::digest::Output;
use super::failure::{now, run};
use super::ffi::cipher::{Cipher, Ciphering};
use super::ffi::digest::Algorithm;
use super::ffi::names;
use crate::owned::Owned;

/// Emptied at the end of the message, so that the key is wiped then and not when the handle is collected.
type State = Owned<RefCell<Option<Ciphering>>>;

thread_local! {
    static NEWEST: RefCell<Option<Ciphering>> = const { RefCell::new(None) };
    /// Fetching a cipher costs as much as encrypting a short message.
    static LAST_CIPHER: RefCell<Option<(String, Cipher)>> = const { RefCell::new(None) };
}

fn finished() -> Error {
    Error::wrong_type("a cipher that has not finished")
}

fn with_state<T>(
    scope: &mut Scope,
    state: Option<State>,
    work: impl FnOnce(&mut Ciphering) -> Outcome<T>,
) -> Result<T> {
    let work = |slot: &RefCell<Option<Ciphering>>| work(slot.borrow_mut().as_mut().ok_or_else(finished)?);
    now(scope, || match state {
        Some(state) => work(&state),
        None => NEWEST.with(work),
    })
}

fn take_state(state: Option<State>) -> Result<Ciphering> {
    state.map_or_else(|| NEWEST.take(), |state| state.take()).ok_or_else(finished)
}

#[binding]
pub fn cipher_names() -> Vec<String> {
    names::algorithms(names::CIPHERS).into_iter().filter(|name| Cipher::fetch(name).is_some()).collect()
}

#[binding]
pub fn digest_names() -> Vec<String> {
    names::algorithms(names::DIGESTS).into_iter().filter(|name| Algorithm::fetch(name).is_some()).collect()
}

#[binding]
pub fn find_cipher(name: &str) -> Option<(String, i32, i32, i32, i32, i32)> {
    Cipher::fetch(name).as_ref().map(Cipher::facts)
}

#[binding]
pub fn name_of_nid(nid: i32) -> Option<&'static str> {
    Nid::from_raw(nid).short_name().ok().filter(|_| nid != 0)
}

#[binding]
pub fn start_cipher(scope: &mut Scope, name: &str, encrypts: bool, key: &[u8], iv: &[u8], tag_length: i32) -> Result {
    let start = |last: &mut Option<(String, Cipher)>| {
        let cipher = match last {
            Some((known, cipher)) if known == name => cipher,
            _ => &last.insert((name.to_owned(), Cipher::require(name)?)).1,
        };
        Ciphering::start(cipher, encrypts, key, iv, tag_length)
    };
    now(scope, || LAST_CIPHER.with_borrow_mut(start)).map(|started| NEWEST.set(Some(started)))
}

#[binding]
pub fn set_cipher_aside() -> State {
    Owned::new(RefCell::new(NEWEST.take()))
}

#[binding]
pub fn set_cipher_padding(scope: &mut Scope, state: Option<State>, is_on: bool) -> Result {
    with_state(scope, state, |cipher| {
        cipher.set_padding(is_on);
        Ok(())
    })
}

#[binding]
pub fn authenticate(scope: &mut Scope, state: Option<State>, data: &[u8], message_length: Option<i32>) -> Result {
    with_state(scope, state, |cipher| cipher.authenticate(data, message_length))
}

#[binding]
pub fn set_tag(scope: &mut Scope, state: Option<State>, tag: &[u8]) -> Result {
    with_state(scope, state, |cipher| cipher.set_tag(tag))
}

#[binding]
pub fn advance_cipher(scope: &mut Scope, state: Option<State>, data: &[u8]) -> Result<Output<Vec<u8>>> {
    let mut output = Vec::new();
    with_state(scope, state, |cipher| cipher.advance(Some(data), &mut output)).map(|()| Output(output))
}

/// The last of the message, followed by `tag_length` bytes of tag.
fn conclude(cipher: &mut Ciphering, mut output: Vec<u8>, tag_length: u16) -> Outcome<Vec<u8>> {
    cipher.advance(None, &mut output)?;
    if tag_length > 0 {
        output.extend(cipher.tag(tag_length)?);
    }
    Ok(output)
}

#[binding]
pub fn finish_cipher(scope: &mut Scope, state: Option<State>, tag_length: u16) -> Result<Output<Vec<u8>>> {
    let mut cipher = take_state(state)?;
    now(scope, || conclude(&mut cipher, Vec::new(), tag_length)).map(Output)
}

/// Takes over a cipher that has been set up, and runs the whole message through it.
#[binding]
pub fn cipher_whole(
    scope: &mut Scope,
    state: Option<State>,
    data: Vec<u8>,
    tag_length: u16,
    done: Option<Callback>,
) -> Result<Option<Vec<u8>>> {
    let mut cipher = take_state(state)?;
    run(scope, done, move || {
        let mut output = Vec::new();
        cipher.advance(Some(&data), &mut output)?;
        conclude(&mut cipher, output, tag_length)
    })
}
