//! Listeners, and where their connections go.

use std::cell::{Cell, RefCell};
use std::io;
use std::path::PathBuf;
use std::rc::Rc;

use rondo_engine::{Error, Hook, Scope, binding, enter};
use rondo_reactor::net::{Descriptor, Kind, Listener, Probes, Stream, Transport};
use rondo_reactor::{Id, KeepAlive};

use super::connection::{adopt, connection};
use super::handles::{HANDLES, Handle, bad_handle, close_with_worker, find, status};

/// `(server's id, connection's id or a negative errno)`.
static ON_ACCEPT: Hook = Hook::new();

/// How many connections can be waiting when a listener gets its options: Linux's default `somaxconn`, and one.
const QUEUED_BEFORE_OPTIONS: u32 = 4097;

type NativeAcceptor = Rc<dyn Fn(Rc<Stream>)>;

pub(super) struct Server {
    /// `None` for a server that is fed through [`inject`].
    listener: Option<Rc<Listener>>,
    alive: KeepAlive,
    socket_file: Option<PathBuf>,
    acceptor: RefCell<Option<NativeAcceptor>>,
    no_delay: Cell<bool>,
    /// After this many more connections, each has inherited `no_delay` from the listener.
    uninherited: Cell<u32>,
    keep_alive: Cell<Option<Probes>>,
}

impl Server {
    fn handle(listener: Option<Rc<Listener>>, socket_file: Option<PathBuf>) -> Handle {
        Handle::Server(Rc::new(Self {
            listener,
            alive: KeepAlive::held(),
            socket_file,
            acceptor: RefCell::default(),
            no_delay: Cell::default(),
            uninherited: Cell::new(u32::MAX),
            keep_alive: Cell::default(),
        }))
    }

    pub fn with_descriptor<T>(&self, body: impl FnOnce(&Descriptor) -> io::Result<T>) -> io::Result<T> {
        self.listener.as_ref().ok_or_else(bad_handle)?.with_descriptor(body)
    }

    pub fn set_referenced(&self, referenced: bool) {
        self.alive.set_referenced(referenced);
    }

    pub fn close(&self) {
        // First the file: once the socket is closed, another process may bind the same path.
        if let Some(path) = &self.socket_file {
            let _ = std::fs::remove_file(path);
        }
        self.listener.iter().for_each(|listener| listener.close());
        self.acceptor.take();
        self.alive.set_active(false);
    }
}

fn server(id: Id) -> Option<Rc<Server>> {
    if let Some(Handle::Server(server)) = find(id) { Some(server) } else { None }
}

/// Sends a server's connections to Rust, before any `net.Socket` exists; with `None`, to JavaScript again.
///
/// The acceptor is called from the loop, and is dropped when the server closes.
pub fn set_acceptor(server_id: Id, acceptor: Option<NativeAcceptor>) {
    if let Some(server) = server(server_id) {
        server.acceptor.replace(acceptor);
    }
}

/// Treats a connection as if the server had accepted it. Call it from the loop. A closed server gives it back.
pub fn inject(server_id: Id, connection: Descriptor) -> Result<(), Descriptor> {
    let Some(server) = server(server_id) else { return Err(connection) };
    let acceptor = server.acceptor.borrow().clone();
    let Some(acceptor) = acceptor else {
        hand_to_script(server_id, Stream::new(connection));
        return Ok(());
    };
    // These fail only for a peer that has gone already, which the first read reports.
    if connection.kind() == Kind::Tcp && server.no_delay.get() && server.uninherited.get() > 0 {
        server.uninherited.update(|left| left - u32::from(left < u32::MAX));
        let _ = connection.socket().set_tcp_nodelay(true);
    }
    if connection.kind() == Kind::Tcp && server.keep_alive.get().is_some() {
        let _ = connection.set_keep_alive(server.keep_alive.get());
    }
    let stream = Stream::new(connection);
    close_with_worker(&stream);
    acceptor(stream);
    Ok(())
}

/// What happens without an acceptor: the `net.Server` makes a socket and emits `connection`.
pub fn hand_to_script(server_id: Id, connection: Rc<dyn Transport>) {
    announce(server_id, adopt(connection) as i32);
}

fn announce(server_id: Id, outcome: i32) {
    enter(|scope| ON_ACCEPT.call(scope, (server_id, outcome)).map(drop));
}

#[binding]
pub fn set_accept_hook(scope: &mut Scope, hook: v8::Local<v8::Function>) {
    ON_ACCEPT.set(scope, hook);
}

/// Turns a bound socket into a server, under the same id.
#[binding]
pub fn listen(id: u32, backlog: i32) -> i32 {
    if let Some(server) = server(id) {
        return status(server.with_descriptor(|socket| socket.socket().listen(backlog)));
    }
    status(connection(id).and_then(|bound| {
        let stream = bound.transport.stream().ok_or_else(bad_handle)?;
        // Tried first, so that a descriptor that cannot listen stays with its handle.
        stream.with_descriptor(|socket| socket.socket().listen(backlog))?;
        let accept = move |connection| match connection {
            Ok(connection) => drop(inject(id, connection)),
            Err(error) => announce(id, Error::errno(&error)),
        };
        let listener = Listener::new(stream.detach().ok_or_else(bad_handle)?, backlog, Rc::new(accept))?;
        listener.set_referenced(false);
        let server = Server::handle(Some(listener), bound.socket_file.take());
        HANDLES.with_borrow_mut(|handles| handles.get_mut(id).map(|handle| *handle = server));
        Ok(())
    }))
}

/// Makes a server without a socket, whose connections are accepted by another process.
#[binding]
pub fn create_receiver() -> u32 {
    HANDLES.with_borrow_mut(|handles| handles.insert(Server::handle(None, None)))
}

#[binding]
pub fn set_connection_options(id: u32, no_delay: bool, keep_alive: bool, idle_seconds: u32) {
    if let Some(server) = server(id) {
        server.no_delay.set(no_delay);
        if no_delay && server.with_descriptor(|socket| socket.socket().set_tcp_nodelay(true)).is_ok() {
            server.uninherited.set(QUEUED_BEFORE_OPTIONS);
        }
        server.keep_alive.set(keep_alive.then(|| Probes { idle_seconds, ..Probes::default() }));
    }
}
