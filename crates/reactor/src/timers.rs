//! One-shot timers, in order of deadline and then of creation.

use std::collections::BTreeMap;
use std::time::Instant;

use crate::event_loop::Task;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TimerId {
    deadline: Instant,
    serial: u64,
}

#[derive(Default)]
pub(crate) struct Timers {
    waiting: BTreeMap<TimerId, Task>,
    created: u64,
}

impl Timers {
    pub fn add(&mut self, deadline: Instant, task: Task) -> TimerId {
        let id = self.horizon(deadline);
        self.created += 1;
        self.waiting.insert(id, task);
        id
    }

    pub fn remove(&mut self, id: TimerId) -> Option<Task> {
        self.waiting.remove(&id)
    }

    pub fn next_deadline(&self) -> Option<Instant> {
        self.waiting.first_key_value().map(|(id, _)| id.deadline)
    }

    /// Sorts after every timer that exists and is due at `now`.
    pub fn horizon(&self, now: Instant) -> TimerId {
        TimerId { deadline: now, serial: self.created }
    }

    /// Timers made after the horizon wait for the next turn, so they cannot starve I/O.
    pub fn pop_before(&mut self, horizon: TimerId) -> Option<Task> {
        let first = self.waiting.first_entry()?;
        (*first.key() < horizon && first.key().serial < horizon.serial).then(|| first.remove())
    }
}
