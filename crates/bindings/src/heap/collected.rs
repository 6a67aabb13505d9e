//! Numbered lists of the ids of objects that have been collected, for `lib/internal/watchlist.ts`.

use std::cell::RefCell;
use std::mem::take;

use rondo_engine::roots::{Collection, Root};
use rondo_engine::{Hook, Scope, Value, binding, enter};
use rondo_reactor::{Phase, current};
use rustc_hash::FxHashMap;
use slab::Slab;

static ON_COLLECTED: Hook = Hook::new();

struct Watch {
    root: Root,
    list: u32,
    id: f64,
}

thread_local! {
    /// There may be more than a `Table` holds.
    static WATCHED: RefCell<Slab<Watch>> = const { RefCell::new(Slab::new()) };
    /// A list is here from its first id until the loop has told of it.
    static COLLECTED: RefCell<FxHashMap<u32, Vec<f64>>> = RefCell::default();
}

#[binding]
pub fn on_collected(scope: &mut Scope, listener: v8::Local<v8::Function>) {
    ON_COLLECTED.set(scope, listener);
}

#[binding]
pub fn watch_object<'s>(scope: &mut Scope<'s, '_>, list: u32, object: Value<'s>, id: f64) -> usize {
    let root = Root::weak(scope, object, WATCHED.with_borrow(Slab::vacant_key), note);
    WATCHED.with_borrow_mut(|watched| watched.insert(Watch { root, list, id }))
}

#[binding]
pub fn unwatch_object(key: u32) -> Option<f64> {
    release(key as usize).map(|(_, id)| id)
}

#[binding]
pub fn take_collected(list: u32) -> Option<Vec<f64>> {
    COLLECTED.with_borrow_mut(|lists| lists.get_mut(&list).filter(|ids| !ids.is_empty()).map(take))
}

fn release(key: usize) -> Option<(u32, f64)> {
    let Watch { root, list, id } = WATCHED.with_borrow_mut(|watched| watched.try_remove(key))?;
    root.release();
    Some((list, id))
}

extern "C" fn note(collection: Collection) {
    let Some((list, id)) = release(collection.tag()) else { return };
    let open_list = || {
        current().defer(Phase::Pending, move || tell(list));
        Vec::new()
    };
    COLLECTED.with_borrow_mut(|lists| lists.entry(list).or_insert_with(open_list).push(id));
}

fn tell(list: u32) {
    let ids = COLLECTED.with_borrow_mut(|lists| lists.remove(&list)).unwrap_or_default();
    enter(|scope| ON_COLLECTED.call(scope, (list, ids)).map(drop));
}
