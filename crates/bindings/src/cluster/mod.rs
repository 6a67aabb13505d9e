//! Shared ports: the primary's side, the worker's side, and what `rondo serve` watches in a worker.

mod blocked;

use std::cell::RefCell;
use std::os::fd::IntoRawFd;
use std::rc::Rc;

use rondo_cluster::{Balance, Intake, Ports, Sharing};
use rondo_engine::{Error, Result, Subsystem, binding, subsystem};
use rondo_reactor::Id;
use rondo_reactor::net::{Descriptor, Kind};
use rondo_reactor::sys::child::{adopt_inherited, duplicate};
use rustc_hash::FxHashMap;

use crate::{http, net};

pub const SUBSYSTEM: Subsystem = subsystem!(
    "cluster",
    [
        join,
        leave,
        open_intake,
        close_intake,
        hand_back,
        requests_served,
        drain_http,
        close_idle_http,
        blocked::watch_for_blocking,
        blocked::beat,
    ]
);

thread_local! {
    static PORTS: RefCell<Ports> = RefCell::default();
    /// By the id of the server that each feeds.
    static INTAKES: RefCell<FxHashMap<Id, Rc<Intake>>> = RefCell::default();
}

#[binding]
fn join(worker: u32, request: &str, is_dealt: bool) -> Result<(String, i32)> {
    let request = serde_json::from_str(request).map_err(|_| Error::wrong_type("JSON"))?;
    let sharing = if is_dealt { Sharing::Dealt(Balance::RoundRobin) } else { Sharing::Competed };
    PORTS.with_borrow_mut(|ports| {
        let (grant, descriptor) = ports.join(worker, worker, &request, sharing);
        ports.admit(worker);
        ports.close_unused();
        Ok((grant.to_string(), descriptor.map_or(-1, IntoRawFd::into_raw_fd)))
    })
}

#[binding]
fn leave(worker: u32, key: Option<&str>) {
    PORTS.with_borrow_mut(|ports| {
        ports.leave(worker, key);
        ports.close_unused();
    });
}

#[binding]
fn open_intake(server: u32, lane: i32, is_tcp: bool) -> Result {
    let kind = if is_tcp { Kind::Tcp } else { Kind::Unix };
    let intake = adopt_inherited(lane).and_then(|lane| Intake::open(lane, kind, move |it| net::inject(server, it)));
    let intake = intake.map_err(|error| Error::system(error, "listen"))?;
    INTAKES.with_borrow_mut(|intakes| intakes.insert(server, intake));
    Ok(())
}

#[binding]
fn close_intake(server: u32) {
    if let Some(intake) = INTAKES.with_borrow_mut(|intakes| intakes.remove(&server)) {
        intake.close();
    }
}

#[binding]
fn hand_back(server: u32, fd: i32) {
    let intake = INTAKES.with_borrow(|intakes| intakes.get(&server).cloned());
    if let (Some(intake), Ok(connection)) = (intake, duplicate(fd).and_then(Descriptor::try_from)) {
        intake.hand_back(connection);
    }
}

#[binding]
fn requests_served() -> u64 {
    http::counters().requests
}

#[binding]
fn drain_http() {
    http::drain();
}

#[binding]
fn close_idle_http() {
    http::close_idle();
}
