//! The descriptors that a worker's script holds by number, which are closed when the worker ends.
//!
//! A worker can be stopped between any two steps of its script. So the binding that gives a descriptor out notes
//! it, and the one that closes or adopts it strikes it off.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::os::fd::{IntoRawFd, OwnedFd, RawFd};

use rondo_engine::binding;
use rondo_reactor::sys::fs::Descriptor;

/// Each with whether the library has reported it.
type Held = BTreeMap<RawFd, bool>;

thread_local! {
    /// `None` on the main thread.
    static HELD: RefCell<Option<Held>> = const { RefCell::new(None) };
}

fn with_held<T>(change: impl FnOnce(&mut Held) -> T) -> Option<T> {
    HELD.with_borrow_mut(|held| held.as_mut().map(change))
}

pub(super) fn start_tracking() {
    HELD.set(Some(Held::new()));
}

/// A job on the pool can outlast its worker, and must not find another thread's descriptor under its number.
pub(super) fn close_all() {
    let held = HELD.take().unwrap_or_default().into_keys();
    rondo_reactor::current().after_blocking_work(|| held.filter_map(Descriptor::new).for_each(|file| _ = file.close()));
}

pub fn is_tracking() -> bool {
    with_held(|_| ()).is_some()
}

/// Gives a descriptor to the script.
pub fn hand_over(fd: OwnedFd) -> RawFd {
    let fd = fd.into_raw_fd();
    with_held(|held| _ = held.entry(fd).or_default());
    fd
}

/// For a descriptor that Rust is about to close or own. Its number may soon be another thread's.
pub fn take_back(fd: RawFd) -> RawFd {
    with_held(|held| held.remove(&fd));
    fd
}

#[binding]
pub fn holds_descriptor(fd: i32) -> bool {
    with_held(|held| held.contains_key(&fd)).unwrap_or_default()
}

/// Returns false if the descriptor was already known to be in that state.
#[binding]
pub fn track_descriptor(fd: i32, is_open: bool) -> bool {
    let is_news =
        with_held(|held| if is_open { held.insert(fd, true) != Some(true) } else { held.remove(&fd).is_some() });
    is_news.unwrap_or_default()
}
