//! Several processes behind one port, for `node:cluster` and `rondo serve`. No V8, no JSON on the
//! way of a connection.
//!
//! The primary keeps [`Ports`]. For each port a dealer accepts connections and sends them down a
//! lane to each worker, where an [`Intake`] receives them.

mod dealer;
mod intake;
mod lane;
mod ports;
mod request;

pub use dealer::Balance;
pub use intake::Intake;
pub use ports::{Ports, Sharing};

pub type WorkerId = u32;
