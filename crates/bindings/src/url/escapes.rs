//! Percent-encoding, and the `a=1&b=2` format of forms.

use encoding_rs::mem;
use rondo_engine::{FromJs, IntoJs, Latin1, Result, Scope, Utf16, Value, binding, with_characters};
use v8::ValueViewData;

use crate::buffer::with_room;

#[binding]
pub fn percent_decode<'s>(scope: &mut Scope<'s, '_>, input: Value<'s>) -> Result<Vec<u8>> {
    let bytes = if input.is_string() {
        String::from_js(scope, input, &mut ())?.into_bytes()
    } else {
        Vec::from_js(scope, input, &mut ())?
    };
    Ok(percent_encoding::percent_decode(&bytes).collect())
}

trait Unit: Copy + Into<u16> {
    #[inline]
    fn is(self, character: u8) -> bool {
        self.into() == u16::from(character)
    }

    /// `marks` has a bit for each, below 63.
    #[inline]
    fn is_among(self, marks: u64) -> bool {
        marks >> self.into().min(63) & 1 != 0
    }
}

impl Unit for u8 {}
impl Unit for u16 {}

/// The byte that `text` starts with, if it starts with an escape.
#[inline]
fn escaped_byte(text: &[impl Unit]) -> Option<u8> {
    let &[mark, high, low] = text.first_chunk()?;
    let digit = |unit| char::from_u32(u32::from(unit))?.to_digit(16);
    mark.is(b'%').then(|| Some((digit(high.into())? << 4 | digit(low.into())?) as u8))?
}

/// A unit of decoded text.
trait Decoded<In>: From<u8> + From<In> {
    /// Decodes a run of escapes as UTF-8, and counts the units read and written. `None` if these units cannot hold it.
    fn decode_run(text: &[In], room: &mut [Self]) -> Option<(usize, usize)>;
}

impl Decoded<u8> for u8 {
    fn decode_run(_: &[u8], _: &mut [u8]) -> Option<(usize, usize)> {
        None
    }
}

impl<In: Unit> Decoded<In> for u16
where
    u16: From<In>,
{
    fn decode_run(text: &[In], room: &mut [u16]) -> Option<(usize, usize)> {
        let run = text.chunks(3).map_while(escaped_byte);
        with_room(run.clone().count(), |bytes| {
            bytes.iter_mut().zip(run).for_each(|(slot, byte)| *slot = byte);
            Some((bytes.len() * 3, mem::convert_utf8_to_utf16(bytes, room)))
        })
    }
}

/// Decodes a name or a value up to one of the marks that it `ends` at, and moves on the counts of units
/// read and written.
/// Malformed escapes are kept. `room` is as long as `text`.
#[inline(always)]
fn decode<In: Unit, Out: Decoded<In>>(
    text: &[In],
    room: &mut [Out],
    (mut read, mut written): (usize, usize),
    ends: u64,
) -> Option<(usize, usize)> {
    while let (Some(&unit), Some(slot)) = (text.get(read), room.get_mut(written)) {
        *slot = Out::from(unit);
        if unit.is_among(ends | 1 << b'%' | 1 << b'+') {
            if unit.is(b'+') {
                *slot = b' '.into();
            } else if !unit.is(b'%') {
                break;
            } else if let Some(byte) = escaped_byte(&text[read..]) {
                *slot = byte.into();
                let (units, count) =
                    if byte.is_ascii() { (3, 1) } else { Out::decode_run(&text[read..], &mut room[written..])? };
                (read, written) = (read + units, written + count);
                continue;
            }
        }
        (read, written) = (read + 1, written + 1);
    }
    Some((read, written))
}

/// Decodes names and values one after another, and counts their units. `places` gets their count, then where each ends.
#[inline(never)]
fn split<In: Unit, Out: Decoded<In>>(
    query: &[In],
    most_pairs: u32,
    room: &mut [Out],
    places: &mut [u32],
) -> Option<usize> {
    let (count, ends) = places.split_first_mut()?;
    let (mut read, mut written, mut pairs) = (0, 0, 0);
    for _ in 0..most_pairs {
        let (Some(first), Some([name_end, value_end])) = (query.get(read), ends.as_chunks_mut().0.get_mut(pairs))
        else {
            break;
        };
        if !first.is(b'&') {
            (read, written) = decode(query, room, (read, written), 1 << b'&' | 1 << b'=')?;
            *name_end = written as u32;
            if query.get(read).is_some_and(|unit| unit.is(b'=')) {
                (read, written) = decode(query, room, (read + 1, written), 1 << b'&')?;
            }
            *value_end = written as u32;
            pairs += 1;
        }
        read += 1;
    }
    *count = 2 * pairs as u32;
    Some(written)
}

/// All the decoded fields as one string. `places` gets their count, and then where each ends.
#[binding]
pub fn decode_form<'s>(
    scope: &mut Scope<'s, '_>,
    query: v8::Local<v8::String>,
    most_pairs: u32,
    places: &mut [u32],
) -> Result<Value<'s>> {
    with_form(scope, query, most_pairs, places, |scope, fields, _| Latin1(fields).into_js(scope))
}

/// As [`decode_form`], but fields of one byte a character go to `finish`, with where each ends.
#[inline]
pub fn with_form<'s>(
    scope: &mut Scope<'s, '_>,
    query: v8::Local<v8::String>,
    most_pairs: u32,
    places: &mut [u32],
    finish: impl FnOnce(&mut Scope<'s, '_>, &[u8], &[u32]) -> Result<Value<'s>>,
) -> Result<Value<'s>> {
    with_room::<u8, _>(query.length(), |room| {
        let length = with_characters(scope, query, |characters| match characters {
            ValueViewData::OneByte(latin1) => split(latin1, most_pairs, room, places),
            ValueViewData::TwoByte(_) => None,
        });
        match length {
            Some(length) => finish(scope, &room[..length], &places[1..=places[0] as usize]),
            None => decode_wide_form(scope, query, most_pairs, places),
        }
    })
}

#[inline(never)]
fn decode_wide_form<'s>(
    scope: &mut Scope<'s, '_>,
    query: v8::Local<v8::String>,
    most_pairs: u32,
    places: &mut [u32],
) -> Result<Value<'s>> {
    with_room::<u16, _>(query.length(), |room| {
        let length = with_characters(scope, query, |characters| match characters {
            ValueViewData::OneByte(latin1) => split(latin1, most_pairs, room, places),
            ValueViewData::TwoByte(units) => split(units, most_pairs, room, places),
        });
        Utf16(&room[..length.unwrap_or(0)]).into_js(scope)
    })
}

#[binding]
pub fn decode_field<'s>(scope: &mut Scope<'s, '_>, field: v8::Local<v8::String>) -> Result<Value<'s>> {
    with_room::<u16, _>(field.length(), |room| {
        let counts = with_characters(scope, field, |characters| match characters {
            ValueViewData::OneByte(latin1) => decode(latin1, room, (0, 0), 0),
            ValueViewData::TwoByte(units) => decode(units, room, (0, 0), 0),
        });
        Utf16(&room[..counts.unwrap_or_default().1]).into_js(scope)
    })
}

const KEPT_IN_FORMS: u8 = 1;
const KEPT_IN_COMPONENTS: u8 = 2;

static KEPT: [u8; 256] = {
    let mut table = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'*' | b'-' | b'.' | b'_' => KEPT_IN_FORMS | KEPT_IN_COMPONENTS,
            b'!' | b'\'' | b'(' | b')' | b'~' => KEPT_IN_COMPONENTS,
            _ => 0,
        };
        byte += 1;
    }
    table
};

/// As a form does, or if `is_legacy` as `encodeURIComponent` does.
#[binding]
pub fn encode_field<'s>(scope: &mut Scope<'s, '_>, field: Value<'s>, is_legacy: bool) -> Result<Value<'s>> {
    let mut storage = Default::default();
    let bytes = <&str>::from_js(scope, field, &mut storage)?.as_bytes();
    let rule = if is_legacy { KEPT_IN_COMPONENTS } else { KEPT_IN_FORMS };
    let is_kept = |byte: u8| KEPT[usize::from(byte)] & rule != 0;
    let escapes = bytes.iter().filter(|&&byte| !is_kept(byte)).count();
    if escapes == 0 {
        return Ok(field);
    }
    with_room(bytes.len() + escapes * 2, |room| {
        let mut written = 0;
        for &byte in bytes {
            if is_kept(byte) || (byte == b' ' && !is_legacy) {
                room[written] = if byte == b' ' { b'+' } else { byte };
                written += 1;
            } else {
                room[written..written + 3]
                    .copy_from_slice(&percent_encoding::percent_encode_byte(byte).as_bytes()[..3]);
                written += 3;
            }
        }
        Latin1(&room[..written]).into_js(scope)
    })
}
