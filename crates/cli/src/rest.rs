//! Gives memory back to the system when the program comes to rest after starting, or after other work.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use rondo_engine::{after_collections, release_spare_pages, v8};
use rondo_reactor::current;
use rondo_reactor::sys::memory::{Constants, release_free_memory};

/// The loop is at rest once it has slept through all of this but `BUSY`.
const WINDOW: Duration = Duration::from_millis(100);
const BUSY: Duration = Duration::from_millis(1);
/// What is given back must be faulted in again, so a program that works in spurts does not do it each time.
const PAUSE: Duration = Duration::from_secs(5);
/// Going through a gigabyte of gaps takes a quarter of a second, for which a request would have to wait.
const PAUSE_PER_DELAY: u32 = 1000;

thread_local! {
    static IS_WATCHING: Cell<bool> = const { Cell::new(false) };
    static CONSTANTS: RefCell<Constants> = RefCell::default();
    static HAS_WORKED: Cell<bool> = const { Cell::new(false) };
}

pub fn watch(isolate: &mut v8::Isolate) {
    CONSTANTS.set(Constants::find());
    start_watching();
    // A collection is the sign of work. Without one, an idle process is never woken.
    after_collections(isolate, || {
        HAS_WORKED.set(true);
        start_watching();
    });
}

fn start_watching() {
    if !IS_WATCHING.replace(true) {
        await_rest();
    }
}

fn await_rest() {
    let (start, slept) = (Instant::now(), current().idle_time());
    current().set_timer(start + WINDOW, move || {
        if start.elapsed().saturating_sub(current().idle_time() - slept) > BUSY {
            return await_rest();
        }
        CONSTANTS.with_borrow(Constants::release);
        release_spare_pages();
        if !HAS_WORKED.take() {
            return IS_WATCHING.set(false);
        }
        let before = Instant::now();
        release_free_memory();
        current().set_timer(before + PAUSE.max(before.elapsed() * PAUSE_PER_DELAY), await_rest);
    });
}
