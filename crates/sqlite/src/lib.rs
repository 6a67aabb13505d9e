//! Links SQLite, for rusqlite and `node:sqlite` to call.
//!
//! rusqlite's `bundled` feature would need libclang for the session extension, and takes other options only
//! from the environment, which `cargo install --git` does not set. So its `in_gecko` feature leaves the
//! compiling to this crate's build script.
