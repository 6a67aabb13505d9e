//! Between strings and bytes, in each of Buffer's encodings.

use encoding_rs::mem;
use rondo_engine::{
    FromJs, IntoJs, Latin1, Result, Scope, Utf16, Value, binding, copy_what_fits, from_utf16_bytes, from_valid_utf8,
    simd, with_characters, young,
};
use v8::ValueViewData;

use super::room::{check_length, with_room};
use super::{binary_text, clamp};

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

/// Up to this length, a call of simdutf costs more than it saves. For ASCII that holds twice as far.
const SHORT_TEXT: usize = 32;

/// Malformed UTF-8 is replaced as the Encoding Standard says.
#[inline(never)]
fn utf8_to_text<'s>(scope: &mut Scope<'s, '_>, bytes: &[u8]) -> Result<Value<'s>> {
    if bytes.len() <= SHORT_TEXT && mem::is_utf8_latin1(bytes) {
        let mut room = [0; SHORT_TEXT];
        let count = mem::convert_utf8_to_latin1_lossy(bytes, &mut room);
        return Latin1(&room[..count]).into_js(scope);
    }
    from_valid_utf8(scope, bytes).unwrap_or_else(|| {
        with_room(bytes.len() + 1, |units| {
            let count = mem::convert_utf8_to_utf16(bytes, units);
            Utf16(&units[..count]).into_js(scope)
        })
    })
}

#[inline(never)]
fn low_bits_to_text<'s>(scope: &mut Scope<'s, '_>, bytes: &[u8]) -> Result<Value<'s>> {
    check_length(bytes.len())?;
    Latin1(&bytes.iter().map(|byte| byte & 0x7f).collect::<Vec<_>>()).into_js(scope)
}

#[inline(always)]
pub fn bytes_to_text<'s>(scope: &mut Scope<'s, '_>, bytes: &[u8], encoding: Encoding) -> Result<Value<'s>> {
    match encoding {
        Encoding::Latin1 => Latin1(bytes).into_js(scope),
        Encoding::Utf8 | Encoding::Ascii if simd::is_ascii(bytes) => Latin1(bytes).into_js(scope),
        Encoding::Utf8 => utf8_to_text(scope, bytes),
        Encoding::Ascii => low_bits_to_text(scope, bytes),
        Encoding::Utf16 => from_utf16_bytes(scope, bytes),
        Encoding::Base64 => binary_text::to_base64(scope, bytes, false),
        Encoding::Base64Url => binary_text::to_base64(scope, bytes, true),
        Encoding::Hex => binary_text::to_hex(scope, bytes),
    }
}

/// The counts of units read and of bytes written. No character is cut in two.
#[inline(always)]
fn to_utf8(text: ValueViewData, target: &mut [u8]) -> (usize, usize) {
    match text {
        ValueViewData::OneByte(ascii) if ascii.len() <= 2 * SHORT_TEXT && ascii.is_ascii() => {
            let count = copy_what_fits(ascii, target);
            (count, count)
        }
        ValueViewData::OneByte(latin1) if latin1.len() <= SHORT_TEXT => {
            mem::convert_latin1_to_utf8_partial(latin1, target)
        }
        ValueViewData::OneByte(latin1) => {
            in_shares(latin1, target, |_, room| room / 2, simd::latin1_to_utf8, mem::convert_latin1_to_utf8_partial)
        }
        ValueViewData::TwoByte(units) => {
            let is_trail = |unit: &u16| unit & 0xfc00 == 0xdc00;
            let share =
                |rest: &[u16], room: usize| (room / 3).saturating_sub(rest.get(room / 3).is_some_and(is_trail).into());
            in_shares(units, target, share, simd::utf16_to_utf8, mem::convert_utf16_to_utf8_partial)
        }
    }
}

/// simdutf needs room for the worst case, so it takes the `share` of the text that surely fits, again and again.
/// `careful` takes what is left when room runs short, or when a surrogate is alone.
#[inline(never)]
fn in_shares<Unit>(
    text: &[Unit],
    target: &mut [u8],
    share: impl Fn(&[Unit], usize) -> usize,
    bulk: impl Fn(&[Unit], &mut [u8]) -> Option<usize>,
    careful: impl Fn(&[Unit], &mut [u8]) -> (usize, usize),
) -> (usize, usize) {
    const SMALLEST_SHARE: usize = 16;
    let (mut read, mut written) = (0, 0);
    while read < text.len() {
        let (rest, room) = (&text[read..], &mut target[written..]);
        let count = share(rest, room.len()).min(rest.len());
        let Some(bytes) = (count >= SMALLEST_SHARE.min(rest.len())).then(|| bulk(&rest[..count], room)).flatten()
        else {
            let (more_read, more_written) = careful(rest, room);
            return (read + more_read, written + more_written);
        };
        (read, written) = (read + count, written + bytes);
    }
    (read, written)
}

fn to_utf16(units: impl Iterator<Item = u16>, target: &mut [u8]) -> usize {
    target.as_chunks_mut().0.iter_mut().zip(units).map(|(pair, unit)| *pair = unit.to_le_bytes()).count() * 2
}

/// Inlined, it would lose the knowledge that the two do not overlap, and with that its vectors.
#[inline(never)]
fn to_low_bytes(units: &[u16], target: &mut [u8]) -> usize {
    target.iter_mut().zip(units).for_each(|(byte, &unit)| *byte = unit as u8);
    units.len().min(target.len())
}

#[inline(always)]
fn text_to_bytes(text: ValueViewData, target: &mut [u8], encoding: Encoding) -> usize {
    match (encoding, text) {
        (Encoding::Utf8, text) => to_utf8(text, target).1,
        (Encoding::Utf16, ValueViewData::OneByte(latin1)) => to_utf16(latin1.iter().copied().map(u16::from), target),
        (Encoding::Utf16, ValueViewData::TwoByte(units)) => to_utf16(units.iter().copied(), target),
        (Encoding::Latin1 | Encoding::Ascii, ValueViewData::TwoByte(units)) => to_low_bytes(units, target),
        // A wide character is no digit, whatever its low byte.
        (_, ValueViewData::TwoByte(units)) => {
            let narrowed: Vec<u8> = units.iter().map(|&unit| unit.min(0xff) as u8).collect();
            narrow_text_to_bytes(&narrowed, target, encoding)
        }
        (_, ValueViewData::OneByte(latin1)) => narrow_text_to_bytes(latin1, target, encoding),
    }
}

#[inline]
fn narrow_text_to_bytes(text: &[u8], target: &mut [u8], encoding: Encoding) -> usize {
    match encoding {
        Encoding::Base64 | Encoding::Base64Url => {
            binary_text::from_base64(text, target, encoding == Encoding::Base64Url)
        }
        Encoding::Hex => binary_text::from_hex(text, target),
        _ => copy_what_fits(text, target),
    }
}

/// Lends `work` the bytes of a string; ASCII is not even copied. `work` must not use V8.
#[inline]
pub fn with_text_bytes<R>(
    scope: &mut Scope,
    text: v8::Local<v8::String>,
    encoding: Encoding,
    work: impl FnOnce(&[u8]) -> R,
) -> R {
    with_characters(scope, text, |characters| {
        let at_most = match (encoding, &characters) {
            (Encoding::Utf8, ValueViewData::OneByte(ascii)) if simd::is_ascii(ascii) => return work(ascii),
            (Encoding::Utf8 | Encoding::Utf16, ValueViewData::OneByte(latin1)) => latin1.len() * 2,
            (_, ValueViewData::OneByte(latin1)) => latin1.len(),
            (_, ValueViewData::TwoByte(units)) => units.len() * if encoding == Encoding::Utf8 { 3 } else { 2 },
        };
        with_room(at_most, |room| {
            let count = text_to_bytes(characters, room, encoding);
            work(&room[..count])
        })
    })
}

#[binding]
pub fn read_text<'s>(
    scope: &mut Scope<'s, '_>,
    bytes: &[u8],
    start: usize,
    end: usize,
    code: i32,
) -> Result<Value<'s>> {
    bytes_to_text(scope, bytes.get(start..end.min(bytes.len())).unwrap_or_default(), code.into())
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
    with_characters(scope, text, |characters| text_to_bytes(characters, &mut target[range], code.into())) as u32
}

/// As [`write_text`], but gives a view like `pool` of what it wrote, or failing that the count.
#[binding]
pub fn write_view<'s>(
    scope: &mut Scope<'s, '_>,
    text: v8::Local<v8::String>,
    pool: Value<'s>,
    offset: u32,
    code: i32,
) -> Result<Value<'s>> {
    let mut storage = ();
    let target = <&mut [u8]>::from_js(scope, pool, &mut storage)?.get_mut(offset as usize..).unwrap_or_default();
    let count = with_characters(scope, text, |characters| text_to_bytes(characters, target, code.into()));
    let view = (count > 0).then(|| young::view(scope, pool, pool, offset as usize, count));
    view.flatten().map_or_else(|| count.into_js(scope), Ok)
}

/// The bytes of one-byte text as Latin-1, or of well-formed Base64, in memory that nobody spent time zeroing.
#[binding]
pub fn convert_whole(scope: &mut Scope, text: v8::Local<v8::String>, code: i32) -> Option<Vec<u8>> {
    with_characters(scope, text, |characters| match (code.into(), characters) {
        (Encoding::Latin1 | Encoding::Ascii, ValueViewData::OneByte(latin1)) => {
            let mut bytes = Vec::new();
            bytes.try_reserve_exact(latin1.len()).ok()?;
            bytes.extend_from_slice(latin1);
            Some(bytes)
        }
        (Encoding::Base64 | Encoding::Base64Url, ValueViewData::OneByte(digits)) => simd::all_from_base64(digits),
        _ => None,
    })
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
        Encoding::Base64 => simd::base64_length(bytes.len(), false),
        Encoding::Base64Url => simd::base64_length(bytes.len(), true),
        Encoding::Hex => bytes.len() * 2,
    }
}

#[binding(fast)]
pub fn utf8_length(scope: &mut Scope, text: v8::Local<v8::String>) -> u32 {
    rondo_engine::utf8_length(scope, text) as u32
}

#[binding(fast)]
pub fn encode_into(scope: &mut Scope, text: v8::Local<v8::String>, target: &mut [u8], counts: &mut [f64]) {
    if let [read, written] = counts {
        let (units, bytes) = with_characters(scope, text, |characters| to_utf8(characters, target));
        (*read, *written) = (units as f64, bytes as f64);
    }
}

#[binding(fast)]
pub fn is_utf8(bytes: &[u8]) -> bool {
    simd::is_utf8(bytes)
}

#[binding(fast)]
pub fn is_ascii(bytes: &[u8]) -> bool {
    simd::is_ascii(bytes)
}

#[binding(fast)]
pub fn is_latin1(text: v8::Local<v8::String>) -> bool {
    text.contains_only_onebyte()
}
