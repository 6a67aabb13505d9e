//! Sockets, pipes and terminals.

mod descriptor;
mod socket;
pub mod terminal;
mod transfer;

pub use descriptor::{Descriptor, Kind};
pub use socket::{BindOptions, Domain, SockAddr, ip_address, ip_text, unix_address};
