//! Percent-encoding, and the `a=1&b=2` format of forms.

use encoding_rs::mem;
use rondo_engine::{FromJs, IntoJs, Latin1, Result, Scope, Value, binding, with_characters};
use v8::ValueViewData;

use crate::buffer::{utf16_to_text, with_room};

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

/// Decodes a run of escapes as UTF-8, and counts the units read and written.
fn decode_run(text: &[impl Unit], room: &mut [u16]) -> (usize, usize) {
    let run = text.chunks(3).map_while(escaped_byte);
    with_room(run.clone().count(), |bytes| {
        bytes.iter_mut().zip(run).for_each(|(slot, byte)| *slot = byte);
        (bytes.len() * 3, mem::convert_utf8_to_utf16(bytes, room))
    })
}

/// Decodes up to the end of `text` or to a unit that `ends` it, and counts the units read and written.
/// Malformed escapes are kept. `room` is as long as `text`.
#[inline]
fn decode(text: &[impl Unit], room: &mut [u16], ends: impl Fn(u8) -> bool) -> (usize, usize) {
    let (mut read, mut written) = (0, 0);
    while let (Some(&unit), Some(slot)) = (text.get(read), room.get_mut(written)) {
        *slot = unit.into();
        match u8::try_from(*slot) {
            Ok(b'+') => *slot = b' '.into(),
            Ok(b'%') => match escaped_byte(&text[read..]) {
                Some(byte) if byte.is_ascii() => (*slot, read) = (byte.into(), read + 2),
                Some(_) => {
                    let (units, count) = decode_run(&text[read..], &mut room[written..]);
                    (read, written) = (read + units, written + count);
                    continue;
                }
                None => {}
            },
            Ok(mark @ (b'&' | b'=')) if ends(mark) => break,
            _ => {}
        }
        (read, written) = (read + 1, written + 1);
    }
    (read, written)
}

/// Decodes names and values one after another, and counts them and their units.
fn split(mut query: &[impl Unit], most_pairs: usize, room: &mut [u16], ends: &mut [u32]) -> (usize, usize) {
    let (mut count, mut written) = (0, 0);
    for _ in 0..most_pairs {
        let (Some(first), Some([name_end, value_end, ..])) = (query.first(), ends.get_mut(count..)) else { break };
        if !first.is(b'&') {
            let (read, length) = decode(query, &mut room[written..], |_| true);
            written += length;
            *name_end = written as u32;
            query = &query[read + usize::from(query.get(read).is_some_and(|unit| unit.is(b'=')))..];
            let (read, length) = decode(query, &mut room[written..], |mark| mark == b'&');
            written += length;
            *value_end = written as u32;
            (query, count) = (&query[read..], count + 2);
        }
        query = query.get(1..).unwrap_or_default();
    }
    (count, written)
}

/// All the decoded fields as one string. `places` gets their count, and then where each ends.
#[binding]
pub fn decode_form<'s>(
    scope: &mut Scope<'s, '_>,
    query: v8::Local<v8::String>,
    most_pairs: u32,
    places: &mut [u32],
) -> Result<Option<Value<'s>>> {
    let [count, ends @ ..] = places else { return Ok(None) };
    with_room(query.length(), |room| {
        let (fields, length) = with_characters(scope, query, |characters| match characters {
            ValueViewData::OneByte(latin1) => split(latin1, most_pairs as usize, room, ends),
            ValueViewData::TwoByte(units) => split(units, most_pairs as usize, room, ends),
        });
        *count = fields as u32;
        utf16_to_text(scope, &room[..length]).map(Some)
    })
}

#[binding]
pub fn decode_field<'s>(scope: &mut Scope<'s, '_>, field: v8::Local<v8::String>) -> Result<Value<'s>> {
    with_room(field.length(), |room| {
        let (_, length) = with_characters(scope, field, |characters| match characters {
            ValueViewData::OneByte(latin1) => decode(latin1, room, |_| false),
            ValueViewData::TwoByte(units) => decode(units, room, |_| false),
        });
        utf16_to_text(scope, &room[..length])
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
