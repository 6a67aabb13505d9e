//! HTTP/2 sessions.

use rondo_engine::{Subsystem, subsystem};

pub const SUBSYSTEM: Subsystem = subsystem!("http2", []);
