//! The clock of `performance`, the milestones of a thread's life, and the pauses of the collector.

mod collections;

use std::cell::Cell;
use std::sync::{LazyLock, OnceLock};
use std::time::{SystemTime, UNIX_EPOCH};

use rondo_engine::{Subsystem, binding, subsystem};
use rondo_reactor::sys::process::usage::monotonic_time;

use crate::process::started_at;

pub const SUBSYSTEM: Subsystem =
    subsystem!("performance", [now, time_origin, idle_time, milestone, collections::watch_collections]);

/// In the order of `lib/internal/performance/node-timing.ts`.
#[derive(Clone, Copy)]
pub enum Milestone {
    ProcessStart,
    EngineStart,
    Environment,
    BootstrapComplete,
    LoopStart,
    LoopExit,
}

thread_local! {
    static MILESTONES: [Cell<f64>; 6] = const { [const { Cell::new(-1.0) }; 6] };
}

/// Notes that this thread has come so far.
pub fn reach(milestone: Milestone) {
    MILESTONES.with(|times| times[milestone as usize].set(now()));
}

/// Milliseconds since the process started.
#[binding(fast)]
fn now() -> f64 {
    // Subtracting `Instant`s takes half as long again as reading the clock.
    static START: LazyLock<i64> = LazyLock::new(|| nanoseconds() - started_at().elapsed().as_nanos() as i64);
    let start = *START;
    (nanoseconds() - start) as f64 / 1e6
}

fn nanoseconds() -> i64 {
    let (seconds, nanoseconds) = monotonic_time();
    seconds as i64 * 1_000_000_000 + i64::from(nanoseconds)
}

#[binding]
fn time_origin() -> f64 {
    static ORIGIN: OnceLock<f64> = OnceLock::new();
    *ORIGIN.get_or_init(|| SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64() * 1e3 - now())
}

#[binding(fast)]
fn idle_time() -> f64 {
    rondo_reactor::current().idle_time().as_secs_f64() * 1e3
}

#[binding(fast)]
fn milestone(index: u32) -> f64 {
    MILESTONES.with(|times| times.get(index as usize).map_or(-1.0, Cell::get))
}
