//! Tells the ids of objects that have been collected. A `FinalizationRegistry` would, but its cell for each object
//! outlives two scavenges.

use std::cell::RefCell;

use rondo_engine::roots::{Collection, Root};
use rondo_engine::{Hook, Scope, Value, binding, enter};
use rondo_reactor::{Phase, current};
use slab::Slab;

static ON_COLLECTED: Hook = Hook::new();

thread_local! {
    /// There may be more than a `Table` holds.
    static WATCHED: RefCell<Slab<(Root, f64)>> = const { RefCell::new(Slab::new()) };
    static COLLECTED: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) };
}

#[binding]
pub fn on_collected(scope: &mut Scope, listener: v8::Local<v8::Function>) {
    ON_COLLECTED.set(scope, listener);
}

/// Returns a key, which is good until it is used or the object is collected.
#[binding]
pub fn watch_object<'s>(scope: &mut Scope<'s, '_>, object: Value<'s>, id: f64) -> usize {
    let key = WATCHED.with_borrow(Slab::vacant_key);
    let root = Root::weak(scope, object, key, note);
    WATCHED.with_borrow_mut(|watched| watched.insert((root, id)))
}

#[binding]
pub fn unwatch_object(key: u32) {
    release(key as usize);
}

fn release(key: usize) -> Option<f64> {
    let (root, id) = WATCHED.with_borrow_mut(|watched| watched.try_remove(key))?;
    root.release();
    Some(id)
}

extern "C" fn note(collection: Collection) {
    let Some(id) = release(collection.tag()) else { return };
    let is_first = COLLECTED.with_borrow_mut(|collected| {
        collected.push(id);
        collected.len() == 1
    });
    if is_first {
        current().defer(Phase::Pending, || _ = enter(|scope| ON_COLLECTED.call(scope, (COLLECTED.take(),)).map(drop)));
    }
}
