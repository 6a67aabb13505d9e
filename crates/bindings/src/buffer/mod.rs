//! Encodings, searching and comparing for Buffer and the text codecs.

mod binary_text;
mod bytes;
mod charsets;
mod objects;
mod room;
mod text;

use rondo_engine::{Subsystem, subsystem};

pub use room::with_room;
pub use text::{Encoding, bytes_to_text, with_text_bytes};

pub const SUBSYSTEM: Subsystem = subsystem!(
    "buffer",
    [
        text::read_text,
        text::write_text,
        text::write_view,
        text::convert_whole,
        text::text_length,
        text::utf8_length,
        text::encode_into,
        text::is_utf8,
        text::is_ascii,
        text::is_latin1,
        binary_text::atob,
        binary_text::btoa,
        bytes::compare,
        bytes::view,
        bytes::copy,
        bytes::join,
        bytes::fill,
        bytes::swap,
        bytes::padding_for,
        bytes::find_byte,
        bytes::find_text,
        bytes::find_bytes,
        objects::forbid_detaching,
        objects::is_detaching_forbidden,
        objects::named_keys,
        objects::caller_file,
        charsets::charset_name,
        charsets::decode_utf8,
        charsets::create_decoder,
        charsets::decode,
    ]
);

/// The part of `start..end` that lies within `length`. A script can shrink a buffer after it was measured.
#[inline]
fn clamp(start: f64, end: f64, length: usize) -> std::ops::Range<usize> {
    // A conversion to a signed integer is one instruction.
    let index = |number: f64| (number as i64).max(0) as usize;
    let end = index(end).min(length);
    index(start).min(end)..end
}
