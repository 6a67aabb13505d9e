//! Random bytes, and comparison in constant time.

use std::sync::atomic::{AtomicUsize, Ordering};

use hex_simd::{AsciiCase, Out};
use rondo_engine::{Callback, Error, IntoJs, Latin1, Result, Scope, Value, binding};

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
pub fn take_uuid<'s>(
    scope: &mut Scope<'s, '_>,
    stock: &mut [u8],
    start: u32,
    version: u32,
    time: f64,
) -> Result<Value<'s>> {
    let random = stock.get_mut(start as usize..).and_then(<[u8]>::first_chunk_mut::<16>);
    let mut bytes = std::mem::take(random.ok_or_else(|| Error::wrong_type("16 random bytes"))?);
    if version == 7 {
        bytes[..6].copy_from_slice(&(time as u64).to_be_bytes()[2..]);
    }
    bytes[6] = bytes[6] & 0x0f | (version as u8) << 4;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    let (mut digits, mut text) = ([0; 32], [b'-'; 36]);
    let digits = hex_simd::encode(&bytes, Out::from_slice(&mut digits), AsciiCase::Lower);
    for (dashes, group) in [0..8, 8..12, 12..16, 16..20, 20..32].into_iter().enumerate() {
        text[dashes..][group.clone()].copy_from_slice(&digits[group]);
    }
    Latin1(&text).into_js(scope)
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
