//! Messages and descriptors, both ways and in order, over a Unix socket.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use super::Framing;
use super::outbox::{Outbox, SharedOutbox};
use crate::sys::child::receive_with_descriptors;
use crate::{Interest, IoHandler, KeepAlive, Phase, Readiness, Registration, current, flusher, lock};

const READ_SIZE: usize = 64 * 1024;
const READS_PER_TURN: usize = 16;

thread_local! {
    static READ_BUFFER: RefCell<Vec<u8>> = RefCell::new(vec![0; READ_SIZE]);
}

pub trait ChannelHandler {
    /// One or more whole messages, still framed: see [`Framing::split`].
    fn messages(&self, channel: &Channel, framed: &[u8]);

    /// All that [`Channel::send`] could not write at once has been written, or has failed.
    fn drained(&self, _outcome: io::Result<()>) {}

    /// The other side has closed, and so has this one.
    fn ended(&self);
}

pub struct Channel {
    framing: Framing,
    open: RefCell<Option<(Registration, Arc<OwnedFd>)>>,
    outbox: SharedOutbox,
    partial: RefCell<Vec<u8>>,
    descriptors: RefCell<VecDeque<OwnedFd>>,
    handler: Box<dyn ChannelHandler>,
    flush_is_deferred: Cell<bool>,
    /// Held while bytes wait for room in the socket.
    writing: KeepAlive,
    /// Active while the channel is open.
    pub keep_alive: KeepAlive,
}

impl Channel {
    /// The channel lives until either side closes it.
    pub fn open(socket: OwnedFd, framing: Framing, handler: impl ChannelHandler + 'static) -> io::Result<Rc<Self>> {
        let socket = Arc::new(socket);
        let channel = Rc::new(Self {
            framing,
            open: RefCell::new(None),
            outbox: Arc::new(Mutex::new(Outbox::new(socket.clone()))),
            partial: RefCell::default(),
            descriptors: RefCell::default(),
            handler: Box::new(handler),
            flush_is_deferred: Cell::new(false),
            writing: KeepAlive::idle(),
            keep_alive: KeepAlive::held(),
        });
        let registration = current().register(socket.as_fd(), Interest::READABLE, channel.clone())?;
        channel.open.replace(Some((registration, socket)));
        Ok(channel)
    }

    pub fn framing(&self) -> Framing {
        self.framing
    }

    /// Returns how many bytes wait for room in the socket. If any do, `drained` follows.
    pub fn send(self: &Rc<Self>, message: &[u8], descriptor: Option<OwnedFd>) -> io::Result<usize> {
        if self.open.borrow().is_none() {
            return Err(io::Error::from_raw_os_error(libc::EPIPE));
        }
        let reactor = current();
        let mut outbox = lock(&self.outbox);
        let may_wait = outbox.push(self.framing, message, descriptor, reactor.now());
        if !may_wait || self.writing.is_held() || !flusher::is_at_hand() {
            drop(outbox);
            return self.flush();
        }
        if !std::mem::replace(&mut outbox.is_watched, true) {
            flusher::watch(self.outbox.clone());
        }
        if !self.flush_is_deferred.replace(true) {
            let channel = self.clone();
            reactor.defer(Phase::Pending, move || {
                channel.flush_is_deferred.set(false);
                channel.flush_and_report();
            });
        }
        Ok(0)
    }

    /// The oldest descriptor received. Each arrives no later than its message.
    pub fn take_descriptor(&self) -> Option<OwnedFd> {
        self.descriptors.borrow_mut().pop_front()
    }

    /// Whether bytes wait for room in the socket, after writing what can be written.
    pub fn is_writing(&self) -> bool {
        self.flush().is_ok_and(|unsent| unsent > 0)
    }

    /// Drops what has not been written. The handler hears nothing more.
    pub fn close(&self) {
        let mut outbox = lock(&self.outbox);
        outbox.flush();
        outbox.socket = None;
        drop(outbox);
        self.keep_alive.set_active(false);
        self.writing.set_active(false);
        self.descriptors.take();
        self.open.take();
    }

    fn flush(&self) -> io::Result<usize> {
        let open = self.open.borrow();
        let Some((registration, _)) = open.as_ref() else { return Ok(0) };
        let mut outbox = lock(&self.outbox);
        outbox.flush();
        let (unsent, failure) = (outbox.unsent(), outbox.failure.take());
        drop(outbox);
        // Watching for room all the time would wake this loop whenever the other side reads.
        if unsent > 0 && !self.writing.is_held() {
            self.writing.set_active(true);
            registration.set_interest(Interest::READABLE | Interest::WRITABLE)?;
        }
        failure.map_or(Ok(unsent), |errno| Err(io::Error::from_raw_os_error(errno)))
    }

    fn flush_and_report(&self) {
        let outcome = self.flush();
        if matches!(outcome, Ok(1..)) || (outcome.is_ok() && !self.writing.is_held()) {
            return;
        }
        self.writing.set_active(false);
        if let Some((registration, _)) = self.open.borrow().as_ref() {
            let _ = registration.set_interest(Interest::READABLE);
        }
        self.handler.drained(outcome.map(drop));
    }

    fn read(self: Rc<Self>) {
        for _ in 0..READS_PER_TURN {
            let mut bytes = self.partial.take();
            let seen = bytes.len();
            let received = READ_BUFFER.with_borrow_mut(|buffer| {
                let open = self.open.borrow();
                let socket = open.as_ref().ok_or(io::ErrorKind::WouldBlock)?.1.as_fd();
                let length = receive_with_descriptors(socket, buffer, &mut *self.descriptors.borrow_mut())?;
                bytes.extend_from_slice(&buffer[..length]);
                io::Result::Ok(length)
            });
            match received {
                Ok(1..) => {}
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return drop(self.partial.replace(bytes)),
                _ => {
                    self.close();
                    return self.handler.ended();
                }
            }
            match self.framing.whole_length(&bytes, seen) {
                0 => drop(self.partial.replace(bytes)),
                whole => {
                    self.partial.replace(bytes.split_off(whole));
                    self.handler.messages(&self, &bytes);
                    if self.flush_is_deferred.get() {
                        current().expect_events();
                        self.flush_and_report();
                    }
                }
            }
        }
        current().defer(Phase::Check, move || self.read());
    }
}

impl IoHandler for Channel {
    fn ready(self: Rc<Self>, readiness: Readiness) {
        if readiness.writable {
            lock(&self.outbox).is_blocked = false;
            self.flush_and_report();
        }
        if readiness.readable {
            self.read();
        }
    }
}
