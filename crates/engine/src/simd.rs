//! Conversions of text by simdutf. V8 has a copy on both supplies, and a second would clash with it.

use std::mem::MaybeUninit;

/// `count` is of units written if `error` is 0.
#[repr(C)]
struct Outcome {
    error: u32,
    count: usize,
}

const BASE64_STANDARD: u64 = 0;
const BASE64_URL: u64 = 1;
const BASE64_EITHER: u64 = 8;
const LOOSE_LAST_CHUNK: u64 = 0;

unsafe extern "C" {
    #[link_name = "_ZN7simdutf13validate_utf8EPKcm"]
    fn validate_utf8(bytes: *const u8, length: usize) -> bool;
    #[link_name = "_ZN7simdutf14validate_asciiEPKcm"]
    fn validate_ascii(bytes: *const u8, length: usize) -> bool;
    #[link_name = "_ZN7simdutf22convert_utf8_to_latin1EPKcmPc"]
    fn convert_utf8_to_latin1(bytes: *const u8, length: usize, room: *mut u8) -> usize;
    #[link_name = "_ZN7simdutf23convert_utf8_to_utf16leEPKcmPDs"]
    fn convert_utf8_to_utf16le(bytes: *const u8, length: usize, room: *mut u16) -> usize;
    #[link_name = "_ZN7simdutf22convert_latin1_to_utf8EPKcmPc"]
    fn convert_latin1_to_utf8(text: *const u8, length: usize, room: *mut u8) -> usize;
    #[link_name = "_ZN7simdutf23convert_utf16le_to_utf8EPKDsmPc"]
    fn convert_utf16le_to_utf8(text: *const u16, length: usize, room: *mut u8) -> usize;
    #[link_name = "_ZN7simdutf23utf8_length_from_latin1EPKcm"]
    fn utf8_length_from_latin1(text: *const u8, length: usize) -> usize;
    #[link_name = "_ZN7simdutf41utf8_length_from_utf16le_with_replacementEPKDsm"]
    fn utf8_length_from_utf16le_with_replacement(text: *const u16, length: usize) -> Outcome;
    #[link_name = "_ZN7simdutf16binary_to_base64EPKcmPcNS_14base64_optionsE"]
    fn binary_to_base64(bytes: *const u8, length: usize, room: *mut u8, options: u64) -> usize;
    #[link_name = "_ZN7simdutf16base64_to_binaryEPKcmPcNS_14base64_optionsENS_27last_chunk_handling_optionsE"]
    fn base64_to_binary(text: *const u8, length: usize, room: *mut u8, options: u64, last_chunk: u64) -> Outcome;
}

#[inline]
pub fn is_utf8(bytes: &[u8]) -> bool {
    // SAFETY: the pointer and the length are those of a slice.
    unsafe { validate_utf8(bytes.as_ptr(), bytes.len()) }
}

/// Below this length the standard library's inlined loop is faster than a call.
const WORTH_A_CALL: usize = 64;

#[inline]
pub fn is_ascii(bytes: &[u8]) -> bool {
    // simdutf reads to the end, whatever it finds.
    let is_start_ascii = bytes[..bytes.len().min(WORTH_A_CALL)].is_ascii();
    // SAFETY: as in `is_utf8`.
    is_start_ascii && (bytes.len() <= WORTH_A_CALL || unsafe { validate_ascii(bytes.as_ptr(), bytes.len()) })
}

#[inline]
pub fn utf8_length_of_latin1(text: &[u8]) -> usize {
    // SAFETY: as in `is_utf8`.
    unsafe { utf8_length_from_latin1(text.as_ptr(), text.len()) }
}

/// A lone surrogate counts as the replacement character.
#[inline]
pub fn utf8_length_of_utf16(text: &[u16]) -> usize {
    // SAFETY: as in `is_utf8`. Its count holds whatever the error, which only tells of surrogates.
    unsafe { utf8_length_from_utf16le_with_replacement(text.as_ptr(), text.len()).count }
}

/// Runs one of simdutf's conversions, which write up to `growth` units for each that they read, and give 0 on failure.
#[inline]
fn convert<'a, From, To>(
    conversion: unsafe extern "C" fn(*const From, usize, *mut To) -> usize,
    growth: usize,
    input: &[From],
    room: *mut [To],
) -> Option<&'a [To]> {
    if input.len() > room.len() / growth {
        return None;
    }
    // SAFETY: there is room for the worst case, and the result counts what was written.
    unsafe {
        let count = conversion(input.as_ptr(), input.len(), room.cast());
        (count > 0).then(|| std::slice::from_raw_parts(room.cast(), count))
    }
}

/// A place for a `T`, which may hold none yet.
///
/// # Safety
/// It has the layout of `T`.
pub unsafe trait Slot<T> {}
// SAFETY: it is the type itself.
unsafe impl Slot<u8> for u8 {}
// SAFETY: the standard library guarantees it.
unsafe impl<T> Slot<T> for MaybeUninit<T> {}

#[inline]
fn raw<T>(room: &mut [impl Slot<T>]) -> *mut [T] {
    std::ptr::slice_from_raw_parts_mut(room.as_mut_ptr().cast(), room.len())
}

/// `None` for input that is empty, malformed or beyond Latin-1, or longer than `room`.
#[inline]
pub fn utf8_to_latin1<'a>(bytes: &[u8], room: &'a mut [MaybeUninit<u8>]) -> Option<&'a [u8]> {
    convert(convert_utf8_to_latin1, 1, bytes, raw(room))
}

/// `None` for input that is empty, malformed or longer than `room`.
#[inline]
pub fn utf8_to_utf16<'a>(bytes: &[u8], room: &'a mut [MaybeUninit<u16>]) -> Option<&'a [u16]> {
    convert(convert_utf8_to_utf16le, 1, bytes, raw(room))
}

/// The count of bytes written. `None` for text that is empty, or longer than half of `target`.
#[inline]
pub fn latin1_to_utf8(text: &[u8], target: &mut [impl Slot<u8>]) -> Option<usize> {
    convert(convert_latin1_to_utf8, 2, text, raw(target)).map(<[u8]>::len)
}

/// The count of bytes written. `None` for text that is empty, has a lone surrogate, or is longer than a third of `target`.
#[inline]
pub fn utf16_to_utf8(text: &[u16], target: &mut [impl Slot<u8>]) -> Option<usize> {
    convert(convert_utf16le_to_utf8, 3, text, raw(target)).map(<[u8]>::len)
}

/// The URL alphabet goes without padding.
#[inline]
pub fn base64_length(bytes: usize, is_url: bool) -> usize {
    if is_url { (bytes * 4).div_ceil(3) } else { bytes.div_ceil(3) * 4 }
}

/// # Panics
/// If `room` is shorter than [`base64_length`].
#[inline]
pub fn to_base64<'a>(bytes: &[u8], room: &'a mut [MaybeUninit<u8>], is_url: bool) -> &'a [u8] {
    let room = &mut room[..base64_length(bytes.len(), is_url)];
    let alphabet = if is_url { BASE64_URL } else { BASE64_STANDARD };
    // SAFETY: simdutf fills exactly that length.
    unsafe {
        binary_to_base64(bytes.as_ptr(), bytes.len(), room.as_mut_ptr().cast(), alphabet);
        room.assume_init_ref()
    }
}

/// The most that this many digits decode to.
#[inline]
pub fn base64_room(digits: usize) -> usize {
    digits.div_ceil(4) * 3
}

/// The HTML Standard's forgiving decoding. `None` for text that it refuses, or if `room` is less than [`base64_room`].
#[inline]
pub fn from_base64<'a>(text: &[u8], room: &'a mut [MaybeUninit<u8>], allows_url: bool) -> Option<&'a [u8]> {
    let room = room.get_mut(..base64_room(text.len()))?;
    let alphabet = if allows_url { BASE64_EITHER } else { BASE64_STANDARD };
    // SAFETY: there is room for the worst case, and the result counts what was written.
    unsafe {
        let outcome = base64_to_binary(text.as_ptr(), text.len(), room.as_mut_ptr().cast(), alphabet, LOOSE_LAST_CHUNK);
        (outcome.error == 0).then(|| room[..outcome.count].assume_init_ref())
    }
}

/// As [`from_base64`] with both alphabets, into new memory. `None` also if there is none.
pub fn all_from_base64(text: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(base64_room(text.len())).ok()?;
    let count = from_base64(text, bytes.spare_capacity_mut(), true)?.len();
    // SAFETY: that many were just written.
    unsafe { bytes.set_len(count) };
    Some(bytes)
}
