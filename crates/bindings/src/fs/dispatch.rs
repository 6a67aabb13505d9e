//! Where an operation runs: on this thread if it is synchronous or cannot block, or else on the pool.

use std::cell::{Cell, RefCell};
use std::io;
use std::path::Path;

use rondo_engine::{Callback, FromJs, IntoJs, Null, Result, Scope, Value, binding, enter};
use rondo_reactor::errand::is_help_at_hand;
use rondo_reactor::{Phase, current};
use smallbox::smallbox;

use super::burst::{self, Member, SHORTEST_BURST};
use super::spare_buffers;
use super::values::Blame;

/// The callback of an operation that is under way.
pub struct Request(Callback);

impl<'s> FromJs<'s, '_> for Request {
    type Storage = ();

    fn from_js(scope: &mut Scope<'s, '_>, value: Value<'s>, storage: &mut ()) -> Result<Self> {
        let callback = Callback::from_js(scope, value, storage)?;
        REQUESTS.set(REQUESTS.get() + 1);
        Ok(Self(callback))
    }
}

impl Drop for Request {
    fn drop(&mut self) {
        REQUESTS.set(REQUESTS.get() - 1);
    }
}

#[binding]
pub fn count_requests() -> usize {
    REQUESTS.get()
}

/// Absent for a synchronous call.
pub type Done = Option<Request>;

/// What one turn of the loop may do without the pool, so that a flood of calls cannot hold it up.
const CALLS_PER_TURN: usize = 2048;
const BYTES_PER_TURN: usize = 16 << 20;
/// Beyond this a copy takes far longer than the hop to the pool.
pub const LARGEST_INLINE_READ: usize = 512 << 10;

thread_local! {
    static READY: RefCell<Vec<Box<dyn FnOnce()>>> = const { RefCell::new(Vec::new()) };
    static REQUESTS: Cell<usize> = const { Cell::new(0) };
    static IS_REPORT_DUE: Cell<bool> = const { Cell::new(false) };
    static CALLS_THIS_TURN: Cell<usize> = const { Cell::new(0) };
    static BYTES_THIS_TURN: Cell<usize> = const { Cell::new(0) };
    static CHANGES_UNDER_WAY: Cell<usize> = const { Cell::new(0) };
}

pub trait Outcome: for<'s> IntoJs<'s> + Send + 'static {}
impl<T: for<'s> IntoJs<'s> + Send + 'static> Outcome for T {}

/// The result of a binding: the outcome itself if the call was synchronous.
pub type Reply<T> = Result<Option<T>>;

pub fn perform<T: Outcome>(done: Done, work: impl FnOnce() -> Result<T> + Send + 'static) -> Reply<T> {
    burst::settle();
    let Some(callback) = done else { return work().map(Some) };
    current().spawn_blocking(work, move |outcome| complete(&callback, outcome));
    Ok(None)
}

/// For work that changes what a path leads to. Later calls do not overtake it by skipping the pool.
pub fn change<T: Outcome>(done: Done, work: impl FnOnce() -> Result<T> + Send + 'static) -> Reply<T> {
    burst::settle();
    let Some(callback) = done else { return work().map(Some) };
    CHANGES_UNDER_WAY.set(CHANGES_UNDER_WAY.get() + 1);
    current().spawn_blocking(work, move |outcome| {
        CHANGES_UNDER_WAY.set(CHANGES_UNDER_WAY.get() - 1);
        complete_later(callback, outcome);
    });
    Ok(None)
}

/// What a lookup asks about.
pub trait Subject: Send + 'static {
    fn path(&self) -> Option<&Path>;
}

/// Like [`perform`], but an asynchronous call first tries `from_cache`, which never blocks. Its errors are blamed on
/// `call` later, so that no other thread allocates for them.
pub fn look_up<S: Subject, T: Outcome>(
    done: Done,
    call: &'static str,
    subject: S,
    from_cache: impl Fn(&S) -> Option<io::Result<T>> + Send + 'static,
    work: impl FnOnce(&S) -> Result<T> + Send + 'static,
) -> Reply<T> {
    let Some(callback) = done else {
        burst::settle();
        return work(&subject).map(Some);
    };
    let mut query = Query { call, blocking: Some((subject, work)), from_cache, found: None };
    if CHANGES_UNDER_WAY.get() > 0 {
        query.conclude(callback);
        return Ok(None);
    }
    let is_flood = !may_skip_pool();
    if is_flood || burst::is_gathering() || (CALLS_THIS_TURN.get() >= SHORTEST_BURST && is_help_at_hand()) {
        count_call();
        burst::add(smallbox!(query), callback, is_flood);
    } else {
        query.try_cache();
        match query.take_outcome() {
            Some(outcome) => complete_later(callback, outcome),
            None => query.conclude(callback),
        }
    }
    Ok(None)
}

struct Query<S, T, Quick, Slow> {
    call: &'static str,
    /// Taken if it must go to the pool.
    blocking: Option<(S, Slow)>,
    from_cache: Quick,
    found: Option<io::Result<T>>,
}

impl<S: Subject, T, Quick, Slow> Query<S, T, Quick, Slow> {
    fn take_outcome(&mut self) -> Option<Result<T>> {
        Some(match self.blocking.as_ref()?.0.path() {
            Some(path) => self.found.take()?.at(self.call, path),
            None => self.found.take()?.during(self.call),
        })
    }
}

impl<S: Subject, T: Outcome, Quick, Slow> Member for Query<S, T, Quick, Slow>
where
    Quick: Fn(&S) -> Option<io::Result<T>> + Send,
    Slow: FnOnce(&S) -> Result<T> + Send + 'static,
{
    fn try_cache(&mut self) {
        if let Some((subject, _)) = self.blocking.as_ref().filter(|_| BYTES_THIS_TURN.get() < BYTES_PER_TURN) {
            self.found = (self.from_cache)(subject);
        }
    }

    fn conclude(&mut self, callback: Request) {
        if let Some(outcome) = self.take_outcome() {
            complete(&callback, outcome);
        } else if let Some((subject, work)) = self.blocking.take() {
            current().spawn_blocking(move || work(&subject), |outcome| complete_later(callback, outcome));
        }
    }
}

pub fn may_skip_pool() -> bool {
    BYTES_THIS_TURN.get() < BYTES_PER_TURN && CALLS_THIS_TURN.get() < CALLS_PER_TURN
}

/// Reads on the pool and by the helper hold up no loop, and do not count.
pub fn count_inline_read(bytes: usize) {
    if rondo_engine::is_running() {
        BYTES_THIS_TURN.set(BYTES_THIS_TURN.get() + bytes);
    }
}

/// Reports an outcome as Node would after its several trips to the pool: after the immediates that are
/// set by now, and at a point of the loop where new immediates come before timers.
pub fn complete_later<T: Outcome>(callback: Request, outcome: Result<T>) {
    burst::submit();
    count_call();
    report_later(move || complete(&callback, outcome));
}

/// Runs `report` when [`complete_later`] would.
pub fn report_later(report: impl FnOnce() + 'static) {
    READY.with_borrow_mut(|ready| ready.push(Box::new(report)));
    schedule_reports();
}

fn count_call() {
    CALLS_THIS_TURN.set(CALLS_THIS_TURN.get() + 1);
    schedule_reports();
}

fn schedule_reports() {
    if IS_REPORT_DUE.replace(true) {
        return;
    }
    current().defer(Phase::Check, || {
        burst::submit();
        let reports = READY.take();
        IS_REPORT_DUE.set(false);
        CALLS_THIS_TURN.set(0);
        BYTES_THIS_TURN.set(0);
        current().defer(Phase::Pending, move || {
            reports.into_iter().for_each(|report| report());
            if !IS_REPORT_DUE.get() {
                spare_buffers::release();
            }
        });
    });
}

/// Calls back with `(error)`, `(null)` or `(null, value)`.
pub fn complete<T: for<'s> IntoJs<'s>>(callback: &Request, outcome: Result<T>) {
    enter(|scope| {
        let outcome = outcome.into_js(scope);
        call_back(scope, callback, outcome)
    });
}

pub fn call_back<'s>(scope: &mut Scope<'s, '_>, callback: &Request, outcome: Result<Value<'s>>) -> Result {
    match outcome {
        Ok(value) if value.is_undefined() => callback.0.call(scope, (Null,)),
        Ok(value) => callback.0.call(scope, (Null, value)),
        Err(error) => error.into_js_from_loop(scope).and_then(|error| callback.0.call(scope, (error,))),
    }
    .map(drop)
}
