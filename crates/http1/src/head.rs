//! A whole head, or whole trailers, read as its bytes arrive.

use std::borrow::Cow;

use crate::error::{Code, Result, fail};
use crate::fields::{Fields, Line, unfold};
use crate::framing::Framing;
use crate::start_line::StartLine;
use crate::{Kind, Leniency, Options};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Head<'a> {
    /// From the request's target, or the response's reason phrase, to the end of the last field.
    /// Every line ends in CRLF, and each after the first is `name:value`.
    pub text: Cow<'a, [u8]>,
    /// How much of `text` is the target or the reason phrase.
    pub subject_length: usize,
    /// A request's method, as its place in [`METHODS`](crate::METHODS).
    pub method: u8,
    pub status: u16,
    pub version: (u8, u8),
    pub traits: Traits,
}

impl Head<'_> {
    /// A request's target, or a response's reason phrase.
    pub fn target(&self) -> &[u8] {
        &self.text[..self.subject_length]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits {
    /// The sender lets the connection carry another message, unless this one `ends_at_close`.
    pub keep_alive: bool,
    /// CONNECT, or a change of protocol. If it is agreed, stop parsing at the message's end.
    pub upgrade: bool,
    pub has_body: bool,
    pub ends_at_close: bool,
    pub has_host: bool,
    pub has_expect: bool,
    /// A field's name begins with `If-`.
    pub is_conditional: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Section {
    pub line: StartLine,
    pub framing: Framing,
    /// How far the bytes have been read.
    pub at: usize,
    fields: Fields,
    is_trailers: bool,
    /// The size of the names and values of finished lines.
    size: usize,
    field_count: u32,
    last_line_end: usize,
}

impl Section {
    pub fn trailers() -> Self {
        Self { is_trailers: true, framing: Framing::for_trailers(), ..Self::default() }
    }

    /// Separators and blanks do not count towards the limit, so this bounds them: a field of one
    /// counted byte takes five with its colon, space and line end.
    pub fn most_bytes(options: Options) -> usize {
        options.max_head_size as usize * 5 + 64
    }

    /// Reads on in `bytes`, which begin where the section does. True once it is whole.
    #[inline]
    pub fn scan(&mut self, bytes: &[u8], kind: Kind, options: Options) -> Result<bool> {
        let most = Self::most_bytes(options);
        let outcome = self.scan_lines(&bytes[..bytes.len().min(most)], kind, options);
        let size = self.line.subject.1 - self.line.subject.0 + self.size + self.fields.pending_size(self.at);
        if size >= options.max_head_size as usize || (outcome == Ok(false) && bytes.len() >= most) {
            return fail(Code::HeadTooLarge, "Header overflow");
        }
        outcome
    }

    #[inline]
    fn scan_lines(&mut self, bytes: &[u8], kind: Kind, options: Options) -> Result<bool> {
        if !self.is_trailers && !self.line.is_done() {
            self.line.scan(bytes, &mut self.at, kind, options.leniency)?;
            if !self.line.is_done() {
                return Ok(false);
            }
            self.last_line_end = self.at;
        }
        loop {
            match self.fields.scan(bytes, &mut self.at, options.leniency)? {
                Line::Incomplete => return Ok(false),
                Line::Blank => return Ok(true),
                Line::Field { name, value, size } => {
                    if self.field_count == options.max_fields {
                        return fail(Code::HeadTooLarge, "Header overflow");
                    }
                    self.field_count += 1;
                    self.size += size;
                    self.last_line_end = self.at;
                    self.framing.note(name, value, kind, options.leniency)?;
                }
            }
        }
    }

    /// The text of a section that is whole.
    #[inline]
    pub fn text<'a>(&self, bytes: Cow<'a, [u8]>, leniency: Leniency) -> Cow<'a, [u8]> {
        let range = self.line.subject.0..self.last_line_end;
        match bytes {
            _ if leniency == Leniency::Insecure => unfold(&bytes[range]).into(),
            Cow::Borrowed(bytes) => bytes[range].into(),
            Cow::Owned(mut bytes) => {
                bytes.truncate(range.end);
                bytes.drain(..range.start);
                bytes.into()
            }
        }
    }
}
