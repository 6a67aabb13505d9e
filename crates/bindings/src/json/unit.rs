//! What differs between V8's two kinds of string.

use wide::{u8x16, u16x8};

/// How many units are looked at together.
pub const BLOCK: usize = 16;

pub trait Unit: Copy + From<u8> + Into<u16> + TryFrom<u16> + std::hash::Hash {
    /// Units beyond a byte become bytes that mean nothing in JSON.
    fn narrowed(block: [Self; BLOCK]) -> u8x16;

    #[inline]
    fn begins_with(text: &[Self], ascii: &[u8]) -> bool {
        text.len() >= ascii.len() && ascii.iter().zip(text).all(|(&byte, &unit)| unit.into() == u16::from(byte))
    }

    /// The first 16 characters as one number, to compare with ASCII.
    #[inline(always)]
    fn first_sixteen(text: &[Self]) -> Option<u128> {
        text.first_chunk().map(|block| u128::from_le_bytes(Self::narrowed(*block).to_array()))
    }
}

impl Unit for u8 {
    #[inline(always)]
    fn narrowed(block: [u8; BLOCK]) -> u8x16 {
        block.into()
    }
}

impl Unit for u16 {
    #[inline(always)]
    fn narrowed(block: [u16; BLOCK]) -> u8x16 {
        let halves: [u16x8; 2] = bytemuck::cast(block);
        let [first, second] = halves.map(|half| bytemuck::cast(half.min(u16x8::splat(0xff))));
        u8x16::narrow_i16x8(first, second)
    }
}

/// 0 at the end, and for what is not Latin-1.
#[inline(always)]
pub fn byte_at<U: Unit>(text: &[U], at: usize) -> u8 {
    text.get(at).map_or(0, |&unit| u8::try_from(unit.into()).unwrap_or(0))
}

/// Lends `take` the units from `at`, and zeros for any beyond the end.
#[inline(always)]
pub fn with_block<U: Unit, T>(text: &[U], at: usize, take: impl FnOnce(&[U; BLOCK]) -> T) -> T {
    #[inline(never)]
    fn padded<U: Unit>(rest: &[U]) -> [U; BLOCK] {
        let mut block = [0.into(); BLOCK];
        block.iter_mut().zip(rest).for_each(|(place, unit)| *place = *unit);
        block
    }
    let (rest, last) = (text.get(at..).unwrap_or_default(), &mut None);
    take(rest.first_chunk().unwrap_or_else(|| last.insert(padded(rest))))
}

/// The places of quotes, backslashes and control characters. Every place beyond the end counts as one.
pub struct Specials<'a, U> {
    text: &'a [U],
    block: usize,
    marks: u32,
}

impl<'a, U: Unit> Specials<'a, U> {
    #[inline(always)]
    pub fn new(text: &'a [U], from: usize) -> Self {
        Self { text, block: from, marks: with_block(text, from, Self::marks) }
    }

    #[inline(always)]
    pub fn marks(block: &[U; BLOCK]) -> u32 {
        let bytes = U::narrowed(*block);
        let is = |byte| bytes.simd_eq(u8x16::splat(byte));
        (is(b'"') | is(b'\\') | bytes.min(u8x16::splat(0x1f)).simd_eq(bytes)).to_bitmask()
    }

    /// The next that is not before `from`.
    #[inline(always)]
    pub fn next(&mut self, from: usize) -> usize {
        loop {
            while self.marks == 0 {
                self.block += BLOCK;
                self.marks = with_block(self.text, self.block, Self::marks);
            }
            let place = self.block + self.marks.trailing_zeros() as usize;
            self.marks &= self.marks - 1;
            if place >= from {
                return place;
            }
        }
    }
}
