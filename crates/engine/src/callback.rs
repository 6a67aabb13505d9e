//! JavaScript functions that Rust keeps in order to call them later.

use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Arguments, Error, FromJs, IntoJs, Null, Result, Scope, Value, call, enter};

/// The function that completes one operation, with the async context in which it was handed over.
pub struct Callback {
    function: v8::Global<v8::Function>,
    context: Option<v8::Global<v8::Value>>,
}

impl<'s> FromJs<'s, '_> for Callback {
    type Storage = ();

    fn from_js(scope: &mut Scope<'s, '_>, value: Value<'s>, _: &mut ()) -> Result<Self> {
        let function = v8::Local::<v8::Function>::from_js(scope, value, &mut ())?;
        let context = scope.get_continuation_preserved_embedder_data();
        let context = (!context.is_undefined()).then(|| v8::Global::new(scope, context));
        Ok(Self { function: v8::Global::new(scope, function), context })
    }
}

impl Callback {
    /// Calls the function in its async context. From the loop, wrap this in [`enter`].
    pub fn call<'s>(&self, scope: &mut Scope<'s, '_>, arguments: impl Arguments<'s>) -> Result<Value<'s>> {
        if let Some(context) = &self.context {
            scope.set_continuation_preserved_embedder_data(v8::Local::new(scope, context));
        }
        let function = v8::Local::new(scope, &self.function);
        call(scope, function, arguments)
    }

    /// From the loop, calls the function in Node's style: `(error)` or `(null, value)`.
    pub fn complete<T: for<'s> IntoJs<'s>>(&self, outcome: Result<T>) {
        enter(|scope| match outcome.into_js(scope) {
            Ok(value) => self.call(scope, (Null, value)).map(drop),
            Err(error) => self.call(scope, (error,)).map(drop),
        });
    }
}

/// Runs `work` on the thread pool and gives its outcome to `callback`.
pub fn spawn_blocking<T>(callback: Callback, work: impl FnOnce() -> Result<T> + Send + 'static)
where
    T: for<'s> IntoJs<'s> + Send + 'static,
{
    rondo_reactor::current().spawn_blocking(work, move |outcome| callback.complete(outcome));
}

/// A function that the library sets once in each isolate, to hear of all events of one kind.
///
/// Declare it as a `static`. It is called with a handle's id, and restores the async context itself.
pub struct Hook {
    /// 0 until the first thread sets the hook.
    slot: AtomicUsize,
}

static SLOTS_TAKEN: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static FUNCTIONS: RefCell<Vec<Option<v8::Global<v8::Function>>>> = const { RefCell::new(Vec::new()) };
}

impl Hook {
    #[allow(clippy::new_without_default, reason = "only ever a static")]
    pub const fn new() -> Self {
        Self { slot: AtomicUsize::new(0) }
    }

    pub fn set(&self, scope: &Scope, function: v8::Local<v8::Function>) {
        let claim = |slot| (slot == 0).then(|| SLOTS_TAKEN.fetch_add(1, Ordering::Relaxed) + 1);
        let _ = self.slot.fetch_update(Ordering::Relaxed, Ordering::Relaxed, claim);
        let slot = self.slot.load(Ordering::Relaxed);
        FUNCTIONS.with_borrow_mut(|functions| {
            functions.resize_with(functions.len().max(slot + 1), || None);
            functions[slot] = Some(v8::Global::new(scope, function));
        });
    }

    /// From the loop, wrap this in [`enter`].
    #[inline]
    pub fn call<'s>(&self, scope: &mut Scope<'s, '_>, arguments: impl Arguments<'s>) -> Result<Value<'s>> {
        let slot = self.slot.load(Ordering::Relaxed);
        let function = FUNCTIONS.with_borrow(|functions| Some(v8::Local::new(scope, functions.get(slot)?.as_ref()?)));
        call(scope, function.ok_or_else(|| Error::wrong_type("given to its hook before use"))?, arguments)
    }
}
