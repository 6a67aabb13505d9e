//! One question on its way: over UDP to each server in turn, and over TCP if the answer does not fit.

use std::cell::{Cell, RefCell};
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::rc::Rc;
use std::time::{Duration, Instant};

use rondo_reactor::net::{BindOptions, DatagramSocket, Descriptor, Domain, Reader, Stream, Transport};
use rondo_reactor::{Phase, TimerId, current};

use super::message::{Code, Record, Reply, read_reply};

pub struct Plan {
    pub servers: Vec<SocketAddr>,
    /// Our own end, for servers of the same family.
    pub local_addresses: Vec<IpAddr>,
    /// For the first round through the servers. It doubles with each.
    pub timeout: Duration,
    pub longest_timeout: Duration,
    pub rounds: usize,
}

pub type Finish = Box<dyn FnOnce(Result<Vec<Record>, Code>)>;

/// Each attempt has a socket of its own, whose random port a forger must guess along with the id.
enum Link {
    Udp(Rc<DatagramSocket>),
    Tcp(Rc<Stream>),
}

pub struct Query {
    plan: Plan,
    question: Vec<u8>,
    finish: Cell<Option<Finish>>,
    is_over: Cell<bool>,
    attempts: Cell<usize>,
    link: Cell<Option<Link>>,
    timer: Cell<Option<TimerId>>,
    received: RefCell<Vec<u8>>,
}

impl Query {
    pub fn new(plan: Plan, question: Vec<u8>, finish: Finish) -> Rc<Self> {
        Rc::new(Self {
            plan,
            question,
            finish: Cell::new(Some(finish)),
            is_over: Cell::default(),
            attempts: Cell::default(),
            link: Cell::default(),
            timer: Cell::default(),
            received: RefCell::default(),
        })
    }

    pub fn start(self: &Rc<Self>) {
        self.try_next("ENOSERVER");
    }

    /// The outcome is given from the loop, and only the first counts.
    pub fn settle(&self, outcome: Result<Vec<Record>, Code>) {
        self.hang_up();
        self.is_over.set(true);
        if let Some(finish) = self.finish.take() {
            current().defer(Phase::Pending, move || finish(outcome));
        }
    }

    fn hang_up(&self) {
        match self.link.take() {
            Some(Link::Udp(socket)) => socket.close(),
            Some(Link::Tcp(stream)) => stream.close(),
            None => {}
        }
        self.timer.take().into_iter().for_each(|timer| current().cancel_timer(timer));
        self.received.take();
    }

    /// `failure` is the outcome if no attempt is left.
    fn try_next(self: &Rc<Self>, mut failure: Code) {
        while !self.is_over.get() {
            if self.attempts.get() >= self.plan.servers.len().saturating_mul(self.plan.rounds) {
                return self.settle(Err(failure));
            }
            self.attempts.update(|attempts| attempts + 1);
            if self.send_over_udp().is_ok() {
                return;
            }
            failure = "ECONNREFUSED";
        }
    }

    /// Drops the last link, starts the clock, and makes a socket for the server whose turn it is.
    fn prepare(self: &Rc<Self>, open: fn(Domain) -> io::Result<Descriptor>) -> io::Result<(Descriptor, SocketAddr)> {
        self.hang_up();
        let Plan { servers, local_addresses, timeout, longest_timeout, .. } = &self.plan;
        let attempt = self.attempts.get() - 1;
        let wait = timeout.saturating_mul(1 << (attempt / servers.len()).min(16)).min(*longest_timeout);
        let this = self.clone();
        self.timer.set(Some(current().set_timer(Instant::now() + wait, move || this.try_next("ETIMEOUT"))));
        let server = servers[attempt % servers.len()];
        let socket = open(Domain::for_address(server))?;
        if let Some(own) = local_addresses.iter().find(|own| own.is_ipv4() == server.is_ipv4()) {
            socket.bind(&SocketAddr::new(*own, 0).into(), BindOptions::default())?;
        }
        Ok((socket, server))
    }

    fn send_over_udp(self: &Rc<Self>) -> io::Result<()> {
        let (socket, server) = self.prepare(Descriptor::datagram_socket)?;
        socket.socket().connect(&server.into())?;
        let socket = DatagramSocket::new(socket);
        self.link.set(Some(Link::Udp(socket.clone())));
        socket.try_send(&self.question, None)?;
        let this = self.clone();
        socket.set_receiver(Some(Rc::new(move |datagram| match datagram.map(|it| read_reply(&this.question, it.0)) {
            Ok(Reply::Unrelated) => {}
            Ok(Reply::Settled(outcome)) => this.settle(outcome),
            Ok(Reply::Truncated) if this.send_over_tcp().is_ok() => {}
            _ => this.try_next("ECONNREFUSED"),
        })))
    }

    fn send_over_tcp(self: &Rc<Self>) -> io::Result<()> {
        let (socket, server) = self.prepare(Descriptor::stream_socket)?;
        let stream = Stream::new(socket);
        self.link.set(Some(Link::Tcp(stream.clone())));
        // If connecting fails, so does the write or the read.
        stream.connect(&server.into(), Box::new(drop))?;
        stream.set_reader(self.clone());
        stream.set_reading(true);
        stream.write(&[&(self.question.len() as u16).to_be_bytes()[..], &self.question].concat())
    }
}

impl Reader for Query {
    fn data(self: Rc<Self>, bytes: &[u8]) {
        let mut received = self.received.take();
        received.extend_from_slice(bytes);
        let message =
            received.split_first_chunk().and_then(|(size, rest)| rest.get(..u16::from_be_bytes(*size).into()));
        match message.map(|message| read_reply(&self.question, message)) {
            None => drop(self.received.replace(received)),
            Some(Reply::Settled(outcome)) => self.settle(outcome),
            Some(_) => self.try_next("EBADRESP"),
        }
    }

    fn end(self: Rc<Self>, _: io::Result<()>) {
        self.try_next("ECONNREFUSED");
    }
}
