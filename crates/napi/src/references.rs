//! References, finalizers, and native data attached to objects.
//!
//! A `napi_ref` is a number that is never used again, so a stale one is an error and not a crash.

use std::cell::{Cell, RefCell};
use std::num::NonZeroUsize;

use rondo_engine::{Scope, Value, v8};
use rondo_reactor::Phase;
use rustc_hash::FxHashMap;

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
    strong: Option<v8::Global<v8::Value>>,
    /// Primitives have none, and so are gone once their count is zero.
    weak: Option<v8::Weak<v8::Value>>,
    finalizer: Option<Finalizer>,
    /// Whether the addon was given the id, and will delete it.
    is_lent: bool,
}

thread_local! {
    static REFERENCES: RefCell<FxHashMap<Id, Reference>> = RefCell::default();
    static LAST_ID: Cell<usize> = const { Cell::new(0) };
    static COLLECTED: RefCell<Vec<Id>> = const { RefCell::new(Vec::new()) };
    static KEYS: RefCell<[Option<v8::Global<v8::Private>>; 2]> = const { RefCell::new([None, None]) };
}

fn next_id() -> Id {
    Id::MIN.saturating_add(LAST_ID.replace(LAST_ID.get() + 1))
}

fn store(id: Id, reference: Reference) -> Id {
    REFERENCES.with_borrow_mut(|references| references.insert(id, reference));
    id
}

fn with<T>(id: Option<Id>, change: impl FnOnce(&mut Reference) -> T) -> Outcome<T> {
    REFERENCES.with_borrow_mut(|references| references.get_mut(&id?).map(change)).given()
}

fn forget(id: Id) {
    let _released = REFERENCES.with_borrow_mut(|references| references.remove(&id));
}

/// Runs `finalizer` after `value` has been collected.
pub fn track(scope: &mut Scope, value: Value, finalizer: Finalizer) -> Id {
    let id = next_id();
    let weak = v8::Weak::with_finalizer(scope, value, Box::new(move |_| finalize_soon(id)));
    store(id, Reference { weak: Some(weak), finalizer: Some(finalizer), ..Reference::default() })
}

/// Keeps `finalizer` until [`finalize_soon`] or the end of the thread.
pub fn hold(finalizer: Finalizer) -> Id {
    store(next_id(), Reference { finalizer: Some(finalizer), ..Reference::default() })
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
    let mut ids: Vec<Id> = REFERENCES.with_borrow(|references| references.keys().copied().collect());
    ids.sort_unstable();
    ids.into_iter().rev().for_each(finalize);
}

pub fn release_all() {
    drop((REFERENCES.take(), KEYS.take()));
}

fn attach(scope: &mut Scope, object: Value, finalizer: Finalizer, result: Out<Id>) -> Id {
    let id = track(scope, object, finalizer);
    let _ = with(Some(id), |reference| reference.is_lent = result.is_wanted());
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
    Ok(stored.try_cast::<v8::Number>().ok().and_then(|id| Id::new(id.value() as usize)))
}

fn tag_value<'s>(scope: &Scope<'s, '_>, tag: Option<&[u64; 2]>) -> Outcome<Value<'s>> {
    v8::BigInt::new_from_words(scope, false, tag.given()?).map(Into::into).made()
}

api! {
    plain fn napi_create_reference(env, scope, value: Handle<'s>, count: u32, result: Out<Id>) {
        let value = value.given()?;
        let can_be_weak = value.is_object() || value.is_symbol();
        (can_be_weak || env.version >= 10).then_some(()).given()?;
        let strong = (count > 0).then(|| v8::Global::new(scope, value));
        let weak = can_be_weak.then(|| v8::Weak::new(scope, value));
        result.set(store(next_id(), Reference { count, strong, weak, finalizer: None, is_lent: true }))
    }

    plain fn napi_delete_reference(_, _, id: Option<Id>) {
        id.given().map(forget)
    }

    plain fn napi_reference_ref(_, scope, id: Option<Id>, result: Out<u32>) {
        with(id, |reference| {
            reference.strong = reference.strong.take().or_else(|| reference.weak.as_ref()?.to_global(scope));
            reference.count += u32::from(reference.strong.is_some());
            result.offer(reference.count);
        })
    }

    plain fn napi_reference_unref(_, _, id: Option<Id>, result: Out<u32>) {
        with(id, |reference| {
            reference.count = reference.count.checked_sub(1).made()?;
            reference.strong.take_if(|_| reference.count == 0);
            result.offer(reference.count);
            Ok(())
        })?
    }

    plain fn napi_get_reference_value(_, scope, id: Option<Id>, result: Out<Handle<'s>>) {
        result.set(with(id, |reference| match &reference.strong {
            Some(value) => Some(v8::Local::new(scope, value)),
            None => reference.weak.as_ref()?.to_local(scope),
        })?)
    }

    js fn napi_wrap(env, scope, object: Handle<'s>, data: Data, callback: Option<Finalize>, hint: Data, result: Out<Id>) {
        wrap_of(scope, object)?.is_none().then_some(()).given()?;
        let id = attach(scope, object.given()?, Finalizer { env, callback, data, hint }, result);
        let key = private(scope, Key::Wrap);
        to_object(scope, object)?.set_private(scope, key, v8::Number::new(scope, id.get() as f64).into()).map(drop).made()
    }

    js fn napi_unwrap(_, scope, object: Handle<'s>, result: Out<Data>) {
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
