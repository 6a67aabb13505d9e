//! The loop itself: its phases, its demultiplexer and its handlers.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use mio::Interest;
use mio::unix::SourceFd;
use mio::{Events, Poll, Registry, Token, Waker};

use crate::backlog::Backlog;
use crate::remote::{Inbox, Receiver};
use crate::sys::prefetch::prefetch_shared;
use crate::timers::{TimerId, Timers};
use crate::vigil::Vigil;
use crate::{Id, IdleMeter, Table, keep_alive};

/// No id is 0.
const WAKER: Token = Token(0);
const EVENTS_PER_POLL: usize = 1024;

pub(crate) type Task = Box<dyn FnOnce()>;

/// When in a turn a deferred task runs.
#[derive(Clone, Copy, Debug)]
pub enum Phase {
    /// Before the loop polls: results that were known at once but must not be reported at once.
    Pending,
    /// Straight after I/O handlers.
    Check,
    /// After the check phase: reports of closed handles.
    Close,
}

/// What changed for a descriptor. Events are edge-triggered: a state is reported once, and again
/// only after a read or write has met `WouldBlock` or more has arrived.
#[derive(Clone, Copy, Debug, Default)]
pub struct Readiness {
    /// A read would not block: it gives data, the end or an error.
    pub readable: bool,
    /// A write would not block, though it may fail.
    pub writable: bool,
    /// The end or an error follows any data, so a short read does not mean that all was seen.
    pub hung_up: bool,
}

pub trait IoHandler {
    fn ready(self: Rc<Self>, readiness: Readiness);

    /// Its event is next, so it may fetch what it will need.
    fn prefetch(&self) {}
}

/// Keeps a descriptor watched and its handler alive. Drop it before closing the descriptor.
pub struct Registration {
    reactor: Rc<Reactor>,
    fd: RawFd,
    id: Id,
}

pub struct Reactor {
    demultiplexer: RefCell<Poll>,
    registry: Registry,
    events: Cell<Option<Events>>,
    pub(crate) backlog: Backlog,
    handlers: RefCell<Table<Rc<dyn IoHandler>>>,
    queues: [RefCell<VecDeque<Task>>; 3],
    timers: RefCell<Timers>,
    pub(crate) inbox: Arc<Inbox>,
    pub(crate) receivers: RefCell<Table<Receiver>>,
    now: Cell<Instant>,
    idle: Arc<IdleMeter>,
    stopping: Cell<bool>,
    expects_events: Cell<bool>,
    polls: Cell<u64>,
    vigil: Vigil,
}

thread_local! {
    static CURRENT: OnceCell<Rc<Reactor>> = const { OnceCell::new() };
}

/// This thread's reactor, made on first use.
///
/// # Panics
/// If it cannot be made. A thread that must survive that calls [`try_current`] first.
#[inline]
pub fn current() -> Rc<Reactor> {
    try_current().expect("cannot open the event loop's descriptors")
}

#[inline]
pub fn try_current() -> io::Result<Rc<Reactor>> {
    CURRENT.with(|current| match current.get() {
        Some(reactor) => Ok(reactor.clone()),
        None => Reactor::new().map(|reactor| current.get_or_init(|| Rc::new(reactor)).clone()),
    })
}

impl Reactor {
    fn new() -> io::Result<Self> {
        let poll = Poll::new()?;
        Ok(Self {
            registry: poll.registry().try_clone()?,
            inbox: Arc::new(Inbox::new(Waker::new(poll.registry(), WAKER)?)),
            demultiplexer: RefCell::new(poll),
            events: Cell::default(),
            backlog: Backlog::default(),
            handlers: RefCell::default(),
            queues: Default::default(),
            timers: RefCell::default(),
            receivers: RefCell::default(),
            now: Cell::new(Instant::now()),
            idle: Arc::default(),
            stopping: Cell::new(false),
            expects_events: Cell::new(false),
            polls: Cell::new(0),
            vigil: Vigil::of_loop(),
        })
    }

    /// Turns the loop until nothing keeps it alive or [`stop`](Self::stop) is called.
    pub fn run(&self) {
        if self.is_alive() {
            self.run_timers();
        }
        while self.is_alive() && !self.stopping.get() {
            self.turn();
        }
        self.stopping.set(false);
    }

    /// One turn. It sleeps in the poll phase unless work is waiting.
    pub fn turn(&self) {
        self.run_queue(Phase::Pending);
        self.poll(self.longest_sleep());
        self.run_queue(Phase::Pending);
        self.run_queue(Phase::Check);
        self.run_queue(Phase::Close);
        self.run_timers();
    }

    /// Makes [`run`](Self::run) return at the end of this turn.
    pub fn stop(&self) {
        self.stopping.set(true);
    }

    /// Drops every handler, task and timer. They hold the reactor, which would otherwise outlive its thread.
    pub fn clear(&self) {
        drop((self.handlers.take(), self.receivers.take(), self.timers.take()));
        self.queues.iter().for_each(|queue| drop(queue.take()));
    }

    pub fn is_alive(&self) -> bool {
        keep_alive::any_held() || self.has_queued_tasks()
    }

    /// The time when the loop last woke or ran timers. Reading it costs nothing.
    pub fn now(&self) -> Instant {
        self.now.get()
    }

    /// How many poll phases have begun.
    pub(crate) fn polls(&self) -> u64 {
        self.polls.get()
    }

    /// How long the loop has slept in all.
    pub fn idle_time(&self) -> Duration {
        self.idle.total()
    }

    pub fn idle_meter(&self) -> Arc<IdleMeter> {
        self.idle.clone()
    }

    /// Runs `task` the next time that `phase` begins. The loop neither sleeps nor ends until then.
    pub fn defer(&self, phase: Phase, task: impl FnOnce() + 'static) {
        self.queues[phase as usize].borrow_mut().push_back(Box::new(task));
    }

    /// Tells the loop that another thread or process is about to answer. Before its next sleep it may stay awake for
    /// a moment.
    pub fn expect_events(&self) {
        self.expects_events.set(true);
    }

    /// Runs `task` once `deadline` has passed. A timer keeps the loop alive only if `task` owns a
    /// [`KeepAlive`](crate::KeepAlive).
    pub fn set_timer(&self, deadline: Instant, task: impl FnOnce() + 'static) -> TimerId {
        self.timers.borrow_mut().add(deadline, Box::new(task))
    }

    /// Does nothing if the timer has already run.
    pub fn cancel_timer(&self, id: TimerId) {
        let _task = self.timers.borrow_mut().remove(id);
    }

    /// Watches a non-blocking descriptor. This alone does not keep the loop alive.
    pub fn register(
        self: &Rc<Self>,
        fd: BorrowedFd,
        interest: Interest,
        handler: Rc<dyn IoHandler>,
    ) -> io::Result<Registration> {
        let fd = fd.as_raw_fd();
        let id = self.handlers.borrow_mut().insert(handler);
        if let Err(error) = self.registry.register(&mut SourceFd(&fd), Token(id as usize), interest) {
            let _handler = self.handlers.borrow_mut().remove(id);
            return Err(error);
        }
        Ok(Registration { reactor: self.clone(), fd, id })
    }

    fn has_queued_tasks(&self) -> bool {
        self.queues.iter().any(|queue| !queue.borrow().is_empty())
    }

    fn longest_sleep(&self) -> Option<Duration> {
        if self.stopping.get() || self.has_queued_tasks() || !keep_alive::any_held() {
            return Some(Duration::ZERO);
        }
        self.timers.borrow().next_deadline().map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    fn poll(&self, timeout: Option<Duration>) {
        self.polls.set(self.polls.get() + 1);
        let allowance = self.backlog.allowance();
        // The kernel is not needed to find the waker's letters.
        let is_only_waker = timeout == Some(Duration::ZERO) && self.handlers.borrow().is_empty();
        if is_only_waker || !self.backlog.is_empty() {
            self.now.set(Instant::now());
            self.deliver_letters();
        } else {
            self.gather_events(timeout);
        }
        for (id, readiness) in std::iter::from_fn(|| self.backlog.next()).take(allowance) {
            self.prefetch_handlers();
            // An earlier handler may have dropped the registration.
            let handler = self.handlers.borrow().get(id).cloned();
            match handler {
                Some(handler) => handler.ready(readiness),
                None if Token(id as usize) == WAKER => self.deliver_letters(),
                None => {}
            }
        }
    }

    /// With thousands of connections, each has left the caches before its next event.
    fn prefetch_handlers(&self) {
        let handlers = self.handlers.borrow();
        let at = |place| handlers.get(self.backlog.peek(place)?);
        at(1).inspect(|handler| prefetch_shared(handler));
        at(0).inspect(|handler| handler.prefetch());
    }

    fn gather_events(&self, timeout: Option<Duration>) {
        let may_sleep = timeout != Some(Duration::ZERO);
        let mut events = self.events.take().unwrap_or_else(|| Events::with_capacity(EVENTS_PER_POLL));
        if may_sleep {
            self.idle.fall_asleep();
        }
        if !(may_sleep && self.expects_events.take() && self.keep_vigil(&mut events)) {
            self.wait(&mut events, timeout);
        }
        self.now.set(Instant::now());
        if may_sleep {
            self.idle.wake(self.now());
        }
        self.backlog.extend(events.iter().map(|event| {
            // A read also stops short at the mark of urgent data.
            let hung_up = event.is_read_closed() || event.is_error() || event.is_priority();
            let writable = event.is_writable() || event.is_write_closed() || event.is_error();
            (event.token().0 as Id, Readiness { readable: event.is_readable() || hung_up, writable, hung_up })
        }));
        self.events.set(Some(events));
    }

    fn wait(&self, events: &mut Events, timeout: Option<Duration>) {
        if let Err(error) = self.demultiplexer.borrow_mut().poll(events, timeout) {
            assert_eq!(error.kind(), io::ErrorKind::Interrupted, "cannot wait for events: {error}");
        }
    }

    /// Tells whether events came.
    fn keep_vigil(&self, events: &mut Events) -> bool {
        self.vigil.keep(|| {
            self.wait(events, Some(Duration::ZERO));
            !events.is_empty()
        })
    }

    /// Tasks deferred meanwhile wait for the phase's next run, so they cannot starve I/O.
    fn run_queue(&self, phase: Phase) {
        let queue = &self.queues[phase as usize];
        let waiting = queue.borrow().len();
        for _ in 0..waiting {
            let Some(task) = queue.borrow_mut().pop_front() else { break };
            task();
        }
    }

    fn run_timers(&self) {
        if self.timers.borrow().next_deadline().is_none() {
            return;
        }
        self.now.set(Instant::now());
        let horizon = self.timers.borrow().horizon(self.now());
        loop {
            let Some(task) = self.timers.borrow_mut().pop_before(horizon) else { break };
            task();
        }
    }
}

impl Registration {
    /// Changes what is watched, and reports whatever is ready now once more.
    pub fn set_interest(&self, interest: Interest) -> io::Result<()> {
        self.reactor.registry.reregister(&mut SourceFd(&self.fd), Token(self.id as usize), interest)
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        // Closing is not enough: epoll keeps watching while a duplicate is open in any process.
        // It fails only if the descriptor is already closed, which leaves nothing to undo.
        let _ = self.reactor.registry.deregister(&mut SourceFd(&self.fd));
        let _handler = self.reactor.handlers.borrow_mut().remove(self.id);
    }
}
