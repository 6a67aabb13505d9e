//! The masking of WebSocket payloads (RFC 6455, section 5.3).

use rondo_engine::{Subsystem, binding, subsystem};

pub const SUBSYSTEM: Subsystem = subsystem!("websocket", [mask]);

/// In place, from `start` to `end`. The lowest byte of `key` is its first.
#[binding(fast)]
fn mask(bytes: &mut [u8], start: f64, end: f64, key: u32) {
    let (words, rest) = bytes.get_mut(start as usize..end as usize).unwrap_or_default().as_chunks_mut();
    for word in words {
        *word = (u32::from_le_bytes(*word) ^ key).to_le_bytes();
    }
    for (byte, mask) in rest.iter_mut().zip(key.to_le_bytes()) {
        *byte ^= mask;
    }
}
