//! V8's process-wide state, and the way of its foreground tasks to their isolate's loop.

use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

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
    v8::V8::set_flags_from_string("--rehash-snapshot --no-freeze-flags-after-init");
    let unknown = crate::flags::apply(flags);
    if !unknown.is_empty() {
        return Err(unknown);
    }
    v8::V8::initialize_platform(v8::new_custom_platform(background_threads, false, true, Dispatcher).make_shared());
    v8::V8::initialize();
    Ok(())
}

struct Posted {
    task: v8::Task,
    delay: Duration,
}

/// An isolate posts tasks while it is still being made, before it has a route.
enum Route {
    Waiting(Vec<Posted>),
    Open(Remote<Posted>),
}

static ROUTES: Mutex<Vec<(usize, Route)>> = Mutex::new(Vec::new());

fn routes() -> MutexGuard<'static, Vec<(usize, Route)>> {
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
        match routes.iter_mut().find(|(address, _)| *address == isolate as usize) {
            Some((_, Route::Open(remote))) => remote.send(posted),
            Some((_, Route::Waiting(early))) => early.push(posted),
            None => routes.push((isolate as usize, Route::Waiting(vec![posted]))),
        }
    }
}

/// While this lives, an isolate's foreground tasks run on this thread's loop.
pub(crate) struct TaskRoute {
    isolate: usize,
    _mailbox: Mailbox<Posted>,
}

impl TaskRoute {
    pub fn open(isolate: &v8::Isolate) -> Self {
        // SAFETY: the type is a transparent wrapper of the pointer, which serves only as a key.
        let isolate = unsafe { std::mem::transmute::<v8::UnsafeRawIsolatePtr, usize>(isolate.as_raw_isolate_ptr()) };
        let mailbox = Mailbox::new(|Posted { task, delay }| {
            let run = move || {
                enter(|_| {
                    task.run();
                    Ok(())
                });
            };
            if delay.is_zero() {
                return run();
            }
            rondo_reactor::current().set_timer(std::time::Instant::now() + delay, run);
        });
        let mut routes = routes();
        for (_, route) in routes.extract_if(.., |(address, _)| *address == isolate) {
            if let Route::Waiting(early) = route {
                early.into_iter().for_each(|posted| mailbox.remote().send(posted));
            }
        }
        routes.push((isolate, Route::Open(mailbox.remote())));
        Self { isolate, _mailbox: mailbox }
    }
}

impl Drop for TaskRoute {
    fn drop(&mut self) {
        routes().retain(|(address, _)| *address != self.isolate);
    }
}
