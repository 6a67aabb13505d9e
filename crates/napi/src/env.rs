//! `napi_env`: one addon's standing in one isolate.

use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_char};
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
    isolate: v8::UnsafeRawIsolatePtr,
    context: v8::Local<'static, v8::Context>,
    pub version: i32,
    pub file_url: CString,
    pub last_error: Cell<LastError>,
    pub exception: RefCell<Option<v8::Global<v8::Value>>>,
    pub instance_data: Cell<Option<Finalizer>>,
    pub open_callback_scopes: Cell<usize>,
}

thread_local! {
    /// How many calls into addons are on this thread's stack.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    pub static IS_ENDING: Cell<bool> = const { Cell::new(false) };
}

pub fn is_inside_addon() -> bool {
    DEPTH.get() > 0
}

impl Env {
    pub fn new(scope: &mut Scope, version: i32, file_url: CString) -> &'static Self {
        let context = v8::Global::new(scope, scope.get_current_context()).into_raw();
        let last_error = LastError {
            message: ptr::null(),
            engine_reserved: ptr::null_mut(),
            engine_code: 0,
            status: Status::Success,
        };
        Box::leak(Box::new(Self {
            // SAFETY: the pointer is only stored here.
            isolate: unsafe { scope.as_raw_isolate_ptr() },
            // SAFETY: a global handle has the form of a local one, and this one is never released.
            context: unsafe { std::mem::transmute::<ptr::NonNull<v8::Context>, v8::Local<v8::Context>>(context) },
            version,
            file_url,
            last_error: Cell::new(last_error),
            exception: RefCell::default(),
            instance_data: Cell::default(),
            open_callback_scopes: Cell::default(),
        }))
    }

    /// Handles that `body` makes belong to the scope that the addon has open.
    #[inline]
    pub fn plain<'s>(&'static self, body: impl FnOnce(&'static Self, &mut Scope<'s, '_>) -> Outcome) -> Status {
        // SAFETY: an addon uses its `env` only on the isolate's thread, while the isolate lives. Asking V8
        // for the isolate instead would be a tenth of the cost of a call.
        let mut isolate = unsafe { v8::Isolate::from_raw_isolate_ptr_unchecked(self.isolate) };
        v8::callback_scope!(unsafe scope, &mut isolate);
        // SAFETY: only markers change. Addons are called in a context, inside a handle scope that outlasts this call.
        let scope = unsafe { std::mem::transmute::<&mut v8::PinScope<()>, &mut Scope<'s, '_>>(scope) };
        let status = body(self, scope).err().unwrap_or(Status::Success);
        self.last_error.set(LastError { status, message: ptr::null(), ..self.last_error.get() });
        status
    }

    #[inline]
    pub fn js<'s>(&'static self, body: impl FnOnce(&'static Self, &mut Scope<'s, '_>) -> Outcome) -> Status {
        self.plain(|env, scope| {
            if env.exception.borrow().is_some() {
                return Err(Status::PendingException);
            }
            if IS_ENDING.get() || scope.is_execution_terminating() {
                return Err(if env.version >= 10 { Status::CannotRunJs } else { Status::PendingException });
            }
            v8::tc_scope!(scope, scope);
            let outcome = body(env, scope);
            if !scope.has_caught() {
                return outcome;
            }
            if !scope.has_terminated() {
                env.exception.replace(scope.exception().map(|exception| v8::Global::new(scope, exception)));
            }
            // A failed coercion keeps its own status.
            Err(outcome.err().filter(|status| *status != Status::GenericFailure).unwrap_or(Status::PendingException))
        })
    }

    /// Calls the addon, and throws the exception that it leaves pending.
    #[inline]
    pub fn call_addon<T>(&self, scope: &mut Scope, call: impl FnOnce() -> T) -> Result<T> {
        self.last_error.set(LastError { status: Status::Success, ..self.last_error.get() });
        DEPTH.set(DEPTH.get() + 1);
        let outcome = call();
        DEPTH.set(DEPTH.get() - 1);
        let Some(exception) = self.exception.take() else { return Ok(outcome) };
        if !scope.is_execution_terminating() && !IS_ENDING.get() {
            let exception = v8::Local::new(scope, exception);
            scope.throw_exception(exception);
        }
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
