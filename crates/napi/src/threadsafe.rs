//! Thread-safe functions: any thread queues a call, and the loop makes it.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ptr;
use std::rc::Rc;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use rondo_engine::v8;
use rondo_reactor::{KeepAlive, Mailbox, Remote};
use rustc_hash::FxHashMap;

use crate::abi::{Data, Finalize, Handle, Out, Outcome, Require, Status, expect};
use crate::env::Env;
use crate::references::Finalizer;

/// So that a busy producer cannot starve the loop.
const CALLS_PER_TURN: usize = 1000;

type CallJs = extern "C" fn(Option<&Env>, Handle, Data, Data);

struct Queue {
    /// Addresses of the addon's.
    calls: VecDeque<usize>,
    threads: usize,
    is_closing: bool,
    is_signalled: bool,
    /// Whether the threads still have their count of the `Arc`.
    is_lent: bool,
}

/// `napi_threadsafe_function`. The loop's side has one count of the `Arc`, and all threads together another.
struct Shared {
    queue: Mutex<Queue>,
    has_room: Condvar,
    limit: usize,
    context: usize,
    home: Remote<usize>,
}

/// The loop's side.
struct Receiver {
    shared: Arc<Shared>,
    function: Option<v8::Global<v8::Value>>,
    call_js: Option<CallJs>,
    finalizer: Finalizer,
    keep_alive: KeepAlive,
}

thread_local! {
    /// By the address of their `Shared`.
    static RECEIVERS: RefCell<FxHashMap<usize, Rc<Receiver>>> = RefCell::default();
    static SIGNALS: Mailbox<usize> = Mailbox::new(deliver);
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn receiver_of(key: usize) -> Option<Rc<Receiver>> {
    RECEIVERS.with_borrow(|receivers| receivers.get(&key).cloned())
}

impl Shared {
    fn key(&self) -> usize {
        ptr::from_ref(self).addr()
    }

    fn signal(&self, queue: &mut Queue) {
        if !std::mem::replace(&mut queue.is_signalled, true) {
            self.home.send(self.key());
        }
    }
}

fn deliver(key: usize) {
    let Some(receiver) = receiver_of(key) else { return };
    let shared = &receiver.shared;
    lock(&shared.queue).is_signalled = false;
    for _ in 0..CALLS_PER_TURN {
        let mut queue = lock(&shared.queue);
        let next = if queue.is_closing { None } else { queue.calls.pop_front() };
        let is_over = queue.is_closing || queue.threads == 0;
        drop(queue);
        match next {
            Some(data) => receiver.call(ptr::with_exposed_provenance_mut(data)),
            None if is_over => return receiver.close(),
            None => return,
        }
    }
    shared.signal(&mut lock(&shared.queue));
}

impl Receiver {
    fn call(&self, data: Data) {
        self.shared.has_room.notify_one();
        let Finalizer { env, hint: context, .. } = self.finalizer;
        env.call_from_loop(None, |scope| {
            let function = self.function.as_ref().map(|function| v8::Local::new(scope, function));
            match (self.call_js, function.and_then(|function| function.try_cast().ok())) {
                (Some(call_js), _) => call_js(Some(env), function, context, data),
                (None, Some(function)) => drop(rondo_engine::call(scope, function, ())),
                (None, None) => {}
            }
        });
    }

    fn close(&self) {
        RECEIVERS.with_borrow_mut(|receivers| receivers.remove(&self.shared.key()));
        let unmade = {
            let mut queue = lock(&self.shared.queue);
            queue.is_closing = true;
            std::mem::take(&mut queue.calls)
        };
        self.shared.has_room.notify_all();
        // Without an `env`, the addon only frees the data.
        for (data, call_js) in unmade.into_iter().zip(self.call_js.into_iter().cycle()) {
            call_js(None, None, self.finalizer.hint, ptr::with_exposed_provenance_mut(data));
        }
        self.finalizer.run();
    }
}

pub fn close_all() {
    RECEIVERS.take().into_values().for_each(|receiver| receiver.close());
}

/// The addon's pointer to a [`Shared`].
#[repr(transparent)]
struct Lent(*const Shared);

impl Lent {
    /// Runs `body` under the lock, and ends the loan when the last thread has left.
    fn with(
        self,
        body: impl for<'q> FnOnce(&'q Shared, MutexGuard<'q, Queue>) -> (MutexGuard<'q, Queue>, Outcome),
    ) -> Status {
        if self.0.is_null() {
            return Status::InvalidArg;
        }
        // SAFETY: the pointer is from `Arc::into_raw`, and the loan's count keeps it valid for this thread.
        let shared = unsafe {
            Arc::increment_strong_count(self.0);
            Arc::from_raw(self.0)
        };
        let (mut queue, outcome) = body(&shared, lock(&shared.queue));
        if queue.threads == 0 && std::mem::take(&mut queue.is_lent) {
            // SAFETY: this is the loan's count, given back once; `shared` has another.
            unsafe { Arc::decrement_strong_count(self.0) };
        }
        drop(queue);
        outcome.err().unwrap_or(Status::Success)
    }
}

exported! {
    fn napi_get_threadsafe_function_context(function: Option<&Shared>, result: Out<usize>) -> Status {
        function.given().and_then(|shared| result.set(shared.context)).err().unwrap_or(Status::Success)
    }

    fn napi_call_threadsafe_function(function: Lent, data: Data, may_block: i32) -> Status {
        function.with(|shared, mut queue| {
            while !queue.is_closing && shared.limit > 0 && queue.calls.len() >= shared.limit {
                if may_block == 0 {
                    return (queue, Err(Status::QueueFull));
                }
                queue = shared.has_room.wait(queue).unwrap_or_else(PoisonError::into_inner);
            }
            if queue.is_closing {
                // Being told so releases the thread.
                let status = if queue.threads == 0 { Status::InvalidArg } else { Status::Closing };
                queue.threads = queue.threads.saturating_sub(1);
                return (queue, Err(status));
            }
            queue.calls.push_back(data.expose_provenance());
            shared.signal(&mut queue);
            (queue, Ok(()))
        })
    }

    fn napi_acquire_threadsafe_function(function: Lent) -> Status {
        function.with(|_, mut queue| {
            let is_open = !queue.is_closing && queue.is_lent;
            queue.threads += usize::from(is_open);
            (queue, is_open.then_some(()).ok_or(Status::Closing))
        })
    }

    fn napi_release_threadsafe_function(function: Lent, aborts: i32) -> Status {
        function.with(|shared, mut queue| {
            let Some(threads) = queue.threads.checked_sub(1) else { return (queue, Err(Status::InvalidArg)) };
            queue.threads = threads;
            queue.is_closing |= aborts != 0;
            if threads == 0 || aborts != 0 {
                shared.has_room.notify_all();
                shared.signal(&mut queue);
            }
            (queue, Ok(()))
        })
    }
}

fn set_referenced(function: Lent, is_referenced: bool) -> Outcome {
    receiver_of(function.0.addr()).inspect(|receiver| receiver.keep_alive.set_referenced(is_referenced));
    (!function.0.is_null()).then_some(()).given()
}

api! {
    plain fn napi_create_threadsafe_function(
        env, scope, function: Handle<'s>, _resource: Handle<'s>, name: Handle<'s>, limit: usize, threads: usize,
        data: Data, callback: Option<Finalize>, context: Data, call_js: Option<CallJs>, result: Out<Lent>
    ) {
        (name.is_some() && threads > 0 && result.is_wanted()).then_some(()).given()?;
        if function.is_some() || call_js.is_none() {
            expect::<v8::Function>(function, Status::InvalidArg)?;
        }
        let queue = Queue { calls: VecDeque::new(), threads, is_closing: false, is_signalled: false, is_lent: true };
        let home = SIGNALS.with(Mailbox::remote);
        let shared = Arc::new(Shared { queue: Mutex::new(queue), has_room: Condvar::new(), limit, context: context.expose_provenance(), home });
        let receiver = Receiver {
            shared: shared.clone(),
            function: function.map(|function| v8::Global::new(scope, function)),
            call_js,
            finalizer: Finalizer { env, callback, data, hint: context },
            keep_alive: KeepAlive::held(),
        };
        RECEIVERS.with_borrow_mut(|receivers| receivers.insert(shared.key(), Rc::new(receiver)));
        result.set(Lent(Arc::into_raw(shared)))
    }

    plain fn napi_ref_threadsafe_function(_, _, function: Lent) {
        set_referenced(function, true)
    }

    plain fn napi_unref_threadsafe_function(_, _, function: Lent) {
        set_referenced(function, false)
    }
}
