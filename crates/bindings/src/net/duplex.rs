//! A JavaScript `Duplex` as a transport, so that protocols written in Rust run over any stream.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io::{self, IoSlice};
use std::rc::{Rc, Weak};

use rondo_engine::{Callback, binding, enter};
use rondo_reactor::net::{Chunk, Done, Reader, Stream, Transport};
use rondo_reactor::{Id, Phase, current};

use super::UpperSide;
use super::connection::{adopt, transport};

/// What JavaScript is asked to do to its stream. It answers the first two with `duplexFinished`, in order.
const WRITE: i32 = 0;
const END: i32 = 1;
const PAUSE: i32 = 2;
const RESUME: i32 = 3;

enum Step {
    Write(Vec<u8>),
    /// A write of this length that JavaScript has not finished.
    Writing(usize),
    End(Done),
    Ending(Done),
    Notify(Done),
}

struct Duplex {
    this: Weak<Self>,
    command: Callback,
    upper: UpperSide,
    /// Data, and last of all how the stream ended.
    incoming: RefCell<VecDeque<Result<Vec<u8>, i32>>>,
    outgoing: RefCell<VecDeque<Step>>,
    /// The answer to the step at the front, until the loop acts on it.
    answer: Cell<Option<i32>>,
    write_error: Cell<i32>,
    queued: Cell<usize>,
    is_reading: Cell<bool>,
    is_flowing: Cell<bool>,
    is_scheduled: Cell<bool>,
}

fn outcome(status: i32) -> io::Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(status.saturating_neg())) }
}

impl Duplex {
    /// Everything happens from the loop, so that neither side is ever re-entered.
    fn schedule(&self) {
        if !self.is_scheduled.replace(true)
            && let Some(this) = self.this.upgrade()
        {
            current().defer(Phase::Pending, move || {
                this.is_scheduled.set(false);
                this.send();
                this.deliver();
            });
        }
    }

    fn ask(&self, command: i32, bytes: Option<Vec<u8>>) {
        enter(|scope| self.command.call(scope, (command, bytes)).map(drop));
    }

    fn deliver(&self) {
        while self.is_reading.get() {
            let Some(reader) = self.upper.reader() else { break };
            let Some(next) = self.incoming.borrow_mut().pop_front() else { break };
            match next {
                Ok(bytes) => {
                    self.upper.count(bytes.len(), 0);
                    reader.data(&bytes);
                }
                Err(status) => {
                    self.is_reading.set(false);
                    reader.end(outcome(status));
                }
            }
        }
        let is_reading = self.is_reading.get();
        if !self.upper.is_closed.get() && self.is_flowing.replace(is_reading) != is_reading {
            self.ask(if is_reading { RESUME } else { PAUSE }, None);
        }
    }

    fn send(&self) {
        loop {
            let Some(step) = self.outgoing.borrow_mut().pop_front() else { return };
            let keep = |step| self.outgoing.borrow_mut().push_front(step);
            match (step, self.answer.take()) {
                (Step::Write(bytes), _) => {
                    keep(Step::Writing(bytes.len()));
                    return self.ask(WRITE, Some(bytes));
                }
                (Step::End(done), _) => {
                    keep(Step::Ending(done));
                    return self.ask(END, None);
                }
                (Step::Writing(length), Some(status)) => {
                    self.queued.update(|queued| queued.saturating_sub(length));
                    self.write_error.update(|earlier| earlier.min(status));
                }
                (Step::Ending(done), Some(status)) => done(outcome(status)),
                (Step::Notify(done), _) => done(outcome(self.write_error.get())),
                (waiting, None) => return keep(waiting),
            }
        }
    }

    fn push(&self, step: Step) {
        self.outgoing.borrow_mut().push_back(step);
        if self.upper.is_closed.get() { self.cancel() } else { self.schedule() }
    }

    fn cancel(&self) {
        self.upper.cancel(self.outgoing.take().into_iter().filter_map(|step| match step {
            Step::End(done) | Step::Ending(done) | Step::Notify(done) => Some(done),
            _ => None,
        }));
    }
}

impl Transport for Duplex {
    fn set_reader(&self, reader: Rc<dyn Reader>) {
        self.upper.set_reader(reader);
    }

    fn has_reader(&self) -> bool {
        self.upper.reader().is_some()
    }

    fn set_reading(&self, reading: bool) {
        if self.is_reading.replace(reading) != reading {
            self.schedule();
        }
    }

    fn try_write(&self, slices: &[IoSlice]) -> io::Result<usize> {
        outcome(if self.upper.is_closed.get() { -libc::EBADF } else { self.write_error.get() })?;
        let mut outgoing = self.outgoing.borrow_mut();
        let mut bytes = match outgoing.pop_back_if(|step| matches!(step, Step::Write(_))) {
            Some(Step::Write(unsent)) => unsent,
            _ => Vec::new(),
        };
        let length: usize = slices.iter().map(|slice| slice.len()).sum();
        slices.iter().for_each(|slice| bytes.extend_from_slice(slice));
        outgoing.extend((!bytes.is_empty()).then_some(Step::Write(bytes)));
        self.queued.update(|queued| queued + length);
        self.upper.count(0, length);
        self.schedule();
        Ok(length)
    }

    fn enqueue(&self, chunk: Chunk, offset: usize) {
        // A failure is kept for `when_flushed`.
        let _ = self.write(chunk.get(offset..).unwrap_or_default());
    }

    fn queued(&self) -> usize {
        self.queued.get()
    }

    fn when_flushed(&self, done: Done) {
        self.push(Step::Notify(done));
    }

    fn shutdown(&self, done: Done) {
        self.push(Step::End(done));
    }

    fn close(&self) {
        if !self.upper.is_closed.replace(true) {
            self.queued.set(0);
            self.incoming.take();
            self.cancel();
        }
    }

    /// Whatever the stream stands on keeps the loop alive.
    fn set_referenced(&self, _: bool) {}

    fn totals(&self) -> (u64, u64) {
        self.upper.totals()
    }

    fn stream(&self) -> Option<Rc<Stream>> {
        None
    }
}

fn with_duplex(id: Id, change: impl FnOnce(&Duplex)) {
    if let Some(duplex) = transport(id).and_then(|it| (it as Rc<dyn std::any::Any>).downcast::<Duplex>().ok()) {
        change(&duplex);
        duplex.schedule();
    }
}

/// `command` is called with one of the constants above, and for a write with an `ArrayBuffer`.
#[binding]
pub fn create_duplex(command: Callback) -> u32 {
    adopt(Rc::new_cyclic(|this| Duplex {
        this: this.clone(),
        command,
        upper: UpperSide::default(),
        incoming: RefCell::default(),
        outgoing: RefCell::default(),
        answer: Cell::default(),
        write_error: Cell::default(),
        queued: Cell::default(),
        is_reading: Cell::default(),
        is_flowing: Cell::default(),
        is_scheduled: Cell::default(),
    }))
}

#[binding]
pub fn duplex_received(id: u32, bytes: Vec<u8>) {
    with_duplex(id, |duplex| duplex.incoming.borrow_mut().extend((!bytes.is_empty()).then_some(Ok(bytes))));
}

#[binding]
pub fn duplex_ended(id: u32, status: i32) {
    with_duplex(id, |duplex| duplex.incoming.borrow_mut().push_back(Err(status)));
}

#[binding]
pub fn duplex_finished(id: u32, status: i32) {
    with_duplex(id, |duplex| duplex.answer.set(Some(status)));
}
