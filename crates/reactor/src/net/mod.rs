//! Streams, listeners and datagram sockets on the loop.

mod datagram;
mod listener;
mod read_buffer;
mod stream;
mod transport;
mod write_behind;
mod write_queue;

pub use datagram::{DatagramSocket, Receiver};
pub use listener::{Acceptor, Listener};
pub use read_buffer::with_read_buffer;
pub use stream::Stream;
pub use transport::{Chunk, Done, Reader, Transport, copy_error};
pub use write_behind::settle_writes;

pub use crate::sys::net::{BindOptions, Descriptor, Domain, Kind, Probes, SockAddr, ip_address, ip_text, unix_address};
