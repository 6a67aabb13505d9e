//! The message channel between a parent and its child.

use rondo_engine::{Subsystem, subsystem};

pub const SUBSYSTEM: Subsystem = subsystem!("ipc", []);
