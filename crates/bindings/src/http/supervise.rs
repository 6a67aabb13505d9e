//! What a supervisor asks of all the HTTP servers of a thread.

use std::cell::{Cell, RefCell};

use rondo_engine::PinnedBytes;

use super::connection::Notice;
use super::input::notify;

#[derive(Clone, Copy, Debug, Default)]
pub struct Counters {
    /// How many requests have arrived.
    pub requests: u64,
    /// How many connections are open and have not been upgraded.
    pub connections: usize,
}

thread_local! {
    static REQUESTS: Cell<u64> = const { Cell::new(0) };
    static CONNECTIONS: Cell<usize> = const { Cell::new(0) };
    static IS_DRAINING: Cell<bool> = const { Cell::new(false) };
    /// JavaScript's copy of `IS_DRAINING`, once a server exists.
    static SHARED_FLAG: RefCell<Option<PinnedBytes>> = const { RefCell::new(None) };
}

pub fn counters() -> Counters {
    Counters { requests: REQUESTS.get(), connections: CONNECTIONS.get() }
}

/// From now on each response whose head is not yet written says `Connection: close`, and ends its connection.
pub fn drain() {
    IS_DRAINING.set(true);
    SHARED_FLAG.with_borrow_mut(|flag| flag.iter_mut().for_each(|flag| flag.fill(1)));
}

/// Closes the connections that are neither receiving a request nor sending a response. Call it from the loop.
pub fn close_idle() {
    if CONNECTIONS.get() > 0 {
        notify(0, Notice::CloseIdle, ());
    }
}

pub(super) fn share_draining(mut flag: PinnedBytes) {
    flag.fill(IS_DRAINING.get().into());
    SHARED_FLAG.set(Some(flag));
}

#[inline]
pub(super) fn count_request() {
    REQUESTS.set(REQUESTS.get() + 1);
}

pub(super) fn count_connections(change: isize) {
    CONNECTIONS.set(CONNECTIONS.get().saturating_add_signed(change));
}
