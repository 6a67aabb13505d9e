//! Google's Brotli library. See the build script for the one change.

pub use compu_brotli_sys::*;
