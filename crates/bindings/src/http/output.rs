//! Responses, written straight to the transport with as few system calls as their pieces allow.

use std::cell::{Cell, RefCell};
use std::io::{self, IoSlice};
use std::rc::Rc;
use std::time::{Duration, UNIX_EPOCH};

use rondo_engine::{Callback, Error, FromJs, Latin1, PinnedBytes, Result, Scope, Value, binding};
use rondo_reactor::net::{Chunk, Transport};
use rondo_reactor::{Id, Phase, current};

use super::burst;
use super::connection::{Notice, find};
use super::input::notify;
use crate::net;

/// What `send` returns when the caller should wait with `whenFlushed`.
const QUEUED: i32 = 1;
/// Up to this size, copying a body to its head costs less than a vectored write.
const SMALL_BODY: usize = 8 * 1024;
const MOST_GATHERED: usize = 64 * 1024;

/// Pieces that wait for others to go with them. They never wait beyond one callback of the loop.
struct Gathered {
    /// What precedes `bytes`, when large bodies are among the pieces.
    chunks: Vec<Chunk>,
    bytes: Vec<u8>,
    destination: Option<(Id, Rc<dyn Transport>)>,
}

thread_local! {
    static GATHERED: RefCell<Gathered> = const { RefCell::new(Gathered { chunks: Vec::new(), bytes: Vec::new(), destination: None }) };
    /// The connection whose pipelined requests are being answered.
    static BATCH: Cell<Id> = const { Cell::new(0) };
    /// Something may be waiting for a connection that scripts can reach as a socket.
    static OWES_SOCKET: Cell<bool> = const { Cell::new(false) };
}

impl Gathered {
    fn write_to(&mut self, id: Id, transport: &dyn Transport) -> io::Result<()> {
        burst::flush_for(id);
        if !self.chunks.is_empty() {
            self.seal_bytes();
            return transport.write_chunks(std::mem::take(&mut self.chunks));
        }
        let outcome = if self.bytes.is_empty() { Ok(()) } else { transport.write(&self.bytes) };
        self.bytes.clear();
        outcome
    }

    fn seal_bytes(&mut self) {
        self.chunks.push(Box::new(self.bytes.to_vec()));
        self.bytes.clear();
    }

    fn flush(&mut self) {
        if let Some((id, transport)) = self.destination.take() {
            // The connection's next read or write meets the same fault.
            let _ = self.write_to(id, &*transport);
        }
    }

    /// Sends what was gathered, `body` and `suffix`. `keep` gives `body` to the queue if it must wait.
    fn write_around(
        &mut self,
        transport: &dyn Transport,
        body: &[u8],
        suffix: &[u8],
        keep: impl FnOnce() -> Option<PinnedBytes>,
    ) -> io::Result<()> {
        let pieces = [&self.bytes[..], body, suffix];
        let mut keep = Some(keep);
        let outcome = transport.try_write(&pieces.map(IoSlice::new)).map(|mut taken| {
            for (index, piece) in pieces.into_iter().enumerate() {
                if taken < piece.len() {
                    match keep.take_if(|_| index == 1).and_then(|keep| keep()) {
                        Some(pinned) => transport.enqueue(Box::new(pinned), taken),
                        None => transport.enqueue(Box::new(piece[taken..].to_vec()), 0),
                    }
                }
                taken = taken.saturating_sub(piece.len());
            }
        });
        self.bytes.clear();
        outcome
    }
}

/// Until [`end_batch`], the small responses of this connection share one write.
pub fn begin_batch(id: Id) {
    BATCH.set(id);
}

#[inline]
pub fn end_batch() {
    if BATCH.get() != 0 {
        flush_batch();
    }
}

/// Lets out the responses that a script could otherwise overtake, or cut off, through their sockets.
#[inline]
pub fn before_socket_use() {
    if OWES_SOCKET.get() {
        flush_batch();
    }
}

pub fn flush_batch() {
    OWES_SOCKET.set(false);
    BATCH.set(0);
    burst::flush();
    GATHERED.with_borrow_mut(Gathered::flush);
}

fn transport_of(id: Id) -> Option<Rc<dyn Transport>> {
    find(id)?.transport.borrow().clone()
}

/// The transport of a connection, with nothing gathered left ahead of it.
pub fn flushed_transport(id: Id) -> Option<Rc<dyn Transport>> {
    burst::flush_for(id);
    GATHERED.with_borrow_mut(Gathered::flush);
    transport_of(id)
}

/// Sends Latin-1 text, a body of bytes or of text as UTF-8, and more Latin-1 text. With `has_more`,
/// another call follows at once. Returns 0 if nothing is left to wait for, [`QUEUED`], or a negative errno.
#[binding(fast)]
pub fn send<'s>(
    scope: &mut Scope<'s, '_>,
    id: u32,
    prefix: Latin1,
    body: Value<'s>,
    suffix: Latin1,
    has_more: bool,
) -> Result<i32> {
    let Some(connection) = find(id) else { return Ok(-libc::EBADF) };
    let Some(transport) = connection.transport.borrow().clone() else { return Ok(-libc::EBADF) };
    let (mut text_storage, mut bytes_storage) = Default::default();
    let bytes = match body.is_string() {
        true => <&str>::from_js(scope, body, &mut text_storage)?.as_bytes(),
        false => <&[u8]>::from_js(scope, body, &mut bytes_storage)?,
    };
    let outcome = GATHERED.with_borrow_mut(|gathered| {
        if gathered.destination.as_ref().is_some_and(|(owner, _)| *owner != id) {
            gathered.flush();
        }
        gathered.destination = None;
        gathered.bytes.extend_from_slice(prefix.0);
        let mut keep = || PinnedBytes::from_js(scope, body, &mut ()).ok();
        if bytes.len() <= SMALL_BODY {
            gathered.bytes.extend_from_slice(bytes);
        } else if has_more || !gathered.chunks.is_empty() {
            gathered.seal_bytes();
            gathered.chunks.push(keep().map_or_else(|| Box::new(bytes.to_vec()) as Chunk, |pinned| Box::new(pinned)));
        } else {
            burst::flush_for(id);
            return gathered.write_around(&*transport, bytes, suffix.0, keep);
        }
        gathered.bytes.extend_from_slice(suffix.0);
        // A script may change its buffer once the write has returned, so only copies can wait beyond that.
        let may_wait = gathered.chunks.is_empty();
        if (has_more || (may_wait && BATCH.get() == id)) && gathered.bytes.len() < MOST_GATHERED {
            gathered.destination = Some((id, transport.clone()));
            return Ok(());
        }
        match if may_wait { burst::put_off(id, &transport, &gathered.bytes) } else { Ok(false) } {
            Ok(false) => gathered.write_to(id, &*transport),
            outcome => {
                gathered.bytes.clear();
                outcome.map(drop)
            }
        }
    });
    if !connection.is_bare.get() {
        OWES_SOCKET.set(true);
    }
    Ok(match outcome {
        Ok(()) if transport.queued() == 0 => 0,
        Ok(()) => QUEUED,
        Err(error) => Error::errno(&error),
    })
}

/// A time, in whole seconds since 1970, as HTTP writes it. JavaScript's `Date` would first load the time zone.
#[binding]
pub fn format_date(seconds: u32) -> String {
    httpdate::fmt_http_date(UNIX_EPOCH + Duration::from_secs(seconds.into()))
}

/// Calls `done` with 0 or a negative errno once all that was sent is with the kernel.
#[binding]
pub fn when_flushed(id: u32, done: Callback) {
    flush_batch();
    if let Some(transport) = transport_of(id) {
        transport.when_flushed(net::report_to(done));
    }
}

/// A bare connection has had its last response. JavaScript hears when that is with the kernel, or cannot be.
#[binding(fast)]
pub fn end_output(id: u32) {
    burst::end_with_response(id);
    current().defer(Phase::Pending, move || {
        let report = move || notify(id, Notice::Sent, ());
        match flushed_transport(id) {
            Some(transport) if transport.queued() > 0 => transport.when_flushed(Box::new(move |_| report())),
            _ => report(),
        }
    });
}
