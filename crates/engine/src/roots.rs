//! V8's global handles, through the crate's C glue. Its own `Global` and `Weak` cost several allocations, a
//! hash table and atomic counts, which is much for each object that an addon wraps, or each promise.

use std::ffi::c_void;
use std::ptr::NonNull;

use crate::{Scope, Value};

/// A `v8::WeakCallbackInfo`.
#[repr(transparent)]
pub struct Collection(*mut c_void);

type Slot = NonNull<v8::Data>;

unsafe extern "C" {
    fn v8__Global__New(isolate: v8::UnsafeRawIsolatePtr, value: Value) -> Slot;
    fn v8__Global__NewWeak(
        isolate: v8::UnsafeRawIsolatePtr,
        value: Value,
        tag: usize,
        on_collected: extern "C" fn(Collection),
    ) -> Slot;
    fn v8__Global__Reset(slot: Slot);
    fn v8__WeakCallbackInfo__GetParameter(collection: Collection) -> usize;
}

impl Collection {
    pub fn tag(self) -> usize {
        // SAFETY: only V8 makes one, for the length of its callback.
        unsafe { v8__WeakCallbackInfo__GetParameter(self) }
    }
}

/// Dropping one leaks it, since by then its isolate may be gone.
#[must_use]
pub struct Root(Slot);

impl Root {
    pub fn strong(scope: &Scope, value: Value) -> Self {
        // SAFETY: the value belongs to this isolate.
        Self(unsafe { v8__Global__New(scope.as_raw_isolate_ptr(), value) })
    }

    /// `on_collected` runs inside the collector. It must release the root, and use nothing else of V8.
    pub fn weak(scope: &Scope, value: Value, tag: usize, on_collected: extern "C" fn(Collection)) -> Self {
        // SAFETY: as above.
        Self(unsafe { v8__Global__NewWeak(scope.as_raw_isolate_ptr(), value, tag, on_collected) })
    }

    pub fn get<'s>(&self, scope: &Scope<'s, '_>) -> Value<'s> {
        // SAFETY: a global handle has the form of a local one, and this one is live while it is copied.
        v8::Local::new(scope, unsafe { std::mem::transmute::<Slot, Value>(self.0) })
    }

    /// Only while the isolate lives.
    pub fn release(self) {
        // SAFETY: the handle is live, and this consumes its one owner.
        unsafe { v8__Global__Reset(self.0) }
    }
}
