//! Staying awake for a moment in place of a sleep, when another core is about to answer.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::errand::has_other_cores;
use crate::sys::cores::leave_crowded_core;

/// About what it costs two threads to fall asleep and wake each other.
const LONGEST: Duration = Duration::from_micros(60);
/// A longer gap between two looks shows that the core is shared, often with the very thread that is to answer.
const LONGEST_GAP: Duration = Duration::from_micros(8);
/// A vigil in vain weighs as much as this many that paid.
const DOUBT_PER_MISS: u8 = 2;
const MOST_DOUBT: u8 = 14;
/// After a pause both sides mostly wake on one core, and parting them pays only in a long exchange.
const PAUSE: Duration = Duration::from_millis(1);
const SHORT_EXCHANGE: Duration = Duration::from_millis(1);

/// One thread's record. Vigils in vain make the next ones rarer, down to one wait in 128, so that slow answers and
/// busy machines cost next to nothing.
#[derive(Default)]
pub(crate) struct Vigil {
    doubt: Cell<u8>,
    waits_to_skip: Cell<u8>,
    /// The first wait since a pause, and the latest.
    exchange: Cell<Option<(Instant, Instant)>>,
    may_move: bool,
    /// No vigil has paid since.
    has_moved: Cell<bool>,
}

impl Vigil {
    /// A loop makes way if it finds that it has kept the other side from running.
    pub fn of_loop() -> Self {
        Self { may_move: true, ..Self::default() }
    }

    /// Asks `has_come` again and again, for a moment. Gives its last answer, or false without asking.
    pub fn keep(&self, mut has_come: impl FnMut() -> bool) -> bool {
        let start = Instant::now();
        if !self.is_due(start) || !has_other_cores() {
            return false;
        }
        if has_come() {
            return true;
        }
        let mut before = start;
        loop {
            std::hint::spin_loop();
            let (is_there, now) = (has_come(), Instant::now());
            let is_in_vain = now - start > LONGEST || now - before > LONGEST_GAP;
            if is_there || is_in_vain {
                self.learn(is_in_vain);
                return is_there || (self.may_move && self.make_way(has_come));
            }
            before = now;
        }
    }

    /// Counts a wait, and tells whether to stay awake for it.
    fn is_due(&self, now: Instant) -> bool {
        let first = self.exchange.get().filter(|(_, latest)| now - *latest <= PAUSE).map_or(now, |(first, _)| first);
        self.exchange.set(Some((first, now)));
        now - first >= SHORT_EXCHANGE && self.waits_to_skip.replace(self.waits_to_skip.get().saturating_sub(1)) == 0
    }

    /// Gives the answer of `has_come`, or false without asking.
    fn make_way(&self, mut has_come: impl FnMut() -> bool) -> bool {
        let mut is_there = false;
        let look = || {
            is_there = has_come();
            is_there
        };
        if leave_crowded_core(look) {
            self.note_move();
        }
        is_there
    }

    /// A new core is a fresh start, unless the last one did not help.
    fn note_move(&self) {
        if !self.has_moved.replace(true) {
            self.doubt.set(0);
            self.waits_to_skip.set(0);
        }
    }

    fn learn(&self, was_in_vain: bool) {
        let doubt = self.doubt.get();
        if was_in_vain {
            self.waits_to_skip.set((1 << (doubt / DOUBT_PER_MISS)) - 1);
        } else {
            self.has_moved.set(false);
        }
        self.doubt.set(if was_in_vain { (doubt + DOUBT_PER_MISS).min(MOST_DOUBT) } else { doubt.saturating_sub(1) });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of `waits` at one moment, all in vain, were vigils.
    fn count_kept(vigil: &Vigil, now: Instant, waits: usize) -> usize {
        (0..waits).filter(|_| vigil.is_due(now)).inspect(|_| vigil.learn(true)).count()
    }

    #[test]
    fn vigils_in_vain_become_rare_until_some_pay() {
        let (vigil, now) = (Vigil::default(), Instant::now());
        vigil.exchange.set(Some((now - SHORT_EXCHANGE, now)));
        assert!((1..20).contains(&count_kept(&vigil, now, 1000)));
        vigil.waits_to_skip.set(0);
        (0..MOST_DOUBT).for_each(|_| vigil.learn(false));
        assert_eq!(count_kept(&vigil, now, 2), 2);
    }

    #[test]
    fn a_short_exchange_has_no_vigil() {
        let (vigil, start) = (Vigil::default(), Instant::now());
        for now in [start, start + SHORT_EXCHANGE + PAUSE * 2] {
            assert_eq!([0, 1, 2].map(|half| vigil.is_due(now + SHORT_EXCHANGE * half / 2)), [false, false, true]);
        }
    }

    #[test]
    fn moves_that_do_not_help_become_rare_too() {
        let vigil = Vigil::default();
        let miss_and_move = || {
            vigil.learn(true);
            vigil.note_move();
            vigil.waits_to_skip.get()
        };
        assert_eq!([(); 10].map(|()| miss_and_move()), [0, 0, 1, 3, 7, 15, 31, 63, 127, 127]);
        vigil.learn(false);
        assert_eq!(miss_and_move(), 0);
    }
}
