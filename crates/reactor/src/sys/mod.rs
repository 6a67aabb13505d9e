//! Every system call. Each Linux-only shortcut has a portable way beside it.

#![allow(unsafe_code)]

pub mod child;
pub mod cores;
pub mod fs;
pub mod memory;
pub mod net;
pub mod os;
pub mod prefetch;
pub mod process;
mod report;
pub mod signal;
