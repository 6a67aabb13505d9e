//! What a stream could not write at once, and who waits for it.

use std::collections::VecDeque;
use std::io::{self, IoSlice};

use super::{Chunk, Descriptor, Done};

const SLICES_PER_WRITE: usize = 256;

pub(super) enum Waiter {
    Flush(Done),
    Shutdown(Done),
}

#[derive(Default)]
pub(super) struct WriteQueue {
    /// Each with how much of it is already gone.
    chunks: VecDeque<(Chunk, usize)>,
    /// Each with the value of `sent` that it waits for.
    waiters: VecDeque<(u64, Waiter)>,
    queued: usize,
    sent: u64,
}

impl WriteQueue {
    pub fn queued(&self) -> usize {
        self.queued
    }

    pub fn push(&mut self, chunk: Chunk, offset: usize) {
        if offset < chunk.len() {
            self.queued += chunk.len() - offset;
            self.chunks.push_back((chunk, offset));
        }
    }

    pub fn wait(&mut self, waiter: Waiter) {
        self.waiters.push_back((self.sent + self.queued as u64, waiter));
    }

    /// Writes until nothing is left or the kernel is full.
    pub fn send(&mut self, descriptor: &Descriptor) -> io::Result<()> {
        while self.queued > 0 {
            let next = self.chunks.iter().take(SLICES_PER_WRITE);
            let slices: Vec<_> = next.map(|(chunk, offset)| IoSlice::new(&chunk[*offset..])).collect();
            match descriptor.write(&slices)? {
                0 => break,
                written => self.advance(written),
            }
        }
        Ok(())
    }

    fn advance(&mut self, mut written: usize) {
        self.queued -= written;
        self.sent += written as u64;
        while let Some((chunk, offset)) = self.chunks.front_mut() {
            let left = chunk.len() - *offset;
            if written < left {
                *offset += written;
                break;
            }
            written -= left;
            self.chunks.pop_front();
        }
    }

    /// Removes the waiters whose bytes are all gone.
    pub fn take_satisfied(&mut self) -> Vec<Waiter> {
        let count = self.waiters.iter().take_while(|(mark, _)| *mark <= self.sent).count();
        self.waiters.drain(..count).map(|(_, waiter)| waiter).collect()
    }

    pub fn is_idle(&self) -> bool {
        self.queued == 0 && self.waiters.is_empty()
    }

    /// Drops the bytes. Waiters whose own bytes were sent succeed; the others hear of `error`.
    pub fn abandon(self, error: &io::Error) {
        for (mark, waiter) in self.waiters {
            match waiter {
                Waiter::Flush(done) if mark <= self.sent => done(Ok(())),
                Waiter::Flush(done) | Waiter::Shutdown(done) => done(Err(super::copy_error(error))),
            }
        }
    }
}
