//! One connection's cryptography: bytes in and bytes out, with no I/O.

use std::io::{self, IoSlice, Read, Write};
use std::rc::Rc;

use openssl::error::ErrorStack;
use openssl::ssl::{self, ErrorCode, Ssl, SslRef, SslStream};

use super::callbacks::{Event, Negotiation};
use super::ffi;

/// The most plaintext in one record.
const RECORD: usize = 16 * 1024;
/// More than any cipher adds to a record.
const OVERHEAD: usize = 128;

/// Ciphertext on its way in and out. Both are freed when empty, so an idle connection holds neither.
#[derive(Default)]
struct Wire {
    incoming: Vec<u8>,
    consumed: usize,
    outgoing: Vec<u8>,
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.incoming.is_empty() {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        let length = (&self.incoming[self.consumed..]).read(buffer)?;
        self.consumed += length;
        if self.consumed == self.incoming.len() {
            (self.incoming, self.consumed) = (Vec::new(), 0);
        }
        Ok(length)
    }
}

impl Write for Wire {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.outgoing.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Why decrypting stopped.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stop {
    /// There is more to do once the events and the plaintext so far have been taken.
    Full,
    /// It needs more ciphertext.
    Starved,
    /// The peer has said that it will send no more.
    Closed,
    /// An [`Event::Failed`] has the reason.
    Failed,
}

pub(super) struct Session {
    stream: SslStream<Wire>,
    negotiation: Rc<Negotiation>,
}

impl Session {
    pub fn new(ssl: Ssl, negotiation: Rc<Negotiation>) -> Result<Self, ErrorStack> {
        Ok(Self { stream: SslStream::new(ssl, Wire::default())?, negotiation })
    }

    pub fn ssl(&mut self) -> &mut SslRef {
        ffi::as_mutable(&mut self.stream)
    }

    pub fn receive(&mut self, bytes: &[u8]) {
        self.stream.get_mut().incoming.extend_from_slice(bytes);
    }

    /// For bytes that arrived before any that were received.
    pub fn receive_first(&mut self, bytes: &[u8]) {
        let wire = self.stream.get_mut();
        wire.incoming.splice(wire.consumed..wire.consumed, bytes.iter().copied());
    }

    pub fn take_output(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.stream.get_mut().outgoing)
    }

    fn explain(&self, error: ssl::Error) -> Stop {
        match error.code() {
            ErrorCode::WANT_READ if self.stream.get_ref().incoming.is_empty() => Stop::Starved,
            ErrorCode::WANT_READ | ErrorCode::WANT_CLIENT_HELLO_CB => Stop::Full,
            ErrorCode::ZERO_RETURN => Stop::Closed,
            _ => {
                let stack = error.ssl_error().cloned().unwrap_or_else(ErrorStack::get);
                self.negotiation.push(Event::Failed(stack.into()));
                Stop::Failed
            }
        }
    }

    /// Advances the first handshake, or begins one that was asked for.
    pub fn shake_hands(&mut self) -> Stop {
        self.negotiation.during(|| self.stream.do_handshake()).map_or_else(|error| self.explain(error), |()| Stop::Full)
    }

    /// Handles a message that is not data. `None` means that plaintext is next, which is left in place.
    pub fn peek(&mut self) -> Option<Stop> {
        self.negotiation.during(|| self.stream.ssl_peek(&mut [0])).err().map(|error| self.explain(error))
    }

    /// Decrypts as many records as fit.
    pub fn decrypt(&mut self, buffer: &mut [u8]) -> (usize, Stop) {
        let negotiation = self.negotiation.clone();
        negotiation.during(|| {
            let mut filled = 0;
            while filled < buffer.len() && negotiation.events.borrow().is_empty() {
                // Asking OpenSSL only to be told this would cost it a buffer.
                if filled > 0 && self.stream.get_ref().incoming.is_empty() && self.stream.ssl().pending() == 0 {
                    return (filled, Stop::Starved);
                }
                match self.stream.ssl_read(&mut buffer[filled..]) {
                    Ok(length) => filled += length,
                    Err(error) => return (filled, self.explain(error)),
                }
            }
            (filled, Stop::Full)
        })
    }

    /// Encrypts up to `limit` bytes from the front of `slices`, joining small ones into one record.
    pub fn encrypt(&mut self, slices: &mut &mut [IoSlice], limit: usize) -> io::Result<()> {
        let mut left = slices.iter().map(|slice| slice.len()).sum::<usize>().min(limit);
        self.stream.get_mut().outgoing.reserve(left + (left / RECORD + 1) * OVERHEAD);
        let mut joined = Vec::new();
        while left > 0 {
            let size = left.min(RECORD);
            let record = slices[0].get(..size).unwrap_or_else(|| {
                joined.clear();
                for slice in slices.iter() {
                    joined.extend_from_slice(&slice[..slice.len().min(size - joined.len())]);
                    if joined.len() == size {
                        break;
                    }
                }
                &joined
            });
            let outcome = self.negotiation.during(|| self.stream.ssl_write(record));
            let written = outcome.map_err(|_| io::Error::from_raw_os_error(libc::EPROTO))?;
            IoSlice::advance_slices(slices, written);
            left -= written;
        }
        Ok(())
    }

    /// Tells the peer that nothing more will be sent.
    pub fn finish(&mut self) {
        // It fails only for a connection that has failed already.
        let _ = self.negotiation.during(|| self.stream.shutdown());
    }
}
