//! What a transport that stands on another keeps for the protocol above it.

use std::cell::{Cell, RefCell};
use std::io;
use std::rc::Rc;

use rondo_reactor::net::{Done, Reader};
use rondo_reactor::{Phase, current};

#[derive(Default)]
pub struct UpperSide {
    reader: RefCell<Option<Rc<dyn Reader>>>,
    totals: Cell<(u64, u64)>,
    pub is_closed: Cell<bool>,
}

impl UpperSide {
    pub fn reader(&self) -> Option<Rc<dyn Reader>> {
        self.reader.borrow().clone()
    }

    /// A closed transport keeps no reader, which may be what keeps it alive.
    pub fn set_reader(&self, reader: Rc<dyn Reader>) {
        if !self.is_closed.get() {
            self.reader.replace(Some(reader));
        }
    }

    pub fn count(&self, read: usize, written: usize) {
        self.totals.update(|totals| (totals.0 + read as u64, totals.1 + written as u64));
    }

    pub fn totals(&self) -> (u64, u64) {
        self.totals.get()
    }

    /// In the close phase, fails the operations that were `waiting` and then tells the reader.
    pub fn cancel(&self, waiting: impl Iterator<Item = Done> + 'static) {
        let reader = self.reader.take();
        current().defer(Phase::Close, move || {
            waiting.for_each(|done| done(Err(io::Error::from_raw_os_error(libc::ECANCELED))));
            reader.into_iter().for_each(Reader::closed);
        });
    }
}
