//! The one native timer and the one check task behind all timers and immediates.

mod clock;

use std::cell::Cell;
use std::time::Duration;

use rondo_engine::{Hook, Scope, Subsystem, binding, enter, is_running, subsystem, v8};
use rondo_reactor::{KeepAlive, Phase, TimerId, current};

use crate::process::started_at;

pub const SUBSYSTEM: Subsystem =
    subsystem!("timers", [connect_timers, connect_immediates, now, wake_at, set_referenced, request_check]);

static RUN_TIMERS: Hook = Hook::new();
static RUN_IMMEDIATES: Hook = Hook::new();

thread_local! {
    static ARMED: Cell<Option<TimerId>> = const { Cell::new(None) };
    static HOLD: KeepAlive = const { KeepAlive::idle() };
}

#[binding]
fn connect_timers(scope: &mut Scope, run: v8::Local<v8::Function>) {
    RUN_TIMERS.set(scope, run);
}

#[binding]
fn connect_immediates(scope: &mut Scope, run: v8::Local<v8::Function>) {
    RUN_IMMEDIATES.set(scope, run);
}

/// A callback that throws ends the call, and the rest of the batch needs another.
fn run_batch(hook: &Hook, argument: bool) {
    while enter(|scope| hook.call(scope, (argument,)).map(drop)).is_none() && is_running() {}
}

/// Whole milliseconds since the process started.
#[binding(fast)]
fn now() -> f64 {
    clock::milliseconds()
}

#[binding(fast)]
fn wake_at(milliseconds: f64) {
    let reactor = current();
    let deadline = started_at() + Duration::from_millis(milliseconds as u64);
    if let Some(earlier) = ARMED.replace(Some(reactor.set_timer(deadline, || run_batch(&RUN_TIMERS, true)))) {
        reactor.cancel_timer(earlier);
    }
}

#[binding(fast)]
fn set_referenced(is_referenced: bool) {
    HOLD.with(|hold| hold.set_active(is_referenced));
}

#[binding(fast)]
fn request_check() {
    current().defer(Phase::Check, || run_batch(&RUN_IMMEDIATES, current().is_alive()));
}
