//! Reading and writing a connection from JavaScript, and lending it to Rust.

use std::cell::{Cell, RefCell};
use std::io::{self, IoSlice};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use rondo_engine::{Callback, Error, FromJs, Hook, Latin1, PinnedBytes, Result, Scope, Value, binding, enter};
use rondo_reactor::Id;
use rondo_reactor::net::{Chunk, Done, Reader, Transport};

use super::handles::{HANDLES, Handle, bad_handle, close_all, find, status};

/// `(id, status, bytes)`: a length and, unless they are in [`TRAY`], an `ArrayBuffer`; or [`EOF`], or a negative errno.
static ON_READ: Hook = Hook::new();
const EOF: i32 = -4095;

/// What a write returns when the caller should wait with `whenFlushed`.
const QUEUED: i32 = 1;
/// Below this size, copying a piece of a batch costs less than keeping it.
const SMALL_PIECE: usize = 4 * 1024;

pub(super) struct Connection {
    pub transport: Rc<dyn Transport>,
    /// The file made by binding a Unix socket, which goes when the handle does.
    pub socket_file: RefCell<Option<PathBuf>>,
    is_lent: Cell<bool>,
    script_wants_data: Cell<bool>,
}

impl Connection {
    pub fn close(&self) {
        if let Some(path) = self.socket_file.take() {
            let _ = std::fs::remove_file(path);
        }
        self.transport.close();
    }
}

thread_local! {
    /// A tiny chunk is handed over here: JavaScript makes it inside V8's heap, with no `ArrayBuffer` to collect.
    static TRAY: RefCell<Option<PinnedBytes>> = const { RefCell::new(None) };
}

struct Script(Id);

impl Reader for Script {
    fn data(self: Rc<Self>, bytes: &[u8]) {
        let copy_to_tray = |tray: &mut Option<PinnedBytes>| {
            tray.as_mut()?.get_mut(..bytes.len()).map(|room| room.copy_from_slice(bytes))
        };
        let own = TRAY.with_borrow_mut(copy_to_tray).is_none().then_some(bytes);
        enter(|scope| ON_READ.call(scope, (self.0, bytes.len() as i32, own)).map(drop));
    }

    fn end(self: Rc<Self>, outcome: io::Result<()>) {
        let status = outcome.map_or_else(|error| Error::errno(&error), |()| EOF);
        enter(|scope| ON_READ.call(scope, (self.0, status)).map(drop));
    }
}

pub(super) fn connection(id: Id) -> io::Result<Rc<Connection>> {
    if let Some(Handle::Connection(connection)) = find(id) { Ok(connection) } else { Err(bad_handle()) }
}

/// Gives a connection an id. Its reads stay with its reader, if it has one, until [`give_back`].
///
/// From now on the handle must be closed by JavaScript, or its id is never freed.
pub fn adopt(transport: Rc<dyn Transport>) -> Id {
    let connection = Connection {
        is_lent: Cell::new(transport.has_reader()),
        transport,
        socket_file: RefCell::default(),
        script_wants_data: Cell::default(),
    };
    HANDLES.with_borrow_mut(|handles| handles.insert(Handle::Connection(Rc::new(connection))))
}

/// For writing. Writes from Rust and from JavaScript share one queue, and so keep their order.
pub fn transport(id: Id) -> Option<Rc<dyn Transport>> {
    connection(id).ok().map(|connection| connection.transport.clone())
}

/// Sends a handle's reads to `reader`, which must itself start and pause them: JavaScript no longer can.
pub fn take_over(id: Id, reader: Rc<dyn Reader>) -> Option<Rc<dyn Transport>> {
    let connection = connection(id).ok()?;
    connection.is_lent.set(true);
    connection.transport.set_reader(reader);
    Some(connection.transport.clone())
}

/// The reader that passes a handle's bytes to JavaScript.
pub fn script_reader(id: Id) -> Rc<dyn Reader> {
    Rc::new(Script(id))
}

/// Sends a handle's reads to JavaScript again, paused unless it has asked for data.
pub fn give_back(id: Id) {
    if let Ok(connection) = connection(id) {
        connection.is_lent.set(false);
        connection.transport.set_reader(script_reader(id));
        connection.transport.set_reading(connection.script_wants_data.get());
    }
}

/// Calls `callback` with 0 or a negative errno.
pub fn report_to(callback: Callback) -> Done {
    Box::new(move |outcome| {
        enter(|scope| callback.call(scope, (status(outcome),)).map(drop));
    })
}

#[binding]
pub fn set_read_hook(scope: &mut Scope, hook: v8::Local<v8::Function>, tray: PinnedBytes) {
    TRAY.set(Some(tray));
    ON_READ.set(scope, hook);
    crate::process::at_exit(close_all);
}

#[binding(fast)]
pub fn set_reading(id: u32, reading: bool) {
    let Ok(connection) = connection(id) else { return };
    connection.script_wants_data.set(reading);
    if !connection.transport.has_reader() {
        give_back(id);
    } else if !connection.is_lent.get() {
        connection.transport.set_reading(reading);
    }
}

/// 0 if all is with the kernel, [`QUEUED`] if not, or a negative errno.
#[inline]
fn write_with(id: Id, write: impl FnOnce(&dyn Transport) -> io::Result<()>) -> i32 {
    match connection(id).and_then(|it| write(&*it.transport).map(|()| it.transport.queued())) {
        Ok(0) => 0,
        Ok(_) => QUEUED,
        Err(error) => Error::errno(&error),
    }
}

#[binding(fast)]
pub fn write_bytes<'s>(scope: &mut Scope<'s, '_>, id: u32, view: Value<'s>, is_unwatched: bool) -> Result<i32> {
    let mut storage = Default::default();
    let bytes = <&[u8]>::from_js(scope, view, &mut storage)?;
    Ok(write_with(id, |transport| {
        if is_unwatched && transport.write_behind(bytes)? {
            return Ok(());
        }
        let taken = transport.try_write(&[IoSlice::new(bytes)])?;
        if taken < bytes.len() {
            let pinned = PinnedBytes::from_js(scope, view, &mut ()).map_err(|_| io::ErrorKind::InvalidInput)?;
            transport.enqueue(Box::new(pinned), taken);
        }
        Ok(())
    }))
}

#[binding(fast)]
pub fn write_utf8(id: u32, text: &str, is_unwatched: bool) -> i32 {
    write_copy(id, text.as_bytes(), is_unwatched)
}

#[binding(fast)]
pub fn write_latin1(id: u32, text: Latin1, is_unwatched: bool) -> i32 {
    write_copy(id, text.0, is_unwatched)
}

fn write_copy(id: Id, bytes: &[u8], is_unwatched: bool) -> i32 {
    write_with(
        id,
        |transport| if is_unwatched && transport.write_behind(bytes)? { Ok(()) } else { transport.write(bytes) },
    )
}

/// Writes buffers, and strings as UTF-8, with one system call.
#[binding]
pub fn write_many<'s>(scope: &mut Scope<'s, '_>, id: u32, pieces: Vec<Value<'s>>, is_unwatched: bool) -> Result<i32> {
    let mut chunks: Vec<Chunk> = Vec::new();
    let mut joined = Vec::new();
    for piece in pieces {
        if piece.is_string() {
            joined.extend_from_slice(<&str>::from_js(scope, piece, &mut Default::default())?.as_bytes());
            continue;
        }
        match <&[u8]>::from_js(scope, piece, &mut Default::default())? {
            bytes if bytes.len() < SMALL_PIECE => joined.extend_from_slice(bytes),
            _ => {
                if !joined.is_empty() {
                    chunks.push(Box::new(std::mem::take(&mut joined)));
                }
                chunks.push(Box::new(PinnedBytes::from_js(scope, piece, &mut ())?));
            }
        }
    }
    if chunks.is_empty() {
        return Ok(write_copy(id, &joined, is_unwatched));
    }
    if !joined.is_empty() {
        chunks.push(Box::new(joined));
    }
    Ok(write_with(id, |transport| transport.write_chunks(chunks)))
}

#[binding]
pub fn when_flushed(id: u32, done: Callback) -> i32 {
    status(connection(id).map(|connection| connection.transport.when_flushed(report_to(done))))
}

#[binding]
pub fn shutdown(id: u32, done: Callback) -> i32 {
    status(connection(id).map(|connection| connection.transport.shutdown(report_to(done))))
}

#[binding(fast)]
pub fn queued(id: u32) -> usize {
    transport(id).map_or(0, |transport| transport.queued())
}

/// How many bytes were written, or else read.
#[binding(fast)]
pub fn totals(id: u32, written: bool) -> u64 {
    let totals = transport(id).map(|transport| transport.totals()).unwrap_or_default();
    if written { totals.1 } else { totals.0 }
}

/// Milliseconds since bytes last moved, counted from the first call; -1 where that is not known.
#[binding(fast)]
pub fn idle_time(id: u32) -> f64 {
    transport(id).and_then(|it| it.stream()?.idle_time()).map_or(-1.0, |idle| idle.as_secs_f64() * 1e3)
}

#[binding]
pub fn set_blocking(id: u32, blocking: bool) -> i32 {
    status(transport(id).and_then(|it| it.stream()).map(|stream| stream.set_blocking(blocking)).ok_or_else(bad_handle))
}

#[binding]
pub fn flush_blocking(id: u32, patience_ms: u32) -> i32 {
    let stream = transport(id).and_then(|it| it.stream()).ok_or_else(bad_handle);
    status(stream.and_then(|stream| stream.flush_blocking(Some(Duration::from_millis(patience_ms.into())))))
}
