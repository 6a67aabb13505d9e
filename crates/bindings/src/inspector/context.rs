//! V8 asks the inspector's client for a context without giving it a scope to make a handle in.

#![allow(unsafe_code)]

use std::ptr::NonNull;

use rondo_engine::{Scope, v8};

/// A global handle that is never released, and so lasts as long as its isolate.
pub struct LastingContext(NonNull<v8::Context>);

impl LastingContext {
    pub fn current(scope: &mut Scope) -> Self {
        Self(v8::Global::new(scope, scope.get_current_context()).into_raw())
    }

    pub fn get(&self) -> v8::Local<'_, v8::Context> {
        // SAFETY: a `Local` is a `repr(C)` pointer to a handle's slot, as this is. The slot is never freed,
        // and the inspector that owns this value is dropped before its isolate.
        unsafe { std::mem::transmute::<NonNull<v8::Context>, v8::Local<'_, v8::Context>>(self.0) }
    }
}
