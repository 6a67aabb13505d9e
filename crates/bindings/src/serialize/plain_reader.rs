//! Reads plain data in the format of V8's serializer, several times quicker than V8 does.
//!
//! Nothing that it makes is seen until the end, so it may give up at any point and leave the whole to V8, which also
//! reports every fault.

use std::cell::Cell;

use rondo_engine::plain::{Plain, Still, with_still};
use rondo_engine::{IntoJs, Latin1, Null, Scope, Value, binding, from_utf16_bytes, moulds};

use super::plain::{HEADER, MOST_DEPTH};

/// Each value takes a handle until the end, and each collection visits them all.
const LONGEST: usize = 4 << 20;
/// With more, V8 keeps an object as a dictionary.
const MOST_KEYS: usize = 128;
const KEPT_ROOM: usize = 4096;

thread_local! {
    static SPARE_KEYS: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    /// V8 pads with zeros.
    #[inline]
    fn tag(&mut self) -> Option<u8> {
        loop {
            let tag = *self.0.split_off_first()?;
            if tag != 0 {
                return Some(tag);
            }
        }
    }

    #[inline]
    fn count(&mut self) -> Option<u32> {
        let mut count = 0;
        for shift in (0..32).step_by(7) {
            let byte = *self.0.split_off_first()?;
            count |= u32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(count);
            }
        }
        None
    }

    #[inline]
    fn counted(&mut self) -> Option<&'a [u8]> {
        let length = self.count()? as usize;
        self.0.split_off(..length)
    }

    fn number(&mut self) -> Option<f64> {
        Some(f64::from_ne_bytes(self.0.split_off(..8)?.try_into().ok()?))
    }

    #[inline]
    fn text<'s>(&mut self, scope: &mut Scope<'s, '_>, tag: u8) -> Option<Value<'s>> {
        match (tag, self.counted()?) {
            (b'"', latin1) => Latin1(latin1).into_js(scope).ok(),
            (b'c', wide) if wide.len().is_multiple_of(2) => from_utf16_bytes(scope, wide).ok(),
            _ => None,
        }
    }
}

struct Reader<'a, 's> {
    bytes: Bytes<'a>,
    /// The keys of the open objects, as they were written.
    keys: Vec<u8>,
    /// The values of the open objects and arrays.
    values: Vec<Value<'s>>,
    /// Objects by their numbers. One that is still open cannot be referred to.
    met: Vec<Option<Value<'s>>>,
}

/// The current context must be the main one.
pub fn read<'s>(scope: &mut Scope<'s, '_>, bytes: &[u8]) -> Option<Value<'s>> {
    let bytes = Bytes(bytes.strip_prefix(&HEADER).filter(|rest| rest.len() <= LONGEST)?);
    let (values, met) = (Vec::with_capacity(32), Vec::with_capacity(16));
    let mut reader = Reader { bytes, keys: SPARE_KEYS.take(), values, met };
    let value = reader.value(scope, 0).filter(|_| reader.bytes.0.is_empty());
    reader.keys.clear();
    reader.keys.shrink_to(KEPT_ROOM);
    SPARE_KEYS.set(reader.keys);
    value
}

#[binding]
pub fn read_plain<'s>(scope: &mut Scope<'s, '_>, bytes: &[u8]) -> Option<Value<'s>> {
    read(scope, bytes)
}

impl<'s> Reader<'_, 's> {
    #[inline(always)]
    fn value(&mut self, scope: &mut Scope<'s, '_>, depth: u32) -> Option<Value<'s>> {
        match self.bytes.tag()? {
            b'_' => ().into_js(scope).ok(),
            b'0' => Null.into_js(scope).ok(),
            tag @ (b'T' | b'F') => (tag == b'T').into_js(scope).ok(),
            b'I' => self.bytes.count().and_then(|bits| ((bits >> 1) as i32 ^ -(bits as i32 & 1)).into_js(scope).ok()),
            b'N' => self.bytes.number()?.into_js(scope).ok(),
            tag @ (b'"' | b'c') => self.bytes.text(scope, tag),
            b'^' => *self.met.get(self.bytes.count()? as usize)?,
            tag => self.object(scope, tag, depth + 1),
        }
    }

    fn object(&mut self, scope: &mut Scope<'s, '_>, tag: u8, depth: u32) -> Option<Value<'s>> {
        let (number, first_value) = (self.met.len(), self.values.len());
        self.met.push(None);
        self.met[number] = match tag {
            _ if depth > MOST_DEPTH => None,
            b'o' => self.record(scope, depth),
            b'A' => self.list(scope, depth),
            b'D' => v8::Date::new(scope, self.bytes.number()?).map(Into::into),
            _ => None,
        };
        self.values.truncate(first_value);
        self.met[number]
    }

    #[inline]
    fn list(&mut self, scope: &mut Scope<'s, '_>, depth: u32) -> Option<Value<'s>> {
        let (first, length) = (self.values.len(), self.bytes.count()?);
        for _ in 0..length {
            let item = self.value(scope, depth)?;
            self.values.push(item);
        }
        let has_only_items = (self.bytes.tag()?, self.bytes.count()?, self.bytes.count()?) == (b'$', 0, length);
        has_only_items.then(|| moulds::list(scope, &self.values[first..]))
    }

    #[inline]
    fn record(&mut self, scope: &mut Scope<'s, '_>, depth: u32) -> Option<Value<'s>> {
        let (first_key, first_value) = (self.keys.len(), self.values.len());
        loop {
            match self.bytes.tag()? {
                b'{' => break,
                tag @ (b'"' | b'c') if self.values.len() - first_value < MOST_KEYS => self.keys.push(tag),
                _ => return None,
            }
            let key = self.bytes.0;
            self.bytes.counted()?;
            self.keys.extend_from_slice(&key[..key.len() - self.bytes.0.len()]);
            let value = self.value(scope, depth)?;
            self.values.push(value);
        }
        let (keys, values) = (&self.keys[first_key..], &self.values[first_value..]);
        self.bytes.count().filter(|&count| count as usize == values.len())?;
        let mut is_new = false;
        let record = moulds::record(scope, keys, values, |scope| {
            is_new = true;
            let mut keys = Bytes(keys);
            let next = |_| keys.tag().and_then(|tag| keys.text(scope, tag)).map(v8::Local::cast);
            let keys = values.iter().map(next).collect::<Option<_>>()?;
            Some((v8::Object::new(scope), keys))
        });
        self.keys.truncate(first_key);
        // V8 refuses a key that comes twice.
        record.filter(|&record| !is_new || with_still([record], count_fields) == Some(values.len()))
    }
}

fn count_fields([value]: [Still; 1]) -> Option<usize> {
    if let Plain::Record(record) = value.plain()? { Some(record.fields().len()) } else { None }
}
