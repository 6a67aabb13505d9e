//! The sockets that a primary holds for its workers.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::rc::Rc;

use rondo_reactor::net::Descriptor;
use serde_json::{Value, json};

use crate::WorkerId;
use crate::dealer::{Balance, Dealer};
use crate::request::{Request, SocketFile, describe_address};

/// How a port's connections reach the workers. Datagram sockets are always competed for.
#[derive(Clone, Copy, Debug)]
pub enum Sharing {
    /// The primary accepts them.
    Dealt(Balance),
    /// Every worker has the socket.
    Competed,
}

enum Socket {
    Dealt(Rc<Dealer>),
    Competed(Descriptor),
}

struct Port {
    // Dropped first: once the socket is closed, another process may bind the same path.
    _file: Option<SocketFile>,
    socket: Socket,
    address: Value,
    /// What the first worker offered for all to use: the ticket keys of a TLS server.
    shared: Value,
    users: BTreeSet<WorkerId>,
}

/// A port stays open without users, its connections waiting, until [`close_unused`](Self::close_unused).
#[derive(Default)]
pub struct Ports(BTreeMap<String, Port>);

impl Ports {
    /// Answers a worker's request with a `PortGrant` and, unless that holds an errno, a descriptor.
    ///
    /// A sticky client is tied to `place`. Dealing to the worker starts with [`admit`](Self::admit).
    pub fn join(
        &mut self,
        worker: WorkerId,
        place: u32,
        request: &Value,
        sharing: Sharing,
    ) -> (Value, Option<OwnedFd>) {
        match self.try_join(worker, place, &Request(request), sharing) {
            Ok((grant, descriptor)) => (grant, Some(descriptor)),
            Err(error) => (json!({ "errno": -error.raw_os_error().unwrap_or(libc::EINVAL) }), None),
        }
    }

    fn try_join(
        &mut self,
        worker: WorkerId,
        place: u32,
        request: &Request,
        sharing: Sharing,
    ) -> io::Result<(Value, OwnedFd)> {
        let port = match self.0.get_mut(request.key()) {
            Some(port) => port,
            None => self.0.entry(request.key().into()).or_insert(Port::open(request, sharing)?),
        };
        if port.users.contains(&worker) {
            return Err(io::Error::from_raw_os_error(libc::EADDRINUSE));
        }
        let descriptor = match &port.socket {
            Socket::Dealt(dealer) => dealer.seat(worker, place)?,
            Socket::Competed(socket) => socket.as_fd().try_clone_to_owned()?,
        };
        port.users.insert(worker);
        let is_dealt = matches!(port.socket, Socket::Dealt(_));
        Ok((json!({ "errno": 0, "isDealt": is_dealt, "address": port.address, "shared": port.shared }), descriptor))
    }

    /// Starts dealing to the worker on every port that it has joined.
    pub fn admit(&self, worker: WorkerId) {
        self.dealers().for_each(|dealer| dealer.admit(worker));
    }

    /// How many connections the worker has open, for [`Balance::LeastLoaded`].
    pub fn set_load(&self, worker: WorkerId, connections: usize) {
        self.dealers().for_each(|dealer| dealer.set_load(worker, connections));
    }

    /// Takes the worker off the port named by `key`, or off all.
    pub fn leave(&mut self, worker: WorkerId, key: Option<&str>) {
        for (_, port) in self.0.iter_mut().filter(|(name, _)| key.is_none_or(|key| key == *name)) {
            if let (true, Socket::Dealt(dealer)) = (port.users.remove(&worker), &port.socket) {
                dealer.unseat(worker);
            }
        }
    }

    pub fn close_unused(&mut self) {
        self.0.retain(|_, port| !port.users.is_empty());
    }

    /// Deals the connections that have already been made, and refuses any more.
    pub fn stop_listening(&self) {
        self.dealers().for_each(Dealer::stop_listening);
    }

    fn dealers(&self) -> impl Iterator<Item = &Rc<Dealer>> {
        self.0.values().filter_map(|port| if let Socket::Dealt(dealer) = &port.socket { Some(dealer) } else { None })
    }
}

impl Port {
    fn open(request: &Request, sharing: Sharing) -> io::Result<Self> {
        let (socket, _file) = request.bind()?;
        let address = describe_address(&socket);
        let socket = match sharing {
            Sharing::Dealt(balance) if !request.is_datagram() => {
                Socket::Dealt(Dealer::new(socket, request.backlog(), balance)?)
            }
            _ => Socket::Competed(socket),
        };
        Ok(Self { _file, socket, address, shared: request.0["shared"].clone(), users: BTreeSet::new() })
    }
}
