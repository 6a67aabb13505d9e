//! Takes a terminal's escapes out of a text: ECMA-48's command strings and control sequences.

use rondo_engine::{IntoJs, Latin1, Result, Scope, Utf16, Value, binding, with_characters};
use smallvec::SmallVec;
use v8::ValueViewData;

const BELL: u8 = 0x07;
const ESCAPE: u8 = 0x1b;
const SEQUENCE_START: u8 = 0x9b;
const STRING_END: u8 = 0x9c;
const STRING_START: u8 = 0x9d;
/// A further digit ends the sequence.
const LONGEST_NUMBER: usize = 4;

type Kept<U> = SmallVec<[U; 128]>;

trait Unit: Copy + TryInto<u8> {
    /// The first place where an escape may start.
    fn find_start(text: &[Self]) -> Option<usize>;

    /// 0 for what is not Latin-1.
    #[inline]
    fn byte(self) -> u8 {
        self.try_into().unwrap_or(0)
    }
}

impl Unit for u8 {
    #[inline]
    fn find_start(text: &[u8]) -> Option<usize> {
        memchr::memchr3(ESCAPE, SEQUENCE_START, STRING_START, text)
    }
}

impl Unit for u16 {
    #[inline]
    fn find_start(text: &[u16]) -> Option<usize> {
        const BLOCK: usize = 32;
        /// The bits in which the three differ. Only a few other control characters are like them in the rest.
        const FREE: u16 = ((ESCAPE ^ SEQUENCE_START) | (ESCAPE ^ STRING_START)) as u16;
        let may_be_start = |unit: &u16| unit | FREE == u16::from(ESCAPE) | FREE;
        let is_start = |unit: &u16| [ESCAPE, SEQUENCE_START, STRING_START].map(u16::from).contains(unit);
        // Without a way out, a block is tested with vectors.
        let is_plain = |block: &&[u16; BLOCK]| !block.iter().fold(false, |any, unit| any | may_be_start(unit));
        let skipped = BLOCK * text.as_chunks().0.iter().take_while(is_plain).count();
        text[skipped..].iter().position(is_start).map(|at| skipped + at)
    }
}

#[inline]
fn byte_at(text: &[impl Unit], at: usize) -> u8 {
    text.get(at).map_or(0, |unit| unit.byte())
}

/// The place after the terminator of a command string whose contents begin at `start`.
fn string_end(text: &[impl Unit], start: usize) -> Option<usize> {
    let is_special = |byte| matches!(byte, BELL | ESCAPE | STRING_END | STRING_START);
    let at = start + text[start..].iter().position(|unit| is_special(unit.byte()))?;
    match (byte_at(text, at), byte_at(text, at + 1)) {
        (BELL | STRING_END, _) => Some(at + 1),
        (ESCAPE, b'\\') => Some(at + 2),
        _ => None,
    }
}

/// The place after a control sequence's final byte. Where it has none, its last digit serves.
#[inline]
fn sequence_end(text: &[impl Unit], mut at: usize) -> Option<usize> {
    while matches!(byte_at(text, at), b'[' | b']' | b'(' | b')' | b'#' | b';' | b'?') {
        at += 1;
    }
    let (mut digits, mut after_digit) = (0, None);
    loop {
        at += 1;
        match byte_at(text, at - 1) {
            b'0'..=b'9' if digits < LONGEST_NUMBER => (digits, after_digit) = (digits + 1, Some(at)),
            b';' | b':' if after_digit.is_some() => digits = 0,
            b'0'..=b'9' | b'A'..=b'P' | b'R'..=b'T' | b'Z' | b'c' | b'f'..=b'n' | b'q'..=b'u' | b'y' => {
                return Some(at);
            }
            b'=' | b'>' | b'<' | b'~' => return Some(at),
            _ => return after_digit,
        }
    }
}

/// All but the escapes, or `None` to leave the text as it is.
fn strip<U: Unit>(text: &[U]) -> Option<Kept<U>> {
    let mut at = U::find_start(text)?;
    // A text without either is taken to have no escapes.
    text[at..].iter().find(|unit| matches!(unit.byte(), ESCAPE | SEQUENCE_START))?;
    let (mut kept, mut start) = (Kept::with_capacity(text.len()), 0);
    while let Some(distance) = U::find_start(&text[at..]) {
        at += distance + 1;
        let end = match (byte_at(text, at - 1), byte_at(text, at)) {
            (STRING_START, _) => string_end(text, at),
            (ESCAPE, b']') => string_end(text, at + 1).or_else(|| sequence_end(text, at)),
            _ => sequence_end(text, at),
        };
        if let Some(end) = end {
            kept.extend_from_slice(&text[start..at - 1]);
            (start, at) = (end, end);
        }
    }
    kept.extend_from_slice(&text[start..]);
    Some(kept)
}

#[binding]
pub fn strip_escapes<'s>(scope: &mut Scope<'s, '_>, text: v8::Local<'s, v8::String>) -> Result<Value<'s>> {
    let (mut narrow, mut wide) = (None, None);
    with_characters(scope, text, |characters| match characters {
        ValueViewData::OneByte(latin1) => narrow = strip(latin1),
        ValueViewData::TwoByte(units) => wide = strip(units),
    });
    match (&narrow, &wide) {
        (Some(latin1), _) => Latin1(latin1).into_js(scope),
        (_, Some(units)) => Utf16(units).into_js(scope),
        _ => Ok(text.into()),
    }
}
