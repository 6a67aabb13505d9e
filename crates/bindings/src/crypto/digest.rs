//! Hashes and HMAC.
//!
//! Nearly every hash is finished before the next is begun, so the newest one runs in a context that the
//! thread keeps, and needs no handle. Only one that is overtaken is copied to a state of its own.

use std::cell::RefCell;
use std::sync::OnceLock;

use rondo_engine::{Callback, Error, FromJs, IntoJs, Latin1, PinnedBytes, Result, Scope, Value, binding};

use super::Outcome;
use super::digester::{Algorithm, Digester};
use super::failure::{now, run};
use crate::buffer::{Encoding, bytes_to_text, with_text_bytes};
use crate::owned::Owned;

type State = Owned<RefCell<Digester>>;

/// Each algorithm that was asked for, at the index by which JavaScript knows it. OpenSSL has about 30.
static ALGORITHMS: [OnceLock<Algorithm>; 128] = [const { OnceLock::new() }; 128];

thread_local! {
    static NEWEST: RefCell<Digester> = RefCell::default();
    static ONE_SHOT: RefCell<Digester> = RefCell::default();
}

pub fn algorithm(id: u32) -> Result<&'static Algorithm> {
    ALGORITHMS.get(id as usize).and_then(OnceLock::get).ok_or_else(|| Error::wrong_type("a known digest"))
}

#[inline]
fn with_digester<R>(state: Option<State>, work: impl FnOnce(&mut Digester) -> Outcome<R>) -> Outcome<R> {
    match state {
        Some(state) => work(&mut state.borrow_mut()),
        None => NEWEST.with_borrow_mut(work),
    }
}

/// V8 keeps a typed array of up to this length in its heap, if JavaScript makes it.
const FEW_BYTES: usize = 64;
/// Up to this length, a copy in memory of V8's costs less than handing over a vector.
const CHEAPER_COPIED: usize = 4096;

/// Bytes for JavaScript to make a Buffer of: an `ArrayBuffer`, or if there are few, Latin-1 text, which is cheaper.
pub struct Output<B>(pub B);

impl<'s, B: AsRef<[u8]> + IntoJs<'s>> IntoJs<'s> for Output<B> {
    fn into_js(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        match self.0.as_ref() {
            bytes if bytes.len() <= FEW_BYTES => Latin1(bytes).into_js(scope),
            bytes if bytes.len() <= CHEAPER_COPIED => bytes.into_js(scope),
            _ => self.0.into_js(scope),
        }
    }
}

/// Text in the given encoding, or for a negative one an [`Output`].
fn output<'s>(scope: &mut Scope<'s, '_>, bytes: &[u8], encoding: i32) -> Result<Value<'s>> {
    if encoding < 0 { Output(bytes).into_js(scope) } else { bytes_to_text(scope, bytes, encoding.into()) }
}

/// Lends `work` a string's UTF-8, or a buffer's bytes.
#[inline]
fn with_bytes<'s>(scope: &mut Scope<'s, '_>, input: Value<'s>, work: impl FnOnce(&[u8]) -> Outcome) -> Outcome {
    match input.try_cast() {
        Ok(text) => with_text_bytes(scope, text, Encoding::Utf8, work),
        Err(_) => work(<&[u8]>::from_js(scope, input, &mut Default::default())?),
    }
}

/// Its index, OpenSSL's name for it, its size, whether it is extendable, and whether it is OpenSSL's.
#[binding]
pub fn find_digest(name: &str) -> Option<(usize, &'static str, usize, bool, bool)> {
    let fetched = Algorithm::find(name)?;
    let name = fetched.facts().0.to_owned();
    let mut fetched = Some(fetched);
    for (index, slot) in ALGORITHMS.iter().enumerate() {
        let known = slot.get_or_init(|| fetched.take().expect("a filled slot ends the search"));
        let (known_name, size, is_extendable) = known.facts();
        if known_name == name {
            return Some((index, known_name, size, is_extendable, matches!(known, Algorithm::Fetched(_))));
        }
    }
    None
}

#[binding(fast)]
pub fn start_hash(scope: &mut Scope, id: u32) -> Result {
    now(scope, || with_digester(None, |digester| digester.start(algorithm(id)?, None)))
}

#[binding(fast)]
pub fn start_hmac<'s>(scope: &mut Scope<'s, '_>, id: u32, key: Value<'s>) -> Result {
    let start = |key: &[u8]| with_digester(None, |digester| digester.start(algorithm(id)?, Some(key)));
    with_bytes(scope, key, start).map_err(|failure| failure.throw(scope))
}

#[binding(fast)]
pub fn absorb(scope: &mut Scope, state: Option<State>, data: &[u8]) -> Result {
    now(scope, || with_digester(state, |digester| digester.absorb(data)))
}

#[binding(fast)]
pub fn absorb_text(scope: &mut Scope, state: Option<State>, text: v8::Local<v8::String>, encoding: i32) -> Result {
    let absorb = |data: &[u8]| with_digester(state, |digester| digester.absorb(data));
    with_text_bytes(scope, text, encoding.into(), absorb).map_err(|failure| failure.throw(scope))
}

#[binding]
pub fn finish<'s>(scope: &mut Scope<'s, '_>, state: Option<State>, length: u32, encoding: i32) -> Result<Value<'s>> {
    with_digester(state, |digester| digester.finish(length as usize, |bytes| output(scope, bytes, encoding)))
        .map_err(|failure| failure.throw(scope))?
}

#[binding]
pub fn copy_digest_state(scope: &mut Scope, state: Option<State>) -> Result<State> {
    now(scope, || with_digester(state, |digester| digester.duplicate())).map(|copy| Owned::new(RefCell::new(copy)))
}

#[binding]
pub fn hash<'s>(scope: &mut Scope<'s, '_>, id: u32, data: Value<'s>, length: u32, encoding: i32) -> Result<Value<'s>> {
    let whole = |digester: &mut Digester| {
        with_bytes(scope, data, |bytes| digester.start_with_all(algorithm(id)?, None, bytes))?;
        digester.finish(length as usize, |bytes| output(scope, bytes, encoding))
    };
    ONE_SHOT.with_borrow_mut(whole).map_err(|failure| failure.throw(scope))?
}

/// A hash, or with a key an HMAC, of one text.
#[binding]
pub fn hash_text<'s>(
    scope: &mut Scope<'s, '_>,
    id: u32,
    key: Option<&str>,
    text: v8::Local<v8::String>,
    text_encoding: i32,
    encoding: i32,
) -> Result<Value<'s>> {
    let whole = |digester: &mut Digester| {
        let start = |bytes: &[u8]| digester.start_with_all(algorithm(id)?, key.map(str::as_bytes), bytes);
        with_text_bytes(scope, text, text_encoding.into(), start)?;
        digester.finish(0, |bytes| output(scope, bytes, encoding))
    };
    ONE_SHOT.with_borrow_mut(whole).map_err(|failure| failure.throw(scope))?
}

/// A hash, or with a key an HMAC, for WebCrypto, which has made its own copy of `data`.
#[binding]
pub fn hash_later<'s>(
    scope: &mut Scope<'s, '_>,
    id: u32,
    key: Option<Vec<u8>>,
    data: Value<'s>,
    length: u32,
    done: Option<Callback>,
) -> Result<Option<Vec<u8>>> {
    let whole = move |data: &[u8]| {
        let mut digester = Digester::default();
        digester.start_with_all(algorithm(id)?, key.as_deref(), data)?;
        digester.finish(length as usize, <[u8]>::to_vec)
    };
    if done.is_none() {
        let mut storage = Default::default();
        let data = <&[u8]>::from_js(scope, data, &mut storage)?;
        return now(scope, || whole(data)).map(Some);
    }
    let data = PinnedBytes::from_js(scope, data, &mut ())?;
    run(scope, done, move || whole(&data))
}
