//! Events that wait for a later turn.
//!
//! A chain of pool jobs, such as a logger's writes, takes one step in a turn. If turns were as long as hundreds of
//! busy sockets make them, it would fall ever further behind. So while there is a chain, turns are short.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use crate::{Id, Readiness};

const EVENTS_PER_SHORT_TURN: usize = 16;
/// More jobs than this in a turn are no chain: they keep pace with the events that start them.
const MOST_CHAINS: usize = 3;
/// How many turns a chain may take for a step.
const SHORT_TURNS: u8 = 8;

#[derive(Default)]
pub(crate) struct Backlog {
    events: RefCell<VecDeque<(Id, Readiness)>>,
    new_jobs: Cell<usize>,
    short_turns_left: Cell<u8>,
}

impl Backlog {
    pub fn count_job(&self) {
        self.new_jobs.set(self.new_jobs.get() + 1);
    }

    /// How many events the poll phase that now begins may handle.
    pub fn allowance(&self) -> usize {
        self.short_turns_left.set(match self.new_jobs.take() {
            0 => self.short_turns_left.get().saturating_sub(1),
            1..=MOST_CHAINS => SHORT_TURNS,
            _ => 0,
        });
        if self.short_turns_left.get() > 0 { EVENTS_PER_SHORT_TURN } else { usize::MAX }
    }

    pub fn is_empty(&self) -> bool {
        self.events.borrow().is_empty()
    }

    pub fn extend(&self, events: impl Iterator<Item = (Id, Readiness)>) {
        self.events.borrow_mut().extend(events);
    }

    /// Whose event has `place` others before it.
    pub fn peek(&self, place: usize) -> Option<Id> {
        self.events.borrow().get(place).map(|&(id, _)| id)
    }

    pub fn next(&self) -> Option<(Id, Readiness)> {
        self.events.borrow_mut().pop_front()
    }
}
