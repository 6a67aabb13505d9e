//! Google's Brotli library. See the build script for the changes.

pub use compu_brotli_sys::*;
