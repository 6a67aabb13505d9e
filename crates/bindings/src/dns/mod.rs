//! Name lookup through the system's resolver, and DNS queries of our own.

mod lookup;

use rondo_engine::{Subsystem, subsystem};

pub const SUBSYSTEM: Subsystem = subsystem!("dns", [lookup::lookup, lookup::lookup_service]);
