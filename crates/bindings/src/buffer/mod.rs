//! Encodings, searching and comparing for Buffer and the text codecs.

use rondo_engine::{Subsystem, subsystem};

pub const SUBSYSTEM: Subsystem = subsystem!("buffer", []);
