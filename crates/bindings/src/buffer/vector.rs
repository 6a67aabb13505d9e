//! The bulk of a long conversion to or from UTF-8, eight characters at a time with SSSE3.
//!
//! encoding_rs is this fast only for ASCII, and simdutf's symbols clash with V8's copy. Each function converts
//! a prefix and returns how much it read and wrote; encoding_rs does the rest, and on other processors all.

#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;

use encoding_rs::mem;

/// A store writes 16 bytes, whatever the text needs. With this much input and room left, the caller's
/// conversion of the rest overwrites the excess.
const MARGIN: usize = 48;
/// How much goes to encoding_rs when a character beyond the Basic Multilingual Plane turns up.
const DETOUR: usize = 16;

/// For each 8-bit mask, the shuffle that keeps the wanted bytes, and their count.
type Table = [([u8; 16], u8); 256];

macro_rules! table {
    (|$mask:ident, $byte:ident| $is_kept:expr) => {{
        let mut table = [([0; 16], 0); 256];
        let mut step = 0;
        while step < 256 * 16 {
            let ($mask, $byte) = (step / 16, step % 16);
            let (shuffle, count) = &mut table[$mask];
            if $is_kept {
                shuffle[*count as usize] = $byte as u8;
                *count += 1;
            }
            step += 1;
        }
        table
    }};
}

/// Eight lanes of two bytes. A set bit says that both are needed.
static ONE_OR_TWO: Table = table!(|mask, byte| byte % 2 == 0 || mask >> (byte / 2) & 1 == 1);
/// Four lanes of four bytes. The low four bits ask for a second byte, and the high four for a third.
static ONE_TO_THREE: Table =
    table!(|mask, byte| byte % 4 == 0 || (byte % 4 < 3 && mask >> (byte / 4 + (byte % 4 - 1) * 4) & 1 == 1));
/// Eight lanes of two bytes. A set bit drops the lane.
static WITHOUT_LANES: Table = table!(|mask, byte| mask >> (byte / 2) & 1 == 0);

#[inline]
fn vector(bytes: [u8; 16]) -> __m128i {
    // SAFETY: the two are the same size, and any bits are valid in both.
    unsafe { transmute(bytes) }
}

#[inline]
fn bytes_of(vector: __m128i) -> [u8; 16] {
    // SAFETY: as in `vector`.
    unsafe { transmute(vector) }
}

#[inline]
#[target_feature(enable = "ssse3")]
fn widen(bytes: &[u8]) -> __m128i {
    let eight = bytes.first_chunk().map_or(0, |eight| i64::from_le_bytes(*eight));
    _mm_unpacklo_epi8(_mm_cvtsi64_si128(eight), _mm_setzero_si128())
}

/// One bit for each 16-bit lane of a comparison.
#[inline]
#[target_feature(enable = "ssse3")]
fn lanes(comparison: __m128i) -> u8 {
    _mm_movemask_epi8(_mm_packs_epi16(comparison, comparison)) as u8
}

#[inline]
#[target_feature(enable = "ssse3")]
fn select(condition: __m128i, chosen: __m128i, otherwise: __m128i) -> __m128i {
    _mm_or_si128(_mm_and_si128(condition, chosen), _mm_andnot_si128(condition, otherwise))
}

#[inline]
#[target_feature(enable = "ssse3")]
fn low_six_bits(units: __m128i) -> __m128i {
    _mm_and_si128(units, _mm_set1_epi16(0x3f))
}

#[inline]
#[target_feature(enable = "ssse3")]
fn pack(candidates: __m128i, table: &Table, mask: u8) -> ([u8; 16], usize) {
    let (shuffle, count) = table[usize::from(mask)];
    (bytes_of(_mm_shuffle_epi8(candidates, vector(shuffle))), count.into())
}

/// Writes eight units, none of them a surrogate, to a target with room for 32 bytes.
#[inline]
#[target_feature(enable = "ssse3")]
fn encode_eight(units: __m128i, target: &mut [u8]) -> usize {
    let is_at_least = |shifted| _mm_cmpgt_epi16(shifted, _mm_setzero_si128());
    let (needs_two, needs_three) = (is_at_least(_mm_srli_epi16::<7>(units)), is_at_least(_mm_srli_epi16::<11>(units)));
    let (two, three) = (lanes(needs_two), lanes(needs_three));
    let pair = |lead, trail, marks: u16| {
        _mm_or_si128(_mm_or_si128(lead, _mm_slli_epi16::<8>(low_six_bits(trail))), _mm_set1_epi16(marks as i16))
    };
    let short = select(needs_two, pair(_mm_srli_epi16::<6>(units), units, 0x80c0), units);
    let mut written = 0;
    let mut put = |(bytes, count): ([u8; 16], usize)| {
        target[written..written + 16].copy_from_slice(&bytes);
        written += count;
    };
    if three == 0 {
        put(pack(short, &ONE_OR_TWO, two));
    } else {
        let first = select(needs_three, pair(_mm_srli_epi16::<12>(units), _mm_srli_epi16::<6>(units), 0x80e0), short);
        let third = _mm_or_si128(low_six_bits(units), _mm_set1_epi16(0x80));
        put(pack(_mm_unpacklo_epi16(first, third), &ONE_TO_THREE, two & 0x0f | three << 4));
        put(pack(_mm_unpackhi_epi16(first, third), &ONE_TO_THREE, two >> 4 | three & 0xf0));
    }
    written
}

#[target_feature(enable = "ssse3")]
fn encode_latin1(text: &[u8], target: &mut [u8]) -> (usize, usize) {
    let (mut read, mut written) = (0, 0);
    while read + MARGIN <= text.len() && written + MARGIN <= target.len() {
        let run = &text[read..read + 32];
        if run.is_ascii() {
            target[written..written + 32].copy_from_slice(run);
            (read, written) = (read + 32, written + 32);
        } else {
            written += encode_eight(widen(run), &mut target[written..]);
            read += 8;
        }
    }
    (read, written)
}

#[target_feature(enable = "ssse3")]
fn encode_utf16(text: &[u16], target: &mut [u8]) -> (usize, usize) {
    let (mut read, mut written) = (0, 0);
    while read + MARGIN <= text.len() && written + MARGIN <= target.len() {
        // SAFETY: at least `MARGIN` units follow `read`.
        let units = unsafe { _mm_loadu_si128(text.as_ptr().add(read).cast()) };
        let is_surrogate = _mm_cmpeq_epi16(_mm_srli_epi16::<11>(units), _mm_set1_epi16((0xd800_u16 >> 11) as i16));
        let (units, bytes) = if lanes(is_surrogate) == 0 {
            (8, encode_eight(units, &mut target[written..]))
        } else {
            mem::convert_utf16_to_utf8_partial(&text[read..], &mut target[written..written + DETOUR])
        };
        (read, written) = (read + units, written + bytes);
    }
    (read, written)
}

/// Each byte is decoded as if a character began there, and the lanes of those where none does are dropped.
#[target_feature(enable = "ssse3")]
fn decode_utf8(text: &str, target: &mut [u16]) -> (usize, usize) {
    let bytes = text.as_bytes();
    let (mut read, mut written) = (0, 0);
    while read + MARGIN <= bytes.len() && written + MARGIN <= target.len() {
        let window = &bytes[read..read + 10];
        let (lead, second, third) =
            (widen(window), low_six_bits(widen(&window[1..])), low_six_bits(widen(&window[2..])));
        let is_above = |byte| _mm_cmpgt_epi16(lead, _mm_set1_epi16(byte));
        if lanes(is_above(0xef)) != 0 {
            let (start, end) = (text.ceil_char_boundary(read), text.ceil_char_boundary(read + DETOUR));
            written += mem::convert_str_to_utf16(&text[start..end], &mut target[written..]);
            read = end;
            continue;
        }
        let of_two = _mm_or_si128(_mm_slli_epi16::<6>(_mm_and_si128(lead, _mm_set1_epi16(0x1f))), second);
        let of_three = _mm_or_si128(_mm_slli_epi16::<6>(of_two), third);
        let units = select(is_above(0xdf), of_three, select(is_above(0x7f), of_two, lead));
        let (packed, count) = pack(units, &WITHOUT_LANES, lanes(_mm_andnot_si128(is_above(0xbf), is_above(0x7f))));
        for (unit, pair) in target[written..written + 8].iter_mut().zip(packed.as_chunks().0) {
            *unit = u16::from_le_bytes(*pair);
        }
        (read, written) = (read + 8, written + count / 2);
    }
    (text.ceil_char_boundary(read), written)
}

macro_rules! if_supported {
    ($($name:ident = $function:ident($text:ty, $unit:ty);)*) => {$(
        #[inline]
        pub fn $name(text: &$text, target: &mut [$unit]) -> (usize, usize) {
            if text.len() < MARGIN || !is_x86_feature_detected!("ssse3") {
                return (0, 0);
            }
            // SAFETY: the processor has SSSE3.
            unsafe { $function(text, target) }
        }
    )*};
}

if_supported! {
    latin1_to_utf8 = encode_latin1([u8], u8);
    utf16_to_utf8 = encode_utf16([u16], u8);
    utf8_to_utf16 = decode_utf8(str, u16);
}
