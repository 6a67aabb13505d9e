//! Moves a cached part of a file to an HTTP connection, past JavaScript and, if it can, past this process.

use std::any::Any;
use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use rondo_engine::{Latin1, Result, binding};
use rondo_reactor::Id;
use rondo_reactor::net::{Stream, Transport};
use rondo_reactor::sys::fs::Descriptor;
use rondo_reactor::sys::fs::cached::{self, Progress};

use super::dispatch::{self, LARGEST_INLINE_READ, Request};
use super::values::{Blame, Fd, Position};

/// Below this, a copy costs less than sendfile's further system calls.
const SMALLEST_SENDFILE: usize = 16 << 10;

thread_local! {
    static ROOM: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// How many bytes a local, regular file has from `position` on; 0 for any other.
#[binding(fast)]
pub fn bytes_left(file: Fd, position: Position) -> u64 {
    let status = dispatch::may_skip_pool().then(|| cached::descriptor_status(file.0)).flatten();
    let start = || position.0.or_else(|| file.0.position().ok());
    status.filter(|status| status.is_file()).and_then(|status| status.size.checked_sub(start()?)).unwrap_or(0)
}

fn frame(head: &[u8], length: usize, is_chunked: bool) -> Vec<u8> {
    if is_chunked { [head, format!("{length:x}\r\n").as_bytes()].concat() } else { head.into() }
}

/// Gives how many of the file's bytes are on their way, which may be none, and then `head` has not gone either.
fn send(
    transport: &Rc<dyn Transport>,
    head: &[u8],
    file: Descriptor,
    start: u64,
    length: usize,
    is_chunked: bool,
) -> io::Result<usize> {
    let ending: &[u8] = if is_chunked { b"\r\n" } else { b"" };
    let socket = (transport.clone() as Rc<dyn Any>).downcast::<Stream>().ok();
    if let Some(socket) = socket.filter(|_| length >= SMALLEST_SENDFILE && cached::is_in_memory(file, start, length)) {
        let prefix = frame(head, length, is_chunked);
        let sent = socket.write_with(|socket| file.send_to(socket, &prefix, start, length));
        // What the socket had no room for is queued as a copy.
        let mut rest = prefix.get(sent..).unwrap_or_default().to_vec();
        let (mut filled, mut position) = (rest.len(), start + sent.saturating_sub(prefix.len()) as u64);
        rest.resize(prefix.len() + length - sent, 0);
        while filled < rest.len() {
            let count = file.read(&mut rest[filled..], Some(position))?;
            if count == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            (filled, position) = (filled + count, position + count as u64);
        }
        rest.extend(ending);
        return if rest.is_empty() {
            Ok(length)
        } else {
            transport.write_chunks(vec![Box::new(rest)]).map(|()| length)
        };
    }
    ROOM.with_borrow_mut(|room| {
        // The head goes right before the file's bytes, so that one write takes both.
        let lead = frame(head, length, is_chunked).len();
        room.resize(room.len().max(lead + length + ending.len()), 0);
        let (Progress::Complete(count) | Progress::Partial(count)) =
            cached::read(file, &mut room[lead..lead + length], Some(start));
        if count > 0 {
            let prefix = frame(head, count, is_chunked);
            let message = &mut room[lead - prefix.len()..lead + count + ending.len()];
            message[..prefix.len()].copy_from_slice(&prefix);
            message[prefix.len() + count..].copy_from_slice(ending);
            transport.write(message)?;
        }
        Ok(count)
    })
}

/// Sends `head` and up to `length` bytes, as one chunk if `is_chunked`, and gives their count. Unless that
/// is 0, `done` is called when the connection is ready for more.
#[binding]
pub fn relay(
    done: Request,
    connection: Id,
    head: Latin1,
    file: Fd,
    position: Position,
    length: usize,
    is_chunked: bool,
) -> Result<usize> {
    let Some(transport) = crate::http::flushed_transport(connection) else { return Ok(0) };
    let start = position.0.map_or_else(|| file.0.position(), Ok).during("read")?;
    let count = send(&transport, head.0, file.0, start, length.min(LARGEST_INLINE_READ), is_chunked).during("write")?;
    if count == 0 {
        return Ok(0);
    }
    if position.0.is_none() {
        file.0.seek(start + count as u64).during("read")?;
    }
    dispatch::count_inline_read(count);
    if transport.queued() == 0 {
        dispatch::complete_later(done, Ok(()));
    } else {
        transport.when_flushed(Box::new(move |outcome| dispatch::complete(&done, outcome.during("write"))));
    }
    Ok(count)
}
