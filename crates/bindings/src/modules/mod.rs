//! Resolving, compiling and linking users' modules.

use rondo_engine::{Subsystem, subsystem};

pub const SUBSYSTEM: Subsystem = subsystem!("modules", []);
