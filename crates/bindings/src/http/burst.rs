//! When many requests arrive in one turn, their small responses are written by another core, or a group at a time.
//!
//! Alternating between JavaScript and the kernel evicts each from the caches, and wakes a client once for every
//! response. Requests of one turn have no order, so a response waits no longer than it might have anyway. The
//! pieces of one response share a write.

use std::cell::{Cell, RefCell};
use std::io;
use std::rc::Rc;
use std::time::{Duration, Instant};

use rondo_reactor::errand::is_help_at_hand;
use rondo_reactor::net::Transport;
use rondo_reactor::{Id, Phase, current};

/// This many reads of a turn are answered at once.
const QUIET_READS: u32 = 2;
const MOST_HELD: usize = 32;
/// A response grows only while the group has fewer bytes than this.
const MOST_EXTENDED: usize = 128 * 1024;
const LONGEST_HOLD: Duration = Duration::from_micros(500);

struct Response {
    connection: Id,
    transport: Rc<dyn Transport>,
    /// Where its bytes end.
    end: usize,
    is_last: bool,
}

struct Held {
    bytes: Vec<u8>,
    responses: Vec<Response>,
    since: Option<Instant>,
}

thread_local! {
    static HELD: RefCell<Held> = const { RefCell::new(Held { bytes: Vec::new(), responses: Vec::new(), since: None }) };
    /// When this turn began, and its reads so far.
    static TURN: Cell<Option<(Instant, u32)>> = const { Cell::new(None) };
    /// The connection whose read is being handled, if its response may wait.
    static READER: Cell<Id> = const { Cell::new(0) };
}

/// Tells whether this turn has had enough reads to be a burst.
#[inline]
pub fn count_read() -> bool {
    let now = current().now();
    let reads = TURN.get().filter(|(turn, _)| *turn == now).map_or(1, |(_, reads)| reads + 1);
    TURN.set(Some((now, reads)));
    if reads == QUIET_READS + 1 {
        current().defer(Phase::Pending, flush);
    }
    reads > QUIET_READS
}

/// Runs `handle`, which answers one read of a connection in a burst.
#[inline]
pub fn while_holding(id: Id, handle: impl FnOnce()) {
    READER.set(id);
    handle();
    READER.set(0);
    let is_due =
        |held: &Held| held.responses.len() >= MOST_HELD || held.since.is_some_and(|it| it.elapsed() > LONGEST_HOLD);
    if HELD.with_borrow(is_due) {
        flush();
    }
}

/// Takes `bytes`, to be written soon, if the loop is busy and they may wait.
pub fn put_off(id: Id, transport: &Rc<dyn Transport>, bytes: &[u8]) -> io::Result<bool> {
    if transport.queued() > 0 {
        return Ok(false);
    }
    if extend(id, bytes) {
        return Ok(true);
    }
    flush_for(id);
    // Only the first output of a read starts a wait that nobody watches.
    let is_first = READER.get() == id;
    if is_first {
        READER.set(0);
    }
    let is_for_group = is_first && !is_help_at_hand() && transport.stream().is_none_or(|it| !it.has_write_behind());
    if !is_for_group && transport.write_behind(bytes)? {
        return Ok(true);
    }
    if is_first {
        HELD.with_borrow_mut(|held| {
            held.bytes.extend_from_slice(bytes);
            let end = held.bytes.len();
            held.responses.push(Response { connection: id, transport: transport.clone(), end, is_last: false });
            held.since.get_or_insert_with(Instant::now);
        });
    }
    Ok(is_first)
}

/// Adds `bytes` to the latest of the group's responses, if that is this connection's and may wait longer.
fn extend(id: Id, bytes: &[u8]) -> bool {
    HELD.with_borrow_mut(|held| {
        let has_room = held.bytes.len() + bytes.len() <= MOST_EXTENDED;
        let Some(response) = held.responses.last_mut().filter(|it| it.connection == id) else { return false };
        let may_wait = has_room && held.since.is_some_and(|it| it.elapsed() <= LONGEST_HOLD);
        if may_wait {
            held.bytes.extend_from_slice(bytes);
            response.end = held.bytes.len();
        }
        may_wait
    })
}

/// If the connection's response is waiting, its end will share the packet.
pub fn end_with_response(id: Id) {
    HELD.with_borrow_mut(|held| {
        if let Some(response) = held.responses.last_mut().filter(|response| response.connection == id) {
            response.is_last = true;
        }
    });
}

/// Call this before any other write to the connection.
pub fn flush_for(id: Id) {
    if HELD.with_borrow(|held| held.responses.iter().any(|response| response.connection == id)) {
        flush();
    }
}

pub fn flush() {
    READER.set(0);
    HELD.with_borrow_mut(|Held { bytes, responses, since }| {
        let mut start = 0;
        for Response { transport, end, is_last, .. } in responses.drain(..) {
            let bytes = &bytes[std::mem::replace(&mut start, end)..end];
            // The connection's next read or write meets the same fault.
            let _ = match is_last.then(|| transport.stream()).flatten() {
                Some(stream) => stream.write_last(bytes),
                None => transport.write(bytes),
            };
        }
        bytes.clear();
        *since = None;
    });
}
