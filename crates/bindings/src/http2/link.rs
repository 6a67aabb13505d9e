//! Joins a session to its transport and to JavaScript. All that is submitted in one turn leaves in one write.

use std::cell::{Cell, RefCell};
use std::io;
use std::rc::Rc;

use rondo_engine::{Error, Hook, IntoJs, Latin1, enter};
use rondo_reactor::net::{Reader, Transport};
use rondo_reactor::{Id, Phase, Table, current};

use super::frames::Frames;
use super::ledger::{Event, Kind, Payload};
use super::session::{PROTOCOL_ERROR, Session};
use crate::net;

/// `(session, kind, stream, number, second number, payload)`.
pub static ON_EVENT: Hook = Hook::new();

const WRITE_SIZE: usize = 256 * 1024;
/// After this many writes in a row, other connections get their turn.
const WRITES_PER_TURN: usize = 16;

pub struct Link {
    id: Id,
    handle: Id,
    frames: Cell<Frames>,
    /// `None` once destroyed.
    session: RefCell<Option<Session>>,
    pub transport: Rc<dyn Transport>,
    is_scheduled: Cell<bool>,
    /// The transport is full, and will say when it no longer is.
    is_waiting: Cell<bool>,
    /// nghttp2 may not be used further, or there is nobody to talk to.
    has_failed: Cell<bool>,
    /// The next GOAWAY is the user's, and shows no fault.
    pub said_goaway: Cell<bool>,
}

thread_local! {
    static LINKS: RefCell<Table<Rc<Link>>> = const { RefCell::new(Table::new()) };
    static OUTPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

pub fn find(id: Id) -> Option<Rc<Link>> {
    LINKS.with_borrow(|links| links.get(id).cloned())
}

impl Link {
    /// Takes over the reads of a handle.
    pub fn open(session: Session, handle: Id, is_server: bool) -> Option<Id> {
        let transport = net::transport(handle)?;
        let make = |id| Self {
            id,
            handle,
            frames: Cell::new(Frames::new(is_server)),
            session: RefCell::new(Some(session)),
            transport,
            is_scheduled: Cell::default(),
            is_waiting: Cell::default(),
            has_failed: Cell::default(),
            said_goaway: Cell::default(),
        };
        let id = LINKS.with_borrow_mut(|links| links.insert_with(|id| Rc::new(make(id))));
        net::take_over(handle, find(id)?)?.set_reading(true);
        Some(id)
    }

    pub fn with<T>(&self, body: impl FnOnce(&mut Session) -> T) -> Option<T> {
        self.session.borrow_mut().as_mut().map(body)
    }

    /// Sends and reports whatever is waiting, once this turn's I/O is done.
    pub fn schedule(self: &Rc<Self>) {
        if !self.is_scheduled.replace(true) {
            let link = self.clone();
            current().defer(Phase::Check, move || link.work());
        }
    }

    pub fn receive(&self, mut bytes: &[u8], after_each_frame: impl Fn()) {
        while !bytes.is_empty() && !self.has_failed.get() {
            let mut frames = self.frames.get();
            let (frame, rest) = bytes.split_at(frames.advance(bytes));
            self.frames.set(frames);
            bytes = rest;
            if let Some(status @ ..0) = self.with(|session| session.receive(frame)) {
                self.fail(Kind::Failure, status);
            }
            after_each_frame();
        }
    }

    /// Writes all that flow control allows, however full the transport is.
    pub fn flush(&self) {
        while self.write_once() {}
    }

    /// Says goodbye, if anyone is listening, and frees the session.
    pub fn destroy(&self, code: u32) {
        self.flush();
        self.with(|session| session.terminate(code));
        self.flush();
        self.session.take();
        net::give_back(self.handle);
        LINKS.with_borrow_mut(|links| links.remove(self.id));
    }

    fn fail(&self, kind: Kind, status: i32) {
        self.has_failed.set(true);
        self.with(|session| session.ledger().report(kind, 0, status, Payload::None));
    }

    /// True if there may be more to write.
    fn write_once(&self) -> bool {
        if self.has_failed.get() {
            return false;
        }
        OUTPUT.with_borrow_mut(|output| {
            output.clear();
            let status = self.with(|session| session.serialize(output, WRITE_SIZE)).unwrap_or(0);
            if status < 0 {
                self.fail(Kind::Failure, status);
            } else if !output.is_empty()
                && let Err(error) = self.transport.write(output)
            {
                self.fail(Kind::Hangup, Error::errno(&error));
            }
            status > 0
        })
    }

    fn work(self: Rc<Self>) {
        self.is_scheduled.set(false);
        let has_more = (0..WRITES_PER_TURN).all(|_| self.transport.queued() == 0 && self.write_once());
        if self.transport.queued() > 0 {
            self.wait_for_room();
        } else {
            if has_more {
                self.schedule();
            }
            self.note_progress();
        }
        self.dispatch();
    }

    fn wait_for_room(self: &Rc<Self>) {
        if self.is_waiting.replace(true) {
            return;
        }
        let link = self.clone();
        self.transport.when_flushed(Box::new(move |outcome| {
            link.is_waiting.set(false);
            match outcome {
                Ok(()) => link.note_progress(),
                Err(error) => link.fail(Kind::Hangup, Error::errno(&error)),
            }
            link.schedule();
        }));
    }

    /// All frames so far are with the kernel.
    fn note_progress(&self) {
        let has_given_up = self.with(|session| {
            let ledger = session.ledger();
            for stream in std::mem::take(&mut ledger.written) {
                ledger.report(Kind::Written, stream, 0, Payload::None);
            }
            ledger.goaway_code != 0 && session.is_over()
        });
        if has_given_up == Some(true) && !self.said_goaway.get() && !self.has_failed.get() {
            self.fail(Kind::Failure, PROTOCOL_ERROR);
        }
    }

    fn dispatch(&self) {
        while let Some(event) = self.with(|session| session.ledger().events.pop_front()).flatten() {
            let Event { kind, stream, numbers, payload } = event;
            enter(|scope| {
                let payload = match payload {
                    Payload::None => ().into_js(scope),
                    Payload::Text(text) => Latin1(&text).into_js(scope),
                    Payload::Bytes(bytes) => bytes.into_js(scope),
                }?;
                ON_EVENT.call(scope, (self.id, kind as u32, stream, numbers.0, numbers.1, payload)).map(drop)
            });
        }
    }
}

impl Reader for Link {
    fn data(self: Rc<Self>, bytes: &[u8]) {
        // Marked as scheduled, so that what the handlers submit waits for the write below.
        let was_scheduled = self.is_scheduled.replace(true);
        self.receive(bytes, || self.dispatch());
        if !was_scheduled {
            self.work();
        }
    }

    fn end(self: Rc<Self>, outcome: io::Result<()>) {
        self.with(|session| session.ledger().report(Kind::Hangup, 0, net::status(outcome), Payload::None));
        self.dispatch();
    }
}
