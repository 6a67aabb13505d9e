//! Paths that the kernel has just resolved from its cache.
//!
//! Proving that again takes three system calls where `stat` takes one. The kernel evicts the names
//! that were used longest ago, so for a moment the proof is taken to hold.

use std::cell::RefCell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;
use std::time::{Duration, Instant};

const SLOTS: usize = 4096;
const LIFETIME: Duration = Duration::from_secs(1);

thread_local! {
    /// Hashes, each in the one slot that it can have, and when all are to be forgotten.
    static PROVEN: RefCell<(Vec<u64>, Option<Instant>)> = const { RefCell::new((Vec::new(), None)) };
}

#[derive(Clone, Copy)]
pub struct Key(u64);

impl Key {
    pub fn of(path: &Path, follow: bool) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::new().hash_one((path.as_os_str(), follow)))
    }

    pub fn is_proven(self) -> bool {
        PROVEN.with_borrow(|(slots, until)| {
            slots.get(self.0 as usize % SLOTS) == Some(&self.0) && until.is_some_and(|until| Instant::now() < until)
        })
    }

    pub fn set_proven(self, is_proven: bool) {
        PROVEN.with_borrow_mut(|(slots, until)| {
            let now = Instant::now();
            if until.is_none_or(|until| now >= until) {
                *slots = vec![0; SLOTS];
                *until = Some(now + LIFETIME);
            }
            slots[self.0 as usize % SLOTS] = if is_proven { self.0 } else { 0 };
        });
    }
}
