//! When many requests arrive in one turn, a group of them is read before any is handled.
//!
//! As with the responses in `burst.rs`, the kernel and JavaScript then each keep the caches for longer. Only a
//! connection that no script knows as a socket qualifies, so nobody can tell that it was read early.

use std::cell::RefCell;
use std::rc::Rc;

use rondo_reactor::{Phase, current};

use super::burst;
use super::connection::Connection;

const MOST_WAITING: usize = 32;
const LONGEST_READ: usize = 4 * 1024;

#[derive(Default)]
struct Inbox {
    bytes: Vec<u8>,
    /// Each with the end of its bytes.
    readers: Vec<(Rc<Connection>, usize)>,
}

thread_local! {
    static INBOX: RefCell<Inbox> = RefCell::default();
}

/// Keeps a read for later in this turn, if it may wait.
pub fn keep(connection: &Rc<Connection>, bytes: &[u8]) -> bool {
    // A first request is often the last, and is then served before its socket is even watched.
    let is_kept_alive = || connection.transport.borrow().as_ref().is_some_and(|it| it.totals().1 > 0);
    if bytes.len() > LONGEST_READ || !connection.is_bare.get() || !connection.is_idle() || !is_kept_alive() {
        return false;
    }
    connection.has_unparsed.set(true);
    let count = INBOX.with_borrow_mut(|inbox| {
        inbox.bytes.extend_from_slice(bytes);
        inbox.readers.push((connection.clone(), inbox.bytes.len()));
        inbox.readers.len()
    });
    match count {
        1 => current().defer(Phase::Pending, handle_all),
        MOST_WAITING => handle_all(),
        _ => {}
    }
    true
}

/// Call this before anything else that was read from the connection is handled.
#[inline]
pub fn catch_up(connection: &Connection) {
    if connection.has_unparsed.get() {
        handle_all();
    }
}

fn handle_all() {
    let mut inbox = INBOX.take();
    let mut start = 0;
    for (connection, end) in inbox.readers.drain(..) {
        connection.has_unparsed.set(false);
        burst::while_holding(connection.id, || connection.parse(&inbox.bytes[start..end]));
        start = end;
    }
    burst::flush();
    inbox.bytes.clear();
    INBOX.set(inbox);
}
