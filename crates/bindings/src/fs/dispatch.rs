//! Where an operation runs: on this thread if it is synchronous or cannot block, or else on the pool.

use std::cell::{Cell, RefCell};

use rondo_engine::{Callback, IntoJs, Null, Result, Scope, Value, enter};
use rondo_reactor::{Phase, current};

/// Absent for a synchronous call.
pub type Done = Option<Callback>;

/// What one turn of the loop may do without the pool, so that a flood of calls cannot hold it up.
const CALLS_PER_TURN: usize = 2048;
const BYTES_PER_TURN: usize = 16 << 20;
/// Beyond this a copy takes far longer than the hop to the pool.
pub const LARGEST_INLINE_READ: usize = 512 << 10;

thread_local! {
    static READY: RefCell<Vec<Box<dyn FnOnce()>>> = const { RefCell::new(Vec::new()) };
    static BYTES_THIS_TURN: Cell<usize> = const { Cell::new(0) };
    static CHANGES_UNDER_WAY: Cell<usize> = const { Cell::new(0) };
}

pub trait Outcome: for<'s> IntoJs<'s> + Send + 'static {}
impl<T: for<'s> IntoJs<'s> + Send + 'static> Outcome for T {}

/// The result of a binding: the outcome itself if the call was synchronous.
pub type Reply<T> = Result<Option<T>>;

pub fn perform<T: Outcome>(done: Done, work: impl FnOnce() -> Result<T> + Send + 'static) -> Reply<T> {
    let Some(callback) = done else { return work().map(Some) };
    current().spawn_blocking(work, move |outcome| complete(&callback, outcome));
    Ok(None)
}

/// For work that changes what a path leads to. Later calls do not overtake it by skipping the pool.
pub fn change<T: Outcome>(done: Done, work: impl FnOnce() -> Result<T> + Send + 'static) -> Reply<T> {
    let Some(callback) = done else { return work().map(Some) };
    CHANGES_UNDER_WAY.set(CHANGES_UNDER_WAY.get() + 1);
    current().spawn_blocking(work, move |outcome| {
        CHANGES_UNDER_WAY.set(CHANGES_UNDER_WAY.get() - 1);
        complete(&callback, outcome);
    });
    Ok(None)
}

/// Like [`perform`], but an asynchronous call first tries `from_cache`, which never blocks.
pub fn look_up<Subject: Send + 'static, T: Outcome>(
    done: Done,
    subject: Subject,
    from_cache: impl FnOnce(&Subject) -> Option<Result<T>>,
    work: impl FnOnce(&Subject) -> Result<T> + Send + 'static,
) -> Reply<T> {
    let is_worth_trying = done.is_some() && CHANGES_UNDER_WAY.get() == 0 && may_skip_pool();
    match (is_worth_trying.then(|| from_cache(&subject)).flatten(), done) {
        (Some(outcome), Some(callback)) => {
            complete_later(callback, outcome);
            Ok(None)
        }
        (_, done) => perform(done, move || work(&subject)),
    }
}

pub fn may_skip_pool() -> bool {
    BYTES_THIS_TURN.get() < BYTES_PER_TURN && READY.with_borrow(Vec::len) < CALLS_PER_TURN
}

pub fn count_inline_read(bytes: usize) {
    BYTES_THIS_TURN.set(BYTES_THIS_TURN.get() + bytes);
}

/// Reports an outcome that is already known as if the pool had found it: after the immediates that
/// are set by now, and at a point of the loop where new immediates come before timers.
pub fn complete_later<T: Outcome>(callback: Callback, outcome: Result<T>) {
    let is_first = READY.with_borrow_mut(|ready| {
        ready.push(Box::new(move || complete(&callback, outcome)));
        ready.len() == 1
    });
    if is_first {
        current().defer(Phase::Check, || {
            let batch = READY.take();
            BYTES_THIS_TURN.set(0);
            current().defer(Phase::Pending, move || batch.into_iter().for_each(|report| report()));
        });
    }
}

/// Calls back with `(error)`, `(null)` or `(null, value)`.
pub fn complete<T: for<'s> IntoJs<'s>>(callback: &Callback, outcome: Result<T>) {
    enter(|scope| {
        let outcome = outcome.into_js(scope);
        call_back(scope, callback, outcome)
    });
}

pub fn call_back<'s>(scope: &mut Scope<'s, '_>, callback: &Callback, outcome: Result<Value<'s>>) -> Result {
    match outcome {
        Ok(value) if value.is_undefined() => callback.call(scope, (Null,)),
        Ok(value) => callback.call(scope, (Null, value)),
        Err(error) => callback.call(scope, (error,)),
    }
    .map(drop)
}
