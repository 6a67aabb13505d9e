//! Rust values that live as long as a JavaScript object does: keys, ciphers, decoders.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rondo_engine::{Error, FromJs, IntoJs, Result, Scope, Value};
use rustc_hash::FxHashMap;

/// Returned from a binding, it becomes an opaque object; that object, passed back, becomes this again.
///
/// Each crossing into JavaScript costs a finalizer, so keep it off hot paths.
pub struct Owned<T>(Rc<T>);

struct Entry {
    value: Rc<dyn Any>,
    _finalizer: v8::Weak<v8::External>,
}

thread_local! {
    static ENTRIES: RefCell<FxHashMap<usize, Entry>> = RefCell::default();
    static LAST_ID: Cell<usize> = const { Cell::new(0) };
}

impl<T> Owned<T> {
    pub fn new(value: T) -> Self {
        Self(Rc::new(value))
    }
}

impl<T> std::ops::Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<'s, T: 'static> IntoJs<'s> for Owned<T> {
    fn into_js(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        let id = LAST_ID.get() + 1;
        LAST_ID.set(id);
        let object = v8::External::new(scope, std::ptr::without_provenance_mut(id));
        let release = move || drop(ENTRIES.try_with(|entries| entries.borrow_mut().remove(&id)));
        let finalizer = v8::Weak::with_guaranteed_finalizer(scope, object, Box::new(release));
        ENTRIES.with_borrow_mut(|entries| entries.insert(id, Entry { value: self.0, _finalizer: finalizer }));
        Ok(object.into())
    }
}

impl<'s, T: 'static> FromJs<'s, '_> for Owned<T> {
    type Storage = ();

    fn from_js(_: &mut Scope<'s, '_>, value: Value<'s>, _: &mut ()) -> Result<Self> {
        let id = value.try_cast::<v8::External>().map_or(0, |object| object.value().addr());
        let found = ENTRIES.with_borrow(|entries| entries.get(&id)?.value.clone().downcast().ok());
        found.map(Self).ok_or_else(|| Error::wrong_type("a native handle of the right kind"))
    }
}
