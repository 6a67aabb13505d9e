//! The one door from the loop into JavaScript. Ticks, microtasks, the async context and uncaught
//! errors are handled here and nowhere else.

use std::cell::{Cell, RefCell};

use crate::stop::{is_stopping, stop_current};
use crate::{Arguments, Error, Hook, PinnedBytes, Result, Scope, Subsystem, Value, binding, hidden, subsystem};

pub(crate) static SYSTEM_ERROR: Hook = Hook::new();
static RUN_TICKS: Hook = Hook::new();
static UNCAUGHT: Hook = Hook::new();
static REJECTION: Hook = Hook::new();

pub(crate) const TASKS: Subsystem = subsystem!("tasks", [connect, run_microtasks, enqueue_microtask, throw_site]);

thread_local! {
    /// Set while [`Runtime::run`](crate::Runtime::run) holds this context open.
    pub(crate) static CONTEXT: Cell<Option<v8::Local<'static, v8::Context>>> = const { Cell::new(None) };
    /// The main context's. Asked through the isolate, V8 would look for the queue of each task's own context.
    static MICROTASKS: Cell<Option<(v8::UnsafeRawIsolatePtr, *const v8::MicrotaskQueue)>> = const { Cell::new(None) };
    static DEPTH: Cell<u32> = const { Cell::new(0) };
    /// The library sets this byte while ticks or rejections are waiting.
    static HAS_TICKS: RefCell<Option<PinnedBytes>> = const { RefCell::new(None) };
}

/// Runs `body`, which calls JavaScript, and then all ticks and microtasks.
///
/// An exception that escapes `body` is an uncaught exception; then, or if the runtime has ended, the
/// result is `None`. Hold no borrow across this call: JavaScript can call any binding.
#[inline]
pub fn enter<T>(body: impl FnOnce(&mut Scope) -> Result<T>) -> Option<T> {
    let context = CONTEXT.get().filter(|_| !is_stopping())?;
    v8::callback_scope!(unsafe scope, context);
    v8::scope!(scope, scope);
    DEPTH.set(DEPTH.get() + 1);
    let outcome = body(scope).map_err(|error| report(scope, error)).ok();
    if DEPTH.get() == 1 && !is_stopping() && (outcome.is_none() || !drain(scope)) {
        drain_later(scope);
    }
    DEPTH.set(DEPTH.get() - 1);
    outcome
}

/// Within `body`, [`enter`] runs no ticks or microtasks.
pub(crate) fn without_tasks(body: impl FnOnce()) {
    DEPTH.set(DEPTH.get() + 1);
    body();
    DEPTH.set(DEPTH.get() - 1);
}

/// Whether [`enter`] can run JavaScript. It no longer can once a worker is stopping.
pub fn is_running() -> bool {
    CONTEXT.get().is_some() && !is_stopping()
}

/// Calls a function without a receiver.
#[inline]
pub fn call<'s>(
    scope: &mut Scope<'s, '_>,
    function: v8::Local<v8::Function>,
    arguments: impl Arguments<'s>,
) -> Result<Value<'s>> {
    let arguments = arguments.into_values(scope)?;
    function.call(scope, v8::undefined(scope).into(), arguments.as_ref()).ok_or(Error::Thrown)
}

/// Calls back in the current context, for a fifth less than the API takes. `None` if it threw.
///
/// # Safety
/// JavaScript has called the native code that does this, and no exception is on its way. `function` is one.
#[inline]
pub unsafe fn call_from_native<'s>(
    scope: &Scope<'s, '_>,
    function: Value,
    receiver: Value,
    arguments: &[Value],
) -> Option<Value<'s>> {
    let handle = |value: Value| std::ptr::from_ref(&*value).cast();
    // SAFETY: the API's handles are V8's own. What its scopes see to matters only to an outermost call.
    unsafe {
        let (isolate, first) = (scope.as_raw_isolate_ptr(), arguments.as_ptr().cast());
        std::mem::transmute(hidden::call(isolate, handle(function), handle(receiver), first, arguments.len()))
    }
}

/// V8 has already passed a thrown error to [`on_message`]; one made in Rust goes the same way.
#[cold]
fn report(scope: &mut Scope, error: Error) {
    if !matches!(error, Error::Thrown) {
        let text = format!("{error:?}");
        if let Err(Error::Described(_)) = UNCAUGHT.call(scope, (error,)) {
            fail_to_start(&text);
        }
    }
}

/// For an error that comes before the library can take any. It ends a worker, or else the process.
fn fail_to_start(text: &str) {
    eprintln!("rondo: the core library failed to start\n{text}");
    if !stop_current() {
        std::process::exit(1);
    }
}

/// Returns false if a tick threw.
fn drain(scope: &mut Scope) -> bool {
    let has_ticks = || HAS_TICKS.with_borrow(|flag| flag.as_ref().is_some_and(|flag| flag.first() == Some(&1)));
    scope.set_continuation_preserved_embedder_data(v8::undefined(scope).into());
    if !has_ticks() {
        scope.perform_microtask_checkpoint();
    }
    !has_ticks() || !is_running() || RUN_TICKS.call(scope, ()).is_ok()
}

/// As in Node, the loop moves on after an uncaught exception, so that ticks which keep throwing cannot starve it.
#[cold]
fn drain_later(scope: &mut Scope) {
    scope.set_continuation_preserved_embedder_data(v8::undefined(scope).into());
    rondo_reactor::current().defer(rondo_reactor::Phase::Pending, || _ = enter(|_| Ok(())));
}

/// A file's name, a line's number and text, and a range of columns.
type ThrowSite<'s> = (Option<Value<'s>>, Option<usize>, Option<v8::Local<'s, v8::String>>, i32, i32);

fn locate<'s>(scope: &Scope<'s, '_>, message: v8::Local<v8::Message>) -> ThrowSite<'s> {
    let (start, end) = (message.get_start_column() as i32, message.get_end_column() as i32);
    (
        message.get_script_resource_name(scope),
        message.get_line_number(scope),
        message.get_source_line(scope),
        start,
        end,
    )
}

pub(crate) extern "C" fn on_message(message: v8::Local<v8::Message>, exception: v8::Local<v8::Value>) {
    v8::callback_scope!(unsafe scope, message);
    v8::scope!(scope, scope);
    let exception = v8::Local::new(scope, exception);
    let site = locate(scope, message);
    let outcome = if is_stopping() { Err(Error::Thrown) } else { UNCAUGHT.call(scope, (exception, site)) };
    if is_stopping() {
        // V8 forgets a termination that happens inside a listener, and would go on to the next microtask.
        scope.terminate_execution();
    }
    if let Err(Error::Described(_)) = outcome {
        let key = v8::String::new(scope, "stack").map(Into::into);
        let stack = exception.try_cast::<v8::Object>().ok().zip(key).and_then(|(error, key)| error.get(scope, key));
        let file = site.0.map(|name| name.to_rust_string_lossy(scope)).unwrap_or_default();
        let text = stack.unwrap_or(exception).to_rust_string_lossy(scope);
        fail_to_start(&format!("{file}:{}\n{text}", site.1.unwrap_or_default()));
    }
}

pub(crate) extern "C" fn on_rejection(message: v8::PromiseRejectMessage) {
    let is_handled = match message.get_event() {
        v8::PromiseRejectEvent::PromiseRejectWithNoHandler => false,
        v8::PromiseRejectEvent::PromiseHandlerAddedAfterReject => true,
        _ => return,
    };
    if is_stopping() {
        return;
    }
    v8::callback_scope!(unsafe scope, &message);
    // This fails only at the edge of the stack, and V8 allows no exception out of here.
    v8::tc_scope!(scope, scope);
    let outcome = REJECTION.call(scope, (is_handled, message.get_promise(), message.get_value()));
    if is_stopping() {
        scope.terminate_execution();
    } else if outcome.is_err() {
        let warning = "Exception in PromiseRejectCallback:\nRangeError: Maximum call stack size exceeded\n";
        let _ = rondo_reactor::sys::process::write_standard(true, warning.as_bytes());
    }
}

#[binding]
fn connect(
    scope: &mut Scope,
    has_ticks: PinnedBytes,
    run_ticks: v8::Local<v8::Function>,
    uncaught: v8::Local<v8::Function>,
    rejection: v8::Local<v8::Function>,
    system_error: v8::Local<v8::Function>,
) {
    // SAFETY: the address is used only by calls from this isolate.
    let isolate = unsafe { scope.as_raw_isolate_ptr() };
    MICROTASKS.set(Some((isolate, scope.get_current_context().get_microtask_queue())));
    HAS_TICKS.set(Some(has_ticks));
    RUN_TICKS.set(scope, run_ticks);
    UNCAUGHT.set(scope, uncaught);
    REJECTION.set(scope, rejection);
    SYSTEM_ERROR.set(scope, system_error);
}

#[binding]
fn run_microtasks(scope: &mut Scope) {
    scope.perform_microtask_checkpoint();
}

/// It takes no scope, as V8 opens its own. The library has checked that `task` is a function.
#[binding(fast)]
fn enqueue_microtask(task: Value) {
    unsafe extern "C" {
        fn v8__MicrotaskQueue__EnqueueMicrotask(
            isolate: v8::UnsafeRawIsolatePtr,
            queue: *const v8::MicrotaskQueue,
            task: *const v8::Value,
        );
    }
    if let Some((isolate, queue)) = MICROTASKS.get() {
        // SAFETY: both are this thread's, and the queue lives as long as the isolate.
        unsafe { v8__MicrotaskQueue__EnqueueMicrotask(isolate, queue, &raw const *task) }
    }
}

/// Where an error was made, or else where this was called.
#[binding]
fn throw_site<'s>(scope: &mut Scope<'s, '_>, error: Value<'s>) -> ThrowSite<'s> {
    let message = v8::Exception::create_message(scope, error);
    locate(scope, message)
}
