//! The messages of one direction of a connection, one after another.

use std::borrow::Cow;

use crate::bytes::skip;
use crate::chunked::ChunkLine;
use crate::error::{Code, Error, Result, fail};
use crate::framing::Body;
use crate::head::Section;
use crate::{Head, Kind, Leniency, Options};

/// Each message is a `Head`, any number of `Body` and an `End`.
#[derive(Debug, PartialEq, Eq)]
pub enum Event<'a> {
    Head(Head<'a>),
    Body(&'a [u8]),
    /// Trailers are lines of `name:value`, each ended by CRLF.
    End {
        trailers: Cow<'a, [u8]>,
    },
    /// All input was taken.
    NeedMore,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Head,
    Sized(u64),
    ChunkLine(ChunkLine),
    Chunk(u64),
    Trailers,
    UntilClose,
    Ending,
    Closed,
    Failed(Error),
}

/// A section that has arrived in part.
struct Partial {
    section: Section,
    bytes: Vec<u8>,
}

pub struct Parser {
    kind: Kind,
    options: Options,
    state: State,
    is_last_message: bool,
    partial: Option<Box<Partial>>,
}

impl Parser {
    pub fn new(kind: Kind, options: Options) -> Self {
        Self { kind, options, state: State::Head, is_last_message: false, partial: None }
    }

    /// Takes the bytes of one event from the front of `input`. Call it until it needs more.
    ///
    /// After an error `input` starts near the byte at fault, and every later call fails alike.
    #[inline]
    pub fn next<'a>(&mut self, input: &mut &'a [u8]) -> Result<Event<'a>> {
        self.advance(input).inspect_err(|&error| {
            self.state = State::Failed(error);
            self.partial = None;
        })
    }

    /// Straight after a `Head`: the message has no body, whatever it says, as in a response to HEAD.
    pub fn skip_body(&mut self) {
        if matches!(self.state, State::Sized(_) | State::ChunkLine(_) | State::UntilClose) {
            self.state = State::Ending;
        }
    }

    /// Tells of the end of input. True if that is the end of a message's body.
    pub fn finish(&mut self) -> Result<bool> {
        match self.state {
            State::UntilClose | State::Ending => {
                self.state = State::Closed;
                Ok(true)
            }
            State::Failed(_) => Ok(false),
            _ if self.is_between_messages() => Ok(false),
            _ => fail(Code::CutShort, "Invalid EOF state"),
        }
    }

    pub fn is_between_messages(&self) -> bool {
        matches!(self.state, State::Head | State::Closed) && self.partial.is_none()
    }

    pub fn is_awaiting_head(&self) -> bool {
        self.state == State::Head
    }

    /// Whether the next event is an `End` without trailers, which needs no more input.
    pub fn is_at_end(&self) -> bool {
        self.state == State::Ending
    }

    /// How many bytes are left of a body whose length was declared.
    pub fn remaining_length(&self) -> Option<u64> {
        if let State::Sized(length) = self.state { Some(length) } else { None }
    }

    #[inline]
    fn advance<'a>(&mut self, input: &mut &'a [u8]) -> Result<Event<'a>> {
        loop {
            if self.is_between_messages() {
                *input = &input[skip(input, 0, |byte| byte == b'\r' || byte == b'\n')..];
            }
            return match self.state {
                State::Failed(error) => Err(error),
                State::Ending => Ok(self.end(Cow::Borrowed(&[]))),
                _ if input.is_empty() => Ok(Event::NeedMore),
                State::Head => self.head(input),
                State::Sized(left) => Ok(self.data(input, left, State::Sized, State::Ending)),
                State::Chunk(left) => {
                    Ok(self.data(input, left, State::Chunk, State::ChunkLine(ChunkLine::after_data())))
                }
                State::UntilClose => Ok(Event::Body(std::mem::take(input))),
                State::ChunkLine(mut line) => {
                    self.state = match line.scan(input, self.options.leniency)? {
                        None => State::ChunkLine(line),
                        Some(0) => State::Trailers,
                        Some(size) => State::Chunk(size),
                    };
                    continue;
                }
                State::Trailers => {
                    let mut section = Section::trailers();
                    let trailers = self.section(input, &mut section)?;
                    self.is_last_message |= section.framing.asks_close && self.options.leniency != Leniency::Insecure;
                    Ok(trailers.map_or(Event::NeedMore, |trailers| self.end(trailers)))
                }
                State::Closed => fail(Code::AfterClose, "Data after `Connection: close`"),
            };
        }
    }

    #[inline]
    fn head<'a>(&mut self, input: &mut &'a [u8]) -> Result<Event<'a>> {
        let mut section = Section::default();
        let Some(text) = self.section(input, &mut section)? else { return Ok(Event::NeedMore) };
        let Section { line, framing, .. } = &section;
        let (body, mut traits) = framing.decide(line, self.kind);
        self.is_last_message = !traits.keep_alive && self.options.leniency != Leniency::Insecure;
        self.state = match body {
            Body::None => State::Ending,
            Body::Sized(length) => State::Sized(length),
            Body::Chunked => State::ChunkLine(ChunkLine::default()),
            Body::UntilClose => State::UntilClose,
        };
        if traits.has_body && framing.is_endless_request(self.kind, self.options.leniency) {
            // As in Node, the head is reported first.
            self.state = State::Failed(Error { code: Code::Coding, reason: "Request has invalid `Transfer-Encoding`" });
            traits.ends_at_close = false;
        }
        let subject_length = line.subject.1 - line.subject.0;
        let (method, status, version) = (line.method, line.status, line.version);
        Ok(Event::Head(Head { text, subject_length, method, status, version, traits }))
    }

    /// Gives the text of a head or trailers once whole, and leaves what was learnt in `section`.
    #[inline]
    fn section<'a>(&mut self, input: &mut &'a [u8], section: &mut Section) -> Result<Option<Cow<'a, [u8]>>> {
        let mut bytes = Cow::Borrowed(*input);
        let mut earlier = 0;
        if let Some(mut partial) = self.partial.take() {
            earlier = partial.bytes.len();
            let room = Section::most_bytes(self.options) - earlier;
            partial.bytes.extend_from_slice(&input[..input.len().min(room)]);
            (*section, bytes) = (partial.section, partial.bytes.into());
        }
        let outcome = section.scan(&bytes, self.kind, self.options);
        if outcome == Ok(false) {
            self.partial = Some(Box::new(Partial { section: *section, bytes: bytes.into_owned() }));
            *input = &[];
            return Ok(None);
        }
        *input = &input[section.at.saturating_sub(earlier)..];
        outcome.map(|_| Some(section.text(bytes, self.options.leniency)))
    }

    fn data<'a>(&mut self, input: &mut &'a [u8], left: u64, again: fn(u64) -> State, after: State) -> Event<'a> {
        let (data, rest) = input.split_at(left.min(input.len() as u64) as usize);
        *input = rest;
        let left = left - data.len() as u64;
        self.state = if left == 0 { after } else { again(left) };
        Event::Body(data)
    }

    fn end<'a>(&mut self, trailers: Cow<'a, [u8]>) -> Event<'a> {
        self.state = if self.is_last_message { State::Closed } else { State::Head };
        Event::End { trailers }
    }
}
