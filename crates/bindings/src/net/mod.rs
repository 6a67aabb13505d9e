//! Stream sockets, pipes and listeners.

use rondo_engine::{Subsystem, subsystem};

pub const SUBSYSTEM: Subsystem = subsystem!("net", []);
