//! How other threads reach an inspector, whether its thread sleeps, runs a script or is paused.

use std::collections::VecDeque;
use std::ffi::c_void;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rondo_engine::v8;
use rondo_reactor::Remote;

use super::workers::Worker;

/// Who is at the other end of a session.
#[derive(Clone, Copy, PartialEq)]
pub enum Peer {
    /// It does its work while it hears of a pause, so nothing waits for it.
    ThisThread,
    OtherThread,
    /// It also holds the process up at its end.
    Debugger,
}

pub enum Event {
    Connect {
        id: u32,
        peer: Peer,
        reply: Box<dyn Fn(String) + Send>,
    },
    Message(u32, String),
    Disconnect(u32),
    /// From the main thread, for a worker's session.
    Reply(u32, String),
    /// About a worker, for a session of the main thread.
    Relay(u32, String),
    WorkerStarted(Worker),
    WorkerEnded(u32),
    StopWaiting,
}

pub fn next_session_id() -> u32 {
    static LAST: AtomicU32 = AtomicU32::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

pub struct Inbox {
    events: Mutex<VecDeque<Event>>,
    arrival: Condvar,
    waker: Remote<()>,
    isolate: v8::IsolateHandle,
}

extern "C" fn on_interrupt(_: v8::UnsafeRawIsolatePtr, _: *mut c_void) {
    super::agent::handle_waiting_events();
}

impl Inbox {
    pub fn new(waker: Remote<()>, isolate: v8::IsolateHandle) -> Self {
        Self { events: Mutex::default(), arrival: Condvar::new(), waker, isolate }
    }

    fn events(&self) -> MutexGuard<'_, VecDeque<Event>> {
        self.events.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn post(&self, event: Event) {
        // A reply runs a script's listener, which must not cut into other code of that script.
        let may_interrupt = !matches!(event, Event::Reply(..) | Event::Relay(..));
        self.events().push_back(event);
        self.arrival.notify_one();
        self.waker.send(());
        if may_interrupt {
            self.isolate.request_interrupt(on_interrupt, std::ptr::null_mut());
        }
    }

    pub fn take(&self) -> Option<Event> {
        self.events().pop_front()
    }

    /// Returns now and then without an event, as a worker may have been told to stop.
    pub fn wait(&self) {
        drop(self.arrival.wait_timeout_while(self.events(), Duration::from_millis(200), |events| events.is_empty()));
    }
}
