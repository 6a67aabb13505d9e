//! Comparing, copying, filling and searching.

use memchr::memmem;
use rondo_engine::{Error, ErrorClass, FromJs, Result, Scope, Value, binding, young};

use super::clamp;

const NOT_FOUND: f64 = -1.0;

#[binding(fast)]
pub fn compare(one: &[u8], other: &[u8]) -> i32 {
    one.cmp(other) as i32
}

/// The two may be views of the same memory.
#[binding(fast)]
#[allow(unsafe_code)]
pub fn copy(source: &[u8], from: f64, target: &mut [u8], to: f64, count: f64) -> usize {
    let (from, to) = (clamp(from, from + count, source.len()), clamp(to, to + count, target.len()));
    let count = from.len().min(to.len());
    // SAFETY: both ranges were clamped to their slices, and `ptr::copy` allows overlap.
    unsafe { std::ptr::copy(source.as_ptr().add(from.start), target.as_mut_ptr().add(to.start), count) };
    count
}

/// The first `length` bytes of the pieces, in memory that nobody spent time zeroing. Zeros make up a shortage.
#[binding]
pub fn join<'s>(scope: &mut Scope<'s, '_>, pieces: Vec<Value<'s>>, length: usize) -> Result<Vec<u8>> {
    let mut whole = Vec::new();
    whole
        .try_reserve_exact(length)
        .map_err(|_| Error::plain(ErrorClass::RangeError, "Array buffer allocation failed"))?;
    for piece in pieces {
        let mut storage = Default::default();
        let bytes = <&[u8]>::from_js(scope, piece, &mut storage)?;
        whole.extend_from_slice(&bytes[..bytes.len().min(length - whole.len())]);
    }
    whole.resize(length, 0);
    Ok(whole)
}

#[binding(fast)]
pub fn fill(target: &mut [u8], pattern: Vec<u8>, start: f64, end: f64) {
    let range = clamp(start, end, target.len());
    let target = &mut target[range];
    let mut filled = rondo_engine::copy_what_fits(&pattern, target);
    while filled > 0 && filled < target.len() {
        let count = filled.min(target.len() - filled);
        target.copy_within(..count, filled);
        filled += count;
    }
}

#[binding(fast)]
pub fn swap(bytes: &mut [u8], width: u32) {
    match width {
        2 => bytes.as_chunks_mut().0.iter_mut().for_each(|word| *word = u16::from_le_bytes(*word).to_be_bytes()),
        4 => bytes.as_chunks_mut().0.iter_mut().for_each(|word| *word = u32::from_le_bytes(*word).to_be_bytes()),
        _ => bytes.as_chunks_mut().0.iter_mut().for_each(|word| *word = u64::from_le_bytes(*word).to_be_bytes()),
    }
}

#[binding]
pub fn padding_for(memory: &mut [u8], alignment: usize) -> usize {
    memory.as_ptr().addr().wrapping_neg() % alignment.max(1)
}

/// The first match that starts at or after `start`, or the last that starts at or before it.
fn find(bytes: &[u8], wanted: &[u8], start: f64, is_forward: bool) -> Option<usize> {
    let from = (start as usize).min(bytes.len());
    if wanted.is_empty() {
        return Some(from);
    }
    if is_forward {
        let rest = &bytes[from..];
        let found = match wanted {
            [byte] => memchr::memchr(*byte, rest),
            // Setting up a search costs more than this whole one.
            [first, ..] if rest.len() <= 128 => {
                memchr::memchr_iter(*first, rest).find(|&at| rest[at..].starts_with(wanted))
            }
            _ => memmem::find(rest, wanted),
        };
        return found.map(|at| from + at);
    }
    if start < 0.0 {
        return None;
    }
    find_last(&bytes[..bytes.len().min(from + wanted.len())], wanted)
}

/// The crate's backward search for several bytes uses no vectors, so it waits until one byte has proved too common.
fn find_last(mut bytes: &[u8], wanted: &[u8]) -> Option<usize> {
    const MOST_MISSES: usize = 32;
    for _ in 0..MOST_MISSES {
        let last = memchr::memrchr(*wanted.last()?, bytes)?;
        if bytes[..=last].ends_with(wanted) {
            return Some(last + 1 - wanted.len());
        }
        bytes = &bytes[..last];
    }
    memmem::rfind(bytes, wanted)
}

#[binding(fast)]
pub fn find_bytes(bytes: &[u8], wanted: &[u8], mut start: f64, end: f64, is_forward: bool, is_utf16: bool) -> f64 {
    let bytes = &bytes[clamp(0.0, end, bytes.len())];
    let bytes = if is_utf16 { &bytes[..bytes.len() & !1] } else { bytes };
    if !is_utf16 || wanted.is_empty() {
        return find(bytes, wanted, start, is_forward).map_or(NOT_FOUND, |at| at as f64);
    }
    let wanted = &wanted[..wanted.len() & !1];
    // A match must start where a unit does.
    while !wanted.is_empty()
        && let Some(at) = find(bytes, wanted, start, is_forward)
    {
        if at % 2 == 0 {
            return at as f64;
        }
        start = if is_forward { at + 1 } else { at - 1 } as f64;
    }
    NOT_FOUND
}

#[binding(fast)]
pub fn find_byte(bytes: &[u8], wanted: u32, start: f64, end: f64, is_forward: bool) -> f64 {
    let found = if is_forward {
        let range = clamp(start, end, bytes.len());
        memchr::memchr(wanted as u8, &bytes[range.clone()]).map(|at| range.start + at)
    } else {
        memchr::memrchr(wanted as u8, &bytes[clamp(0.0, end.min(start + 1.0), bytes.len())])
    };
    found.map_or(NOT_FOUND, |at| at as i64 as f64)
}

#[binding(fast)]
pub fn find_text(bytes: &[u8], wanted: &str, start: f64, end: f64, is_forward: bool) -> f64 {
    find_bytes(bytes, wanted.as_bytes(), start, end, is_forward, false)
}

#[binding]
pub fn view<'s>(
    scope: &mut Scope<'s, '_>,
    model: Value,
    source: Value,
    start: usize,
    length: usize,
) -> Option<Value<'s>> {
    young::view(scope, model, source, start, length)
}
