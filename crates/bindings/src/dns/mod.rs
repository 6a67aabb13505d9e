//! Name lookup through the system's resolver, and DNS queries of our own.

mod lookup;
mod message;
mod query;
mod resolver;

use rondo_engine::{Subsystem, subsystem};

pub const SUBSYSTEM: Subsystem = subsystem!(
    "dns",
    [
        lookup::lookup,
        lookup::lookup_service,
        resolver::cancel_query,
        resolver::hosts_file_names,
        resolver::query,
        resolver::reverse_name,
        resolver::system_servers,
    ]
);
