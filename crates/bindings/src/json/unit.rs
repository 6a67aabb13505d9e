//! What differs between V8's two kinds of string.

pub trait Unit: Copy + Into<u16> + std::hash::Hash {
    /// The place of the first quote, backslash or control character.
    #[inline]
    fn find_special(text: &[Self]) -> Option<usize> {
        text.iter().position(|&unit| is_special(unit.into()))
    }

    #[inline]
    fn begins_with(text: &[Self], ascii: &[u8]) -> bool {
        text.len() >= ascii.len() && ascii.iter().zip(text).all(|(&byte, &unit)| unit.into() == u16::from(byte))
    }

    /// The first 16 characters as one number, where that is cheap.
    #[inline]
    fn first_sixteen(_: &[Self]) -> Option<u128> {
        None
    }
}

/// 0 at the end, and for what is not Latin-1.
#[inline(always)]
pub fn byte_at<U: Unit>(text: &[U], at: usize) -> u8 {
    text.get(at).map_or(0, |&unit| u8::try_from(unit.into()).unwrap_or(0))
}

fn is_special(unit: u16) -> bool {
    unit < 0x20 || unit == u16::from(b'"') || unit == u16::from(b'\\')
}

impl Unit for u8 {
    #[inline(always)]
    fn find_special(text: &[u8]) -> Option<usize> {
        const ONES: u64 = u64::MAX / 255;
        // A borrow can mark a byte wrongly, but only above one that is marked rightly.
        let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word & (ONES << 7);
        let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        let (words, rest) = text.as_chunks();
        for (index, &word) in words.iter().enumerate() {
            let word = u64::from_le_bytes(word);
            let marks = below(word, 0x20) | equal(word, b'"') | equal(word, b'\\');
            if marks != 0 {
                return Some(index * 8 + marks.trailing_zeros() as usize / 8);
            }
        }
        rest.iter().position(|&byte| is_special(byte.into())).map(|place| words.len() * 8 + place)
    }

    #[inline]
    fn first_sixteen(text: &[u8]) -> Option<u128> {
        text.first_chunk().copied().map(u128::from_le_bytes)
    }
}

impl Unit for u16 {}
