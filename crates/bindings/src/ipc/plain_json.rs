//! JSON for a small message of plain data, written straight from V8's heap. Most of what `JSON.stringify` costs for
//! such a message is the call, and the string that it makes only to have it copied.

use rondo_engine::plain::{Plain, Still, Text};
use v8::ValueViewData;

/// V8 is as quick on more, and this bounds the work that is lost by giving up. It also ends cycles.
const LONGEST: usize = 2048;
const DEEPEST: usize = 16;

pub struct Writer<'a> {
    pub json: &'a mut Vec<u8>,
    /// The identities of two prototypes that are known to offer no `toJSON`.
    pub object_prototype: usize,
    pub array_prototype: usize,
}

impl Writer<'_> {
    /// `None` leaves the message to `JSON.stringify`.
    pub fn value(&mut self, value: Still, depth: usize) -> Option<()> {
        if depth > DEEPEST || self.json.len() > LONGEST {
            return None;
        }
        match value.plain()? {
            Plain::Undefined | Plain::Null => self.put("null"),
            Plain::Boolean(it) => self.put(if it { "true" } else { "false" }),
            Plain::Integer(it) => self.put(itoa::Buffer::new().format(it)),
            Plain::Number(it) => self.number(it),
            Plain::Text(it) => self.text(it)?,
            Plain::List(items) if value.prototype()? == self.array_prototype => {
                self.enclose(*b"[]", items.iter(), |this, item| this.value(*item, depth + 1))?;
            }
            Plain::Numbers(items) if value.prototype()? == self.array_prototype && items.len() < LONGEST => {
                self.enclose(*b"[]", items.iter(), |this, item| {
                    this.number(*item);
                    Some(())
                })?;
            }
            Plain::Record(record) if value.prototype()? == self.object_prototype => {
                let is_left_out = |field: &Option<(Text, Still)>| field.is_some_and(|(_, value)| is_undefined(value));
                self.enclose(*b"{}", record.fields().filter(|field| !is_left_out(field)), |this, field| {
                    let (key, value) = field?;
                    this.text(key)?;
                    this.json.push(b':');
                    this.value(value, depth + 1)
                })?;
            }
            _ => return None,
        }
        Some(())
    }

    fn put(&mut self, text: &str) {
        self.json.extend_from_slice(text.as_bytes());
    }

    fn enclose<T>(
        &mut self,
        [opening, closing]: [u8; 2],
        items: impl Iterator<Item = T>,
        write: impl Fn(&mut Self, T) -> Option<()>,
    ) -> Option<()> {
        self.json.push(opening);
        for (index, item) in items.enumerate() {
            if index > 0 {
                self.json.push(b',');
            }
            write(self, item)?;
        }
        self.json.push(closing);
        Some(())
    }

    fn number(&mut self, number: f64) {
        let mut digits = dragonbox_ecma::Buffer::new();
        self.put(if number.is_finite() { digits.format(number) } else { "null" });
    }

    fn text(&mut self, text: Text) -> Option<()> {
        self.json.push(b'"');
        self.characters(text, 0)?;
        self.json.push(b'"');
        Some(())
    }

    fn characters(&mut self, text: Text, depth: usize) -> Option<()> {
        let room = LONGEST.checked_sub(self.json.len())?;
        let Some(characters) = text.flat() else {
            let halves = text.halves().filter(|_| depth < DEEPEST)?;
            return halves.into_iter().try_for_each(|half| self.characters(half, depth + 1));
        };
        match characters {
            ValueViewData::OneByte(bytes) if bytes.len() > room => return None,
            ValueViewData::TwoByte(units) if units.len() > room => return None,
            ValueViewData::OneByte(bytes) if bytes.iter().fold(true, |all, byte| all & stands_for_itself(*byte)) => {
                self.json.extend_from_slice(bytes);
            }
            ValueViewData::OneByte(bytes) => bytes.iter().try_for_each(|byte| self.character(char::from(*byte)))?,
            ValueViewData::TwoByte(units) => {
                char::decode_utf16(units.iter().copied()).try_for_each(|it| self.character(it.ok()?))?;
            }
        }
        Some(())
    }

    fn character(&mut self, character: char) -> Option<()> {
        match character {
            '"' => self.put("\\\""),
            '\\' => self.put("\\\\"),
            '\n' => self.put("\\n"),
            ..' ' => return None,
            _ => self.put(character.encode_utf8(&mut [0; 4])),
        }
        Some(())
    }
}

fn is_undefined(value: Still) -> bool {
    value.is_primitive() && matches!(value.plain(), Some(Plain::Undefined))
}

fn stands_for_itself(byte: u8) -> bool {
    (b' '..0x80).contains(&byte) & (byte != b'"') & (byte != b'\\')
}
