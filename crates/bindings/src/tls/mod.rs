//! TLS, on OpenSSL.

use rondo_engine::{Subsystem, subsystem};

pub const SUBSYSTEM: Subsystem = subsystem!("tls", []);
