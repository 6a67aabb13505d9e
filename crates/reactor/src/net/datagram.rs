//! A UDP socket.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::os::fd::AsFd;
use std::rc::Rc;

use rustix::io::Errno;

use super::{Descriptor, Done, with_read_buffer};
use crate::{Interest, IoHandler, KeepAlive, Phase, Readiness, Registration, current};

const READS_PER_TURN: usize = 32;

/// Gets each datagram with its sender, or a failure after which receiving carries on.
pub type Receiver = Rc<dyn Fn(io::Result<(&[u8], Option<SocketAddr>)>)>;

struct Outgoing {
    bytes: Vec<u8>,
    to: Option<SocketAddr>,
    done: Done,
}

/// It lives until it is closed, and keeps the loop alive while it receives or has datagrams queued.
pub struct DatagramSocket {
    registration: RefCell<Option<Registration>>,
    descriptor: RefCell<Option<Descriptor>>,
    receiver: RefCell<Option<Receiver>>,
    queue: RefCell<VecDeque<Outgoing>>,
    receiving: KeepAlive,
    sending: KeepAlive,
    is_scheduled: Cell<bool>,
}

impl DatagramSocket {
    pub fn new(descriptor: Descriptor) -> Rc<Self> {
        Rc::new(Self {
            registration: RefCell::default(),
            descriptor: RefCell::new(Some(descriptor)),
            receiver: RefCell::default(),
            queue: RefCell::default(),
            receiving: KeepAlive::idle(),
            sending: KeepAlive::idle(),
            is_scheduled: Cell::default(),
        })
    }

    /// Runs `body`, which must not close this socket; `EBADF` if it is closed already.
    pub fn with_descriptor<T>(&self, body: impl FnOnce(&Descriptor) -> io::Result<T>) -> io::Result<T> {
        body(self.descriptor.borrow().as_ref().ok_or(Errno::BADF)?)
    }

    /// Starts receiving, or with `None` stops.
    pub fn set_receiver(self: &Rc<Self>, receiver: Option<Receiver>) -> io::Result<()> {
        if receiver.is_some() {
            self.watch()?;
        }
        self.receiving.set_active(receiver.is_some());
        self.receiver.replace(receiver);
        Ok(())
    }

    /// `WouldBlock` means that the datagram must be given to [`enqueue`](Self::enqueue).
    pub fn try_send(&self, bytes: &[u8], to: Option<SocketAddr>) -> io::Result<()> {
        if self.queue.borrow().is_empty() {
            self.with_descriptor(|socket| socket.send_datagram(bytes, to))
        } else {
            Err(Errno::AGAIN.into())
        }
    }

    pub fn enqueue(self: &Rc<Self>, bytes: Vec<u8>, to: Option<SocketAddr>, done: Done) -> io::Result<()> {
        self.queue.borrow_mut().push_back(Outgoing { bytes, to, done });
        self.sending.set_active(true);
        if self.queue.borrow().len() == 1 { self.watch() } else { Ok(()) }
    }

    /// How many datagrams are queued, and how many bytes.
    pub fn queued(&self) -> (usize, usize) {
        let queue = self.queue.borrow();
        (queue.len(), queue.iter().map(|outgoing| outgoing.bytes.len()).sum())
    }

    pub fn set_referenced(&self, referenced: bool) {
        self.receiving.set_referenced(referenced);
    }

    pub fn close(&self) {
        self.registration.take();
        self.descriptor.take();
        self.receiver.take();
        self.receiving.set_active(false);
        self.sending.set_active(false);
        for Outgoing { done, .. } in self.queue.take() {
            current().defer(Phase::Close, move || done(Err(Errno::CANCELED.into())));
        }
    }

    /// Room to send is watched only while it is lacking, since each datagram that leaves reports it.
    fn watch(self: &Rc<Self>) -> io::Result<()> {
        let is_idle = self.queue.borrow().is_empty();
        let interest = if is_idle { Interest::READABLE } else { Interest::READABLE | Interest::WRITABLE };
        if let Some(registration) = &*self.registration.borrow() {
            return registration.set_interest(interest);
        }
        let registration = self.with_descriptor(|socket| current().register(socket.as_fd(), interest, self.clone()))?;
        self.registration.replace(Some(registration));
        Ok(())
    }

    fn receive(self: Rc<Self>) {
        let is_drained = with_read_buffer(|buffer| {
            (0..READS_PER_TURN).any(|_| {
                let Some(receiver) = self.receiver.borrow().clone() else { return true };
                match self.with_descriptor(|socket| socket.receive_datagram(buffer)) {
                    Err(error) if error.kind() == io::ErrorKind::WouldBlock => return true,
                    outcome => receiver(outcome.map(|(length, sender)| (&buffer[..length], sender))),
                }
                false
            })
        });
        if !is_drained && !self.is_scheduled.replace(true) {
            current().defer(Phase::Pending, move || {
                self.is_scheduled.set(false);
                self.receive();
            });
        }
    }

    fn flush(self: &Rc<Self>) {
        let waiting = self.queue.borrow().len();
        for _ in 0..waiting {
            let Some(next) = self.queue.borrow_mut().pop_front() else { break };
            match self.with_descriptor(|socket| socket.send_datagram(&next.bytes, next.to)) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    return self.queue.borrow_mut().push_front(next);
                }
                outcome => (next.done)(outcome),
            }
        }
        self.sending.set_active(!self.queue.borrow().is_empty());
        // It fails only once the socket is closed.
        let _ = self.watch();
    }
}

impl IoHandler for DatagramSocket {
    fn ready(self: Rc<Self>, readiness: Readiness) {
        if readiness.readable {
            self.clone().receive();
        }
        if readiness.writable && !self.queue.borrow().is_empty() {
            self.flush();
        }
    }
}
