//! Timeouts of served connections. A request only notes the time; one coarse timer sweeps them all.

use std::cell::Cell;
use std::time::{Duration, Instant};

use rondo_engine::binding;
use rondo_reactor::{TimerId, current};

use super::connection::{Notice, find, with_all};
use super::input::notify;

/// Sweeps are this far apart, and a microsecond more for each connection, which bounds their share of the CPU.
const SHORTEST_PAUSE: Duration = Duration::from_millis(10);

thread_local! {
    static NEXT_SWEEP: Cell<Option<(Instant, TimerId)>> = const { Cell::new(None) };
}

pub struct Clock {
    /// When the unfinished request began; for the first, when the connection did.
    request_began: Cell<Option<Instant>>,
    /// How long the connection may stay silent, and when that time is up.
    idle: Cell<Option<(Duration, Instant)>>,
}

impl Clock {
    pub fn new() -> Self {
        Self { request_began: Cell::new(Some(Instant::now())), idle: Cell::default() }
    }

    #[inline]
    pub fn head_arrived(&self) {
        self.idle.set(None);
    }

    #[inline]
    pub fn message_ended(&self) {
        self.request_began.set(None);
    }

    /// Blank lines between requests are not activity.
    #[inline]
    pub fn input_ended(&self, is_between_messages: bool) {
        if !is_between_messages {
            let now = Instant::now();
            self.request_began.update(|began| began.or(Some(now)));
            self.idle.update(|idle| idle.map(|(limit, _)| (limit, now + limit)));
        }
    }
}

fn sweep_by(deadline: Instant) {
    match NEXT_SWEEP.get() {
        Some((planned, _)) if planned <= deadline => return,
        Some((_, timer)) => current().cancel_timer(timer),
        None => {}
    }
    NEXT_SWEEP.set(Some((deadline, current().set_timer(deadline, sweep))));
}

fn sweep() {
    NEXT_SWEEP.set(None);
    let now = current().now();
    let mut expired = Vec::new();
    let next = with_all(|connections| {
        let deadlines = connections.iter().filter_map(|(id, connection)| Some((id, connection.clock.idle.get()?.1)));
        let waiting = deadlines.inspect(|&(id, deadline)| expired.extend((deadline <= now).then_some(id)));
        let earliest = waiting.map(|(_, deadline)| deadline).filter(|&deadline| deadline > now).min()?;
        Some(earliest.max(now + SHORTEST_PAUSE + Duration::from_micros(connections.len() as u64)))
    });
    if let Some(next) = next {
        sweep_by(next);
    }
    for connection in expired.into_iter().filter_map(find) {
        connection.clock.idle.set(None);
        notify(connection.id, Notice::IdleTimeout, ());
    }
}

/// Reports the connection once it has been silent this long, unless a head arrives first. 0 cancels.
#[binding(fast)]
pub fn set_idle_timeout(id: u32, milliseconds: f64) {
    let Some(connection) = find(id) else { return };
    let limit = Duration::from_millis((milliseconds as u32).into());
    let deadline = (!limit.is_zero()).then(|| Instant::now() + limit);
    connection.clock.idle.set(deadline.map(|deadline| (limit, deadline)));
    if let Some(deadline) = deadline {
        sweep_by(deadline);
    }
}

/// Whether the unfinished request has passed either limit, in milliseconds; 0 is no limit. True only once.
#[binding(fast)]
pub fn is_overdue(id: u32, head_limit: f64, request_limit: f64) -> bool {
    let Some(connection) = find(id) else { return false };
    let Some(began) = connection.clock.request_began.get() else { return false };
    let age = current().now().saturating_duration_since(began).as_secs_f64() * 1e3;
    let exceeds = |limit| limit > 0.0 && age > limit;
    let is_overdue = exceeds(request_limit) || (exceeds(head_limit) && connection.parser.borrow().is_awaiting_head());
    if is_overdue {
        connection.clock.request_began.set(None);
    }
    is_overdue
}

#[binding(fast)]
pub fn is_between_messages(id: u32) -> bool {
    find(id).is_none_or(|connection| connection.is_idle())
}
