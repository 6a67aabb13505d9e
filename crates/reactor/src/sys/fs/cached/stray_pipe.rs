//! A FIFO that was opened without waiting, because its path led to a regular file a moment ago.
//!
//! Its writer may have woken and written, so the blocking read must use this descriptor and no other.

use std::cell::Cell;
use std::io;
use std::os::fd::OwnedFd;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{OFlags, fcntl_setfl};
use rustix::io::retry_on_intr;

#[derive(Default)]
pub struct StrayPipe(Cell<Option<OwnedFd>>);

impl StrayPipe {
    pub fn keep(&self, pipe: OwnedFd) {
        self.0.set(Some(pipe));
    }

    /// Waits for a writer, as a blocking `open` would have. Linux reports no hang-up before there has been one.
    pub fn finish_opening(&self) -> Option<io::Result<OwnedFd>> {
        let pipe = self.0.take()?;
        let waited = retry_on_intr(|| poll(&mut [PollFd::new(&pipe, PollFlags::IN)], None));
        Some(waited.and_then(|_| fcntl_setfl(&pipe, OFlags::empty())).map(|()| pipe).map_err(Into::into))
    }
}
