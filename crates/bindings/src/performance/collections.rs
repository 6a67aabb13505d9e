//! Times each garbage collection, and reports it once JavaScript may run again.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null_mut;

use rondo_engine::{Hook, Scope, binding, enter, v8};
use rondo_reactor::Phase;

use super::now;

static ON_COLLECTED: Hook = Hook::new();

thread_local! {
    static IS_WATCHING: Cell<bool> = const { Cell::new(false) };
    static STARTED: Cell<f64> = const { Cell::new(0.0) };
}

extern "C" fn before(_: v8::UnsafeRawIsolatePtr, _: v8::GCType, _: v8::GCCallbackFlags, _: *mut c_void) {
    STARTED.set(now());
}

extern "C" fn after(_: v8::UnsafeRawIsolatePtr, kind: v8::GCType, flags: v8::GCCallbackFlags, _: *mut c_void) {
    let start = STARTED.get();
    let pause = (start, now() - start, kind.0, flags.0);
    rondo_reactor::current().defer(Phase::Check, move || {
        enter(|scope| ON_COLLECTED.call(scope, pause).map(drop));
    });
}

/// Without a listener, stops watching.
#[binding]
pub fn watch_collections(scope: &mut Scope, listener: Option<v8::Local<v8::Function>>) {
    if IS_WATCHING.replace(listener.is_some()) {
        scope.remove_gc_prologue_callback(before, null_mut());
        scope.remove_gc_epilogue_callback(after, null_mut());
    }
    if let Some(listener) = listener {
        ON_COLLECTED.set(scope, listener);
        scope.add_gc_prologue_callback(before, null_mut(), v8::GCType::kGCTypeAll);
        scope.add_gc_epilogue_callback(after, null_mut(), v8::GCType::kGCTypeAll);
    }
}
