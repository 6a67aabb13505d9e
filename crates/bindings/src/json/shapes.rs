//! The sequences of keys that a program's JSON keeps having, as a trie that predicts each next key.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use rustc_hash::FxHasher;
use wide::u8x16;

use super::unit::{BLOCK, Unit};

/// A shape is worth compiling once it has been seen this often, and a long object counts for more.
const SIGHTINGS: u32 = 32;
const LENGTH_PER_SIGHTING: usize = 2048;
const CANDIDATES: usize = 256;
/// What peers can make a thread keep is bounded. Later shapes are left to V8.
const MOST_SHAPES: usize = 512;
const MOST_NODES: usize = 8192;
const LONGEST_KEY: usize = 64;
pub const MOST_KEYS: usize = 100;

pub type NodeId = usize;
pub const ROOT: NodeId = 0;

/// What last came between a value and the one before it, or the opening brace: a key with its punctuation and blanks.
#[derive(Clone, Copy, Default)]
pub struct Lead {
    bytes: [u8x16; 2],
    /// 0 until one is learnt that fits.
    length: usize,
}

impl Lead {
    /// The place after it, if the text has it at `at`.
    #[inline(always)]
    pub fn skip<U: Unit>(&self, text: &[U], at: usize) -> Option<usize> {
        let [first, second] = (self.length > 0).then(|| Self::blocks(text, at))??;
        let same = first.simd_eq(self.bytes[0]).to_bitmask() | second.simd_eq(self.bytes[1]).to_bitmask() << BLOCK;
        (self.length <= same.trailing_ones() as usize).then_some(at + self.length)
    }

    /// `span` is ASCII.
    #[inline(always)]
    pub fn learn<U: Unit>(&mut self, text: &[U], span: Range<usize>) {
        if span.len() <= 2 * BLOCK
            && let Some(bytes) = Self::blocks(text, span.start)
        {
            *self = Self { bytes, length: span.len() };
        }
    }

    #[inline(always)]
    fn blocks<U: Unit>(text: &[U], at: usize) -> Option<[u8x16; 2]> {
        Some(text.get(at..at + 2 * BLOCK)?.as_chunks().0.first_chunk()?.map(U::narrowed))
    }
}

#[derive(Clone, Default)]
pub struct Node {
    pub lead: Lead,
    /// With its closing quote.
    key: Box<[u8]>,
    /// Its first 16 bytes, and which bits of them it has.
    start: u128,
    mask: u128,
    parent: NodeId,
    depth: usize,
    children: Vec<NodeId>,
    /// The key that came after this one last time, and the first key within its value. [`ROOT`] for none.
    pub next: NodeId,
    pub inner: NodeId,
    /// The shape of an object that ends here.
    pub shape: Option<u32>,
}

impl Node {
    fn new(key: Box<[u8]>, parent: NodeId, depth: usize) -> Self {
        let push = |(start, mask): (u128, u128), &byte: &u8| (start << 8 | u128::from(byte), mask << 8 | 0xff);
        let (start, mask) = key.iter().take(16).rev().fold((0, 0), push);
        Self { key, start, mask, parent, depth, ..Self::default() }
    }

    #[inline(always)]
    fn begins<U: Unit>(&self, text: &[U]) -> bool {
        match U::first_sixteen(text) {
            Some(start) if start & self.mask != self.start => false,
            Some(_) if self.key.len() <= 16 => true,
            _ => U::begins_with(text, &self.key),
        }
    }
}

#[derive(Clone)]
pub struct Shapes {
    pub nodes: Vec<Node>,
    /// The last node of each shape.
    ends: Vec<NodeId>,
    /// Hashes and their sightings. Objects that serve as maps only pass through here.
    candidates: Box<[(u32, u32); CANDIDATES]>,
}

impl Default for Shapes {
    fn default() -> Self {
        let root = Node { shape: Some(0), ..Node::default() };
        Self { nodes: vec![root], ends: vec![ROOT], candidates: Box::new([(0, 0); CANDIDATES]) }
    }
}

impl Shapes {
    /// The child of `parent` whose key `text` begins with, and that key's length with its closing quote.
    #[inline(always)]
    pub fn follow<U: Unit>(&self, parent: NodeId, guess: NodeId, text: &[U]) -> Option<(NodeId, usize)> {
        let child = if guess != ROOT && self.nodes[guess].begins(text) { guess } else { self.search(parent, text)? };
        Some((child, self.nodes[child].key.len()))
    }

    #[inline(never)]
    fn search<U: Unit>(&self, parent: NodeId, text: &[U]) -> Option<NodeId> {
        self.nodes[parent].children.iter().copied().find(|&child| self.nodes[child].begins(text))
    }

    /// Counts an object of no known shape: its keys lead to `known`, and `keys`, with their closing quotes, follow.
    /// Gives its shape, if this is the sighting that makes one.
    pub fn sight<'a, U: Unit + 'a>(
        &mut self,
        known: NodeId,
        keys: impl ExactSizeIterator<Item = &'a [U]> + Clone,
        length: usize,
    ) -> Option<u32> {
        let is_full = self.ends.len() == MOST_SHAPES || self.nodes.len() >= MOST_NODES;
        if is_full || self.nodes[known].depth + keys.len() > MOST_KEYS {
            return None;
        }
        let mut hasher = FxHasher::with_seed(known);
        keys.clone().for_each(|key| key.hash(&mut hasher));
        let hash = hasher.finish();
        let (check, (resident, sightings)) = ((hash >> 32) as u32, &mut self.candidates[hash as usize % CANDIDATES]);
        // No sighting is enough alone, since keys may be data.
        let weight = (length.div_ceil(LENGTH_PER_SIGHTING) as u32).min(SIGHTINGS / 2);
        if *resident != check && *sightings < weight {
            (*resident, *sightings) = (check, 0);
        }
        *sightings = if *resident == check { *sightings + weight } else { *sightings - weight };
        if *sightings < SIGHTINGS {
            return None;
        }
        *sightings = 0;
        keys.map(plain_key).collect::<Option<_>>().map(|keys| self.add(known, keys))
    }

    fn add(&mut self, known: NodeId, keys: Vec<Box<[u8]>>) -> u32 {
        let end = keys.into_iter().fold(known, |parent, key| {
            self.search(parent, &key).unwrap_or_else(|| {
                let child = self.nodes.len();
                self.nodes[parent].children.push(child);
                self.nodes.push(Node::new(key, parent, self.nodes[parent].depth + 1));
                child
            })
        });
        *self.nodes[end].shape.get_or_insert_with(|| {
            self.ends.push(end);
            self.ends.len() as u32 - 1
        })
    }

    pub fn keys_of(&self, shape: u32) -> Vec<String> {
        let path = std::iter::successors(self.ends.get(shape as usize).copied(), |&id| Some(self.nodes[id].parent));
        let keys = path.take_while(|&id| id != ROOT).map(|id| &self.nodes[id].key);
        let mut keys: Vec<_> = keys.map(|key| String::from_utf8_lossy(&key[..key.len() - 1]).into_owned()).collect();
        keys.reverse();
        keys
    }
}

/// A key that means the same in an object literal, where `__proto__` would not.
fn plain_key<U: Unit>(key: &[U]) -> Option<Box<[u8]>> {
    let plain = |&unit: &U| u8::try_from(unit.into()).ok().filter(|&byte| byte.is_ascii() && byte != b'\\');
    let is_allowed = key.len() <= LONGEST_KEY && !U::begins_with(key, b"__proto__\"");
    is_allowed.then(|| key.iter().map(plain).collect())?
}
