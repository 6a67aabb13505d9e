//! V8's process-wide state, and the way of its foreground tasks to their isolate's loop.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use rondo_reactor::{Mailbox, Remote};

use crate::{Library, Subsystem, enter};

/// What every runtime of the process shares.
pub struct Setup {
    pub library: &'static dyn Library,
    pub subsystems: &'static [Subsystem],
}

static SETUP: OnceLock<Setup> = OnceLock::new();

pub(crate) fn setup() -> &'static Setup {
    SETUP.get().expect("the engine is initialised first")
}

/// Starts V8 for a build, with no flags of a user.
pub fn initialize(setup: Setup, flags: &[String]) {
    initialize_with(setup, flags, 1).expect("V8 knows the flags");
}

/// Starts V8, once for the process. The error lists the flags that V8 does not know.
///
/// With 0 `background_threads`, V8 chooses by the number of cores.
pub fn initialize_with(setup: Setup, flags: &[String], background_threads: u32) -> Result<(), Vec<String>> {
    assert!(SETUP.set(setup).is_ok(), "the engine is initialised once");
    #[cfg(not(shared_v8))]
    v8::icu::set_common_data_77(deno_core_icudata::ICU_DATA).expect("the ICU data matches V8");
    // Without rehashing, every process would share the hash seed of the snapshot.
    v8::V8::set_flags_from_string("--rehash-snapshot --no-freeze-flags-after-init --js-source-phase-imports");
    // The library's hot paths are chains of small functions, which outgrow V8's budget of 920.
    v8::V8::set_flags_from_string("--max-inlined-bytecode-size-cumulative=3000");
    // A loop that the middle tier has inlined no longer counts towards the top tier. Most loops are over this size.
    v8::V8::set_flags_from_string("--max-maglev-inlined-bytecode-size=60");
    // With V8's 4 KiB, even a script of one line wakes the baseline compiler.
    v8::V8::set_flags_from_string("--baseline-batch-compilation-threshold=24576");
    // V8 would wait for 400 calls, and for 500 after each new shape, so a server would long run at a quarter of its speed.
    v8::V8::set_flags_from_string("--invocation-count-for-maglev=200 --minimum-invocations-after-ic-update=100");
    // The compiler's thread frees its jobs only once it has no more, so a burst of them would touch 30 MB.
    v8::V8::set_flags_from_string("--no-maglev-destroy-on-background");
    // V8 cannot inline its shortcut for `super()` within a `try` or an async function.
    v8::V8::set_flags_from_string("--no-omit-default-ctors");
    // Freeing a few buffers costs less than waking a thread for it and sharing the allocator's lock.
    v8::V8::set_flags_from_string("--no-concurrent-array-buffer-sweeping");
    // A scavenge frees over 32 MB of long strings at once. What V8's pool cannot keep must be faulted in again.
    v8::V8::set_flags_from_string("--max-large-page-pool-size=64");
    crate::object_cache::heed(flags);
    let unknown = crate::flags::apply(flags);
    if !unknown.is_empty() {
        return Err(unknown);
    }
    // Left alone, V8 opens /dev/urandom anew for each of its generators.
    v8::V8::set_entropy_source(|bytes| getrandom::fill(bytes).is_ok());
    let platform = v8::new_custom_platform(background_threads, false, true, Dispatcher).make_shared();
    crate::heap_pages::install(&platform);
    v8::V8::initialize_platform(platform);
    v8::V8::initialize();
    Ok(())
}

struct Posted {
    task: v8::Task,
    delay: Duration,
}

/// An isolate posts tasks while it is still being made, before it has a loop to wake.
#[derive(Default)]
struct Route {
    waiting: Vec<Posted>,
    waker: Option<Remote<()>>,
}

static ROUTES: Mutex<BTreeMap<usize, Route>> = Mutex::new(BTreeMap::new());

thread_local! {
    static OWN_ISOLATE: Cell<usize> = const { Cell::new(0) };
}

fn routes() -> MutexGuard<'static, BTreeMap<usize, Route>> {
    ROUTES.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Dispatcher;

impl v8::PlatformImpl for Dispatcher {
    fn post_task(&self, isolate: *mut c_void, task: v8::Task) {
        self.post_delayed_task(isolate, task, 0.0);
    }

    fn post_non_nestable_task(&self, isolate: *mut c_void, task: v8::Task) {
        self.post_delayed_task(isolate, task, 0.0);
    }

    fn post_non_nestable_delayed_task(&self, isolate: *mut c_void, task: v8::Task, seconds: f64) {
        self.post_delayed_task(isolate, task, seconds);
    }

    fn post_delayed_task(&self, isolate: *mut c_void, task: v8::Task, seconds: f64) {
        let posted = Posted { task, delay: Duration::try_from_secs_f64(seconds).unwrap_or_default() };
        let mut routes = routes();
        let route = routes.entry(isolate as usize).or_default();
        route.waiting.push(posted);
        route.waker.iter().for_each(|waker| waker.send(()));
    }
}

/// Runs the tasks that V8 has posted for this thread. Returns whether any was due.
pub fn run_posted_tasks() -> bool {
    let waiting = routes().get_mut(&OWN_ISOLATE.get()).map(|route| std::mem::take(&mut route.waiting));
    let mut was_any_due = false;
    for Posted { task, delay } in waiting.unwrap_or_default() {
        let run = move || {
            enter(|_| {
                task.run();
                Ok(())
            });
        };
        if delay.is_zero() {
            was_any_due = true;
            run();
        } else {
            rondo_reactor::current().set_timer(Instant::now() + delay, run);
        }
    }
    was_any_due
}

/// While this lives, an isolate's foreground tasks run on this thread's loop.
pub(crate) struct TaskRoute {
    isolate: usize,
    _mailbox: Mailbox<()>,
}

impl TaskRoute {
    pub fn open(isolate: &v8::Isolate) -> Self {
        // SAFETY: the type is a transparent wrapper of the pointer, which serves only as a key.
        let isolate = unsafe { std::mem::transmute::<v8::UnsafeRawIsolatePtr, usize>(isolate.as_raw_isolate_ptr()) };
        let mailbox = Mailbox::new(|()| _ = run_posted_tasks());
        OWN_ISOLATE.set(isolate);
        let mut routes = routes();
        let route = routes.entry(isolate).or_default();
        if !route.waiting.is_empty() {
            mailbox.remote().send(());
        }
        route.waker = Some(mailbox.remote());
        Self { isolate, _mailbox: mailbox }
    }
}

impl Drop for TaskRoute {
    fn drop(&mut self) {
        let _route = routes().remove(&self.isolate);
    }
}
