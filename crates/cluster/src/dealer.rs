//! Accepts the connections of one port and deals them to workers.

use std::cell::{Cell, RefCell};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::fd::OwnedFd;
use std::rc::{Rc, Weak};
use std::sync::LazyLock;
use std::thread;
use std::time::Duration;

use rondo_reactor::net::{Descriptor, Kind, Listener};
use rondo_reactor::sys::os::available_parallelism;
use rondo_reactor::{Interest, IoHandler, Phase, Readiness, Registration, current};

use crate::WorkerId;
use crate::lane::Lane;

/// A worker that leaves a connection unread from one sweep to the next is stalled.
const SWEEP_INTERVAL: Duration = Duration::from_millis(50);
/// About the least that a core spends on one connection.
const LEAST_SERVICE: Duration = Duration::from_micros(20);
/// For fewer connections a core, the kernel's slack in ending a sleep would outlast their service.
const SMALLEST_SHARE: usize = 3;
/// Nothing is gained by dealing more connections at a time.
const FULL_BATCH: usize = 24;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Balance {
    #[default]
    RoundRobin,
    /// To the worker with the fewest open connections.
    LeastLoaded,
    /// By the client's address, to the same place among the workers every time.
    Sticky,
}

struct Seat {
    worker: WorkerId,
    /// What a sticky client is tied to. A worker's successor has the same.
    place: u32,
    _returns: Registration,
    lane: Lane,
    /// Chosen for this worker and about to be sent.
    hand: Vec<Descriptor>,
    load: usize,
    is_admitted: bool,
    is_stalled: bool,
    /// It handed a connection back or its lane is full, so it sits out until the next sweep.
    is_full: bool,
}

pub struct Dealer {
    listener: Rc<Listener>,
    kind: Kind,
    balance: Balance,
    seats: RefCell<Vec<Seat>>,
    turn: Cell<usize>,
    waiting: RefCell<Vec<Descriptor>>,
    sweep_is_due: Cell<bool>,
}

impl Dealer {
    pub fn new(socket: Descriptor, backlog: i32, balance: Balance) -> io::Result<Rc<Self>> {
        let kind = socket.kind();
        let owner: Rc<RefCell<Weak<Self>>> = Rc::default();
        let target = owner.clone();
        let accept = move |accepted: io::Result<Descriptor>| {
            // After a failure the listener tries again by itself.
            if let (Ok(connection), Some(dealer)) = (accepted, target.borrow().upgrade()) {
                dealer.add(connection);
            }
        };
        let listener = Listener::new(socket, backlog, Rc::new(accept))?;
        listener.set_paused(true);
        let dealer = Rc::new(Self {
            listener,
            kind,
            balance,
            seats: RefCell::default(),
            turn: Cell::default(),
            waiting: RefCell::default(),
            sweep_is_due: Cell::default(),
        });
        owner.replace(Rc::downgrade(&dealer));
        Ok(dealer)
    }

    /// Returns the worker's end of its lane. Nothing comes down it until the worker is admitted.
    pub fn seat(self: &Rc<Self>, worker: WorkerId, place: u32) -> io::Result<OwnedFd> {
        let (lane, worker_end) = Lane::new(self.kind)?;
        let returns = Rc::new(Returns { dealer: Rc::downgrade(self), worker });
        let _returns = current().register(lane.returns(), Interest::READABLE, returns)?;
        let (is_admitted, is_stalled, is_full) = (false, false, false);
        let seat = Seat { worker, place, _returns, lane, hand: Vec::new(), load: 0, is_admitted, is_stalled, is_full };
        self.seats.borrow_mut().push(seat);
        Ok(worker_end)
    }

    pub fn admit(self: &Rc<Self>, worker: WorkerId) {
        self.with_seat(worker, |seat| seat.is_admitted = true);
        self.deal();
    }

    pub fn set_load(&self, worker: WorkerId, connections: usize) {
        self.with_seat(worker, |seat| seat.load = connections);
    }

    /// What the worker has not taken goes to the others, or waits for one.
    pub fn unseat(self: &Rc<Self>, worker: WorkerId) {
        for seat in self.seats.borrow_mut().extract_if(.., |seat| seat.worker == worker) {
            self.waiting.borrow_mut().extend(seat.lane.take_unread().chain(seat.lane.take_returned()));
        }
        self.deal();
    }

    /// Deals the connections that have already been made, and refuses any more.
    pub fn stop_listening(self: &Rc<Self>) {
        let backlog = std::iter::from_fn(|| self.listener.with_descriptor(Descriptor::accept).ok());
        self.waiting.borrow_mut().extend(backlog);
        self.listener.close();
        self.deal();
    }

    fn with_seat(&self, worker: WorkerId, change: impl FnOnce(&mut Seat)) {
        self.seats.borrow_mut().iter_mut().find(|seat| seat.worker == worker).map(change);
    }

    /// The connections accepted in one turn are dealt together.
    fn add(self: Rc<Self>, connection: Descriptor) {
        self.waiting.borrow_mut().push(connection);
        if self.waiting.borrow().len() == 1 {
            current().defer(Phase::Pending, move || {
                let count = self.waiting.borrow().len();
                self.deal();
                make_way(count);
            });
        }
    }

    fn deal(self: &Rc<Self>) {
        let mut seats = self.seats.borrow_mut();
        let mut waiting = self.waiting.borrow_mut();
        if !waiting.is_empty() {
            self.sweep_soon();
        }
        loop {
            let eligible = eligible(&mut seats);
            // With nobody to take them, connections wait in the kernel's backlog.
            self.listener.set_paused(eligible.is_empty());
            if eligible.is_empty() || waiting.is_empty() {
                return;
            }
            for connection in waiting.drain(..) {
                let chosen = self.choose(&seats, &eligible, &connection);
                seats[chosen].load += 1;
                seats[chosen].hand.push(connection);
            }
            for seat in seats.iter_mut() {
                seat.lane.send(&mut seat.hand);
                seat.is_full |= !seat.hand.is_empty();
                waiting.append(&mut seat.hand);
            }
        }
    }

    fn choose(&self, seats: &[Seat], eligible: &[usize], connection: &Descriptor) -> usize {
        let turn = self.turn.replace(self.turn.get().wrapping_add(1)) % eligible.len();
        let in_turn = eligible[turn..].iter().chain(&eligible[..turn]).copied();
        let chosen = match self.balance {
            Balance::RoundRobin => None,
            Balance::LeastLoaded => in_turn.min_by_key(|index| seats[*index].load),
            // Rendezvous hashing: when a worker leaves, only its own clients move.
            Balance::Sticky => client_of(connection).and_then(|client| {
                in_turn.max_by_key(|index| {
                    let mut hasher = DefaultHasher::new();
                    (client, seats[*index].place).hash(&mut hasher);
                    hasher.finish()
                })
            }),
        };
        chosen.unwrap_or(eligible[turn])
    }

    fn sweep_soon(self: &Rc<Self>) {
        if !self.sweep_is_due.replace(true) {
            let dealer = Rc::downgrade(self);
            current()
                .set_timer(current().now() + SWEEP_INTERVAL, move || dealer.upgrade().iter().for_each(Self::sweep));
        }
    }

    /// Moves connections from workers that do not read to workers that do.
    fn sweep(self: &Rc<Self>) {
        self.sweep_is_due.set(false);
        let mut seats = self.seats.borrow_mut();
        let behind: Vec<bool> = seats.iter_mut().map(|seat| seat.lane.is_behind()).collect();
        let anyone_reads = seats.iter().zip(&behind).any(|(seat, behind)| seat.is_admitted && !behind);
        for (seat, behind) in seats.iter_mut().zip(behind) {
            seat.is_full = false;
            if behind && anyone_reads {
                seat.is_stalled = true;
                self.waiting.borrow_mut().extend(seat.lane.take_unread());
                seat.lane.send_marker();
            }
        }
        if seats.iter().any(|seat| !seat.lane.is_empty()) {
            self.sweep_soon();
        }
        drop(seats);
        self.deal();
    }
}

impl Drop for Dealer {
    fn drop(&mut self) {
        self.listener.close();
    }
}

/// Sleeps for as long as every core will be busy with the `count` connections just dealt. Those that come meanwhile
/// could not be served sooner, and then go together: waking the primary and a worker for each is a third of its cost.
fn make_way(count: usize) {
    static CORES: LazyLock<usize> = LazyLock::new(available_parallelism);
    let each_core = count / *CORES;
    if each_core >= SMALLEST_SHARE && count < FULL_BATCH {
        thread::sleep(LEAST_SERVICE * each_core as u32);
    }
}

/// The seats that may be dealt to. Stalled workers count only when there are no others.
fn eligible(seats: &mut [Seat]) -> Vec<usize> {
    for seat in seats.iter_mut() {
        seat.is_stalled = seat.is_stalled && !seat.lane.is_empty();
    }
    let all_stalled = seats.iter().all(|seat| !seat.is_admitted || seat.is_stalled);
    let is_eligible = |seat: &Seat| seat.is_admitted && !seat.is_full && (all_stalled || !seat.is_stalled);
    (0..seats.len()).filter(|index| is_eligible(&seats[*index])).collect()
}

fn client_of(connection: &Descriptor) -> Option<std::net::IpAddr> {
    Some(connection.socket().peer_addr().ok()?.as_socket()?.ip())
}

struct Returns {
    dealer: Weak<Dealer>,
    worker: WorkerId,
}

impl IoHandler for Returns {
    fn ready(self: Rc<Self>, _: Readiness) {
        let Some(dealer) = self.dealer.upgrade() else { return };
        dealer.with_seat(self.worker, |seat| {
            seat.is_full = true;
            dealer.waiting.borrow_mut().extend(seat.lane.take_returned());
        });
        dealer.sweep_soon();
        dealer.deal();
    }
}
