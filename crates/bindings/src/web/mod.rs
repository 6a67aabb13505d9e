//! Parsers and file serving for `rondo:web`.

use rondo_engine::{Subsystem, subsystem};

pub const SUBSYSTEM: Subsystem = subsystem!("web", []);
