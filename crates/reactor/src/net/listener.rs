//! A listening socket.

use std::cell::{Cell, RefCell};
use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::rc::Rc;
use std::time::Duration;

use rustix::io::Errno;

use super::Descriptor;
use crate::{Interest, IoHandler, KeepAlive, Phase, Readiness, Registration, current};

const ACCEPTS_PER_TURN: usize = 64;
/// The wait before trying again when the system is short of memory or descriptors.
const RESPITE: Duration = Duration::from_millis(100);

thread_local! {
    /// Given up when descriptors run out, so that waiting clients can be turned away rather than left hanging.
    static SPARE: RefCell<Option<File>> = const { RefCell::new(None) };
}

fn keep_spare() {
    SPARE.with_borrow_mut(|spare| *spare = spare.take().or_else(|| File::open("/").ok()));
}

/// Receives each connection, or a failure after which the listener carries on.
pub type Acceptor = Rc<dyn Fn(io::Result<Descriptor>)>;

/// Accepts connections, and keeps the loop alive, until it is closed.
pub struct Listener {
    socket: RefCell<Option<(Registration, Descriptor)>>,
    acceptor: RefCell<Option<Acceptor>>,
    alive: KeepAlive,
    is_paused: Cell<bool>,
}

impl Listener {
    /// Listens on a socket that is bound, or already listening.
    pub fn new(socket: Descriptor, backlog: i32, acceptor: Acceptor) -> io::Result<Rc<Self>> {
        socket.socket().listen(backlog)?;
        socket.set_nonblocking()?;
        keep_spare();
        let listener = Rc::new(Self {
            socket: RefCell::default(),
            acceptor: RefCell::new(Some(acceptor)),
            alive: KeepAlive::held(),
            is_paused: Cell::default(),
        });
        let registration = current().register(socket.as_fd(), Interest::READABLE, listener.clone())?;
        listener.socket.replace(Some((registration, socket)));
        Ok(listener)
    }

    /// Runs `body`, which must not close this listener; `EBADF` if it is closed already.
    pub fn with_descriptor<T>(&self, body: impl FnOnce(&Descriptor) -> io::Result<T>) -> io::Result<T> {
        body(&self.socket.borrow().as_ref().ok_or(Errno::BADF)?.1)
    }

    /// While paused, connections wait in the kernel's backlog.
    pub fn set_paused(self: &Rc<Self>, paused: bool) {
        if self.is_paused.replace(paused) && !paused {
            self.accept_later();
        }
    }

    pub fn set_referenced(&self, referenced: bool) {
        self.alive.set_referenced(referenced);
    }

    pub fn close(&self) {
        self.socket.take();
        self.acceptor.take();
        self.alive.set_active(false);
    }

    fn accept_later(self: &Rc<Self>) {
        let this = self.clone();
        current().defer(Phase::Pending, move || this.accept());
    }

    fn accept(self: Rc<Self>) {
        for _ in 0..ACCEPTS_PER_TURN {
            let Some(acceptor) = self.acceptor.borrow().clone().filter(|_| !self.is_paused.get()) else { return };
            let error = match self.with_descriptor(Descriptor::accept).or_else(|error| self.turn_away(error)) {
                Ok(connection) => {
                    acceptor(Ok(connection));
                    continue;
                }
                Err(error) => error,
            };
            match Errno::from_io_error(&error) {
                Some(Errno::AGAIN) => return,
                // These concern one connection, which is gone.
                Some(Errno::INTR | Errno::CONNABORTED | Errno::PROTO | Errno::HOSTUNREACH | Errno::NETUNREACH) => {}
                Some(Errno::MFILE | Errno::NFILE | Errno::NOMEM | Errno::NOBUFS) => {
                    current().set_timer(current().now() + RESPITE, move || self.accept());
                    return acceptor(Err(error));
                }
                _ => return acceptor(Err(error)),
            }
        }
        self.accept_later();
    }

    /// With no descriptor left, uses the spare one to accept a connection and close it.
    fn turn_away(&self, error: io::Error) -> io::Result<Descriptor> {
        if !matches!(Errno::from_io_error(&error), Some(Errno::MFILE | Errno::NFILE)) {
            return Err(error);
        }
        SPARE.take();
        let outcome = self.with_descriptor(Descriptor::accept).map(drop);
        keep_spare();
        outcome.and(Err(Errno::CONNABORTED.into()))
    }
}

impl IoHandler for Listener {
    fn ready(self: Rc<Self>, _: Readiness) {
        self.accept();
    }
}
