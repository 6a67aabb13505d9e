//! The library as the build script compiled it.

use crate::compiled::{Compiled, Module};

/// V8 copies data that is not aligned.
#[repr(C, align(8))]
struct Aligned<T: ?Sized>(T);

macro_rules! built_bytes {
    ($name:literal) => {{
        const BYTES: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/", $name)));
        &BYTES.0
    }};
}

pub static LIBRARY: Compiled =
    Compiled { modules: &include!(concat!(env!("OUT_DIR"), "/modules.rs")), snapshot: Some(built_bytes!("snapshot")) };
