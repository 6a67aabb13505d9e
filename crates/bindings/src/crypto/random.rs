//! Random bytes, and comparison in constant time.

use std::sync::atomic::{AtomicUsize, Ordering};

use rondo_engine::{Callback, Result, Scope, binding};

use super::failure::{now, run};

/// `RAND_bytes` counts in an `int`.
const LARGEST_DRAW: usize = 1 << 30;
/// OpenSSL's generator is faster than the kernel's, but takes as long to start as the kernel does to give this much.
const FROM_KERNEL: usize = 512 << 10;

fn draw(target: &mut [u8]) -> super::Outcome {
    static DRAWN: AtomicUsize = AtomicUsize::new(0);
    let drawn = DRAWN.fetch_add(target.len(), Ordering::Relaxed);
    if drawn.saturating_add(target.len()) <= FROM_KERNEL && getrandom::fill(target).is_ok() {
        return Ok(());
    }
    Ok(target.chunks_mut(LARGEST_DRAW).try_for_each(openssl::rand::rand_bytes)?)
}

#[binding(fast)]
pub fn random_fill(scope: &mut Scope, target: &mut [u8]) -> Result {
    now(scope, || draw(target))
}

#[binding]
pub fn random_later(scope: &mut Scope, size: u32, done: Option<Callback>) -> Result<Option<Vec<u8>>> {
    run(scope, done, move || {
        let mut bytes = vec![0; size as usize];
        draw(&mut bytes).map(|()| bytes)
    })
}

#[binding(fast)]
pub fn timing_safe_equal(one: &[u8], other: &[u8]) -> bool {
    one.len() == other.len() && openssl::memcmp::eq(one, other)
}
