//! DNS messages (RFC 1035): a question out, its answers in. No I/O.

const HEADER: usize = 12;
const INTERNET: u16 = 1;
const LONGEST_NAME: usize = 255;
const LONGEST_LABEL: usize = 63;

/// The code of Node's error.
pub type Code = &'static str;

/// A record's fields, each kind in the order of the wire.
#[derive(Debug, Default, PartialEq)]
pub struct Record {
    pub kind: u16,
    pub ttl: u32,
    pub texts: Vec<String>,
    pub numbers: Vec<u32>,
    pub bytes: Vec<u8>,
}

#[derive(Debug, PartialEq)]
pub enum Reply {
    /// It answers some other question, or is forged.
    Unrelated,
    Truncated,
    Settled(Result<Vec<Record>, Code>),
}

/// Splits at dots, and reads the escapes `\.` and `\123`.
fn labels(name: &str) -> Option<Vec<Vec<u8>>> {
    let (mut labels, mut label, mut bytes) = (Vec::new(), Vec::new(), name.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'.' if name == "." => {}
            b'.' => labels.push(std::mem::take(&mut label)),
            b'\\' => label.push(match bytes.next()? {
                first @ b'0'..=b'9' => str::from_utf8(&[first, bytes.next()?, bytes.next()?]).ok()?.parse().ok()?,
                literal => literal,
            }),
            _ if byte.is_ascii_graphic() => label.push(byte),
            _ => return None,
        }
    }
    labels.extend((!label.is_empty()).then_some(label));
    labels.iter().all(|label| (1..=LONGEST_LABEL).contains(&label.len())).then_some(labels)
}

/// `None` if `name` cannot be a domain name.
pub fn question(id: u16, name: &str, kind: u16) -> Option<Vec<u8>> {
    const RECURSION_DESIRED: u16 = 0x100;
    let mut message: Vec<u8> = [id, RECURSION_DESIRED, 1, 0, 0, 0].iter().flat_map(|word| word.to_be_bytes()).collect();
    for label in labels(name)? {
        message.push(label.len() as u8);
        message.extend(label);
    }
    message.push(0);
    let fits = message.len() - HEADER <= LONGEST_NAME;
    message.extend([kind, INTERNET].iter().flat_map(|word| word.to_be_bytes()));
    fits.then_some(message)
}

struct Cursor<'a> {
    message: &'a [u8],
    rest: &'a [u8],
}

impl<'a> Cursor<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..length)
    }

    fn number(&mut self, width: usize) -> Option<u32> {
        Some(self.take(width)?.iter().fold(0, |number, byte| number << 8 | u32::from(*byte)))
    }

    fn text(&mut self) -> Option<String> {
        let length = self.number(1)?;
        self.take(length as usize).map(latin1)
    }

    /// Bytes that a name should not have are escaped, so that an answer cannot smuggle in a dot or a line end.
    fn name(&mut self) -> Option<String> {
        let (mut text, mut size) = (String::new(), 0);
        let mut jumped: Option<Cursor> = None;
        // Pointers may form a circle.
        for _ in 0..LONGEST_NAME {
            let message = self.message;
            let cursor = jumped.as_mut().unwrap_or(&mut *self);
            match cursor.number(1)? as usize {
                0 => return (size < LONGEST_NAME).then_some(text),
                length @ 1..=LONGEST_LABEL => {
                    text.extend((size > 0).then_some('.'));
                    size += length + 1;
                    for &byte in cursor.take(length)? {
                        match byte {
                            b'"' | b'.' | b';' | b'\\' | b'(' | b')' | b'@' | b'$' => text.extend(['\\', byte.into()]),
                            b' '..=b'~' => text.push(byte.into()),
                            _ => text += &format!("\\{byte:03}"),
                        }
                    }
                }
                high @ 0xc0.. => {
                    let offset = (high & 0x3f) << 8 | cursor.number(1)? as usize;
                    jumped = Some(Cursor { message, rest: message.get(offset..)? });
                }
                _ => return None,
            }
        }
        None
    }

    fn record(&mut self) -> Option<Option<Record>> {
        self.name()?;
        let (kind, class, ttl, length) = (self.number(2)? as u16, self.number(2)?, self.number(4)?, self.number(2)?);
        let mut data = Cursor { message: self.message, rest: self.take(length as usize)? };
        let Some(layout) = layout(kind).filter(|_| class == u32::from(INTERNET)) else { return Some(None) };
        let mut record = Record { kind, ttl, ..Record::default() };
        for field in layout {
            match field {
                Field::Number(width) => record.numbers.push(data.number(*width)?),
                Field::Name => record.texts.push(data.name()?),
                Field::Text => record.texts.push(data.text()?),
                Field::Texts => {
                    while !data.rest.is_empty() {
                        record.texts.push(data.text()?);
                    }
                }
                Field::LastText => record.texts.push(latin1(data.rest)),
                Field::Bytes => record.bytes = data.rest.to_vec(),
                Field::Ipv4 => {
                    record.texts.push(std::net::Ipv4Addr::from(<[u8; 4]>::try_from(data.rest).ok()?).to_string())
                }
                Field::Ipv6 => {
                    record.texts.push(std::net::Ipv6Addr::from(<[u8; 16]>::try_from(data.rest).ok()?).to_string())
                }
            }
        }
        Some(Some(record))
    }
}

fn latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

enum Field {
    Number(usize),
    Name,
    Text,
    Texts,
    /// Text without a length, to the end of the record.
    LastText,
    Bytes,
    Ipv4,
    Ipv6,
}

fn layout(kind: u16) -> Option<&'static [Field]> {
    use Field::*;
    Some(match kind {
        1 => &[Ipv4],
        // NS, CNAME and PTR.
        2 | 5 | 12 => &[Name],
        // SOA.
        6 => &[Name, Name, Number(4), Number(4), Number(4), Number(4), Number(4)],
        // MX.
        15 => &[Number(2), Name],
        16 => &[Texts],
        28 => &[Ipv6],
        // SRV.
        33 => &[Number(2), Number(2), Number(2), Name],
        // NAPTR.
        35 => &[Number(2), Number(2), Text, Text, Text, Name],
        // TLSA.
        52 => &[Number(1), Number(1), Number(1), Bytes],
        // CAA.
        257 => &[Number(1), Text, LastText],
        _ => return None,
    })
}

/// `asked` is what [`question`] made.
pub fn read_reply(asked: &[u8], message: &[u8]) -> Reply {
    const IS_RESPONSE: u8 = 0x80;
    const IS_TRUNCATED: u8 = 0x02;
    let Some((echo, rest)) = message.split_at_checked(asked.len()) else { return Reply::Unrelated };
    let is_same =
        echo[..2] == asked[..2] && echo[4..6] == asked[4..6] && echo[HEADER..].eq_ignore_ascii_case(&asked[HEADER..]);
    if !is_same || echo[2] & IS_RESPONSE == 0 {
        return Reply::Unrelated;
    }
    if echo[2] & IS_TRUNCATED != 0 {
        return Reply::Truncated;
    }
    let mut cursor = Cursor { message, rest };
    let answers = (0..u16::from_be_bytes([echo[6], echo[7]])).map(|_| cursor.record());
    Reply::Settled(match echo[3] & 0xf {
        0 => answers.filter_map(|record| record.ok_or("EBADRESP").transpose()).collect(),
        1 => Err("EFORMERR"),
        2 => Err("ESERVFAIL"),
        3 => Err("ENOTFOUND"),
        4 => Err("ENOTIMP"),
        5 => Err("EREFUSED"),
        _ => Err("EBADRESP"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reply_with(kind: u8, data: &[u8]) -> (Vec<u8>, Vec<u8>) {
        let asked = question(7, "a.test", kind.into()).unwrap();
        let mut reply = asked.clone();
        (reply[2], reply[7]) = (0x81, 1);
        reply.extend([0xc0, 12, 0, kind, 0, 1, 0, 0, 0, 9, 0, data.len() as u8]);
        reply.extend(data);
        (asked, reply)
    }

    #[test]
    fn impossible_names_are_refused() {
        for name in ["a..b", ".a", "a b", "a\\", "a\\999", &"x".repeat(64), &"x.".repeat(128)] {
            assert_eq!(question(1, name, 1), None, "{name}");
        }
        assert_eq!(question(1, "a.b.", 1), question(1, "a.b", 1));
        assert_eq!(question(1, ".", 2), question(1, "", 2));
    }

    #[test]
    fn names_follow_pointers_and_are_escaped() {
        let (asked, reply) = reply_with(15, b"\0\x05\x03m.\n\xc0\x0c");
        let expected =
            Record { kind: 15, ttl: 9, texts: vec!["m\\.\\010.a.test".into()], numbers: vec![5], bytes: vec![] };
        assert_eq!(read_reply(&asked, &reply), Reply::Settled(Ok(vec![expected])));
    }

    #[test]
    fn a_circle_of_pointers_is_a_bad_response() {
        let (asked, reply) = reply_with(2, &[0xc0, 36]);
        assert_eq!(read_reply(&asked, &reply), Reply::Settled(Err("EBADRESP")));
    }

    #[test]
    fn no_damage_to_a_reply_panics_and_damage_to_its_question_disowns_it() {
        let (asked, reply) = reply_with(35, b"\0\x01\0\x02\x01s\x03sip\0\xc0\x0c");
        for at in 0..reply.len() {
            assert!(!matches!(read_reply(&asked, &reply[..at]), Reply::Settled(Ok(_))));
            for flipped in 1..=u8::MAX {
                let mut damaged = reply.clone();
                damaged[at] ^= flipped;
                let is_foreign = at < 2 || ((HEADER..asked.len()).contains(&at) && flipped != 0x20);
                let outcome = read_reply(&asked, &damaged);
                assert!(!is_foreign || outcome == Reply::Unrelated);
            }
        }
    }
}
