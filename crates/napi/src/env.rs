//! `napi_env`: one addon's standing in one isolate.

use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_char};
use std::mem::ManuallyDrop;
use std::ptr;

use rondo_engine::{Error, Result, Scope, enter, v8};

use crate::abi::{Data, Outcome, Status};
use crate::references::Finalizer;

/// `napi_extended_error_info`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LastError {
    pub message: *const c_char,
    pub engine_reserved: Data,
    pub engine_code: u32,
    pub status: Status,
}

/// Never freed: an addon may keep the pointer for as long as it is loaded, which is for good.
pub struct Env {
    /// It opens no handle scope, and only names the isolate and the context, so it serves every call.
    scope: ManuallyDrop<Scope<'static, 'static>>,
    pub context: v8::Local<'static, v8::Context>,
    pub version: i32,
    pub file_url: CString,
    pub last_error: Cell<LastError>,
    pub exception: RefCell<Option<v8::Global<v8::Value>>>,
    pub instance_data: Cell<Option<Finalizer>>,
    pub open_callback_scopes: Cell<usize>,
    /// Whether JavaScript has called the addon, and waits for it.
    pub is_called_by_script: Cell<bool>,
}

thread_local! {
    /// How many calls into addons are on this thread's stack.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    pub static IS_ENDING: Cell<bool> = const { Cell::new(false) };
}

pub fn is_inside_addon() -> bool {
    DEPTH.get() > 0
}

/// The crate's own method takes a lock.
#[inline]
fn is_terminating(scope: &Scope) -> bool {
    unsafe extern "C" {
        fn v8__Isolate__IsExecutionTerminating(isolate: v8::UnsafeRawIsolatePtr) -> bool;
    }
    // SAFETY: the isolate is live, and this is its thread.
    unsafe { v8__Isolate__IsExecutionTerminating(scope.as_raw_isolate_ptr()) }
}

impl Env {
    pub fn new(scope: &mut Scope, version: i32, file_url: CString) -> &'static Self {
        let context = v8::Global::new(scope, scope.get_current_context()).into_raw();
        // SAFETY: a global handle has the form of a local one, and this one is never released.
        let context = unsafe { std::mem::transmute::<ptr::NonNull<v8::Context>, v8::Local<v8::Context>>(context) };
        // SAFETY: the context is live, and `plain` says when the scope is used.
        let storage = Box::leak(Box::new(unsafe { v8::CallbackScope::new(context) }));
        let lasting = std::pin::Pin::static_mut(storage).init();
        let last_error = LastError {
            message: ptr::null(),
            engine_reserved: ptr::null_mut(),
            engine_code: 0,
            status: Status::Success,
        };
        Box::leak(Box::new(Self {
            // SAFETY: the scope is leaked, and this is the one reference to it.
            scope: ManuallyDrop::new(unsafe { ptr::read(&*lasting) }),
            context,
            version,
            file_url,
            last_error: Cell::new(last_error),
            exception: RefCell::default(),
            instance_data: Cell::default(),
            open_callback_scopes: Cell::default(),
            is_called_by_script: Cell::default(),
        }))
    }

    /// Handles that `body` makes belong to the scope that the addon has open.
    #[inline]
    pub fn with_scope<'s, T>(&self, body: impl FnOnce(&mut Scope<'s, '_>) -> T) -> T {
        // SAFETY: an addon uses its `env` only on the isolate's thread, while the isolate lives, inside a handle
        // scope that outlasts this call. Nothing writes to the pinned scope, so nested calls may share it.
        body(&mut unsafe { std::mem::transmute_copy::<Scope, Scope<'s, '_>>(&self.scope) })
    }

    #[inline]
    pub fn plain<'s>(&'static self, body: impl FnOnce(&'static Self, &mut Scope<'s, '_>) -> Outcome) -> Status {
        let status = self.with_scope(|scope| body(self, scope)).err().unwrap_or(Status::Success);
        self.note(status);
        status
    }

    #[inline]
    fn note(&self, status: Status) {
        if self.last_error.get().status != status {
            self.last_error.set(LastError { status, message: ptr::null(), ..self.last_error.get() });
        }
    }

    #[inline]
    pub fn guarded<'s>(&'static self, body: impl FnOnce(&'static Self, &mut Scope<'s, '_>) -> Outcome) -> Status {
        self.plain(|env, scope| {
            if env.exception.borrow().is_some() {
                return Err(Status::PendingException);
            }
            if IS_ENDING.get() || is_terminating(scope) {
                return Err(if env.version >= 10 { Status::CannotRunJs } else { Status::PendingException });
            }
            body(env, scope)
        })
    }

    #[inline]
    pub fn js<'s>(&'static self, body: impl FnOnce(&'static Self, &mut Scope<'s, '_>) -> Outcome) -> Status {
        self.guarded(|env, scope| env.catching(scope, |scope| body(env, scope)))
    }

    /// Keeps what `body` throws as the pending exception.
    #[inline]
    pub fn catching<'s>(&self, scope: &mut Scope<'s, '_>, body: impl FnOnce(&mut Scope<'s, '_>) -> Outcome) -> Outcome {
        v8::tc_scope!(scope, scope);
        let outcome = body(scope);
        // A call to V8 that throws also fails.
        if outcome.is_ok() || !scope.has_caught() {
            return outcome;
        }
        if !scope.has_terminated() {
            self.exception.replace(scope.exception().map(|exception| v8::Global::new(scope, exception)));
        }
        // A failed coercion keeps its own status.
        Err(outcome.err().filter(|status| *status != Status::GenericFailure).unwrap_or(Status::PendingException))
    }

    /// Calls the addon for a script, and throws the exception that it leaves pending.
    #[inline]
    pub fn call_addon<T>(&self, call: impl FnOnce() -> T) -> Result<T> {
        self.note(Status::Success);
        DEPTH.set(DEPTH.get() + 1);
        let was_called = self.is_called_by_script.replace(true);
        let outcome = call();
        self.is_called_by_script.set(was_called);
        DEPTH.set(DEPTH.get() - 1);
        if self.exception.borrow().is_none() {
            return Ok(outcome);
        }
        self.with_scope(|scope| {
            if let Some(exception) = self.exception.take().filter(|_| !is_terminating(scope) && !IS_ENDING.get()) {
                scope.throw_exception(v8::Local::new(scope, exception));
            }
        });
        Err(Error::Thrown)
    }

    /// From the loop, calls the addon in an async context. What it leaves pending is an uncaught exception.
    pub fn call_from_loop(&self, async_context: Option<&v8::Global<v8::Value>>, call: impl FnOnce(&mut Scope)) {
        // A worker that is stopping runs no more JavaScript, but its addons must still free their data.
        if IS_ENDING.get() || !rondo_engine::is_running() {
            IS_ENDING.set(true);
            v8::callback_scope!(unsafe scope, self.context);
            v8::scope!(scope, scope);
            call(&mut v8::ContextScope::new(scope, self.context));
            return drop(self.exception.take());
        }
        enter(|scope| {
            if let Some(context) = async_context {
                scope.set_continuation_preserved_embedder_data(v8::Local::new(scope, context));
            }
            DEPTH.set(DEPTH.get() + 1);
            call(scope);
            DEPTH.set(DEPTH.get() - 1);
            match self.exception.take() {
                Some(exception) => crate::addon::UNCAUGHT.call(scope, (v8::Local::new(scope, exception),)).map(drop),
                None => Ok(()),
            }
        });
    }
}

pub fn current_async_context(scope: &mut Scope) -> v8::Global<v8::Value> {
    let context = scope.get_continuation_preserved_embedder_data();
    v8::Global::new(scope, context)
}
