//! The worker's side of a lane.

use std::cell::RefCell;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::rc::Rc;

use rondo_reactor::net::{Descriptor, Kind};
use rondo_reactor::{Interest, IoHandler, Phase, Readiness, Registration, current};

use crate::lane::{receive_connections, send_connections};

const BATCHES_PER_TURN: usize = 8;

/// Receives the connections dealt to this worker, until it is closed. It does not keep the loop alive.
pub struct Intake {
    lane: OwnedFd,
    kind: Kind,
    registration: RefCell<Option<Registration>>,
    accept: Box<dyn Fn(Descriptor) -> Result<(), Descriptor>>,
}

impl Intake {
    /// A connection that `accept` refuses goes back to the primary.
    pub fn open(
        lane: OwnedFd,
        kind: Kind,
        accept: impl Fn(Descriptor) -> Result<(), Descriptor> + 'static,
    ) -> io::Result<Rc<Self>> {
        let intake = Rc::new(Self { lane, kind, registration: RefCell::default(), accept: Box::new(accept) });
        intake.registration.replace(Some(current().register(
            intake.lane.as_fd(),
            Interest::READABLE,
            intake.clone(),
        )?));
        Ok(intake)
    }

    /// Gives a connection to the primary, to deal to another worker. If the primary is gone, it closes.
    pub fn hand_back(&self, connection: Descriptor) {
        let _ = send_connections(self.lane.as_fd(), &[connection]);
    }

    pub fn close(&self) {
        self.registration.take();
    }

    fn receive(self: Rc<Self>) {
        for _ in 0..BATCHES_PER_TURN {
            if self.registration.borrow().is_none() {
                return;
            }
            let Some(connections) = receive_connections(self.lane.as_fd(), self.kind) else { return };
            connections.filter_map(|connection| (self.accept)(connection).err()).for_each(|it| self.hand_back(it));
        }
        current().defer(Phase::Check, move || self.receive());
    }
}

impl IoHandler for Intake {
    fn ready(self: Rc<Self>, _: Readiness) {
        self.receive();
    }
}
