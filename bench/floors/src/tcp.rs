//! Clients that each send four bytes to an echo server, and wait for them, 2,000 times.

use std::io::Result;
use std::net::{TcpListener, TcpStream};

use rustix::net::SendFlags;

use crate::poller::{Poller, READ_SIZE, receive, send_all};

pub const CONNECTIONS: usize = 32;
const TRIPS: usize = 2000;

/// Gives the number of round trips.
pub fn run(connections: usize) -> Result<usize> {
    let (listener, poller) = (TcpListener::bind("127.0.0.1:0")?, Poller::new()?);
    let mut sockets = Vec::new();
    for _ in 0..connections {
        let client = TcpStream::connect(listener.local_addr()?)?;
        send_all(&client, b"ping", SendFlags::empty())?;
        sockets.extend([client, listener.accept()?.0]);
    }
    sockets.iter().enumerate().try_for_each(|(index, socket)| poller.add(socket, index))?;

    let (mut trips, mut total, mut buffer) = (vec![0; connections], 0, vec![0; READ_SIZE]);
    while total < connections * TRIPS {
        for index in poller.wait()? {
            let Some(length) = receive(&sockets[index], &mut buffer) else { continue };
            if index % 2 == 0 {
                trips[index / 2] += 1;
                total += 1;
            }
            if trips[index / 2] < TRIPS {
                send_all(&sockets[index], &buffer[..length], SendFlags::empty())?;
            }
        }
    }
    Ok(total)
}
