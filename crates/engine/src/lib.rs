//! V8 for Rondo: isolates, the snapshot, the one way to declare a binding ([`binding`]) and the one
//! way to call JavaScript from the loop ([`enter`]).
//!
//! A thread runs at most one [`Runtime`], so state that belongs to an isolate is thread-local.

#![allow(unsafe_code)]

extern crate self as rondo_engine;

mod buffer_memory;
mod bytes;
mod callback;
mod declare;
mod door;
mod error;
mod flags;
mod from_js;
mod handles;
mod heap;
mod heap_pages;
mod hidden;
mod host;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod interposed;
mod into_js;
mod layout;
mod lazy;
pub mod lookup;
pub mod members;
pub mod moulds;
mod object_cache;
pub mod plain;
mod platform;
pub mod roots;
mod runtime;
mod sandbox;
mod short;
pub mod simd;
mod stop;
mod text;
mod utf8_length;
mod versions;
pub mod young;

pub use buffer_memory::{collect_garbage, count_young_memory};
pub use bytes::PinnedBytes;
pub use callback::{Callback, Hook, spawn_blocking};
pub use declare::{Binding, Subsystem};
pub use door::{call, call_from_native, enter, is_running};
pub use error::{Error, ErrorClass, Result, SystemError, throw_from_fast_call};
pub use from_js::FromJs;
pub use heap::{BufferMemory, Limits, after_collections, observe_collections};
pub use heap_pages::release_spare_pages;
pub use host::Library;
pub use into_js::{Arguments, IntoJs, Null};
pub use layout::{CallScope, Frame, is_function};
pub use platform::{Setup, initialize, initialize_with, run_posted_tasks};
pub use rondo_engine_macros::binding;
pub use runtime::{Runtime, create_code_cache, create_snapshot};
pub use sandbox::sandboxed_context;
pub use short::copy_what_fits;
pub use stop::Stopper;
pub use text::{Latin1, Utf16, fill_latin1, flatten, from_utf16_bytes, from_valid_utf8, with_characters, with_uninit};
pub use utf8_length::utf8_length;
pub use v8;
pub use versions::versions;

/// What most of V8's API needs: an open handle scope in a context.
pub type Scope<'s, 'i> = v8::PinScope<'s, 'i>;
pub type Value<'s> = v8::Local<'s, v8::Value>;
