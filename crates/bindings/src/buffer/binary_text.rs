//! Base64 and hex. Buffer's decoding is lenient; that of `atob` follows the HTML Standard.

use std::mem::MaybeUninit;

use base64_simd::{Base64, Out};
use hex_simd::AsciiCase;
use rondo_engine::{FromJs, IntoJs, Latin1, Result, Scope, Value, binding};

use super::text::{check_length, copy_what_fits, with_room};

/// Text is decoded in pieces of this many characters, so that a bad one spoils no byte of the target.
const PIECE: usize = 4096;

/// Lends `work` room for `length` bytes that nobody spent time zeroing.
#[inline]
fn with_uninit<R>(length: usize, work: impl FnOnce(Out<[u8]>) -> R) -> R {
    match [MaybeUninit::uninit(); PIECE].get_mut(..length) {
        Some(room) => work(Out::from_uninit_slice(room)),
        None => work(Out::from_uninit_slice(&mut Box::new_uninit_slice(length))),
    }
}

pub fn to_base64<'s>(scope: &mut Scope<'s, '_>, bytes: &[u8], alphabet: &Base64) -> Result<Value<'s>> {
    let length = alphabet.encoded_length(bytes.len());
    check_length(length)?;
    with_uninit(length, |room| Latin1(alphabet.encode(bytes, room)).into_js(scope))
}

pub fn to_hex<'s>(scope: &mut Scope<'s, '_>, bytes: &[u8]) -> Result<Value<'s>> {
    check_length(bytes.len() * 2)?;
    with_uninit(bytes.len() * 2, |room| Latin1(hex_simd::encode(bytes, room, AsciiCase::Lower)).into_js(scope))
}

/// Takes both alphabets, skips other characters, and ends at the first `=`.
pub fn from_base64(text: &[u8], target: &mut [u8], likely: &Base64) -> usize {
    let text = text.strip_suffix(b"==").or_else(|| text.strip_suffix(b"=")).unwrap_or(text);
    let mut room = [MaybeUninit::uninit(); PIECE];
    let mut written = 0;
    for (index, piece) in text.chunks(PIECE).enumerate() {
        match likely.decode(piece, Out::from_uninit_slice(&mut room)) {
            Ok(bytes) => written += copy_what_fits(bytes, &mut target[written..]),
            Err(_) => return written + from_untidy_base64(&text[index * PIECE..], &mut target[written..]),
        }
    }
    written
}

fn from_untidy_base64(text: &[u8], target: &mut [u8]) -> usize {
    /// Each character's equal in the standard alphabet, or 0.
    static STANDARD_FORM: [u8; 256] = {
        let mut table = [0; 256];
        let mut character = 0u8;
        while character < 128 {
            table[character as usize] = match character {
                b'+' | b'-' => b'+',
                b'/' | b'_' => b'/',
                _ if character.is_ascii_alphanumeric() => character,
                _ => 0,
            };
            character += 1;
        }
        table
    };
    let text = &text[..memchr::memchr(b'=', text).unwrap_or(text.len())];
    with_room(text.len(), |digits: &mut [u8]| {
        let mut count = 0;
        for &character in text {
            let digit = STANDARD_FORM[usize::from(character)];
            digits[count] = digit;
            count += usize::from(digit != 0);
        }
        // One digit alone holds no whole byte.
        let digits = &mut digits[..count - usize::from(count % 4 == 1)];
        base64_simd::forgiving_decode_inplace(digits).map_or(0, |bytes| copy_what_fits(bytes, target))
    })
}

/// Ends before the first pair that is not hex.
pub fn from_hex(text: &[u8], target: &mut [u8]) -> usize {
    let mut text = &text[..(text.len() / 2).min(target.len()) * 2];
    if hex_simd::check(text).is_err() {
        text = &text[..text.iter().take_while(|digit| digit.is_ascii_hexdigit()).count() & !1];
    }
    hex_simd::decode(text, Out::from_slice(target)).map_or(0, |bytes| bytes.len())
}

const BAD_CHARACTER: i32 = -1;
const BAD_LENGTH: i32 = -2;

#[binding]
pub fn atob<'s>(scope: &mut Scope<'s, '_>, text: v8::Local<'s, v8::String>) -> Result<Value<'s>> {
    if !text.contains_only_onebyte() {
        return BAD_CHARACTER.into_js(scope);
    }
    let mut storage = Default::default();
    let Latin1(digits) = Latin1::from_js(scope, text.into(), &mut storage)?;
    with_room(digits.len(), |room| match base64_simd::forgiving_decode(digits, Out::from_slice(room)) {
        Ok(bytes) => Latin1(bytes).into_js(scope),
        Err(_) => {
            let count = digits.iter().filter(|digit| digit.is_ascii_alphanumeric() || b"+/".contains(digit)).count();
            let others = digits.iter().filter(|digit| !digit.is_ascii_whitespace()).skip(count);
            if count % 4 == 1 && others.clone().count() <= 2 && others.copied().all(|other| other == b'=') {
                BAD_LENGTH
            } else {
                BAD_CHARACTER
            }
            .into_js(scope)
        }
    })
}

#[binding]
pub fn btoa<'s>(scope: &mut Scope<'s, '_>, text: v8::Local<'s, v8::String>) -> Result<Option<Value<'s>>> {
    if !text.contains_only_onebyte() {
        return Ok(None);
    }
    let mut storage = Default::default();
    let Latin1(bytes) = Latin1::from_js(scope, text.into(), &mut storage)?;
    to_base64(scope, bytes, &base64_simd::STANDARD).map(Some)
}
