//! Lays JSON out as a tape: a word for each value, containers first. `lib/internal/json/build.ts` reads it.

use std::ops::Range;

use super::escapes::skip_string;
use super::number::{Number, read_number, read_small_integer};
use super::shapes::{MOST_KEYS, NodeId, ROOT, Shapes};
use super::unit::{Specials, Unit, byte_at, with_block};

/// The inside of each string that is long or has an escape, and whether it has one.
pub type Spans = Vec<(Range<usize>, bool)>;

/// The low three bits of a word. The rest is described here.
#[derive(Clone, Copy)]
enum Tag {
    /// The number.
    SmallInteger,
    /// Where it starts, then four bits of length.
    ShortString,
    /// Its shape. The values follow.
    Object,
    /// Its index among the [`Spans`].
    LongString,
    /// Its length, then two bits: 0 if all items are integers, 1 if numbers, and more otherwise. The items follow.
    Array,
    /// Its index among the numbers.
    Number,
    /// Where a value starts that V8 is to parse. The next word is where it ends.
    Other,
    /// 0 to 2 for `null`, `true` and `false`; 3 for the integer in the next word.
    Constant,
}

const WIDE_INTEGER: i32 = word(Tag::Constant, 3);

/// A place in the text must fit a short string's word.
const LONGEST_TEXT: usize = 1 << 24;
/// V8 is the quicker at longer arrays of numbers.
const FEW_NUMBERS: usize = 16;
/// And at any array that has this many items and nothing within them.
const MOST_PRIMITIVES: usize = 4096;
const DEEPEST: usize = 32;
/// V8 copies a slice of up to this length. A longer one would point into the text.
const LONGEST_COPIED: usize = 12;

/// How much has been written.
#[derive(Clone, Copy, Default)]
struct Extent {
    words: usize,
    numbers: usize,
    /// How much of the text is left to V8, or is no gain.
    others: usize,
}

/// Each step takes a place in the text and gives the place after what it read, or `None` to leave the text to V8.
pub struct Scanner<'a, U> {
    text: &'a [U],
    tape: &'a mut [i32],
    numbers: &'a mut [f64],
    strings: &'a mut Spans,
    written: Extent,
    shapes: &'a mut Shapes,
    /// The keys of the open objects that have left the trie.
    strange_keys: Vec<Range<usize>>,
}

impl<'a, U: Unit> Scanner<'a, U> {
    pub fn new(
        text: &'a [U],
        tape: &'a mut [i32],
        numbers: &'a mut [f64],
        shapes: &'a mut Shapes,
        strings: &'a mut Spans,
    ) -> Self {
        let (written, strange_keys) = Default::default();
        Self { text, tape, numbers, strings, written, shapes, strange_keys }
    }

    /// Escapes are not checked.
    pub fn run(mut self) -> Option<()> {
        if self.text.len() > LONGEST_TEXT {
            return None;
        }
        let end = self.value(0, ROOT, 0)?;
        let is_whole = token(self.text, end).1 == self.text.len();
        (is_whole && self.written.others * 2 <= self.text.len()).then_some(())
    }

    #[inline(always)]
    fn write(&mut self, word: i32) -> Option<()> {
        *self.tape.get_mut(self.written.words)? = word;
        self.written.words += 1;
        Some(())
    }

    /// `owner` is the key that this value, or an array around it, belongs to.
    #[inline(always)]
    fn value(&mut self, at: usize, owner: NodeId, depth: usize) -> Option<usize> {
        match token(self.text, at) {
            (b'"', at) => self.string(at + 1),
            (b'-' | b'0'..=b'9', at) => self.number(at),
            (b'{', at) if depth < DEEPEST => self.object(at, owner, depth + 1),
            (b'[', at) if depth < DEEPEST => self.array(at, owner, depth + 1),
            (_, at) => self.constant(at),
        }
    }

    fn constant(&mut self, at: usize) -> Option<usize> {
        let (names, rest) = (["null", "true", "false"], self.text.get(at..)?);
        let index = names.iter().position(|name| U::begins_with(rest, name.as_bytes()))?;
        self.write(word(Tag::Constant, index)).map(|()| at + names[index].len())
    }

    #[inline(always)]
    fn string(&mut self, start: usize) -> Option<usize> {
        let length = with_block(self.text, start, Specials::marks).trailing_zeros() as usize;
        if length > LONGEST_COPIED || byte_at(self.text, start + length) != b'"' {
            return self.long_string(start);
        }
        self.write(word(Tag::ShortString, start << 4 | length)).map(|()| start + length + 1)
    }

    #[inline(never)]
    fn long_string(&mut self, start: usize) -> Option<usize> {
        let special = Specials::new(self.text, start).next(start);
        let has_escape = byte_at(self.text, special) != b'"';
        let end = if has_escape { skip_string(self.text, special)? - 1 } else { special };
        self.write(word(Tag::LongString, self.strings.len()))?;
        self.strings.push((start..end, has_escape));
        Some(end + 1)
    }

    /// Takes back what was written for a value.
    #[inline(never)]
    fn leave_to_v8(&mut self, value: Range<usize>, before: Extent) -> Option<usize> {
        self.strings.truncate(self.strings.partition_point(|(span, _)| span.start < value.start));
        self.written = Extent { others: before.others + value.len(), ..before };
        self.write(word(Tag::Other, value.start))?;
        self.write(value.end as i32).map(|()| value.end)
    }

    #[inline(always)]
    fn number(&mut self, at: usize) -> Option<usize> {
        match read_small_integer(self.text, at) {
            Some((small, end)) => self.write(word(Tag::SmallInteger, small)).map(|()| end),
            None => self.any_number(at),
        }
    }

    #[inline(never)]
    fn any_number(&mut self, at: usize) -> Option<usize> {
        let (number, end) = read_number(self.text, at)?;
        match number {
            Number::Integer(small) if small << 3 >> 3 == small => self.write(small << 3 | Tag::SmallInteger as i32)?,
            Number::Integer(wide) => self.write(WIDE_INTEGER).and_then(|()| self.write(wide))?,
            Number::Double(double) => {
                *self.numbers.get_mut(self.written.numbers)? = double;
                self.write(word(Tag::Number, self.written.numbers))?;
                self.written.numbers += 1;
            }
        }
        Some(end)
    }

    #[inline(never)]
    fn array(&mut self, start: usize, owner: NodeId, depth: usize) -> Option<usize> {
        let before = self.written;
        self.write(0)?;
        let (mut length, mut kind) = (0, 0);
        let (mut byte, mut at) = token(self.text, start + 1);
        while byte != b']' {
            if length > 0 {
                at = (byte == b',').then_some(at + 1)?;
            }
            let place = self.written.words;
            (byte, at) = token(self.text, self.value(at, owner, depth)?);
            kind |= match self.tape[place] {
                item if item & 7 == Tag::SmallInteger as i32 || item == WIDE_INTEGER => 0,
                item if item & 7 == Tag::Number as i32 => 1,
                _ => 2,
            };
            length += 1;
            if length == MOST_PRIMITIVES && self.written.words - before.words <= 1 + length {
                return None;
            }
        }
        if kind < 2 && length > FEW_NUMBERS {
            self.written.others += at - start;
        }
        self.tape[before.words] = word(Tag::Array, length << 2 | kind);
        Some(at + 1)
    }

    #[inline(never)]
    fn object(&mut self, start: usize, owner: NodeId, depth: usize) -> Option<usize> {
        let (text, before) = (self.text, self.written);
        self.write(0)?;
        let (mut node, mut guess) = (ROOT, self.shapes.nodes[owner].inner);
        let mut at = start + 1;
        let step = loop {
            if let Some(value) = self.shapes.nodes[guess].lead.skip(text, at) {
                (node, at) = (guess, value);
            } else {
                let step = next_key(text, at, node == ROOT)?;
                let Step::Key(key) = step else { break step };
                let Some((child, length)) = self.shapes.follow(node, guess, text.get(key..)?) else { break step };
                match node {
                    _ if child == guess => {}
                    ROOT => self.shapes.nodes[owner].inner = child,
                    _ => self.shapes.nodes[node].next = child,
                }
                let value = token(text, expect(text, key + length, b':')?).1;
                self.shapes.nodes[child].lead.learn(text, at..value);
                (node, at) = (child, value);
            }
            guess = self.shapes.nodes[node].next;
            at = self.value(at, node, depth)?;
        };
        let (end, shape) = match (step, self.shapes.nodes[node].shape) {
            (Step::End(end), Some(shape)) => (end, shape),
            _ => match self.strange_rest(start, step, node, depth)? {
                (end, Some(shape)) => (end, shape),
                (end, None) => return self.leave_to_v8(start..end, before),
            },
        };
        self.tape[before.words] = word(Tag::Object, shape as usize);
        Some(end)
    }

    /// Finishes an object whose keys are known only as far as `known`. Also gives its shape, if that is now learnt.
    #[inline(never)]
    fn strange_rest(
        &mut self,
        start: usize,
        mut step: Step,
        known: NodeId,
        depth: usize,
    ) -> Option<(usize, Option<u32>)> {
        let (text, first) = (self.text, self.strange_keys.len());
        let end = loop {
            match step {
                Step::End(end) => break end,
                // A table of many keys is often most of its text.
                Step::Key(_) if self.strange_keys.len() - first > MOST_KEYS => return None,
                Step::Key(start) => {
                    let end = skip_string(text, start)?;
                    self.strange_keys.push(start..end);
                    step = next_key(text, self.value(expect(text, end, b':')?, ROOT, depth)?, false)?;
                }
            }
        };
        let shape =
            self.shapes.sight(known, self.strange_keys[first..].iter().map(|span| &text[span.clone()]), end - start);
        self.strange_keys.truncate(first);
        Some((end, shape))
    }
}

const fn word(tag: Tag, rest: usize) -> i32 {
    (rest << 3) as i32 | tag as i32
}

/// The first byte that is not blank, and its place.
#[inline(always)]
fn token<U: Unit>(text: &[U], mut at: usize) -> (u8, usize) {
    loop {
        let byte = byte_at(text, at);
        if byte > b' ' || !matches!(byte, b' ' | b'\n' | b'\r' | b'\t') {
            return (byte, at);
        }
        at += 1;
    }
}

#[inline(always)]
fn expect<U: Unit>(text: &[U], at: usize, wanted: u8) -> Option<usize> {
    if byte_at(text, at) == wanted {
        return Some(at + 1);
    }
    let (byte, at) = token(text, at);
    (byte == wanted).then_some(at + 1)
}

/// The place after a key's opening quote, or after an object's end.
#[derive(Clone, Copy)]
enum Step {
    Key(usize),
    End(usize),
}

#[inline(always)]
fn next_key<U: Unit>(text: &[U], at: usize, is_first: bool) -> Option<Step> {
    match token(text, at) {
        (b'"', at) if is_first => Some(Step::Key(at + 1)),
        (b',', at) if !is_first => expect(text, at + 1, b'"').map(Step::Key),
        (b'}', at) => Some(Step::End(at + 1)),
        _ => None,
    }
}
