//! The field lines of a head or of trailers, up to the blank line.

use crate::Leniency;
use crate::bytes::{find_control, is_blank, is_token, skip, trim};
use crate::error::{Code, Result, fail};

#[derive(Clone, Copy, Default, PartialEq)]
enum Step {
    #[default]
    FirstLine,
    Line,
    Name,
    BeforeValue,
    Value,
}

pub(crate) enum Line<'a> {
    /// `size` is what counts towards the limit.
    Field {
        name: &'a [u8],
        value: &'a [u8],
        size: usize,
    },
    Blank,
    Incomplete,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Fields {
    step: Step,
    name: (usize, usize),
    value_start: usize,
}

impl Fields {
    /// How many bytes of name and value the unfinished line has so far.
    pub fn pending_size(&self, at: usize) -> usize {
        match self.step {
            Step::FirstLine | Step::Line => 0,
            Step::Name => at - self.name.0,
            Step::BeforeValue => self.name.1 - self.name.0,
            Step::Value => self.name.1 - self.name.0 + at - self.value_start,
        }
    }

    /// Reads on from `at`, which ends past one line, at the end of `bytes` or at the fault.
    #[inline]
    pub fn scan<'a>(&mut self, bytes: &'a [u8], at: &mut usize, leniency: Leniency) -> Result<Line<'a>> {
        if matches!(self.step, Step::FirstLine | Step::Line) {
            if !bytes.get(*at).is_some_and(|&byte| is_token(byte)) {
                return self.nameless_line(bytes, at, leniency);
            }
            self.name.0 = *at;
            self.step = Step::Name;
        }
        if self.step == Step::Name {
            *at = skip(bytes, *at, is_token);
            match bytes.get(*at) {
                None => return Ok(Line::Incomplete),
                Some(b':') => self.name.1 = *at,
                Some(_) => return fail(Code::Field, "Invalid header token"),
            }
            *at += 1;
            self.step = Step::BeforeValue;
        }
        if self.step == Step::BeforeValue {
            *at = skip(bytes, *at, is_blank);
            if *at == bytes.len() {
                return Ok(Line::Incomplete);
            }
            self.value_start = *at;
            self.step = Step::Value;
        }
        let Some(end) = self.value_end(bytes, at, leniency)? else { return Ok(Line::Incomplete) };
        let size = self.pending_size(end);
        self.step = Step::Line;
        Ok(Line::Field { name: &bytes[self.name.0..self.name.1], value: trim(&bytes[self.value_start..end]), size })
    }

    fn nameless_line(&self, bytes: &[u8], at: &mut usize, leniency: Leniency) -> Result<Line<'static>> {
        let (length, outcome) = match &bytes[*at..] {
            [] | [b'\r'] => (0, Ok(Line::Incomplete)),
            [b'\r', b'\n', ..] => (2, Ok(Line::Blank)),
            [b'\n', ..] if leniency == Leniency::Insecure => (1, Ok(Line::Blank)),
            [b'\n', ..] => (1, fail(Code::Field, "Invalid header field char")),
            [b'\r', ..] => (1, fail(Code::Syntax, "Expected LF after headers")),
            [b' ', ..] if self.step == Step::FirstLine => {
                (1, fail(Code::UnexpectedSpace, "Unexpected space after start line"))
            }
            [b' ' | b'\t', ..] => (0, fail(Code::Field, "Unexpected whitespace after header value")),
            _ => (0, fail(Code::Field, "Invalid header token")),
        };
        *at += length;
        outcome
    }

    #[inline]
    fn value_end(&self, bytes: &[u8], at: &mut usize, leniency: Leniency) -> Result<Option<usize>> {
        loop {
            *at = find_control(bytes, *at);
            let line_break = match &bytes[*at..] {
                [b'\r', b'\n', ..] => 2,
                [] | [b'\r'] => return Ok(None),
                [b'\r', ..] => {
                    *at += 1;
                    return fail(Code::MissingLf, "Missing expected LF after header value");
                }
                [b'\n', ..] if leniency == Leniency::Insecure => 1,
                [b'\n', ..] if *at > self.value_start => {
                    return fail(Code::MissingCr, "Missing expected CR after header value");
                }
                [byte, ..] if is_tolerated(*byte, leniency) => {
                    *at += 1;
                    continue;
                }
                _ => return fail(Code::Field, "Invalid header value char"),
            };
            let end = *at;
            let is_folded = leniency == Leniency::Insecure && {
                let Some(&next) = bytes.get(end + line_break) else { return Ok(None) };
                is_blank(next)
            };
            *at += line_break;
            if !is_folded {
                return Ok(Some(end));
            }
        }
    }
}

fn is_tolerated(control: u8, leniency: Leniency) -> bool {
    match leniency {
        Leniency::Strict => control == b'\t',
        Leniency::Relaxed => control != 0 && control != b'\n',
        Leniency::Insecure => true,
    }
}

/// Rewrites lines that were accepted as insecure so that each field is one line, ended by CRLF.
pub(crate) fn unfold(lines: &[u8]) -> Vec<u8> {
    let mut tidy = Vec::with_capacity(lines.len());
    for (index, line) in lines.split(|&byte| byte == b'\n').enumerate() {
        if index > 0 && !line.first().is_some_and(|&byte| is_blank(byte)) {
            tidy.extend_from_slice(b"\r\n");
        }
        tidy.extend_from_slice(line.strip_suffix(b"\r").unwrap_or(line));
    }
    tidy
}
