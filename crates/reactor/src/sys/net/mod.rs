//! Sockets, pipes and terminals.

mod datagram;
mod descriptor;
pub mod lookup;
mod pacing;
mod socket;
pub mod terminal;
mod transfer;

pub use descriptor::{Descriptor, Kind};
pub use socket::{BindOptions, Domain, Probes, SockAddr, ip_address, ip_text, unix_address};
