//! Whole buffers through libdeflate, which is about twice as fast as a library that can also stream.
//!
//! It takes only the usual case. All else, and all input that it refuses, goes to zlib, which names the fault.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ptr::NonNull;

use libdeflate_sys as sys;
use libz_rs_sys as z;

use super::codec::{MOST_ROOM_AT_FIRST, Settings, mode};

/// Less plain text than this gains nothing, and zlib's bytes for it are likelier to be Node's.
const LEAST_SIZE: usize = 512;
const FULL_WINDOW_BITS: i32 = 15;
const USUAL_MEMORY_LEVEL: i32 = 8;
const GZIP_EFFORT_PLACE: usize = 8;
/// As zlib writes it; libdeflate says "unknown".
const GZIP_SYSTEM: u8 = if cfg!(target_vendor = "apple") { 19 } else { 3 };
/// libdeflate skips a header's checksum unread.
const GZIP_HEADER_CHECKSUM: u8 = 2;

struct Compressor(NonNull<sys::libdeflate_compressor>);

impl Drop for Compressor {
    fn drop(&mut self) {
        // SAFETY: it is ours, and is not used again.
        unsafe { sys::libdeflate_free_compressor(self.0.as_ptr()) }
    }
}

thread_local! {
    /// The last one used, with its level.
    static COMPRESSOR: RefCell<Option<(i32, Compressor)>> = const { RefCell::new(None) };
}

/// Gives `write` room for `size` bytes, of which it initializes and counts the first.
fn produce(size: usize, write: impl FnOnce(*mut u8) -> Option<usize>) -> Option<Vec<u8>> {
    let mut output = Vec::new();
    output.try_reserve_exact(size).ok()?;
    let count = write(output.as_mut_ptr())?;
    // SAFETY: libdeflate wrote that many, within the room that it was told of.
    unsafe { output.set_len(count) };
    Some(output)
}

fn compress(format: u32, asked: i32, input: &[u8], limit: usize) -> Option<Vec<u8>> {
    let level = if asked == z::Z_DEFAULT_COMPRESSION { default_level(input.len()) } else { asked };
    let write = match format {
        mode::GZIP => sys::libdeflate_gzip_compress,
        mode::DEFLATE => sys::libdeflate_zlib_compress,
        _ => sys::libdeflate_deflate_compress,
    };
    let mut output = COMPRESSOR.with_borrow_mut(|kept| {
        if kept.as_ref().is_none_or(|(last, _)| *last != level) {
            // SAFETY: it takes any level, and gives null for a bad one.
            *kept = Some((level, Compressor(NonNull::new(unsafe { sys::libdeflate_alloc_compressor(level) })?)));
        }
        let compressor = kept.as_ref()?.1.0.as_ptr();
        // SAFETY: a live compressor. Of the three wrappers gzip's is the largest.
        let size = unsafe { sys::libdeflate_gzip_compress_bound(compressor, input.len()) }.min(limit);
        produce(size, |room| {
            // SAFETY: a live compressor, and each pointer comes with its length.
            let count = unsafe { write(compressor, input.as_ptr().cast(), input.len(), room.cast(), size) };
            (count > 0).then_some(count)
        })
    })?;
    label_as_zlib_does(format, asked, &mut output);
    Some(output)
}

/// A header tells of the level, and programs recognise compressed data by the bytes that zlib writes there.
fn label_as_zlib_does(format: u32, level: i32, output: &mut [u8]) {
    let (flags, effort) = match level {
        1 => (0x01, 4),
        2..=5 => (0x5e, 0),
        7 | 8 => (0xda, 0),
        9 => (0xda, 2),
        _ => (0x9c, 0),
    };
    match format {
        mode::GZIP => output[GZIP_EFFORT_PLACE..][..2].copy_from_slice(&[effort, GZIP_SYSTEM]),
        mode::DEFLATE => output[1] = flags,
        _ => {}
    }
}

/// Only gzip says how large its contents are, and only input that is exactly one member is sure to end with that.
fn gunzip(input: &[u8], limit: usize) -> Option<Vec<u8>> {
    let &[0x1f, 0x8b, _, flags, .., a, b, c, d] = input else { return None };
    let size = u32::from_le_bytes([a, b, c, d]) as usize;
    if flags & GZIP_HEADER_CHECKSUM != 0
        || !(LEAST_SIZE..limit).contains(&size)
        || size > MOST_ROOM_AT_FIRST.max(input.len() * 16)
    {
        return None;
    }
    produce(size, |room| {
        let (mut read, mut written) = (0, 0);
        // SAFETY: the decompressor lives within this block, and each pointer comes with its length.
        let status = unsafe {
            let decompressor = NonNull::new(sys::libdeflate_alloc_decompressor())?.as_ptr();
            let (start, length) = (input.as_ptr().cast(), input.len());
            let status = sys::libdeflate_gzip_decompress_ex(
                decompressor,
                start,
                length,
                room.cast(),
                size,
                &mut read,
                &mut written,
            );
            sys::libdeflate_free_decompressor(decompressor);
            status
        };
        (status == sys::libdeflate_result_LIBDEFLATE_SUCCESS && read == input.len()).then_some(written)
    })
}

/// The level of libdeflate's whose output is on average within 1% of the size of that of Node's default. A deeper search
/// pays only once the window is full.
fn default_level(length: usize) -> i32 {
    if length <= 1 << FULL_WINDOW_BITS { 4 } else { 5 }
}

/// The level, if the other settings are ones that libdeflate has.
pub fn usual_level(settings: &Settings) -> Option<i32> {
    let &[FULL_WINDOW_BITS, level, USUAL_MEMORY_LEVEL, z::Z_DEFAULT_STRATEGY] = settings.parameters.as_slice() else {
        return None;
    };
    settings.dictionary.is_empty().then_some(level)
}

/// The output for all of `input`, if this is a usual case and the output has at most `limit` bytes.
pub fn convert(settings: &Settings, input: &[u8], flush: i32, limit: usize) -> Option<Vec<u8>> {
    let level = usual_level(settings).filter(|_| flush == z::Z_FINISH)?;
    match settings.mode {
        mode::GUNZIP | mode::UNZIP => gunzip(input, limit),
        _ if settings.deflates() && level != 0 && input.len() >= LEAST_SIZE => {
            compress(settings.mode, level, input, limit)
        }
        _ => None,
    }
}
