//! The primary's side of the socket pair that carries connections to one worker, a byte for each.
//!
//! The primary keeps the worker's end open too. So nothing is acknowledged: whatever a dead or
//! stalled worker has not read, the primary reads back.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rondo_reactor::net::{Descriptor, Kind};
use rondo_reactor::sys::child::{
    MAX_DESCRIPTORS, receive_with_descriptors, send_with_descriptors, socket_pair, unread_bytes,
};

pub fn send_connections(lane: BorrowedFd, connections: &[Descriptor]) -> io::Result<usize> {
    let descriptors: Vec<_> = connections.iter().take(MAX_DESCRIPTORS).map(AsFd::as_fd).collect();
    send_with_descriptors(lane, &[0; MAX_DESCRIPTORS][..descriptors.len()], &descriptors)?;
    Ok(descriptors.len())
}

/// The connections of one send, or `None` if the lane is empty or closed.
pub fn receive_connections(lane: BorrowedFd, kind: Kind) -> Option<impl Iterator<Item = Descriptor> + use<>> {
    let mut received = Vec::new();
    // One byte more than a send, for a marker before it.
    let length = receive_with_descriptors(lane, &mut [0; MAX_DESCRIPTORS + 1], &mut received).ok()?;
    (length > 0).then(|| received.into_iter().map(move |fd| Descriptor::new(fd, kind)))
}

pub struct Lane {
    ours: OwnedFd,
    theirs: OwnedFd,
    kind: Kind,
    /// Bytes sent since the last call of `is_behind`.
    recent: usize,
}

impl Lane {
    /// Also returns the worker's end.
    pub fn new(kind: Kind) -> io::Result<(Self, OwnedFd)> {
        let (ours, theirs) = socket_pair()?;
        let for_worker = theirs.try_clone()?;
        Ok((Self { ours, theirs, kind, recent: 0 }, for_worker))
    }

    /// Readable when the worker has handed connections back.
    pub fn returns(&self) -> BorrowedFd<'_> {
        self.ours.as_fd()
    }

    /// Removes from `connections` those that the lane has room for.
    pub fn send(&mut self, connections: &mut Vec<Descriptor>) {
        while !connections.is_empty() {
            let Ok(sent) = send_connections(self.ours.as_fd(), connections) else { return };
            self.recent += sent;
            connections.drain(..sent);
        }
    }

    /// Leaves a byte without a connection, whose going shows that the worker reads again.
    pub fn send_marker(&self) {
        let _ = send_with_descriptors(self.ours.as_fd(), &[0], &[]);
    }

    pub fn is_empty(&self) -> bool {
        unread_bytes(self.theirs.as_fd()) == 0
    }

    /// Whether something sent before the last call of this is still unread.
    pub fn is_behind(&mut self) -> bool {
        unread_bytes(self.theirs.as_fd()) > std::mem::take(&mut self.recent)
    }

    pub fn take_unread(&self) -> impl Iterator<Item = Descriptor> {
        std::iter::from_fn(|| receive_connections(self.theirs.as_fd(), self.kind)).flatten()
    }

    pub fn take_returned(&self) -> impl Iterator<Item = Descriptor> {
        std::iter::from_fn(|| receive_connections(self.ours.as_fd(), self.kind)).flatten()
    }
}
