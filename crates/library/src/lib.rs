//! The core library of `lib/`. A release build embeds it, with a snapshot and a code cache; a
//! development build reads it from disk, so that a TypeScript edit needs no cargo run.

#[cfg(not(debug_assertions))]
mod compiled;
#[cfg(debug_assertions)]
mod constants;
#[cfg(not(debug_assertions))]
mod embedded;
#[cfg(debug_assertions)]
mod on_disk;

#[cfg(not(debug_assertions))]
pub use embedded::LIBRARY;
#[cfg(debug_assertions)]
pub static LIBRARY: on_disk::OnDisk = on_disk::OnDisk;
