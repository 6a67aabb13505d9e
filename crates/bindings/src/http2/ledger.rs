//! What a session keeps beside nghttp2: events for JavaScript, bodies to send, and its limits.

use std::collections::VecDeque;
use std::mem::MaybeUninit;

use rondo_reactor::net::Chunk;
use rustc_hash::FxHashMap;

/// What an open stream is taken to cost, here and in JavaScript.
const STREAM_COST: usize = 512;
/// The default window. More than this is unread on a stream only if the program has asked for it, and is not counted.
const MOST_COUNTED_UNREAD: usize = 65_535;
/// Unread requests stop new streams at the limit on memory, and reset open ones at this multiple of it.
const UNREAD_OVERDRAFT: usize = 4;
/// Most blocks of fields are shorter.
pub const USUAL_BLOCK: usize = 512;
/// What a field costs beyond its name and value (RFC 9113, 6.5.2).
const FIELD_COST: usize = 32;

/// `lib/internal/http2/events.ts` says what each carries.
#[derive(Clone, Copy)]
pub enum Kind {
    Headers,
    Data,
    End,
    Closed,
    Written,
    WantsTrailers,
    FrameError,
    Settings,
    SettingsAck,
    Ping,
    PingAck,
    Goaway,
    AltSvc,
    Origin,
    Failure,
    TooManyInvalidFrames,
    Hangup,
}

pub enum Payload {
    None,
    Text(Vec<u8>),
    Bytes(Vec<u8>),
}

pub struct Event {
    pub kind: Kind,
    pub stream: i32,
    pub numbers: (f64, u32),
    pub payload: Payload,
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub memory: usize,
    pub fields: usize,
    pub invalid_frames: u32,
    pub rejected_streams: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Padding {
    None,
    Aligned,
    Most,
}

#[derive(Default)]
pub struct Body {
    chunks: VecDeque<Chunk>,
    /// How much of the first chunk is gone.
    offset: usize,
    /// JavaScript waits to hear that the chunks are gone.
    is_awaited: bool,
    /// Bytes of the request that JavaScript has yet to read.
    unread: usize,
    pub is_ended: bool,
    pub wants_trailers: bool,
    /// The limit on a block's size when this side opened the stream; later settings do not lower it.
    pub block_limit: usize,
}

/// The fields of the block being received, each as a name, NUL, a value and NUL.
#[derive(Default)]
pub struct Block {
    pub text: Vec<u8>,
    count: usize,
}

pub struct Ledger {
    pub events: VecDeque<Event>,
    /// Streams whose chunks have all become frames.
    pub written: Vec<i32>,
    pub block: Block,
    pub padding: Padding,
    /// Frames sent and received.
    pub frames: (u64, u64),
    /// The error for which nghttp2 itself has sent GOAWAY.
    pub goaway_code: u32,
    streams: FxHashMap<i32, Body>,
    unsent: usize,
    unread: usize,
    limits: Limits,
    invalid_frames: u32,
    rejected_streams: u32,
}

impl Ledger {
    pub fn new(limits: Limits, padding: Padding) -> Self {
        Self {
            events: VecDeque::new(),
            written: Vec::new(),
            block: Block::default(),
            padding,
            frames: (0, 0),
            goaway_code: 0,
            streams: FxHashMap::default(),
            unsent: 0,
            unread: 0,
            limits,
            invalid_frames: 0,
            rejected_streams: 0,
        }
    }

    pub fn report(&mut self, kind: Kind, stream: i32, number: impl Into<f64>, payload: Payload) {
        self.events.push_back(Event { kind, stream, numbers: (number.into(), 0), payload });
    }

    pub fn body(&mut self, stream: i32) -> Option<&mut Body> {
        self.streams.get_mut(&stream)
    }

    pub fn open(&mut self, stream: i32) -> &mut Body {
        self.streams.entry(stream).or_default()
    }

    pub fn close(&mut self, stream: i32, code: u32) {
        if let Some(body) = self.streams.remove(&stream) {
            self.unsent -= body.chunks.iter().map(|chunk| chunk.len()).sum::<usize>() - body.offset;
            self.unread -= body.unread;
            self.report(Kind::Closed, stream, code, Payload::None);
        }
    }

    fn has_room(&self, size: usize) -> bool {
        self.unsent + self.streams.len() * STREAM_COST + size <= self.limits.memory
    }

    /// Begins a block of fields. False if it would open a stream for which there is no room.
    pub fn admit(&mut self, stream: i32) -> bool {
        self.block = Block { text: Vec::with_capacity(USUAL_BLOCK), count: 0 };
        if self.streams.contains_key(&stream) {
            return true;
        }
        let has_room = self.has_room(self.unread + STREAM_COST);
        self.rejected_streams = if has_room { 0 } else { self.rejected_streams.saturating_add(1) };
        if has_room {
            self.open(stream);
        }
        has_room
    }

    /// Counts bytes of a request's body. False if its stream must go, to make room.
    pub fn hold_unread(&mut self, stream: i32, length: usize) -> bool {
        let Some(body) = self.streams.get_mut(&stream) else { return true };
        let counted = length.min(MOST_COUNTED_UNREAD - body.unread);
        body.unread += counted;
        self.unread += counted;
        self.unread / UNREAD_OVERDRAFT <= self.limits.memory
    }

    pub fn release_unread(&mut self, stream: i32, length: usize) {
        let Some(body) = self.streams.get_mut(&stream) else { return };
        let counted = length.min(body.unread);
        body.unread -= counted;
        self.unread -= counted;
    }

    pub fn has_rejected_too_many(&self) -> bool {
        self.rejected_streams > self.limits.rejected_streams
    }

    /// False if the block has grown too large. A name that must not be indexed is marked by a leading 1.
    pub fn add_field(&mut self, name: &[u8], value: &[u8], is_sensitive: bool, most_size: usize) -> bool {
        self.block.count += 1;
        let size = self.block.text.len() + name.len() + value.len() + self.block.count * (FIELD_COST - 2) + 2;
        let fits = self.block.count <= self.limits.fields && size <= most_size && self.has_room(size);
        if fits {
            self.block.text.extend(is_sensitive.then_some(1));
            for part in [name, b"\0", value, b"\0"] {
                self.block.text.extend_from_slice(part);
            }
        }
        fits
    }

    /// False once there have been too many.
    pub fn tolerate_invalid_frame(&mut self) -> bool {
        let is_tolerated = self.invalid_frames <= self.limits.invalid_frames;
        self.invalid_frames = self.invalid_frames.saturating_add(1);
        if !is_tolerated {
            self.report(Kind::TooManyInvalidFrames, 0, 0, Payload::None);
        }
        is_tolerated
    }

    /// False if the stream is closed.
    pub fn queue(&mut self, stream: i32, chunk: Chunk) -> bool {
        let Some(body) = self.streams.get_mut(&stream) else { return false };
        self.unsent += chunk.len();
        body.is_awaited = true;
        body.chunks.push_back(chunk);
        true
    }

    /// Fills a DATA frame. Gives its length and whether the body ends with it, or `None` to wait.
    pub fn fill(&mut self, stream: i32, frame: &mut [MaybeUninit<u8>]) -> Option<(usize, bool)> {
        let body = self.streams.get_mut(&stream)?;
        let mut length = 0;
        while let Some(chunk) = body.chunks.front() {
            let left = &chunk[body.offset..];
            let taken = left.len().min(frame.len() - length);
            frame[length..length + taken].write_copy_of_slice(&left[..taken]);
            length += taken;
            if taken < left.len() {
                body.offset += taken;
                break;
            }
            body.chunks.pop_front();
            body.offset = 0;
        }
        self.unsent -= length;
        if body.chunks.is_empty() && std::mem::take(&mut body.is_awaited) {
            self.written.push(stream);
        }
        let is_last = body.chunks.is_empty() && body.is_ended;
        (length > 0 || is_last).then_some((length, is_last))
    }
}
