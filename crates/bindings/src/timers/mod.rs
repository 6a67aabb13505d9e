//! The native timer and check hook behind all timers and immediates.

use rondo_engine::{Subsystem, subsystem};

pub const SUBSYSTEM: Subsystem = subsystem!("timers", []);
