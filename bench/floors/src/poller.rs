//! Edge-triggered epoll, and the socket calls that go with it.

use std::io::Result;
use std::os::fd::AsFd;

use rustix::buffer::spare_capacity;
use rustix::event::epoll::{self, CreateFlags, Event, EventData, EventFlags};
use rustix::fd::OwnedFd;
use rustix::io::{Errno, retry_on_intr};
use rustix::net::{RecvFlags, SendFlags, recv, send};

pub const READ_SIZE: usize = 64 * 1024;

pub struct Poller(OwnedFd);

impl Poller {
    pub fn new() -> Result<Self> {
        Ok(Self(epoll::create(CreateFlags::CLOEXEC)?))
    }

    pub fn add(&self, source: impl AsFd, token: usize) -> Result<()> {
        let interest = EventFlags::IN | EventFlags::RDHUP | EventFlags::ET;
        Ok(epoll::add(&self.0, source, EventData::new_u64(token as u64), interest)?)
    }

    pub fn remove(&self, source: impl AsFd) -> Result<()> {
        Ok(epoll::delete(&self.0, source)?)
    }

    /// Sleeps until some sources are readable, and gives their tokens.
    pub fn wait(&self) -> Result<impl Iterator<Item = usize> + use<>> {
        let mut events = Vec::<Event>::with_capacity(1024);
        retry_on_intr(|| epoll::wait(&self.0, spare_capacity(&mut events), None))?;
        Ok(events.into_iter().map(|event| event.data.u64() as usize))
    }
}

/// `None` if nothing has come, and 0 at the end or after a failure.
pub fn receive(socket: impl AsFd, buffer: &mut [u8]) -> Option<usize> {
    match recv(socket, buffer, RecvFlags::DONTWAIT) {
        Err(Errno::AGAIN) => None,
        outcome => Some(outcome.map_or(0, |(length, _)| length)),
    }
}

/// The sockets here block, so all is sent.
pub fn send_all(socket: impl AsFd, bytes: &[u8], flags: SendFlags) -> Result<()> {
    Ok(send(socket, bytes, flags | SendFlags::NOSIGNAL).map(drop)?)
}
