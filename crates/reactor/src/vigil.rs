//! Staying awake for a moment in place of a sleep, when another core is about to answer.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::errand::has_other_cores;

/// About what it costs two threads to fall asleep and wake each other.
const LONGEST: Duration = Duration::from_micros(60);
/// A vigil in vain weighs as much as this many that paid.
const DOUBT_PER_MISS: u8 = 2;
const MOST_DOUBT: u8 = 14;

/// One thread's record. Vigils in vain make the next ones rarer, down to one wait in 128, so that slow answers and
/// busy machines cost next to nothing.
#[derive(Default)]
pub(crate) struct Vigil {
    doubt: Cell<u8>,
    waits_to_skip: Cell<u8>,
}

impl Vigil {
    /// Asks `has_come` again and again, for a moment. Gives its last answer, or false without asking.
    pub fn keep(&self, mut has_come: impl FnMut() -> bool) -> bool {
        if self.waits_to_skip.replace(self.waits_to_skip.get().saturating_sub(1)) > 0 || !has_other_cores() {
            return false;
        }
        let end = Instant::now() + LONGEST;
        while !has_come() {
            if Instant::now() >= end {
                self.waits_to_skip.set((1 << (self.doubt.get() / DOUBT_PER_MISS)) - 1);
                self.doubt.set((self.doubt.get() + DOUBT_PER_MISS).min(MOST_DOUBT));
                return false;
            }
            std::hint::spin_loop();
        }
        self.doubt.set(self.doubt.get().saturating_sub(1));
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of `waits` were vigils.
    fn count_kept(vigil: &Vigil, waits: usize, answer: bool) -> usize {
        let is_kept = |_: &usize| {
            let mut was_asked = false;
            vigil.keep(|| {
                was_asked = true;
                answer
            });
            was_asked
        };
        (0..waits).filter(is_kept).count()
    }

    #[test]
    fn vigils_in_vain_become_rare_and_those_that_pay_come_back() {
        let vigil = Vigil::default();
        assert!(count_kept(&vigil, 1000, false) < 20);
        count_kept(&vigil, 128, true);
        assert_eq!(count_kept(&vigil, 100, true), if has_other_cores() { 100 } else { 0 });
    }
}
