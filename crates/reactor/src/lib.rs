//! An event loop in the reactor pattern, with libuv's phases. It knows nothing of JavaScript.
//!
//! Each thread has one [`Reactor`], reached through [`current`]. A turn runs the pending queue,
//! waits for I/O and calls its handlers, then runs the check queue, the close queue and due timers.
//! The loop ends when no [`KeepAlive`] is held and no queue has work.
//!
//! No borrow is held while a handler runs, so a handler may call any method of the reactor.

mod backlog;
pub mod child;
pub mod errand;
mod event_loop;
mod flusher;
mod idle_meter;
mod keep_alive;
pub mod net;
mod pool;
mod remote;
pub mod signal;
pub mod sys;
mod table;
mod timers;
mod vigil;

pub use event_loop::{Interest, IoHandler, Phase, Reactor, Readiness, Registration, current, try_current};
pub use flusher::flush_held;
pub use idle_meter::IdleMeter;
pub use keep_alive::KeepAlive;
pub use remote::{Mailbox, Remote};
pub use table::{Id, Table};
pub use timers::TimerId;

/// No lock here guards a state that a panic could leave half changed.
fn lock<T: ?Sized>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
