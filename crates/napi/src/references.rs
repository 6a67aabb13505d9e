//! References, finalizers, and native data attached to objects.
//!
//! A `napi_ref` is a slot's number and generation, so a stale one is an error and not a crash.

use std::cell::{Cell, RefCell};
use std::num::NonZeroUsize;

use rondo_engine::roots::{Collection, Root};
use rondo_engine::{Scope, Value, v8};
use rondo_reactor::Phase;
use slotmap::{DefaultKey, Key as _, KeyData, SlotMap};

use crate::abi::{Data, Finalize, Handle, Out, Outcome, Require, Status, expect};
use crate::env::Env;
use crate::objects::to_object;

type Id = NonZeroUsize;

#[derive(Clone, Copy)]
pub struct Finalizer {
    pub env: &'static Env,
    pub callback: Option<Finalize>,
    pub data: Data,
    pub hint: Data,
}

impl Finalizer {
    pub fn run(self) {
        if let Some(callback) = self.callback {
            self.env.call_from_loop(None, |_| callback(self.env, self.data, self.hint));
        }
    }
}

#[derive(Default)]
struct Reference {
    count: u32,
    /// Weak while the count is zero. A primitive cannot be held so, and is then gone.
    root: Option<Root>,
    finalizer: Option<Finalizer>,
    /// Whether the addon was given the id, and will delete it.
    is_lent: bool,
    age: u64,
}

thread_local! {
    /// Never borrowed while V8 allocates, since the collector comes here too.
    static REFERENCES: RefCell<SlotMap<DefaultKey, Reference>> = RefCell::default();
    static MADE_SO_FAR: Cell<u64> = const { Cell::new(0) };
    static COLLECTED: RefCell<Vec<Id>> = const { RefCell::new(Vec::new()) };
    static KEYS: RefCell<[Option<v8::Global<v8::Private>>; 2]> = const { RefCell::new([None, None]) };
}

fn id_of(slot: DefaultKey) -> Id {
    Id::new(slot.data().as_ffi() as usize).unwrap_or(Id::MAX)
}

fn slot_of(id: Id) -> DefaultKey {
    KeyData::from_ffi(id.get() as u64).into()
}

fn store(make: impl FnOnce(Id) -> Reference) -> Id {
    let age = MADE_SO_FAR.replace(MADE_SO_FAR.get() + 1);
    id_of(REFERENCES.with_borrow_mut(|all| all.insert_with_key(|slot| Reference { age, ..make(id_of(slot)) })))
}

fn with<T>(id: Option<Id>, change: impl FnOnce(&mut Reference) -> T) -> Outcome<T> {
    REFERENCES.with_borrow_mut(|references| references.get_mut(slot_of(id?)).map(change)).given()
}

fn forget(id: Id) {
    if let Some(root) = REFERENCES.with_borrow_mut(|references| references.remove(slot_of(id))?.root) {
        root.release();
    }
}

fn can_be_weak(value: Value) -> bool {
    value.is_object() || value.is_symbol()
}

fn root_of(scope: &Scope, value: Value, id: Id, count: u32) -> Option<Root> {
    match count {
        0 => can_be_weak(value).then(|| Root::weak(scope, value, id.get(), on_collected)),
        _ => Some(Root::strong(scope, value)),
    }
}

extern "C" fn on_collected(collection: Collection) {
    let Some(id) = Id::new(collection.tag()) else { return };
    let has_finalizer = with(Some(id), |reference| {
        reference.root.take().into_iter().for_each(Root::release);
        reference.finalizer.is_some()
    });
    if has_finalizer == Ok(true) {
        finalize_soon(id);
    }
}

/// Gives the new count. That of a value that is gone stays zero.
fn recount(scope: &Scope, id: Option<Id>, change: i32) -> Outcome<u32> {
    let id = id.given()?;
    with(Some(id), |reference| {
        let count = reference.count.checked_add_signed(change).made()?;
        if (count == 0 || reference.count == 0)
            && let Some(old) = reference.root.take()
        {
            reference.root = root_of(scope, old.get(scope), id, count);
            old.release();
        }
        reference.count = if reference.root.is_some() { count } else { 0 };
        Ok(reference.count)
    })?
}

/// Runs `finalizer` after `value` has been collected.
pub fn track(scope: &mut Scope, value: Value, finalizer: Finalizer) -> Id {
    attach(scope, value, finalizer, Out::UNWANTED)
}

/// Keeps `finalizer` until [`finalize_soon`] or the end of the thread.
pub fn hold(finalizer: Finalizer) -> Id {
    store(|_| Reference { finalizer: Some(finalizer), ..Reference::default() })
}

/// A finalizer may call JavaScript, so it waits until the collector is done.
pub fn finalize_soon(id: Id) {
    let is_first = COLLECTED.with_borrow_mut(|collected| {
        collected.push(id);
        collected.len() == 1
    });
    if is_first {
        rondo_reactor::current().defer(Phase::Check, || COLLECTED.take().into_iter().for_each(finalize));
    }
}

fn finalize(id: Id) {
    let Ok((finalizer, is_lent)) = with(Some(id), |it| (it.finalizer.take(), it.is_lent)) else { return };
    if !is_lent {
        forget(id);
    }
    finalizer.inspect(|finalizer| finalizer.run());
}

/// At the end of the thread, runs the finalizers that are left, the latest first.
pub fn finalize_all() {
    let mut ids: Vec<_> = REFERENCES.with_borrow(|all| all.iter().map(|(slot, it)| (it.age, id_of(slot))).collect());
    ids.sort_unstable();
    ids.into_iter().rev().for_each(|(_, id)| finalize(id));
}

pub fn release_all() {
    REFERENCES.with_borrow_mut(|all| all.drain().filter_map(|(_, it)| it.root).for_each(Root::release));
    drop(KEYS.take());
}

fn attach(scope: &mut Scope, object: Value, finalizer: Finalizer, result: Out<Id>) -> Id {
    let id = store(|id| Reference {
        root: Some(Root::weak(scope, object, id.get(), on_collected)),
        finalizer: Some(finalizer),
        is_lent: result.is_wanted(),
        ..Reference::default()
    });
    result.offer(id);
    id
}

#[derive(Clone, Copy)]
enum Key {
    Wrap,
    TypeTag,
}

fn private<'s>(scope: &mut Scope<'s, '_>, key: Key) -> v8::Local<'s, v8::Private> {
    KEYS.with_borrow_mut(|keys| {
        let key = keys[key as usize].get_or_insert_with(|| v8::Global::new(scope, v8::Private::new(scope, None)));
        v8::Local::new(scope, &*key)
    })
}

fn wrap_of<'s>(scope: &mut Scope<'s, '_>, object: Handle<'s>) -> Outcome<Option<Id>> {
    let key = private(scope, Key::Wrap);
    let stored = expect::<v8::Object>(object, Status::InvalidArg)?.get_private(scope, key).made()?;
    Ok(stored.try_cast::<v8::External>().ok().and_then(|id| Id::new(id.value().addr())))
}

fn tag_value<'s>(scope: &Scope<'s, '_>, tag: Option<&[u64; 2]>) -> Outcome<Value<'s>> {
    v8::BigInt::new_from_words(scope, false, tag.given()?).map(Into::into).made()
}

api! {
    plain fn napi_create_reference(env, scope, value: Handle<'s>, count: u32, result: Out<Id>) {
        let value = value.given()?;
        (env.version >= 10 || can_be_weak(value)).then_some(()).given()?;
        result.set(store(|id| Reference { count, root: root_of(scope, value, id, count), is_lent: true, ..Reference::default() }))
    }

    plain fn napi_delete_reference(_, _, id: Option<Id>) {
        id.given().map(forget)
    }

    plain fn napi_reference_ref(_, scope, id: Option<Id>, result: Out<u32>) {
        recount(scope, id, 1).map(|count| result.offer(count))
    }

    plain fn napi_reference_unref(_, scope, id: Option<Id>, result: Out<u32>) {
        recount(scope, id, -1).map(|count| result.offer(count))
    }

    plain fn napi_get_reference_value(_, scope, id: Option<Id>, result: Out<Handle<'s>>) {
        result.set(with(id, |reference| reference.root.as_ref().map(|root| root.get(scope)))?)
    }

    guarded fn napi_wrap(env, scope, object: Handle<'s>, data: Data, callback: Option<Finalize>, hint: Data, result: Out<Id>) {
        wrap_of(scope, object)?.is_none().then_some(()).given()?;
        let id = attach(scope, object.given()?, Finalizer { env, callback, data, hint }, result);
        let key = private(scope, Key::Wrap);
        to_object(scope, object)?.set_private(scope, key, v8::External::new(scope, std::ptr::without_provenance_mut(id.get())).into()).map(drop).made()
    }

    guarded fn napi_unwrap(_, scope, object: Handle<'s>, result: Out<Data>) {
        result.set(with(wrap_of(scope, object)?, |reference| reference.finalizer)?.given()?.data)
    }

    js fn napi_remove_wrap(_, scope, object: Handle<'s>, result: Out<Data>) {
        let id = wrap_of(scope, object)?.given()?;
        let (finalizer, is_lent) = with(Some(id), |it| (it.finalizer.take(), it.is_lent)).unwrap_or_default();
        result.offer(finalizer.map_or(std::ptr::null_mut(), |finalizer| finalizer.data));
        if !is_lent {
            forget(id);
        }
        let key = private(scope, Key::Wrap);
        to_object(scope, object)?.delete_private(scope, key).map(drop).made()
    }

    plain fn napi_add_finalizer(env, scope, object: Handle<'s>, data: Data, callback: Option<Finalize>, hint: Data, result: Out<Id>) {
        let object = expect::<v8::Object>(object, Status::InvalidArg)?;
        attach(scope, object.into(), Finalizer { env, callback: Some(callback.given()?), data, hint }, result);
        Ok(())
    }

    plain fn node_api_post_finalizer(env, _, callback: Option<Finalize>, data: Data, hint: Data) {
        finalize_soon(hold(Finalizer { env, callback, data, hint }));
        Ok(())
    }

    js fn napi_create_external(env, scope, data: Data, callback: Option<Finalize>, hint: Data, result: Out<Handle<'s>>) {
        let external = v8::External::new(scope, data);
        if callback.is_some() {
            track(scope, external.into(), Finalizer { env, callback, data, hint });
        }
        result.give(external)
    }

    plain fn napi_get_value_external(_, _, value: Handle<'s>, result: Out<Data>) {
        result.set(expect::<v8::External>(value, Status::InvalidArg)?.value())
    }

    js fn napi_type_tag_object(_, scope, object: Handle<'s>, tag: Option<&[u64; 2]>) {
        let (key, object) = (private(scope, Key::TypeTag), to_object(scope, object)?);
        (!object.has_private(scope, key).made()?).then_some(()).given()?;
        object.set_private(scope, key, tag_value(scope, tag)?).map(drop).made()
    }

    js fn napi_check_object_type_tag(_, scope, object: Handle<'s>, tag: Option<&[u64; 2]>, result: Out<bool>) {
        let key = private(scope, Key::TypeTag);
        result.set(to_object(scope, object)?.get_private(scope, key).made()?.strict_equals(tag_value(scope, tag)?))
    }
}
