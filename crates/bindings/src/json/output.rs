//! The bytes of JSON that is being written, and the escaping of its strings.
//!
//! Each method takes the place to write at and gives the place after what it wrote, which keeps that in a register.

use rondo_engine::plain::MARGIN;
use wide::i8x16;

/// Nothing can interrupt the writing, so V8 gets what is longer.
const LONGEST: usize = 64 << 20;
const LONGEST_KEPT: usize = 1 << 20;
const FIRST_ROOM: usize = 4096;
const BLOCK: usize = MARGIN;

/// What to write for a byte, and in the last place how many bytes that is.
type Spellings = [[u8; 8]; 256];

static FOR_LATIN1: Spellings = spellings(true);
static FOR_UTF8: Spellings = spellings(false);

const fn spellings(is_latin1: bool) -> Spellings {
    const fn escaped(letter: u8) -> [u8; 8] {
        [b'\\', letter, 0, 0, 0, 0, 0, 2]
    }
    let (mut table, mut index) = ([[0; 8]; 256], 0);
    while index < table.len() {
        table[index] = match index as u8 {
            byte @ (b'"' | b'\\') => escaped(byte),
            byte @ (8..=10 | 12 | 13) => escaped(b"btn fr"[byte as usize - 8]),
            byte @ ..b' ' => [b'\\', b'u', b'0', b'0', b'0' + byte / 16, b"0123456789abcdef"[index % 16], 0, 6],
            byte @ 0x80.. if is_latin1 => [0xc0 | byte >> 6, byte & 0xbf, 0, 0, 0, 0, 0, 2],
            byte => [byte, 0, 0, 0, 0, 0, 0, 1],
        };
        index += 1;
    }
    table
}

/// UTF-8. A write may leave rubbish after its end.
pub struct Output {
    room: Vec<u8>,
    pub length: usize,
    pub is_ascii: bool,
}

impl Output {
    pub const EMPTY: Self = Self { room: Vec::new(), length: 0, is_ascii: true };

    #[inline]
    pub fn reset(&mut self) {
        self.is_ascii = true;
        if self.room.len() > LONGEST_KEPT {
            self.room = Vec::new();
        }
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.room[..self.length]
    }

    #[inline(always)]
    pub fn window(&mut self, at: usize, size: usize) -> Option<&mut [u8]> {
        if at + size > self.room.len() {
            self.grow(at + size)?;
        }
        self.room.get_mut(at..at + size)
    }

    #[cold]
    fn grow(&mut self, needed: usize) -> Option<()> {
        (needed <= LONGEST).then(|| self.room.resize(needed + FIRST_ROOM + needed / 8, 0))
    }

    #[inline(always)]
    pub fn put(&mut self, at: usize, bytes: &[u8]) -> Option<usize> {
        self.window(at, bytes.len())?.copy_from_slice(bytes);
        Some(at + bytes.len())
    }

    /// For digits that were just written, which a wider copy would have to wait for.
    #[inline(always)]
    pub fn put_few(&mut self, at: usize, text: &str) -> Option<usize> {
        Some(at + rondo_engine::copy_what_fits(text.as_bytes(), self.window(at, text.len())?))
    }

    /// A quote, the text and `end`, if the text is short ASCII that needs no escape. It is Latin-1 after a margin.
    #[inline(always)]
    pub fn put_simple(&mut self, at: usize, text: &[u8], end: &[u8; 2]) -> Option<usize> {
        let length = Some(text.len() - MARGIN).filter(|length| (1..=BLOCK).contains(length))?;
        let block = Block::last(text, length).filter(|block| block.special(true) == 0)?;
        let window = self.window(at, BLOCK + 3)?;
        window[0] = b'"';
        window[1..][..BLOCK].copy_from_slice(&block.bytes());
        window[1 + length..][..2].copy_from_slice(end);
        Some(at + length + 2)
    }

    /// The text follows a margin, and is Latin-1 or UTF-8.
    #[inline(always)]
    pub fn escape(&mut self, mut at: usize, text: &[u8], is_latin1: bool) -> Option<usize> {
        let (blocks, rest) = text.get(MARGIN..)?.as_chunks();
        for whole in blocks {
            at = self.put_block(at, Block { read: *whole, unused: 0 }, is_latin1)?;
        }
        if rest.is_empty() { Some(at) } else { self.put_block(at, Block::last(text, rest.len())?, is_latin1) }
    }

    #[inline(always)]
    fn put_block(&mut self, at: usize, block: Block, is_latin1: bool) -> Option<usize> {
        if block.special(is_latin1) == 0 {
            return self.put(at, &block.bytes()).map(|end| end - block.unused);
        }
        self.is_ascii &= block.vector().to_bitmask() >> block.unused == 0;
        let spellings = if is_latin1 { &FOR_LATIN1 } else { &FOR_UTF8 };
        // Any count that fits a byte is within this window, so no write needs a check.
        let window = self.window(at, 256 + 8)?;
        let mut count = 0;
        for byte in &block.read[block.unused..] {
            let spelling = &spellings[usize::from(*byte)];
            window[usize::from(count)..][..8].copy_from_slice(spelling);
            count = spelling[7].wrapping_add(count);
        }
        Some(at + usize::from(count))
    }
}

/// As much of a text as one vector holds. Its last piece is read from the end, with `unused` bytes before it.
#[derive(Clone, Copy)]
struct Block {
    read: [u8; BLOCK],
    unused: usize,
}

impl Block {
    #[inline(always)]
    fn last(text: &[u8], length: usize) -> Option<Self> {
        text.last_chunk().map(|read| Self { read: *read, unused: BLOCK - length })
    }

    #[inline(always)]
    fn vector(self) -> i8x16 {
        bytemuck::cast(self.read)
    }

    #[inline(always)]
    fn bytes(self) -> [u8; BLOCK] {
        (u128::from_le_bytes(self.read) >> (self.unused * 8)).to_le_bytes()
    }

    /// A bit for each byte that cannot be copied as it is.
    #[inline(always)]
    fn special(self, is_latin1: bool) -> u32 {
        let (vector, all) = (self.vector(), |byte: u8| i8x16::splat(byte as i8));
        // Bytes beyond ASCII are negative.
        let marks = (vector.simd_eq(all(b'"')) | vector.simd_eq(all(b'\\')) | vector.simd_lt(all(b' '))).to_bitmask();
        (if is_latin1 { marks } else { marks & !vector.to_bitmask() }) >> self.unused
    }
}
