//! Writes plain data in the format of V8's serializer, which takes several times longer over it.

use rondo_engine::plain::{Plain, Still, Text, with_still};
use rondo_engine::{Value, binding};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use v8::ValueViewData::{OneByte, TwoByte};

/// The version of the format, as in V8's `value-serializer.cc`, which also has the tags. Newer readers accept it.
pub const HEADER: [u8; 2] = [0xff, 15];
/// What is deeper is left to V8, which watches the stack.
pub const MOST_DEPTH: u32 = 48;
/// How many objects a table holds before it first grows.
const FIRST_ROOM: usize = 28;

struct Writer {
    bytes: Vec<u8>,
    /// The reader numbers objects in the order in which it meets them.
    met: FxHashMap<usize, usize>,
}

/// `None` if any part of the value is not plain.
pub fn write([value]: [Still; 1]) -> Option<Vec<u8>> {
    let met = FxHashMap::with_capacity_and_hasher(FIRST_ROOM, FxBuildHasher);
    let mut writer = Writer { bytes: Vec::with_capacity(128), met };
    writer.bytes.extend(HEADER);
    writer.value(value, 0).map(|()| writer.bytes)
}

#[binding]
pub fn write_plain(value: Value) -> Option<Vec<u8>> {
    with_still([value], write)
}

/// A guess from the first item, which spares a table of the objects met most of its growing.
fn objects_in(items: &[Still]) -> usize {
    const FEW: usize = 16;
    let holds_objects = items.len() > FEW && matches!(items[0].plain(), Some(Plain::Record(_) | Plain::List(_)));
    if holds_objects { items.len() * 2 } else { 0 }
}

fn is_tree(value: Still, depth: u32, met: &mut FxHashSet<usize>) -> bool {
    let mut is_new = || depth < MOST_DEPTH && met.insert(value.identity());
    match value.plain() {
        Some(Plain::Numbers(_) | Plain::Date(_)) => is_new(),
        Some(Plain::List(items)) => {
            is_new() && {
                met.reserve(objects_in(items));
                items.iter().all(|&item| is_tree(item, depth + 1, met))
            }
        }
        Some(Plain::Record(record)) => {
            is_new() && record.fields().all(|field| field.is_some_and(|(_, item)| is_tree(item, depth + 1, met)))
        }
        other => other.is_some(),
    }
}

/// Whether it is plain data in which no object is met twice, which a script can copy without writing it out.
#[binding(fast)]
pub fn is_plain_tree(value: Value) -> bool {
    with_still([value], |[value]| {
        is_tree(value, 0, &mut FxHashSet::with_capacity_and_hasher(FIRST_ROOM, FxBuildHasher))
    })
}

impl Writer {
    #[inline(always)]
    fn tagged(&mut self, tag: u8, count: usize) {
        self.bytes.push(tag);
        self.count(count);
    }

    #[inline(always)]
    fn count(&mut self, mut count: usize) {
        while count >= 0x80 {
            self.bytes.push(count as u8 | 0x80);
            count >>= 7;
        }
        self.bytes.push(count as u8);
    }

    fn number(&mut self, tag: u8, number: f64) {
        self.bytes.push(tag);
        self.bytes.extend(number.to_ne_bytes());
    }

    #[inline(always)]
    fn text(&mut self, text: Text) -> Option<()> {
        match text.flat() {
            Some(OneByte(units)) => {
                self.tagged(b'"', units.len());
                self.bytes.extend_from_slice(units);
            }
            Some(whole) => self.pieces(&[whole]),
            None => self.pieces(&pieces_of(text)?),
        }
        Some(())
    }

    fn pieces(&mut self, pieces: &[v8::ValueViewData]) {
        let (length, is_wide) = pieces.iter().fold((0, false), |(length, is_wide), piece| match piece {
            OneByte(units) => (length + units.len(), is_wide),
            TwoByte(units) => (length + units.len(), true),
        });
        // V8 pads with a zero, so that wide characters start at an even offset.
        let count_length = (length * 2).checked_ilog2().unwrap_or(0) as usize / 7 + 1;
        self.bytes.extend((is_wide && (self.bytes.len() + count_length).is_multiple_of(2)).then_some(0));
        self.tagged(if is_wide { b'c' } else { b'"' }, length << usize::from(is_wide));
        for piece in pieces {
            match piece {
                OneByte(units) if !is_wide => self.bytes.extend_from_slice(units),
                OneByte(units) => self.bytes.extend(units.iter().flat_map(|&unit| u16::from(unit).to_ne_bytes())),
                TwoByte(units) => self.bytes.extend_from_slice(bytemuck::cast_slice(units)),
            }
        }
    }

    /// Refers to an object that was written before, and returns whether it was.
    fn refer_back(&mut self, object: Still) -> bool {
        let next = self.met.len();
        let number = *self.met.entry(object.identity()).or_insert(next);
        if number != next {
            self.tagged(b'^', number);
        }
        number != next
    }

    fn list<T: Copy>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, T) -> Option<()>) -> Option<()> {
        self.tagged(b'A', items.len());
        items.iter().try_for_each(|&item| write(self, item))?;
        self.tagged(b'$', 0);
        self.count(items.len());
        Some(())
    }

    fn value(&mut self, value: Still, depth: u32) -> Option<()> {
        match value.plain().filter(|_| depth < MOST_DEPTH)? {
            Plain::Undefined => self.bytes.push(b'_'),
            Plain::Null => self.bytes.push(b'0'),
            Plain::Boolean(is_true) => self.bytes.push(if is_true { b'T' } else { b'F' }),
            Plain::Integer(integer) => self.tagged(b'I', (integer << 1 ^ integer >> 31) as u32 as usize),
            Plain::Number(number) => self.number(b'N', number),
            Plain::Text(text) => self.text(text)?,
            _ if self.refer_back(value) => {}
            Plain::Date(time) => self.number(b'D', time),
            Plain::List(items) => {
                self.met.reserve(objects_in(items));
                self.list(items, |writer, item| writer.value(item, depth + 1))?
            }
            Plain::Numbers(items) => {
                self.list(items, |writer, item| Some(item).map(|item| writer.number(b'N', item)))?
            }
            Plain::Record(record) => {
                self.bytes.push(b'o');
                for field in record.fields() {
                    let (key, value) = field?;
                    self.text(key)?;
                    self.value(value, depth + 1)?;
                }
                self.tagged(b'{', record.fields().len());
            }
        }
        Some(())
    }
}

/// A string of more pieces is better flattened, once and for all, by V8.
const MOST_PIECES: usize = 64;

fn pieces_of(text: Text) -> Option<Vec<v8::ValueViewData>> {
    let (mut pieces, mut waiting) = (Vec::new(), vec![text]);
    while let Some(part) = waiting.pop() {
        match part.flat() {
            Some(piece) => pieces.push(piece),
            None => waiting.extend(part.halves().filter(|_| pieces.len() + waiting.len() < MOST_PIECES)?.iter().rev()),
        }
    }
    Some(pieces)
}
