//! Header fields: the object behind `message.headers`, made in one step from the text of a head, and valid values.

use memchr::memchr;
use rondo_engine::{Error, IntoJs, Latin1, Result, Scope, Value, binding, moulds, with_characters};
use smallvec::SmallVec;
use v8::ValueViewData;

/// V8 would make a dictionary of an object with many more.
const MOST_NAMES: usize = 64;
/// It starts a signature, as in no other kind of record's, and then each name.
const SEPARATOR: u8 = b':';

/// The name and the value on the first of these lines, and the other lines.
#[inline]
fn first_field(lines: &[u8]) -> Option<(&[u8], &[u8], &[u8])> {
    let line = &lines[..memchr(b'\r', lines)?];
    let colon = line.iter().position(|&byte| byte == b':')?;
    let mut value = &line[colon + 1..];
    while let [b' ' | b'\t', trimmed @ ..] | [trimmed @ .., b' ' | b'\t'] = value {
        value = trimmed;
    }
    Some((&line[..colon], value, lines.get(line.len() + 2..)?))
}

#[derive(Default)]
struct Names {
    signature: SmallVec<[u8; 512]>,
    /// A bit for each name, which few others share.
    marks: [u64; 4],
}

impl Names {
    fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.signature.split(|&byte| byte == SEPARATOR).skip(1)
    }

    /// Refuses a name that it has, and any like `__proto__`, to which an assignment makes no property.
    #[inline]
    fn add(&mut self, name: &[u8]) -> bool {
        let Some((first, last)) = name.first().zip(name.last()) else { return false };
        let mark = (name.len() * 37 + usize::from(first | 32) * 11 + usize::from(last | 32) * 3) % 256;
        let (marks, bit) = (&mut self.marks[mark / 64], 1 << (mark % 64));
        let may_have = std::mem::replace(marks, *marks | bit) & bit != 0;
        if *first == b'_' || (may_have && self.iter().any(|other| other.eq_ignore_ascii_case(name))) {
            return false;
        }
        self.signature.push(SEPARATOR);
        self.signature.extend_from_slice(name);
        true
    }
}

/// The first `limit` fields of a head, by their names in lower case. It stops at one that must be merged or is
/// otherwise unusual, and then gives the object, where that line starts, and how many came before.
#[binding]
pub fn gather_fields<'s>(scope: &mut Scope<'s, '_>, head: Latin1, limit: f64) -> Result<Value<'s>> {
    let mut lines = memchr(b'\n', head.0).map_or(&[][..], |end| &head.0[end + 1..]);
    let (mut names, mut values, mut count) = (Names::default(), SmallVec::<[Value; MOST_NAMES]>::new(), 0);
    let (mut cookies, mut cookies_at) = (Vec::new(), None);
    while let Some((name, value, rest)) = first_field(lines).filter(|_| f64::from(count) < limit) {
        let value = Latin1(value).into_js(scope)?;
        let is_cookie = name.eq_ignore_ascii_case(b"set-cookie");
        if !is_cookie || cookies_at.is_none() {
            if values.len() == MOST_NAMES || !names.add(name) {
                break;
            }
            values.push(value);
        }
        if is_cookie {
            cookies_at.get_or_insert(values.len() - 1);
            cookies.push(value);
        }
        (lines, count) = (rest, count + 1);
    }
    if let Some(place) = cookies_at {
        values[place] = cookies.into_js(scope)?;
    }
    let fields = moulds::record(scope, &names.signature, &values, |scope| {
        let key = |name: &[u8]| {
            v8::String::new_from_one_byte(scope, &name.to_ascii_lowercase(), v8::NewStringType::Internalized)
        };
        Some((v8::Object::new(scope), names.iter().map(key).collect::<Option<_>>()?))
    });
    let fields = fields.ok_or(Error::Thrown)?;
    if lines.is_empty() { Ok(fields) } else { (fields, head.0.len() - lines.len(), count).into_js(scope) }
}

/// Whether a header may have this value: no control character but a tab, and nothing beyond Latin-1.
#[binding(fast)]
pub fn is_field_value(scope: &mut Scope, text: v8::Local<v8::String>) -> bool {
    // Without an early exit, it compiles to vectors.
    let is_plain = |byte: u8| (byte >= b' ') & (byte != 0x7f) | (byte == b'\t');
    with_characters(scope, text, |characters| match characters {
        ValueViewData::OneByte(latin1) => latin1.iter().fold(true, |all, &byte| all & is_plain(byte)),
        ValueViewData::TwoByte(units) => units.iter().all(|&unit| u8::try_from(unit).is_ok_and(is_plain)),
    })
}
