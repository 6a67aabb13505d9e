//! Ending a runtime at any moment, from any thread.

use std::cell::OnceCell;
use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock};

use rondo_reactor::{Mailbox, Remote};

/// V8 needs this much more heap to unwind a script that has filled it.
const HEAP_TO_UNWIND: usize = 32 << 20;

/// Can be made, and used, before its runtime exists.
#[derive(Clone, Default)]
pub struct Stopper(Arc<State>);

#[derive(Default)]
struct State {
    is_stopping: AtomicBool,
    is_out_of_memory: AtomicBool,
    /// Locked while V8 is told to terminate, so that no such request comes after a reprieve has begun.
    is_reprieved: Mutex<bool>,
    runtime: OnceLock<(v8::IsolateHandle, Remote<()>)>,
}

thread_local! {
    static CURRENT: OnceCell<(Stopper, Mailbox<()>)> = const { OnceCell::new() };
}

impl Stopper {
    /// Cuts short any script, lets none run again, and ends the loop. Returns whether this was the first request.
    pub fn stop(&self) -> bool {
        let is_reprieved = self.0.is_reprieved.lock();
        if is_reprieved.as_deref().is_ok_and(|is_reprieved| *is_reprieved) {
            return false;
        }
        let is_first = !self.0.is_stopping.swap(true, SeqCst);
        if let Some((isolate, waker)) = self.0.runtime.get() {
            isolate.terminate_execution();
            waker.send(());
        }
        is_first
    }

    /// Lets `body` run scripts on the stopped runtime's own thread, which nothing can cut short.
    pub fn reprieve(&self, body: impl FnOnce()) {
        let set_reprieved = |is_on| _ = self.0.is_reprieved.lock().map(|mut is_reprieved| *is_reprieved = is_on);
        set_reprieved(true);
        self.0.is_stopping.store(false, SeqCst);
        self.0.runtime.get().map(|(isolate, _)| isolate.cancel_terminate_execution());
        crate::door::without_tasks(body);
        set_reprieved(false);
        self.stop();
    }

    pub fn is_out_of_memory(&self) -> bool {
        self.0.is_out_of_memory.load(SeqCst)
    }

    /// From now on a full heap stops this thread's runtime, instead of aborting the process.
    pub fn govern(&self, isolate: &mut v8::Isolate) {
        let waker = Mailbox::new(|()| rondo_reactor::current().stop());
        let _ = self.0.runtime.set((isolate.thread_safe_handle(), waker.remote()));
        let _ = CURRENT.with(|current| current.set((self.clone(), waker)));
        isolate.add_near_heap_limit_callback(on_full_heap, std::ptr::null_mut());
    }
}

extern "C" fn on_full_heap(_: *mut c_void, limit: usize, _: usize) -> usize {
    CURRENT.with(|current| {
        if let Some((stopper, _)) = current.get() {
            stopper.0.is_out_of_memory.fetch_or(stopper.stop(), SeqCst);
        }
    });
    limit + HEAP_TO_UNWIND.max(limit / 4)
}

#[inline]
pub(crate) fn is_stopping() -> bool {
    CURRENT.try_with(|current| current.get().is_some_and(|(it, _)| it.0.is_stopping.load(SeqCst))).unwrap_or(true)
}

/// Returns false if no [`Stopper`] governs this thread.
pub(crate) fn stop_current() -> bool {
    CURRENT.with(|current| current.get().map(|(stopper, _)| stopper.stop())).is_some()
}
