//! Between strings and bytes, in each of Buffer's encodings.

use encoding_rs::mem;
use rondo_engine::{Error, IntoJs, Latin1, Result, Scope, Value, binding};
use v8::{ValueView, ValueViewData};

use super::{binary_text, clamp, vector};

/// Numbered as in `lib/internal/buffer/encodings.ts`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16,
    Latin1,
    Ascii,
    Base64,
    Base64Url,
    Hex,
}

impl From<i32> for Encoding {
    #[inline]
    fn from(code: i32) -> Self {
        match code {
            1 => Self::Utf16,
            2 => Self::Latin1,
            3 => Self::Ascii,
            4 => Self::Base64,
            5 => Self::Base64Url,
            6 => Self::Hex,
            _ => Self::Utf8,
        }
    }
}

/// Text up to this length is converted on the stack.
const SHORT: usize = 256;

/// Lends `work` zeroed room for `length` items.
#[inline]
pub fn with_room<T: Copy + Default, R>(length: usize, work: impl FnOnce(&mut [T]) -> R) -> R {
    if length <= SHORT { work(&mut [T::default(); SHORT][..length]) } else { work(&mut vec![T::default(); length]) }
}

pub(super) fn check_length(characters: usize) -> Result {
    if characters > v8::String::MAX_LENGTH { Err(Error::string_too_long()) } else { Ok(()) }
}

pub(super) fn utf16_to_text<'s>(scope: &mut Scope<'s, '_>, units: &[u16]) -> Result<Value<'s>> {
    check_length(units.len())?;
    let text = v8::String::new_from_two_byte(scope, units, v8::NewStringType::Normal);
    text.map(Into::into).ok_or_else(Error::string_too_long)
}

/// Malformed UTF-8 is replaced as the Encoding Standard says.
pub fn bytes_to_text<'s>(scope: &mut Scope<'s, '_>, bytes: &[u8], encoding: Encoding) -> Result<Value<'s>> {
    match encoding {
        Encoding::Latin1 => Latin1(bytes).into_js(scope),
        Encoding::Utf8 | Encoding::Ascii if bytes.is_ascii() => Latin1(bytes).into_js(scope),
        Encoding::Utf8 => {
            check_length(bytes.len() / 3)?;
            with_room(bytes.len() + 1, |units| {
                let valid = (bytes.len() > SHORT).then(|| simdutf8::basic::from_utf8(bytes).ok()).flatten();
                let (read, written) = vector::utf8_to_utf16(valid.unwrap_or_default(), units);
                let count = written + mem::convert_utf8_to_utf16(&bytes[read..], &mut units[written..]);
                utf16_to_text(scope, &units[..count])
            })
        }
        Encoding::Ascii => {
            check_length(bytes.len())?;
            Latin1(&bytes.iter().map(|byte| byte & 0x7f).collect::<Vec<_>>()).into_js(scope)
        }
        Encoding::Utf16 => {
            let (pairs, _) = bytes.as_chunks();
            check_length(pairs.len())?;
            with_room(pairs.len(), |units| {
                units.iter_mut().zip(pairs).for_each(|(unit, pair)| *unit = u16::from_le_bytes(*pair));
                utf16_to_text(scope, units)
            })
        }
        Encoding::Base64 => binary_text::to_base64(scope, bytes, &base64_simd::STANDARD),
        Encoding::Base64Url => binary_text::to_base64(scope, bytes, &base64_simd::URL_SAFE_NO_PAD),
        Encoding::Hex => binary_text::to_hex(scope, bytes),
    }
}

/// The counts of units read and of bytes written. No character is cut in two.
#[inline]
fn to_utf8(text: ValueViewData, target: &mut [u8]) -> (usize, usize) {
    match text {
        ValueViewData::OneByte(ascii) if ascii.len() <= target.len() && ascii.is_ascii() => {
            (ascii.len(), copy_what_fits(ascii, target))
        }
        ValueViewData::OneByte(latin1) => {
            in_two_steps(latin1, target, vector::latin1_to_utf8, mem::convert_latin1_to_utf8_partial)
        }
        ValueViewData::TwoByte(units) => {
            in_two_steps(units, target, vector::utf16_to_utf8, mem::convert_utf16_to_utf8_partial)
        }
    }
}

type Step<Unit> = fn(&[Unit], &mut [u8]) -> (usize, usize);

#[inline]
fn in_two_steps<Unit>(text: &[Unit], target: &mut [u8], bulk: Step<Unit>, rest: Step<Unit>) -> (usize, usize) {
    let (read, written) = bulk(text, target);
    let (more_read, more_written) = rest(&text[read..], &mut target[written..]);
    (read + more_read, written + more_written)
}

fn to_utf16(units: impl Iterator<Item = u16>, target: &mut [u8]) -> usize {
    target.as_chunks_mut().0.iter_mut().zip(units).map(|(pair, unit)| *pair = unit.to_le_bytes()).count() * 2
}

#[inline]
fn text_to_bytes(text: ValueViewData, target: &mut [u8], encoding: Encoding) -> usize {
    match (encoding, text) {
        (Encoding::Utf8, text) => to_utf8(text, target).1,
        (Encoding::Utf16, ValueViewData::OneByte(latin1)) => to_utf16(latin1.iter().copied().map(u16::from), target),
        (Encoding::Utf16, ValueViewData::TwoByte(units)) => to_utf16(units.iter().copied(), target),
        // The other encodings see only the low byte of each character.
        (_, ValueViewData::TwoByte(units)) => {
            let low_bytes: Vec<u8> = units.iter().map(|&unit| unit as u8).collect();
            narrow_text_to_bytes(&low_bytes, target, encoding)
        }
        (_, ValueViewData::OneByte(latin1)) => narrow_text_to_bytes(latin1, target, encoding),
    }
}

fn narrow_text_to_bytes(text: &[u8], target: &mut [u8], encoding: Encoding) -> usize {
    match encoding {
        Encoding::Base64 => binary_text::from_base64(text, target, &base64_simd::STANDARD_NO_PAD),
        Encoding::Base64Url => binary_text::from_base64(text, target, &base64_simd::URL_SAFE_NO_PAD),
        Encoding::Hex => binary_text::from_hex(text, target),
        _ => copy_what_fits(text, target),
    }
}

pub(super) fn copy_what_fits(source: &[u8], target: &mut [u8]) -> usize {
    let count = source.len().min(target.len());
    target[..count].copy_from_slice(&source[..count]);
    count
}

/// Lends `work` the bytes of a string; ASCII is not even copied. `work` must not use V8.
pub fn with_text_bytes<R>(
    scope: &mut Scope,
    text: v8::Local<v8::String>,
    encoding: Encoding,
    work: impl FnOnce(&[u8]) -> R,
) -> R {
    let length = text.length();
    let view = ValueView::new(scope, text);
    let at_most = match (encoding, view.data()) {
        (Encoding::Utf8, ValueViewData::OneByte(ascii)) if ascii.is_ascii() => return work(ascii),
        (Encoding::Utf8, ValueViewData::TwoByte(_)) => length * 3,
        (Encoding::Utf8 | Encoding::Utf16, _) => length * 2,
        _ => length,
    };
    with_room(at_most, |room| {
        let count = text_to_bytes(view.data(), room, encoding);
        work(&room[..count])
    })
}

#[binding]
pub fn read_text<'s>(scope: &mut Scope<'s, '_>, bytes: &[u8], start: f64, end: f64, code: i32) -> Result<Value<'s>> {
    bytes_to_text(scope, &bytes[clamp(start, end, bytes.len())], code.into())
}

#[binding(fast)]
pub fn write_text(
    scope: &mut Scope,
    text: v8::Local<v8::String>,
    target: &mut [u8],
    offset: f64,
    room: f64,
    code: i32,
) -> u32 {
    let range = clamp(offset, offset + room, target.len());
    // A string has under 2^29 units, so the count fits.
    text_to_bytes(ValueView::new(scope, text).data(), &mut target[range], code.into()) as u32
}

/// The length of the string that [`read_text`] would make.
#[binding(fast)]
pub fn text_length(bytes: &[u8], code: i32) -> usize {
    match code.into() {
        Encoding::Utf8 => {
            let units =
                |chunk: std::str::Utf8Chunk| chunk.valid().encode_utf16().count() + chunk.invalid().len().min(1);
            bytes.utf8_chunks().map(units).sum()
        }
        Encoding::Utf16 => bytes.len() / 2,
        Encoding::Latin1 | Encoding::Ascii => bytes.len(),
        Encoding::Base64 => base64_simd::STANDARD.encoded_length(bytes.len()),
        Encoding::Base64Url => base64_simd::URL_SAFE_NO_PAD.encoded_length(bytes.len()),
        Encoding::Hex => bytes.len() * 2,
    }
}

#[binding(fast)]
pub fn utf8_length(scope: &mut Scope, text: v8::Local<v8::String>) -> u32 {
    text.utf8_length(scope) as u32
}

#[binding(fast)]
pub fn encode_into(scope: &mut Scope, text: v8::Local<v8::String>, target: &mut [u8], counts: &mut [f64]) {
    if let [read, written] = counts {
        let (units, bytes) = to_utf8(ValueView::new(scope, text).data(), target);
        (*read, *written) = (units as f64, bytes as f64);
    }
}

#[binding(fast)]
pub fn is_utf8(bytes: &[u8]) -> bool {
    simdutf8::basic::from_utf8(bytes).is_ok()
}

#[binding(fast)]
pub fn is_ascii(bytes: &[u8]) -> bool {
    bytes.is_ascii()
}

#[binding(fast)]
pub fn is_latin1(text: v8::Local<v8::String>) -> bool {
    text.contains_only_onebyte()
}
