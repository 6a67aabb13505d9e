//! A session between a transport below and a reader above.
//!
//! No plaintext passes either way until the script has seen the handshake's outcome and approved it.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io::{self, IoSlice};
use std::rc::{Rc, Weak};

use rondo_reactor::net::{Chunk, Done, Reader, Stream, Transport, with_read_buffer};
use rondo_reactor::{Phase, current};

use super::callbacks::{Event, Negotiation};
use super::context::Context;
use super::session::{Session, Stop};
use crate::net::UpperSide;
use crate::owned::Owned;

/// A large write is sent in pieces, while each is still in the processor's cache.
const ENCRYPTED_AT_ONCE: usize = 128 * 1024;
/// This fits in one record.
const LARGEST_LEFT_BEHIND: usize = 8 * 1024;

/// What the upper side asked for while nothing could be encrypted.
enum Postponed {
    Write(Vec<u8>),
    Flush(Done),
    Shutdown(Done),
}

pub(super) struct Layer {
    this: Weak<Self>,
    /// Borrowed while OpenSSL runs, and so while a script is asked for a pre-shared key.
    pub session: RefCell<Session>,
    pub negotiation: Rc<Negotiation>,
    /// Whose certificates and authorities apply.
    pub context: RefCell<Owned<Context>>,
    lower: RefCell<Option<Rc<dyn Transport>>>,
    upper: UpperSide,
    postponed: RefCell<VecDeque<Postponed>>,
    postponed_bytes: Cell<usize>,
    /// How the input ended, until the reader has had all that came before.
    ending: Cell<Option<io::Result<()>>>,
    pub is_started: Cell<bool>,
    /// A script is deciding something.
    pub is_held: Cell<bool>,
    pub is_approved: Cell<bool>,
    pub must_shake_hands: Cell<bool>,
    is_reading: Cell<bool>,
    is_referenced: Cell<bool>,
    is_scheduled: Cell<bool>,
    has_input_ended: Cell<bool>,
    is_shut_down: Cell<bool>,
}

fn errno(number: i32) -> io::Error {
    io::Error::from_raw_os_error(number)
}

impl Layer {
    pub fn new(session: Session, negotiation: Rc<Negotiation>, context: Owned<Context>) -> Rc<Self> {
        Rc::new_cyclic(|this| Self {
            this: this.clone(),
            session: session.into(),
            negotiation,
            context: context.into(),
            lower: RefCell::default(),
            upper: UpperSide::default(),
            postponed: RefCell::default(),
            postponed_bytes: Cell::default(),
            ending: Cell::default(),
            is_started: Cell::default(),
            is_held: Cell::default(),
            is_approved: Cell::default(),
            must_shake_hands: Cell::new(true),
            is_reading: Cell::default(),
            is_referenced: Cell::new(true),
            is_scheduled: Cell::default(),
            has_input_ended: Cell::default(),
            is_shut_down: Cell::default(),
        })
    }

    pub fn attach(&self, lower: Rc<dyn Transport>) {
        if !self.is_referenced.get() {
            lower.set_referenced(false);
        }
        self.lower.replace(Some(lower));
        self.schedule();
    }

    fn lower(&self) -> Option<Rc<dyn Transport>> {
        self.lower.borrow().clone()
    }

    pub fn schedule(&self) {
        if !self.is_scheduled.replace(true)
            && let Some(this) = self.this.upgrade()
        {
            current().defer(Phase::Pending, move || {
                this.is_scheduled.set(false);
                this.advance();
            });
        }
    }

    fn may_run(&self) -> bool {
        self.is_started.get() && !self.is_held.get() && !self.upper.is_closed.get()
    }

    /// Gives whether to carry on. Output waits for this, so that a peer that is refused hears no more.
    fn announce_events(&self) -> bool {
        while self.may_run() {
            let Some(event) = self.negotiation.events.borrow_mut().pop_front() else { return true };
            match event {
                Event::Done => self.is_approved.set(false),
                // The alert goes first: the script will close the connection.
                Event::Failed(_) => drop(self.send_output()),
                _ => {}
            }
            event.announce(self.negotiation.id.get());
        }
        false
    }

    /// Does all that can be done without waiting.
    fn advance(&self) {
        let Some(lower) = self.lower() else { return };
        let mut stop = Stop::Full;
        while self.announce_events() {
            self.send_postponed();
            if stop != Stop::Full {
                break;
            }
            match self.step() {
                Some(next) => stop = next,
                None => break,
            }
        }
        if !self.may_run() {
            return lower.set_reading(false);
        }
        // A failure to write shows itself to the next read.
        let _ = self.send_output();
        if matches!(stop, Stop::Closed | Stop::Failed) && !self.has_input_ended.replace(true) {
            self.ending.set(Some(if stop == Stop::Closed { Ok(()) } else { Err(errno(libc::EPROTO)) }));
        }
        let wants_input =
            (self.is_reading.get() && self.is_approved.get()) || (stop == Stop::Starved && !self.is_ready());
        lower.set_reading(wants_input && !self.has_input_ended.get());
        if stop != Stop::Full && wants_input {
            self.deliver_ending();
        }
    }

    /// `None` if it is the upper side that must act next.
    fn step(&self) -> Option<Stop> {
        let mut session = self.session.try_borrow_mut().ok()?;
        if self.must_shake_hands.get() {
            let stop = session.shake_hands();
            // A renegotiation goes on inside reads, which alone accept data in the midst of it.
            self.must_shake_hands.set(!session.ssl().is_init_finished() && !self.is_approved.get());
            return Some(stop);
        }
        if !self.is_approved.get() {
            return None;
        }
        let Some(reader) = self.upper.reader().filter(|_| self.is_reading.get()) else {
            // Even while paused a handshake must finish, or writes would wait for a read.
            let is_midway = !session.ssl().is_init_finished();
            let stop = if is_midway { session.peek() } else { None };
            return stop.or((!self.negotiation.events.borrow().is_empty()).then_some(Stop::Full));
        };
        with_read_buffer(|buffer| {
            let (length, stop) = session.decrypt(buffer);
            drop(session);
            if length > 0 {
                self.deliver(reader, &buffer[..length]);
            }
            Some(stop)
        })
    }

    fn deliver(&self, reader: Rc<dyn Reader>, plaintext: &[u8]) {
        // After a renegotiation the peer may be someone else, whom the script must see first.
        let has_new_peer = self.negotiation.events.borrow().iter().any(|event| matches!(event, Event::Done));
        if has_new_peer {
            self.announce_events();
        }
        if self.is_approved.get() && !self.upper.is_closed.get() {
            self.upper.count(plaintext.len(), 0);
            reader.data(plaintext);
        }
    }

    fn deliver_ending(&self) {
        let Some(reader) = self.upper.reader() else { return };
        let Some(ending) = self.ending.take() else { return };
        self.is_reading.set(false);
        reader.end(ending);
        self.send_postponed();
    }

    fn is_ready(&self) -> bool {
        let is_settled = || self.session.try_borrow_mut().is_ok_and(|mut session| session.ssl().is_init_finished());
        self.is_approved.get() && self.may_run() && !self.must_shake_hands.get() && is_settled()
    }

    fn send_output(&self) -> io::Result<()> {
        let output = self.session.try_borrow_mut().map(|mut session| session.take_output()).unwrap_or_default();
        let Some(lower) = self.lower().filter(|_| !output.is_empty()) else { return Ok(()) };
        let taken = lower.try_write(&[IoSlice::new(&output)])?;
        if taken < output.len() {
            lower.enqueue(Box::new(output), taken);
        }
        Ok(())
    }

    fn send(&self, mut slices: &mut [IoSlice]) -> io::Result<()> {
        while slices.iter().any(|slice| !slice.is_empty()) {
            self.session.borrow_mut().encrypt(&mut slices, ENCRYPTED_AT_ONCE)?;
            self.send_output()?;
        }
        Ok(())
    }

    /// A handshake that the peer has walked away from will never let these through, so they fail.
    fn send_postponed(&self) {
        if self.postponed.borrow().is_empty() {
            return;
        }
        let is_ready = self.is_ready();
        let is_hopeless = self.has_input_ended.get() && !is_ready && !self.is_reading.get();
        let Some(lower) = self.lower().filter(|_| is_ready || is_hopeless) else { return };
        let mut failure = (!is_ready).then_some(libc::ECANCELED);
        self.postponed_bytes.set(0);
        for step in self.postponed.take() {
            match (step, failure) {
                (Postponed::Write(bytes), None) => {
                    failure = self.send(&mut [IoSlice::new(&bytes)]).err().and_then(|error| error.raw_os_error());
                }
                (Postponed::Write(_), Some(_)) => {}
                (Postponed::Flush(done), None) => lower.when_flushed(done),
                (Postponed::Flush(done), Some(code)) => current().defer(Phase::Pending, move || done(Err(errno(code)))),
                (Postponed::Shutdown(done), _) => {
                    if is_ready {
                        self.session.borrow_mut().finish();
                        let _ = self.send_output();
                    }
                    lower.shutdown(done);
                }
            }
        }
    }

    fn postpone(&self, step: Postponed) {
        self.postponed.borrow_mut().push_back(step);
        if self.upper.is_closed.get() { self.cancel() } else { self.send_postponed() }
    }

    fn cancel(&self) {
        self.postponed_bytes.set(0);
        self.upper.cancel(self.postponed.take().into_iter().filter_map(|step| match step {
            Postponed::Flush(done) | Postponed::Shutdown(done) => Some(done),
            _ => None,
        }));
    }
}

impl Reader for Layer {
    fn data(self: Rc<Self>, bytes: &[u8]) {
        self.session.borrow_mut().receive(bytes);
        self.advance();
    }

    fn end(self: Rc<Self>, outcome: io::Result<()>) {
        if !self.has_input_ended.replace(true) {
            self.ending.set(Some(outcome));
        }
        self.advance();
    }

    fn closed(self: Rc<Self>) {
        self.close();
    }
}

impl Transport for Layer {
    fn set_reader(&self, reader: Rc<dyn Reader>) {
        self.upper.set_reader(reader);
    }

    fn has_reader(&self) -> bool {
        self.upper.reader().is_some()
    }

    fn set_reading(&self, reading: bool) {
        if self.is_reading.replace(reading) == reading {
            return;
        }
        match self.lower() {
            Some(lower) if !reading && self.is_ready() => lower.set_reading(false),
            _ => self.schedule(),
        }
    }

    fn try_write(&self, slices: &[IoSlice]) -> io::Result<usize> {
        if self.upper.is_closed.get() || self.is_shut_down.get() {
            return Err(errno(if self.upper.is_closed.get() { libc::EBADF } else { libc::EPIPE }));
        }
        let length = slices.iter().map(|slice| slice.len()).sum();
        self.upper.count(0, length);
        self.send_postponed();
        match slices {
            _ if !self.is_ready() => {
                self.postponed_bytes.update(|bytes| bytes + length);
                self.postpone(Postponed::Write(slices.iter().map(|slice| &**slice).collect::<Vec<_>>().concat()));
            }
            [only] => self.send(&mut [*only])?,
            _ => self.send(&mut slices.to_vec())?,
        }
        Ok(length)
    }

    fn write_behind(&self, bytes: &[u8]) -> io::Result<bool> {
        let is_open = !self.upper.is_closed.get() && !self.is_shut_down.get() && self.postponed.borrow().is_empty();
        let is_suitable = is_open && (1..LARGEST_LEFT_BEHIND).contains(&bytes.len()) && self.is_ready();
        let Some(lower) = self.lower().filter(|_| is_suitable) else { return Ok(false) };
        self.upper.count(0, bytes.len());
        self.session.borrow_mut().encrypt(&mut &mut [IoSlice::new(bytes)][..], ENCRYPTED_AT_ONCE)?;
        let output = self.session.borrow_mut().take_output();
        if !lower.write_behind(&output)? {
            lower.write(&output)?;
        }
        Ok(true)
    }

    fn enqueue(&self, chunk: Chunk, offset: usize) {
        // A failure shows itself to the next read.
        let _ = self.write(chunk.get(offset..).unwrap_or_default());
    }

    fn queued(&self) -> usize {
        self.postponed_bytes.get() + self.lower.borrow().as_ref().map_or(0, |lower| lower.queued())
    }

    fn when_flushed(&self, done: Done) {
        self.postpone(Postponed::Flush(done));
    }

    fn shutdown(&self, done: Done) {
        self.is_shut_down.set(true);
        self.postpone(Postponed::Shutdown(done));
    }

    fn close(&self) {
        if !self.upper.is_closed.replace(true) {
            self.lower.take().inspect(|lower| lower.close());
            self.cancel();
        }
    }

    fn set_referenced(&self, referenced: bool) {
        self.is_referenced.set(referenced);
        self.lower().inspect(|lower| lower.set_referenced(referenced));
    }

    fn totals(&self) -> (u64, u64) {
        self.upper.totals()
    }

    fn stream(&self) -> Option<Rc<Stream>> {
        self.lower()?.stream()
    }
}
