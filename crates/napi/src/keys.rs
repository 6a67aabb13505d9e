//! The property names that addons pass as C strings. They are nearly always the same few literals, and V8 takes
//! longer to find one in its table than to read the property.

use std::cell::RefCell;
use std::hash::BuildHasher;

use rondo_engine::roots::Root;
use rondo_engine::{Scope, v8};
use rustc_hash::FxBuildHasher;

use crate::abi::{Items, Outcome, Require, UNTIL_NUL};

/// A prime, as a name's place follows from its address.
const PLACES: usize = 509;
const LONGEST_KEPT: usize = 64;

#[derive(Default)]
struct Place {
    kept: Option<(Box<[u8]>, Root)>,
    /// A name is kept when it comes twice running, so that names used once cost little.
    last_miss: u64,
}

thread_local! {
    static NAMES: RefCell<Vec<Place>> = RefCell::new(std::iter::repeat_with(Place::default).take(PLACES).collect());
}

pub fn key<'s>(scope: &Scope<'s, '_>, name: Items<u8>) -> Outcome<v8::Local<'s, v8::Value>> {
    NAMES.with_borrow_mut(|places| {
        let place = &mut places[name.address().addr() % PLACES];
        if let Some((_, root)) = place.kept.as_ref().filter(|(text, _)| name.is_text(text)) {
            return Ok(root.get(scope));
        }
        let name = name.text(UNTIL_NUL)?;
        let key = v8::String::new_from_utf8(scope, name, v8::NewStringType::Internalized).made()?.into();
        let hash = FxBuildHasher.hash_one(name);
        if std::mem::replace(&mut place.last_miss, hash) == hash
            && name.len() <= LONGEST_KEPT
            && let Some((_, displaced)) = place.kept.replace((name.into(), Root::strong(scope, key)))
        {
            displaced.release();
        }
        Ok(key)
    })
}
