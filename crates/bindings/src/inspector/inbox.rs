//! How other threads reach an inspector, whether its thread sleeps, runs a script or is paused.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::c_void;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rondo_engine::{Scope, v8};
use rondo_reactor::{Mailbox, Remote};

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
    WorkerStarted {
        worker: Worker,
        is_waiting: bool,
    },
    WorkerEnded(u32),
    StopWaiting,
}

pub fn next_session_id() -> u32 {
    static LAST: AtomicU32 = AtomicU32::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

thread_local! {
 static OWN: RefCell<Option<(Arc<Inbox>, Mailbox<()>)>> = const { RefCell::new(None) };
}

pub struct Inbox {
    /// What a debugger calls the thread.
    pub name: String,
    events: Mutex<VecDeque<Event>>,
    arrival: Condvar,
    waker: Remote<()>,
    isolate: v8::IsolateHandle,
}

extern "C" fn on_interrupt(_: v8::UnsafeRawIsolatePtr, _: *mut c_void) {
    super::agent::handle_waiting_events();
}

impl Inbox {
    pub fn open(scope: &mut Scope, name: String) -> Arc<Self> {
        Self::of_this_thread().unwrap_or_else(|| {
            let mailbox = Mailbox::new(|()| super::agent::handle_waiting_events());
            let (waker, isolate) = (mailbox.remote(), scope.thread_safe_handle());
            let inbox = Arc::new(Self { name, events: Mutex::default(), arrival: Condvar::new(), waker, isolate });
            OWN.set(Some((inbox.clone(), mailbox)));
            crate::process::at_exit(|| drop(OWN.take()));
            inbox
        })
    }

    pub fn of_this_thread() -> Option<Arc<Self>> {
        OWN.with_borrow(|own| own.as_ref().map(|(inbox, _)| inbox.clone()))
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
