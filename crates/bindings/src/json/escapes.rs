//! JSON's escapes.

use super::unit::{BLOCK, Specials, Unit, byte_at, with_block};

/// What a letter after a backslash stands for, or 0.
static MEANINGS: [u8; 256] = {
    let (mut table, pairs, mut at) = ([0; 256], b"\"\"\\\\//b\x08t\tn\nf\x0cr\r", 0);
    while at < pairs.len() {
        table[pairs[at] as usize] = pairs[at + 1];
        at += 2;
    }
    table
};

/// The value of a hex digit, or a number that overflows a unit however it is shifted.
static DIGITS: [u32; 256] = {
    let (mut table, mut byte) = ([1 << 16; 256], 0);
    while byte < table.len() {
        if let Some(digit) = (byte as u8 as char).to_digit(16) {
            table[byte] = digit;
        }
        byte += 1;
    }
    table
};

/// From within a string to after its closing quote. Escapes are not checked.
#[inline(never)]
pub fn skip_string<U: Unit>(text: &[U], mut at: usize) -> Option<usize> {
    let mut specials = Specials::new(text, at);
    loop {
        at = specials.next(at);
        match byte_at(text, at) {
            b'"' => return Some(at + 1),
            b'\\' => at += 2,
            _ => return None,
        }
    }
}

/// Appends what the inside of a string stands for. It begins `text`, and is `length` long. `None` for an
/// escape that is malformed, or stands for more than a unit holds.
pub fn unescape<U: Unit>(text: &[U], length: usize, pool: &mut Vec<U>) -> Option<()> {
    let start = pool.len();
    pool.resize(start + length + BLOCK, 0.into());
    let written = unescape_into(text, &mut pool[start..]);
    pool.truncate(start + written.unwrap_or(0));
    written.map(drop)
}

#[inline(always)]
fn unescape_into<U: Unit>(text: &[U], room: &mut [U]) -> Option<usize> {
    let (mut specials, mut read, mut written) = (Specials::new(text, 0), 0, 0);
    loop {
        let place = specials.next(read);
        let plain = text.get(read..place)?;
        match plain.len() {
            ..=BLOCK => with_block(text, read, |block| room[written..][..BLOCK].copy_from_slice(block)),
            count => room[written..][..count].copy_from_slice(plain),
        }
        written += plain.len();
        if byte_at(text, place) != b'\\' {
            return Some(written);
        }
        let letter = byte_at(text, place + 1);
        (room[written], read) = match MEANINGS[usize::from(letter)] {
            0 if letter == b'u' => {
                let code = (2..6).fold(0, |code, at| code << 4 | DIGITS[usize::from(byte_at(text, place + at))]);
                let code = u16::try_from(code).ok()?;
                (code.try_into().ok()?, place + 6)
            }
            0 => return None,
            meaning => (meaning.into(), place + 2),
        };
        written += 1;
    }
}
