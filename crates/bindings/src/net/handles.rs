//! The table of handles, and what every kind of handle can do.

use std::cell::RefCell;
use std::io;
use std::os::fd::{AsRawFd, RawFd};
use std::rc::{Rc, Weak};

use rondo_engine::{Callback, Error, binding, enter};
use rondo_reactor::net::{Descriptor, Kind, Stream, Transport};
use rondo_reactor::{Id, Phase, Table, current};

use super::connection::{Connection, adopt, transport};
use super::server::Server;

#[derive(Clone)]
pub(super) enum Handle {
    /// Also a socket that is not yet connected or listening.
    Connection(Rc<Connection>),
    Server(Rc<Server>),
}

thread_local! {
    pub(super) static HANDLES: RefCell<Table<Handle>> = const { RefCell::new(Table::new()) };
    static NAMELESS: RefCell<Vec<Weak<Stream>>> = const { RefCell::new(Vec::new()) };
}

pub(super) fn find(id: Id) -> Option<Handle> {
    crate::http::before_socket_use();
    HANDLES.with_borrow(|handles| handles.get(id).cloned())
}

pub(super) fn bad_handle() -> io::Error {
    io::Error::from_raw_os_error(libc::EBADF)
}

/// 0, or the negative errno.
pub fn status(outcome: io::Result<()>) -> i32 {
    number(outcome.map(|()| 0))
}

/// The number, or the negative errno.
pub fn number(outcome: io::Result<u32>) -> i32 {
    outcome.map_or_else(|error| Error::errno(&error), |number| number as i32)
}

pub(super) fn with_descriptor<T>(id: Id, body: impl FnOnce(&Descriptor) -> io::Result<T>) -> io::Result<T> {
    match find(id).ok_or_else(bad_handle)? {
        Handle::Connection(connection) => connection.transport.stream().ok_or_else(bad_handle)?.with_descriptor(body),
        Handle::Server(server) => server.with_descriptor(body),
    }
}

/// The descriptor of a connection or a listener. It stays the handle's own.
pub fn descriptor(id: Id) -> Option<RawFd> {
    transport(id).and_then(|transport| transport.stream()).inspect(|stream| stream.share());
    with_descriptor(id, |descriptor| Ok(descriptor.as_raw_fd())).ok()
}

impl Handle {
    fn close(&self) {
        match self {
            Self::Connection(connection) => connection.close(),
            Self::Server(server) => server.close(),
        }
    }
}

/// The main thread leaves its descriptors to the kernel, and its socket files in place, as Node does.
fn is_worker() -> bool {
    thread_local! {
        static IS_WORKER: bool = std::thread::current().name() != Some("main");
    }
    IS_WORKER.with(|is_worker| *is_worker)
}

/// Has a connection that may never get an id closed when its worker ends.
pub(super) fn close_with_worker(stream: &Rc<Stream>) {
    if is_worker() {
        NAMELESS.with_borrow_mut(|streams| {
            if streams.len() == streams.capacity() {
                streams.retain(|stream| stream.strong_count() > 0);
                streams.reserve(streams.len());
            }
            streams.push(Rc::downgrade(stream));
        });
    }
}

/// Closes every handle of a worker that ends.
pub(super) fn close_all() {
    if is_worker() {
        HANDLES.take().iter().for_each(|(_, handle)| handle.close());
        NAMELESS.take().iter().filter_map(Weak::upgrade).for_each(|stream| stream.close());
    }
}

#[binding]
pub fn kind_of(fd: i32) -> &'static str {
    match Kind::of(fd) {
        Ok(Kind::Tcp) => "TCP",
        Ok(Kind::Unix | Kind::Pipe) => "PIPE",
        Ok(Kind::Udp) => "UDP",
        Ok(Kind::Terminal) => "TTY",
        Ok(Kind::File) => "FILE",
        Ok(Kind::Unknown) | Err(_) => "UNKNOWN",
    }
}

/// Makes a handle that owns `fd`.
#[binding]
pub fn open(fd: i32) -> i32 {
    crate::worker::take_back(fd);
    number(Descriptor::adopt(fd).map(Stream::new).inspect(|stream| stream.share()).map(|stream| adopt(stream)))
}

/// Like [`open`], for an end of a socket pair that was just made.
#[binding(fast)]
pub fn open_unix(fd: i32) -> u32 {
    adopt(Stream::new(Descriptor::adopt_as(crate::worker::take_back(fd), Kind::Unix)))
}

#[binding(fast)]
pub fn fd_of(id: u32) -> i32 {
    descriptor(id).unwrap_or(-1)
}

#[binding(fast)]
pub fn set_referenced(id: u32, referenced: bool) {
    match find(id) {
        Some(Handle::Connection(connection)) => connection.transport.set_referenced(referenced),
        Some(Handle::Server(server)) => server.set_referenced(referenced),
        None => {}
    }
}

/// Calls `done` in the close phase, after whatever was pending has been cancelled; even for an unknown id.
#[binding]
pub fn close(id: u32, done: Option<Callback>) {
    crate::http::before_socket_use();
    if let Some(handle) = HANDLES.with_borrow_mut(|handles| handles.remove(id)) {
        handle.close();
    }
    if let Some(done) = done {
        current().defer(Phase::Close, move || {
            enter(|scope| done.call(scope, ()).map(drop));
        });
    }
}
