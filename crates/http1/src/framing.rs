//! What the fields of a head say about its body and its connection.

use crate::bytes::trim;
use crate::error::{Code, Result, fail};
use crate::start_line::{CONNECT, StartLine};
use crate::{Kind, Leniency, Traits};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Body {
    None,
    Sized(u64),
    Chunked,
    UntilClose,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Framing {
    length: Option<u64>,
    is_coded: bool,
    is_chunked: bool,
    pub asks_close: bool,
    asks_keep_alive: bool,
    asks_upgrade: bool,
    names_upgrade: bool,
    has_host: bool,
    has_expect: bool,
    is_conditional: bool,
}

impl Framing {
    /// Trailers follow a chunked body, and may not frame it anew.
    pub fn for_trailers() -> Self {
        Self { is_coded: true, is_chunked: true, ..Self::default() }
    }

    #[inline]
    pub fn note(&mut self, name: &[u8], value: &[u8], kind: Kind, leniency: Leniency) -> Result {
        let is = |known: &str| name.eq_ignore_ascii_case(known.as_bytes());
        let is_strict = leniency != Leniency::Insecure;
        match (name.len(), name[0] | 0x20) {
            (4, b'h') if is("host") => self.has_host = true,
            (6, b'e') if is("expect") => self.has_expect = true,
            (7, b'u') if is("upgrade") => self.names_upgrade |= !value.is_empty(),
            (10, b'c') | (16, b'p') if is("connection") || is("proxy-connection") => self.note_connection(value),
            (14, b'c') if is("content-length") => self.note_length(value, is_strict)?,
            (17, b't') if is("transfer-encoding") => self.note_codings(value, kind, is_strict)?,
            (3.., b'i') if name[1..3].eq_ignore_ascii_case(b"f-") => self.is_conditional = true,
            _ => {}
        }
        Ok(())
    }

    fn note_connection(&mut self, value: &[u8]) {
        for option in items(value) {
            self.asks_close |= option.eq_ignore_ascii_case(b"close");
            self.asks_keep_alive |= option.eq_ignore_ascii_case(b"keep-alive");
            self.asks_upgrade |= option.eq_ignore_ascii_case(b"upgrade");
        }
    }

    fn note_length(&mut self, value: &[u8], is_strict: bool) -> Result {
        if self.is_coded && is_strict {
            return fail(Code::Length, "Content-Length can't be present with Transfer-Encoding");
        }
        if value.is_empty() {
            return fail(Code::Length, "Empty Content-Length");
        }
        if self.length.is_some() {
            return fail(Code::RepeatedLength, "Duplicate Content-Length");
        }
        let mut length = 0u64;
        for &digit in value {
            if !digit.is_ascii_digit() {
                return fail(Code::Length, "Invalid character in Content-Length");
            }
            match length.checked_mul(10).and_then(|tens| tens.checked_add(u64::from(digit - b'0'))) {
                Some(longer) => length = longer,
                None => return fail(Code::Length, "Content-Length overflow"),
            }
        }
        self.length = Some(length);
        Ok(())
    }

    fn note_codings(&mut self, value: &[u8], kind: Kind, is_strict: bool) -> Result {
        if self.length.is_some() && is_strict {
            return fail(Code::Coding, "Transfer-Encoding can't be present with Content-Length");
        }
        if value.is_empty() && is_strict {
            return fail(Code::Coding, "Empty Transfer-Encoding");
        }
        self.is_coded = true;
        for coding in items(value) {
            if self.is_chunked && kind == Kind::Request && is_strict {
                return fail(Code::Coding, "Invalid `Transfer-Encoding` header value");
            }
            self.is_chunked = coding.eq_ignore_ascii_case(b"chunked");
        }
        Ok(())
    }

    /// A request whose last coding is not chunked has no knowable end (RFC 9112, 6.3).
    pub fn is_endless_request(&self, kind: Kind, leniency: Leniency) -> bool {
        self.is_coded && !self.is_chunked && kind == Kind::Request && leniency != Leniency::Insecure
    }

    #[inline]
    pub fn decide(&self, line: &StartLine, kind: Kind) -> (Body, Traits) {
        let is_response = kind == Kind::Response;
        let is_tunnel = !is_response && line.method == CONNECT;
        let body = match self.length {
            _ if is_tunnel || (is_response && matches!(line.status, 100..200 | 204 | 304)) => Body::None,
            _ if self.is_chunked => Body::Chunked,
            _ if self.is_coded => Body::UntilClose,
            Some(0) => Body::None,
            Some(length) => Body::Sized(length),
            None if is_response => Body::UntilClose,
            None => Body::None,
        };
        let is_modern = line.version.0 > 0 && line.version.1 > 0;
        let traits = Traits {
            keep_alive: !self.asks_close && (is_modern || self.asks_keep_alive),
            upgrade: is_tunnel || (self.asks_upgrade && self.names_upgrade && (!is_response || line.status == 101)),
            has_body: body != Body::None,
            ends_at_close: body == Body::UntilClose,
            has_host: self.has_host,
            has_expect: self.has_expect,
            is_conditional: self.is_conditional,
        };
        (body, traits)
    }
}

fn items(list: &[u8]) -> impl Iterator<Item = &[u8]> {
    list.split(|&byte| byte == b',').map(trim)
}
