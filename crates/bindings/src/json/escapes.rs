//! JSON's escapes.

use super::unit::{Unit, byte_at};

/// V8 is the quicker at a longer string with escapes.
pub const LONGEST_ESCAPED: usize = 128;

/// The units that the inside of a string stands for. `None` for an escape that JSON does not have.
pub fn unescape<'a, U: Unit>(text: &[U], room: &'a mut [u16; LONGEST_ESCAPED]) -> Option<&'a [u16]> {
    let (mut read, mut written) = (0, 0);
    while let Some(&unit) = text.get(read) {
        let digit = |at| char::from(byte_at(text, read + at)).to_digit(16);
        let (unit, length) = match (unit.into(), byte_at(text, read + 1)) {
            (unit, _) if unit != u16::from(b'\\') => (unit, 1),
            (_, itself @ (b'"' | b'\\' | b'/')) => (itself.into(), 2),
            (_, b'b') => (0x08, 2),
            (_, b't') => (0x09, 2),
            (_, b'n') => (0x0a, 2),
            (_, b'f') => (0x0c, 2),
            (_, b'r') => (0x0d, 2),
            (_, b'u') => ((2..6).try_fold(0, |unit, at| Some(unit << 4 | digit(at)? as u16))?, 6),
            _ => return None,
        };
        *room.get_mut(written)? = unit;
        (read, written) = (read + length, written + 1);
    }
    Some(&room[..written])
}
