//! Paths that the kernel has just resolved from its cache.
//!
//! Proving that again takes three system calls where `stat` takes one. The kernel evicts the names
//! that were used longest ago, so for a moment the proof is taken to hold.

use std::hash::BuildHasher;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxBuildHasher;
use rustix::time::{ClockId, clock_gettime};

use super::mounts::Backing;

const SLOTS: usize = 8192;

/// Each key has one slot that it can be in.
static PROVEN: [AtomicU64; SLOTS] = [const { AtomicU64::new(0) }; SLOTS];

/// Where a lookup has just led.
#[derive(Clone, Copy)]
pub struct Proof {
    pub backing: Backing,
    pub is_file: bool,
}

/// The hash of a lookup and of the present second, with which its proof therefore ends.
#[derive(Clone, Copy)]
pub struct Key(u64);

impl Key {
    pub fn of(path: &Path, follow: bool) -> Self {
        let second = clock_gettime(ClockId::MonotonicCoarse).tv_sec;
        Self(FxBuildHasher.hash_one((path.as_os_str().as_bytes(), follow, second)))
    }

    pub fn proof(self) -> Option<Proof> {
        let code = self.slot().load(Ordering::Relaxed) ^ self.0;
        let backing = [Backing::LocalDisk, Backing::Memory].into_iter().find(|it| *it as u64 == code >> 1)?;
        Some(Proof { backing, is_file: code & 1 == 1 })
    }

    pub fn set_proof(self, proof: Option<Proof>) {
        let code = proof.map_or(u64::MAX, |it| (it.backing as u64) << 1 | u64::from(it.is_file));
        self.slot().store(self.0 ^ code, Ordering::Relaxed);
    }

    fn slot(self) -> &'static AtomicU64 {
        &PROVEN[self.0 as usize % SLOTS]
    }
}
