//! JSON for a small message of plain data, written straight from V8's heap. Most of what `JSON.stringify` costs for
//! such a message is the call, and the string that it makes only to have it copied.

use rondo_engine::plain::{Plain, Record, Still, Text};
use v8::ValueViewData;

/// V8 is as quick on more, and this bounds the work that is lost by giving up.
pub const LONGEST: usize = 2048;
const DEEPEST: usize = 16;

static STANDS_FOR_ITSELF: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], b' ');
    while byte.is_ascii() {
        table[byte as usize] = byte != b'"' && byte != b'\\';
        byte += 1;
    }
    table
};

/// Each method gives `None` to leave the message to `JSON.stringify`.
pub struct Writer<'a> {
    room: &'a mut [u8; LONGEST],
    length: usize,
    object_prototype: usize,
    array_prototype: usize,
}

impl<'a> Writer<'a> {
    /// The two prototypes are known to offer no `toJSON`. Gives the length.
    pub fn write(room: &'a mut [u8; LONGEST], [message, object, array]: [Still; 3]) -> Option<usize> {
        let mut this = Self { room, length: 0, object_prototype: object.identity(), array_prototype: array.identity() };
        this.value(message, message.plain()?, 0).map(|()| this.length)
    }

    #[inline(always)]
    fn value(&mut self, value: Still, plain: Plain, depth: usize) -> Option<()> {
        let may_enter = |prototype| depth < DEEPEST && value.prototype() == Some(prototype);
        match plain {
            Plain::Undefined | Plain::Null => self.put("null"),
            Plain::Boolean(it) => self.put(if it { "true" } else { "false" }),
            Plain::Integer(it) => self.put(itoa::Buffer::new().format(it)),
            Plain::Number(it) => self.number(it),
            Plain::Text(it) => self.text(it),
            Plain::List(items) if may_enter(self.array_prototype) => self.list(items, depth + 1),
            Plain::Numbers(items) if may_enter(self.array_prototype) => self.numbers(items),
            Plain::Record(record) if may_enter(self.object_prototype) => self.record(record, depth + 1),
            _ => None,
        }
    }

    fn list(&mut self, items: &[Still], depth: usize) -> Option<()> {
        self.put("[")?;
        for item in items {
            self.value(*item, item.plain()?, depth)?;
            self.put(",")?;
        }
        self.close("]")
    }

    fn numbers(&mut self, items: &[f64]) -> Option<()> {
        self.put("[")?;
        items.iter().try_for_each(|item| self.number(*item).and_then(|()| self.put(",")))?;
        self.close("]")
    }

    fn record(&mut self, record: Record, depth: usize) -> Option<()> {
        self.put("{")?;
        for field in record.fields() {
            let (key, value) = field?;
            let plain = value.plain()?;
            if !matches!(plain, Plain::Undefined) {
                self.text(key)?;
                self.put(":")?;
                self.value(value, plain, depth)?;
                self.put(",")?;
            }
        }
        self.close("}")
    }

    /// The bracket takes the place of the last comma.
    #[inline(always)]
    fn close(&mut self, bracket: &str) -> Option<()> {
        self.length -= usize::from(self.room[self.length - 1] == b',');
        self.put(bracket)
    }

    #[inline(always)]
    fn put(&mut self, text: &str) -> Option<()> {
        self.room.get_mut(self.length..self.length + text.len())?.copy_from_slice(text.as_bytes());
        self.length += text.len();
        Some(())
    }

    fn number(&mut self, number: f64) -> Option<()> {
        let mut digits = dragonbox_ecma::Buffer::new();
        self.put(if number.is_finite() { digits.format(number) } else { "null" })
    }

    #[inline(always)]
    fn text(&mut self, text: Text) -> Option<()> {
        self.put("\"")?;
        self.copy(text).or_else(|| self.escape(text, 0))?;
        self.put("\"")
    }

    /// For most strings: those in one piece, of ASCII that needs no escape.
    #[inline(always)]
    fn copy(&mut self, text: Text) -> Option<()> {
        let ValueViewData::OneByte(bytes) = text.flat()? else { return None };
        for (place, byte) in self.room.get_mut(self.length..self.length + bytes.len())?.iter_mut().zip(bytes) {
            *place = STANDS_FOR_ITSELF[usize::from(*byte)].then_some(*byte)?;
        }
        self.length += bytes.len();
        Some(())
    }

    fn escape(&mut self, text: Text, depth: usize) -> Option<()> {
        let room = LONGEST - self.length;
        match text.flat() {
            Some(ValueViewData::OneByte(bytes)) if bytes.len() <= room => {
                bytes.iter().try_for_each(|byte| self.character(char::from(*byte)))
            }
            Some(ValueViewData::TwoByte(units)) if units.len() <= room => {
                char::decode_utf16(units.iter().copied()).try_for_each(|it| self.character(it.ok()?))
            }
            None if depth < DEEPEST => {
                text.halves()?.into_iter().try_for_each(|half| self.copy(half).or_else(|| self.escape(half, depth + 1)))
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn character(&mut self, character: char) -> Option<()> {
        if STANDS_FOR_ITSELF.get(character as usize) != Some(&true) {
            return self.other_character(character);
        }
        *self.room.get_mut(self.length)? = character as u8;
        self.length += 1;
        Some(())
    }

    fn other_character(&mut self, character: char) -> Option<()> {
        match character {
            '"' => self.put("\\\""),
            '\\' => self.put("\\\\"),
            '\n' => self.put("\\n"),
            ..' ' => None,
            _ => self.put(character.encode_utf8(&mut [0; 4])),
        }
    }
}
