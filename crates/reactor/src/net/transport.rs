//! What a protocol needs of the connection beneath it, be that a socket or a layer such as TLS.

use std::any::Any;
use std::io::{self, IoSlice};
use std::ops::Deref;
use std::rc::Rc;

use super::Stream;

/// Bytes that a write queue can keep without copying them.
pub type Chunk = Box<dyn Deref<Target = [u8]>>;

/// Hears how an operation ended. Closing the transport first gives it `ECANCELED`.
pub type Done = Box<dyn FnOnce(io::Result<()>)>;

/// Receives what a [`Transport`] reads. It is called only from the loop, with no borrow held.
pub trait Reader {
    /// `bytes` is never empty, and is overwritten by the next read of any connection.
    fn data(self: Rc<Self>, bytes: &[u8]);

    /// The peer has finished sending, or reading failed. Reading has stopped; writing may still work.
    fn end(self: Rc<Self>, outcome: io::Result<()>);

    /// Somebody closed the transport. This comes in the close phase, and is the last call.
    fn closed(self: Rc<Self>) {}
}

/// An ordered, two-way stream of bytes.
///
/// No method calls a [`Reader`] or a [`Done`] before it returns. A transport lives until it is closed.
pub trait Transport: Any {
    /// Takes effect with the next read, even from inside [`Reader::data`].
    fn set_reader(&self, reader: Rc<dyn Reader>);

    fn has_reader(&self) -> bool;

    /// Starts or pauses reading, at no system call's cost after the first start. It begins paused.
    fn set_reading(&self, reading: bool);

    /// Takes as many bytes as it can without keeping `slices`: none while earlier ones are queued.
    /// Pass the rest to [`enqueue`](Self::enqueue).
    fn try_write(&self, slices: &[IoSlice]) -> io::Result<usize>;

    /// Sends `chunk`, from `offset` on, once there is room.
    fn enqueue(&self, chunk: Chunk, offset: usize);

    /// How many written bytes the kernel has not yet taken.
    fn queued(&self) -> usize;

    /// Calls `done` when all that has been written so far is with the kernel, or cannot be.
    fn when_flushed(&self, done: Done);

    /// Ends the writing side after all that has been written so far.
    fn shutdown(&self, done: Done);

    /// Closes at once and drops what is queued. Closing again does nothing.
    fn close(&self);

    fn set_referenced(&self, referenced: bool);

    /// How many bytes were read, and how many written (queued ones included).
    fn totals(&self) -> (u64, u64);

    /// The descriptor's stream at the bottom, for addresses and socket options.
    fn stream(&self) -> Option<Rc<Stream>>;

    /// Takes all of `bytes`, to be written soon, or none. Only for a write whose completion is reported
    /// to nobody: the kernel may not have it yet when this returns.
    fn write_behind(&self, _bytes: &[u8]) -> io::Result<bool> {
        Ok(false)
    }

    /// Writes now, and queues a copy of what does not fit.
    fn write(&self, bytes: &[u8]) -> io::Result<()> {
        let taken = self.try_write(&[IoSlice::new(bytes)])?;
        if taken < bytes.len() {
            self.enqueue(Box::new(bytes[taken..].to_vec()), 0);
        }
        Ok(())
    }

    /// Writes `chunks` with one system call, and queues what does not fit without copying it.
    fn write_chunks(&self, chunks: Vec<Chunk>) -> io::Result<()> {
        let mut taken = self.try_write(&chunks.iter().map(|chunk| IoSlice::new(chunk)).collect::<Vec<_>>())?;
        for chunk in chunks {
            let length = chunk.len();
            if taken < length {
                self.enqueue(chunk, taken);
            }
            taken = taken.saturating_sub(length);
        }
        Ok(())
    }
}

/// For a failure that several callers must hear of.
pub fn copy_error(error: &io::Error) -> io::Error {
    error.raw_os_error().map_or_else(|| error.kind().into(), io::Error::from_raw_os_error)
}
