//! sendfile, on the pool, since the file may not be in memory.

use std::any::Any;
use std::os::fd::AsFd;
use std::rc::Rc;

use rondo_engine::binding;
use rondo_reactor::Id;
use rondo_reactor::net::{Stream, Transport};

use crate::fs::dispatch::{Done, Reply, perform};
use crate::fs::values::Fd;

/// Sends what the socket of `stream` takes now, and gives how much that was. That is 0 if there is a
/// layer such as TLS above the socket, or if other bytes are waiting for it.
#[binding]
pub fn send_file(done: Done, stream: Id, file: Fd, position: u64, length: usize) -> Reply<usize> {
    let plain =
        crate::net::transport(stream).and_then(|transport| (transport as Rc<dyn Any>).downcast::<Stream>().ok());
    // The job has a descriptor of its own, so the connection may close meanwhile.
    let socket =
        plain.filter(|it| it.queued() == 0).and_then(|it| it.with_descriptor(|socket| socket.duplicate()).ok());
    perform(done, move || Ok(socket.map_or(0, |socket| file.0.send_to(socket.as_fd(), &[], position, length))))
}
