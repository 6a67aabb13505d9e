//! Classes of bytes, and runs of them.

const fn alphanumeric_and(others: &[u8]) -> [bool; 256] {
    let mut class = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        class[byte] = (byte as u8).is_ascii_alphanumeric();
        byte += 1;
    }
    let mut index = 0;
    while index < others.len() {
        class[others[index] as usize] = true;
        index += 1;
    }
    class
}

static TOKEN: [bool; 256] = alphanumeric_and(b"!#$%&'*+-.^_`|~");
static AUTHORITY: [bool; 256] = alphanumeric_and(b"-_.!~*'()%;:&=+$,[]");

#[inline]
pub fn is_token(byte: u8) -> bool {
    TOKEN[usize::from(byte)]
}

pub fn is_authority(byte: u8) -> bool {
    AUTHORITY[usize::from(byte)]
}

#[inline]
pub fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

pub fn trim(mut bytes: &[u8]) -> &[u8] {
    while let [b' ' | b'\t', rest @ ..] = bytes {
        bytes = rest;
    }
    while let [rest @ .., b' ' | b'\t'] = bytes {
        bytes = rest;
    }
    bytes
}

/// Where the run of bytes that `belongs` accepts, starting at `from`, ends.
#[inline]
pub fn skip(bytes: &[u8], from: usize, belongs: impl Fn(u8) -> bool) -> usize {
    bytes[from..].iter().position(|&byte| !belongs(byte)).map_or(bytes.len(), |run| from + run)
}

/// The place of the next control character, or the end. It tests eight bytes at a time.
#[inline]
pub fn find_control(bytes: &[u8], mut from: usize) -> usize {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    // A borrow can mark only bytes after a true match, so the first mark is exact.
    let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word & (ONES * 0x80);
    while let Some(&word) = bytes[from..].first_chunk() {
        let word = u64::from_le_bytes(word);
        let marks = below(word, 0x20) | below(word ^ (ONES * 0x7f), 1);
        if marks != 0 {
            return from + marks.trailing_zeros() as usize / 8;
        }
        from += 8;
    }
    skip(bytes, from, |byte| !byte.is_ascii_control())
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_every_control_character_at_every_place() {
        for (filler, byte, place) in
            (0x20..=0xff).flat_map(|filler| (0..=0xff).map(move |byte: u8| (filler, byte, usize::from(byte) % 19)))
        {
            let mut bytes = [filler; 19];
            bytes[place] = byte;
            let expected = bytes.iter().position(u8::is_ascii_control).unwrap_or(19);
            assert_eq!(super::find_control(&bytes, 0), expected);
        }
    }
}
