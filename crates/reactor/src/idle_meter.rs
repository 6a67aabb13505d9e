//! How long a loop has slept.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

#[derive(Default)]
struct Sleeps {
    finished: Duration,
    asleep_since: Option<Instant>,
}

/// Any thread can read it.
#[derive(Default)]
pub struct IdleMeter(Mutex<Sleeps>);

impl IdleMeter {
    fn sleeps(&self) -> MutexGuard<'_, Sleeps> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A sleep that is still going on counts too.
    pub fn total(&self) -> Duration {
        let sleeps = self.sleeps();
        sleeps.finished + sleeps.asleep_since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    pub(crate) fn fall_asleep(&self) {
        self.sleeps().asleep_since = Some(Instant::now());
    }

    pub(crate) fn wake(&self, now: Instant) {
        let mut sleeps = self.sleeps();
        let slept = sleeps.asleep_since.take().map_or(Duration::ZERO, |since| now - since);
        sleeps.finished += slept;
    }
}
