//! Node-API: the `napi_*` and `node_api_*` functions that the binary exports for native addons.
//!
//! An addon is trusted native code. What it passes is taken to obey Node-API's documentation, and the
//! pointer types of [`abi`] turn that one promise into safe code everywhere else.

#![allow(unsafe_code, improper_ctypes_definitions)]

#[macro_use]
mod abi;

mod addon;
mod buffers;
mod env;
mod errors;
mod functions;
mod keys;
mod lifecycle;
mod numbers;
mod objects;
mod references;
mod scopes;
mod strings;
mod symbols;
mod threadsafe;
mod values;
mod work;

use rondo_engine::{Subsystem, subsystem};

pub const SUBSYSTEM: Subsystem = subsystem!("napi", [addon::connect, addon::load]);
