//! The unsent bytes of a channel.
//!
//! A message is written at once, unless the channel is in a burst: then a few dozen messages
//! share a write. A thread writes those within a millisecond or two if the loop is held up.

use std::collections::VecDeque;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::Framing;
use crate::flusher::Held;
use crate::sys::child::send_with_descriptors;

/// More messages than this within the window make a burst.
const BURST_MESSAGES: u32 = 64;
const BURST_WINDOW: Duration = Duration::from_millis(20);
/// The other side works on these while the next are made. Holding a whole turn's messages makes the two take turns.
const MOST_HELD: u32 = 24;
const LARGEST_HELD: usize = 32 * 1024;
const LARGEST_IDLE_BUFFER: usize = 128 * 1024;

pub(super) struct Outbox {
    /// `None` once closed.
    pub socket: Option<Arc<OwnedFd>>,
    bytes: Vec<u8>,
    /// How many of `bytes` have been written.
    written: usize,
    /// Each with the offset of its message.
    descriptors: VecDeque<(usize, OwnedFd)>,
    /// The socket is full; the loop writes again when it has room.
    pub is_blocked: bool,
    pub failure: Option<i32>,
    pub is_watched: bool,
    /// How many messages were queued since the last write.
    held: u32,
    window: (Instant, u32),
}

pub(super) type SharedOutbox = Arc<Mutex<Outbox>>;

impl Held for Outbox {
    fn let_out(&mut self) {
        self.is_watched = false;
        self.flush();
    }
}

impl Outbox {
    pub fn new(socket: Arc<OwnedFd>) -> Self {
        Self {
            socket: Some(socket),
            bytes: Vec::new(),
            written: 0,
            descriptors: VecDeque::new(),
            is_blocked: false,
            failure: None,
            is_watched: false,
            held: 0,
            window: (Instant::now(), 0),
        }
    }

    pub fn unsent(&self) -> usize {
        self.bytes.len() - self.written
    }

    /// Queues a message. Returns whether it may wait for the end of the turn.
    pub fn push(&mut self, framing: Framing, message: &[u8], descriptor: Option<OwnedFd>, now: Instant) -> bool {
        if now.duration_since(self.window.0) > BURST_WINDOW {
            self.window = (now, 0);
        }
        self.window.1 = self.window.1.saturating_add(1);
        let may_wait = self.window.1 > BURST_MESSAGES && descriptor.is_none();
        self.descriptors.extend(descriptor.map(|fd| (self.bytes.len(), fd)));
        framing.append(message, &mut self.bytes);
        self.held = self.held.saturating_add(1);
        may_wait && self.held < MOST_HELD && self.unsent() < LARGEST_HELD
    }

    pub fn flush(&mut self) {
        self.held = 0;
        while let Some(socket) = self.socket.as_ref().filter(|_| !self.is_blocked && self.unsent() > 0) {
            // A descriptor must arrive with its own message, and without the next one's.
            let attached = self.descriptors.front().filter(|(at, _)| *at == self.written).map(|(_, fd)| fd.as_fd());
            let next = self.descriptors.get(usize::from(attached.is_some()));
            let end = next.map_or(self.bytes.len(), |(at, _)| *at);
            match send_with_descriptors(socket.as_fd(), &self.bytes[self.written..end], attached.as_slice()) {
                Ok(sent) => {
                    self.written += sent;
                    self.descriptors.pop_front_if(|(at, _)| *at < self.written);
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => self.is_blocked = true,
                Err(error) => {
                    self.failure = error.raw_os_error().or(Some(libc::EIO));
                    self.written = self.bytes.len();
                    self.descriptors.clear();
                }
            }
        }
        self.reclaim_space();
    }

    /// Moves bytes only when half are spent, so the cost stays linear.
    fn reclaim_space(&mut self) {
        if self.written >= self.unsent() {
            self.bytes.drain(..self.written);
            self.descriptors.iter_mut().for_each(|(at, _)| *at -= self.written);
            self.written = 0;
            if self.bytes.is_empty() {
                self.bytes.shrink_to(LARGEST_IDLE_BUFFER);
            }
        }
    }
}
