//! Base64 and hex. Buffer's decoding is lenient; that of `atob` follows the HTML Standard.

use std::mem::MaybeUninit;

use base64_simd::Base64;
use hex_simd::{AsciiCase, Out};
use rondo_engine::{
    IntoJs, Result, Scope, Value, binding, copy_what_fits, fill_latin1, simd, with_characters, with_uninit,
};
use v8::ValueViewData;

use super::room::build_latin1;

/// Text is decoded in pieces of this many characters, so that a bad one spoils no byte of the target.
const PIECE: usize = 4096;
/// Up to this length, the strict codec has finished before simdutf has begun.
const SHORT_BASE64: usize = 128;

#[inline]
fn strict(is_url: bool) -> &'static Base64 {
    if is_url { &base64_simd::URL_SAFE_NO_PAD } else { &base64_simd::STANDARD }
}

#[inline]
pub fn to_base64<'s>(scope: &mut Scope<'s, '_>, bytes: &[u8], is_url: bool) -> Result<Value<'s>> {
    let length = simd::base64_length(bytes.len(), is_url);
    fill_latin1(scope, length, |room| match length {
        ..=SHORT_BASE64 => strict(is_url).encode(bytes, Out::from_uninit_slice(room)),
        _ => simd::to_base64(bytes, room, is_url),
    })
}

#[inline]
pub fn to_hex<'s>(scope: &mut Scope<'s, '_>, bytes: &[u8]) -> Result<Value<'s>> {
    fill_latin1(scope, bytes.len() * 2, |room| hex_simd::encode(bytes, Out::from_uninit_slice(room), AsciiCase::Lower))
}

/// Takes both alphabets, skips other characters, and ends at the first `=`.
#[inline]
pub fn from_base64(text: &[u8], target: &mut [u8], is_url: bool) -> usize {
    let mut room = [MaybeUninit::uninit(); SHORT_BASE64];
    match (text.len() <= SHORT_BASE64).then(|| strict(is_url).decode(text, Out::from_uninit_slice(&mut room))) {
        Some(Ok(bytes)) => copy_what_fits(bytes, target),
        _ => from_any_base64(text, target),
    }
}

fn from_any_base64(mut text: &[u8], target: &mut [u8]) -> usize {
    let mut room = [MaybeUninit::uninit(); PIECE];
    let mut written = 0;
    loop {
        let (piece, rest) = text.split_at(text.len().min(PIECE));
        match simd::from_base64(piece, &mut room, true) {
            Some(bytes) if rest.is_empty() => return written + copy_what_fits(bytes, &mut target[written..]),
            Some(bytes) if bytes.len() == PIECE / 4 * 3 => written += copy_what_fits(bytes, &mut target[written..]),
            _ => return written + from_untidy_base64(text, &mut target[written..]),
        }
        text = rest;
    }
}

fn from_untidy_base64(text: &[u8], target: &mut [u8]) -> usize {
    let text = &text[..memchr::memchr(b'=', text).unwrap_or(text.len())];
    with_uninit(simd::base64_room(text.len()), |room| {
        // simdutf skips white space by itself.
        if let Some(bytes) = simd::from_base64(text, room, true) {
            return copy_what_fits(bytes, target);
        }
        let is_digit = |character: &u8| character.is_ascii_alphanumeric() || b"+/-_".contains(character);
        let digits: Vec<u8> = text.iter().copied().filter(is_digit).collect();
        // One digit alone holds no whole byte.
        let digits = &digits[..digits.len() - usize::from(digits.len() % 4 == 1)];
        simd::from_base64(digits, room, true).map_or(0, |bytes| copy_what_fits(bytes, target))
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

/// Lends `work` a string's characters, if all are Latin-1.
fn with_latin1<R>(scope: &mut Scope, text: v8::Local<v8::String>, work: impl FnOnce(&[u8]) -> Option<R>) -> Option<R> {
    with_characters(scope, text, |characters| match characters {
        ValueViewData::OneByte(latin1) => work(latin1),
        ValueViewData::TwoByte(units) => {
            work(&units.iter().map(|&unit| unit.try_into().ok()).collect::<Option<Vec<u8>>>()?)
        }
    })
}

/// Whether the only fault of this text is one digit too many.
fn has_bad_length(text: &[u8]) -> bool {
    let count = text.iter().filter(|digit| digit.is_ascii_alphanumeric() || b"+/".contains(digit)).count();
    let mut others = text.iter().filter(|digit| !digit.is_ascii_whitespace()).skip(count);
    count % 4 == 1 && others.clone().count() <= 2 && others.all(|&other| other == b'=')
}

#[binding]
pub fn atob<'s>(scope: &mut Scope<'s, '_>, text: v8::Local<'s, v8::String>) -> Result<Value<'s>> {
    let decoded = build_latin1(scope, simd::base64_room(text.length()), |scope, room| {
        with_latin1(scope, text, |digits| simd::from_base64(digits, room, false))
    })?;
    decoded.map(Ok).unwrap_or_else(|| {
        let is_too_long = with_latin1(scope, text, |digits| Some(has_bad_length(digits))) == Some(true);
        if is_too_long { BAD_LENGTH } else { BAD_CHARACTER }.into_js(scope)
    })
}

#[binding]
pub fn btoa<'s>(scope: &mut Scope<'s, '_>, text: v8::Local<'s, v8::String>) -> Result<Option<Value<'s>>> {
    build_latin1(scope, simd::base64_length(text.length(), false), |scope, room| {
        with_latin1(scope, text, |bytes| Some(simd::to_base64(bytes, room, false)))
    })
}
