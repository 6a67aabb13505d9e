//! The request line and the status line.

use crate::bytes::{is_authority, skip};
use crate::error::{Code, Result, fail};
use crate::{Kind, Leniency};

/// The methods that are understood, in order. A head names its method by its place here.
#[rustfmt::skip]
pub const METHODS: [&str; 35] = [
    "ACL", "BIND", "CHECKOUT", "CONNECT", "COPY", "DELETE", "GET", "HEAD", "LINK", "LOCK", "M-SEARCH", "MERGE",
    "MKACTIVITY", "MKCALENDAR", "MKCOL", "MOVE", "NOTIFY", "OPTIONS", "PATCH", "POST", "PROPFIND", "PROPPATCH",
    "PURGE", "PUT", "QUERY", "REBIND", "REPORT", "SEARCH", "SOURCE", "SUBSCRIBE", "TRACE", "UNBIND", "UNLINK",
    "UNLOCK", "UNSUBSCRIBE",
];
pub(crate) const CONNECT: u8 = 3;
const GET: u8 = 6;
const POST: u8 = 19;
/// Never accepted, but Node reads as far as these match, and programs see the place of the fault.
const RTSP_METHODS: &str = "ANNOUNCE DESCRIBE FLUSH PAUSE PLAY RECORD REDIRECT SETUP SET_PARAMETER TEARDOWN";
const HTTP2_PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

#[derive(Clone, Copy, Default, PartialEq)]
enum Step {
    #[default]
    Begin,
    BeforeTarget,
    Scheme,
    Authority,
    Path,
    BeforeVersion,
    Status,
    Reason,
    LineEnd,
    Done,
}

/// Each step that finds its bytes incomplete is taken again; those that reread are a few bytes long.
#[derive(Clone, Copy, Default)]
pub(crate) struct StartLine {
    step: Step,
    pub method: u8,
    pub version: (u8, u8),
    pub status: u16,
    /// Where the target or the reason phrase starts and ends.
    pub subject: (usize, usize),
}

impl StartLine {
    pub fn is_done(&self) -> bool {
        self.step == Step::Done
    }

    /// Reads on from `at`, which ends past the line, at the end of `bytes` or at the fault.
    #[inline]
    pub fn scan(&mut self, bytes: &[u8], at: &mut usize, kind: Kind, leniency: Leniency) -> Result {
        while let Some(&byte) = bytes.get(*at) {
            let next = match self.step {
                Step::Begin if kind == Kind::Request => self.method(bytes, at)?.then_some(Step::BeforeTarget),
                Step::Begin => self.version(bytes, at, leniency)?.then_some(Step::Status),
                Step::BeforeTarget | Step::BeforeVersion if byte == b' ' => {
                    *at += 1;
                    continue;
                }
                Step::BeforeTarget => Some(self.begin_target(byte, *at)?),
                Step::Scheme => self.scheme(bytes, at)?,
                Step::Authority => self.authority(bytes, at)?,
                Step::Path => self.path(bytes, at)?,
                Step::BeforeVersion => self.version(bytes, at, leniency)?.then_some(Step::LineEnd),
                Step::Status => self.status(bytes, at)?,
                Step::Reason => {
                    *at = skip(bytes, *at, |byte| byte != b'\r' && byte != b'\n');
                    self.subject.1 = *at;
                    (*at < bytes.len()).then_some(Step::LineEnd)
                }
                Step::LineEnd => line_end(bytes, at, kind, leniency)?.then_some(Step::Done),
                Step::Done => None,
            };
            let Some(next) = next else { break };
            self.step = next;
        }
        Ok(())
    }

    fn method(&mut self, bytes: &[u8], at: &mut usize) -> Result<bool> {
        let known = match bytes {
            [b'G', b'E', b'T', b' ', ..] => Some(usize::from(GET)),
            [b'P', b'O', b'S', b'T', b' ', ..] => Some(usize::from(POST)),
            _ => METHODS.iter().position(|name| bytes.starts_with(name.as_bytes())),
        };
        if let Some(index) = known {
            self.method = index as u8;
            let length = METHODS[index].len();
            let Some(&after) = bytes.get(length) else { return Ok(false) };
            *at = length;
            return if after == b' ' { Ok(true) } else { fail(Code::Method, "Expected space after method") };
        }
        let candidates = METHODS.iter().map(|name| name.as_bytes()).chain([HTTP2_PREFACE]);
        let matched = candidates.map(|name| common_prefix(bytes, name)).max().unwrap_or(0);
        if matched == HTTP2_PREFACE.len() {
            *at = matched;
            return fail(Code::Http2Preface, "Pause on PRI/Upgrade");
        }
        if matched == bytes.len() {
            return Ok(false);
        }
        *at = RTSP_METHODS.split(' ').map(|name| common_prefix(bytes, name.as_bytes())).fold(matched, usize::max);
        fail(Code::Method, "Invalid method encountered")
    }

    fn begin_target(&mut self, first: u8, at: usize) -> Result<Step> {
        self.subject = (at, at);
        match first {
            _ if self.method == CONNECT => Ok(Step::Authority),
            b'/' | b'*' => Ok(Step::Path),
            _ if first.is_ascii_alphabetic() => Ok(Step::Scheme),
            _ => fail(Code::Target, "Unexpected start char in url"),
        }
    }

    fn scheme(&mut self, bytes: &[u8], at: &mut usize) -> Result<Option<Step>> {
        *at = skip(bytes, *at, |byte| byte.is_ascii_alphabetic());
        self.subject.1 = *at;
        let rest = &bytes[*at..];
        match common_prefix(rest, b"://") {
            3 => {
                *at += 3;
                Ok(Some(Step::Authority))
            }
            matched if matched == rest.len() => Ok(None),
            matched => {
                *at += matched;
                let is_space = rest[0].is_ascii_whitespace();
                fail(Code::Target, if is_space { "Invalid characters in url" } else { "Unexpected char in url schema" })
            }
        }
    }

    fn authority(&mut self, bytes: &[u8], at: &mut usize) -> Result<Option<Step>> {
        *at = skip(bytes, *at, is_authority);
        self.subject.1 = *at;
        match bytes.get(*at) {
            None => Ok(None),
            Some(b'@') if bytes[self.subject.0..*at].contains(&b'@') => fail(Code::Target, "Double @ in url"),
            Some(b'@') => {
                *at += 1;
                Ok(Some(Step::Authority))
            }
            Some(b'/' | b'?' | b' ' | b'\r' | b'\n') => Ok(Some(Step::Path)),
            Some(_) => fail(Code::Target, "Unexpected char in url server"),
        }
    }

    #[inline]
    fn path(&mut self, bytes: &[u8], at: &mut usize) -> Result<Option<Step>> {
        *at = skip(bytes, *at, |byte| byte.is_ascii_graphic());
        self.subject.1 = *at;
        match bytes.get(*at) {
            None => Ok(None),
            Some(b' ') => Ok(Some(Step::BeforeVersion)),
            Some(b'\r' | b'\n') => {
                self.version = (0, 9);
                Ok(Some(Step::LineEnd))
            }
            Some(b'\t' | b'\x0c') => fail(Code::Target, "Invalid characters in url"),
            Some(_) => fail(Code::Target, "Invalid char in url path"),
        }
    }

    #[inline]
    fn version(&mut self, bytes: &[u8], at: &mut usize, leniency: Leniency) -> Result<bool> {
        let rest = &bytes[*at..];
        if rest.starts_with(b"HTTP/1.1") {
            self.version = (1, 1);
        } else {
            let fits = |(byte, model): &(&u8, &u8)| if **model == b'0' { byte.is_ascii_digit() } else { byte == model };
            let matched = rest.iter().zip(b"HTTP/0.0").take_while(fits).count();
            if matched < 8 && matched == rest.len() {
                return Ok(false);
            }
            let fault = match matched {
                0..5 => fail(Code::Protocol, "Expected HTTP/, RTSP/ or ICE/"),
                5 => fail(Code::Version, "Invalid major version"),
                6 => fail(Code::Version, "Expected dot"),
                7 => fail(Code::Version, "Invalid minor version"),
                _ => {
                    self.version = (rest[5] - b'0', rest[7] - b'0');
                    let is_known = matches!(self.version, (0, 9) | (1, 0) | (2, 0)) || leniency == Leniency::Insecure;
                    if is_known { Ok(()) } else { fail(Code::Version, "Invalid HTTP version") }
                }
            };
            fault.inspect_err(|_| *at += matched)?;
        }
        *at += 8;
        Ok(true)
    }

    fn status(&mut self, bytes: &[u8], at: &mut usize) -> Result<Option<Step>> {
        if bytes[*at] != b' ' {
            return fail(Code::Version, "Expected space after version");
        }
        let rest = &bytes[*at + 1..];
        let digits = rest.iter().take(3).take_while(|byte| byte.is_ascii_digit()).count();
        let Some(&after) = rest.get(digits) else { return Ok(None) };
        *at += 1 + digits;
        if digits < 3 {
            return fail(Code::Status, "Invalid status code");
        }
        self.status = rest[..3].iter().fold(0, |status, digit| status * 10 + u16::from(digit - b'0'));
        match after {
            b' ' => *at += 1,
            b'\r' | b'\n' => {}
            _ => return fail(Code::Status, "Invalid response status"),
        }
        self.subject = (*at, *at);
        Ok(Some(Step::Reason))
    }
}

#[inline]
fn line_end(bytes: &[u8], at: &mut usize, kind: Kind, leniency: Leniency) -> Result<bool> {
    *at += match (&bytes[*at..], kind) {
        ([b'\r', b'\n', ..], _) => 2,
        ([b'\r'], _) => return Ok(false),
        ([b'\n', ..], _) if leniency == Leniency::Insecure => 1,
        (rest, _) => {
            *at += 1;
            return match (rest[0], kind) {
                (b'\r', Kind::Request) => fail(Code::Syntax, "Expected CRLF after version"),
                (_, Kind::Request) => fail(Code::Version, "Expected CRLF after version"),
                (b'\r', Kind::Response) => fail(Code::Syntax, "Expected LF after CR"),
                (_, Kind::Response) => fail(Code::MissingCr, "Missing expected CR after response line"),
            };
        }
    };
    Ok(true)
}

fn common_prefix(one: &[u8], other: &[u8]) -> usize {
    one.iter().zip(other).take_while(|(a, b)| a == b).count()
}
