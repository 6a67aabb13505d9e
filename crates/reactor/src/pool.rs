//! The process's threads for blocking work: files, name lookup and CPU.

use std::any::Any;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::{env, thread};

use crate::vigil::Vigil;
use crate::{Id, KeepAlive, Mailbox, Reactor, Table, lock};

const DEFAULT_THREADS: usize = 4;
const MAX_THREADS: usize = 1024;

type Job = Box<dyn FnOnce() + Send>;
type Outcome = Box<dyn Any + Send>;
type Completion = Box<dyn FnOnce(Outcome)>;

struct Queue {
    jobs: VecDeque<Job>,
    threads: usize,
    sleeping: usize,
    /// A sleeper has been told to wake, and has not yet done so.
    is_waking: bool,
    /// A thread that has run out of jobs is awake, and watches [`HAS_NEWS`].
    is_watched: bool,
}

static QUEUE: Mutex<Queue> =
    Mutex::new(Queue { jobs: VecDeque::new(), threads: 0, sleeping: 0, is_waking: false, is_watched: false });
static HAS_NEWS: AtomicBool = AtomicBool::new(false);
static HAS_JOBS: Condvar = Condvar::new();
static THREAD_LIMIT: LazyLock<usize> = LazyLock::new(|| {
    let asked = env::var("UV_THREADPOOL_SIZE").ok().and_then(|size| size.parse().ok());
    asked.unwrap_or(DEFAULT_THREADS).clamp(1, MAX_THREADS)
});

/// Each job of a thread holds this while it works. The last holder runs what was put off.
#[derive(Default)]
struct Afterwards(Mutex<Vec<Job>>);

impl Drop for Afterwards {
    fn drop(&mut self) {
        lock(&self.0).drain(..).for_each(|task| task());
    }
}

thread_local! {
    static AFTERWARDS: RefCell<Arc<Afterwards>> = RefCell::default();
    static WAITING: RefCell<Table<Completion>> = const { RefCell::new(Table::new()) };
    static FINISHED: Mailbox<(Id, Outcome)> = Mailbox::new(|(id, outcome)| {
        if let Some(complete) = WAITING.with_borrow_mut(|waiting| waiting.remove(id)) {
            complete(outcome);
        }
    });
}

impl Reactor {
    /// Runs `work` on the pool, then `done` on this loop, which stays alive until then.
    pub fn spawn_blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
        done: impl FnOnce(T) + 'static,
    ) {
        let hold = KeepAlive::held();
        let complete: Completion = Box::new(move |outcome| {
            drop(hold);
            done(*outcome.downcast().expect("a job's outcome goes to its own completion"));
        });
        let id = WAITING.with_borrow_mut(|waiting| waiting.insert(complete));
        let finished = FINISHED.with(Mailbox::remote);
        let afterwards = AFTERWARDS.with_borrow(Arc::clone);
        submit(Box::new(move || {
            let outcome = work();
            drop(afterwards);
            finished.send((id, Box::new(outcome)));
        }));
        self.expect_events();
        self.backlog.count_job();
    }

    /// Runs `task`, on any thread, once the work that this loop has given the pool is over: at once if there is none.
    pub fn after_blocking_work(&self, task: impl FnOnce() + Send + 'static) {
        lock(&AFTERWARDS.take().0).push(Box::new(task));
    }
}

/// Threads start only when a job would otherwise wait.
fn submit(job: Job) {
    let mut queue = lock(&QUEUE);
    queue.jobs.push_back(job);
    if queue.jobs.len() > queue.sleeping + usize::from(queue.is_watched) && queue.threads < *THREAD_LIMIT {
        if thread::Builder::new().name("rondo-pool".into()).spawn(serve).is_ok() {
            queue.threads += 1;
        } else if queue.threads == 0 {
            // The system refuses threads: blocking the loop beats never finishing.
            let job = queue.jobs.pop_back();
            drop(queue);
            return job.into_iter().for_each(|job| job());
        }
    }
    unlock_and_wake(queue);
}

/// Sleepers wake one at a time, each the next, so that many short jobs do not cost a waking each.
fn unlock_and_wake(mut queue: MutexGuard<Queue>) {
    let is_watched = queue.is_watched && !queue.jobs.is_empty();
    let is_needed = !queue.jobs.is_empty() && queue.sleeping > 0 && !queue.is_waking && !is_watched;
    queue.is_waking |= is_needed;
    drop(queue);
    if is_watched {
        HAS_NEWS.store(true, Ordering::Relaxed);
    } else if is_needed {
        HAS_JOBS.notify_one();
    }
}

fn serve() {
    let (vigil, mut has_worked) = (Vigil::default(), false);
    let mut queue = lock(&QUEUE);
    loop {
        if let Some(job) = queue.jobs.pop_front() {
            unlock_and_wake(queue);
            job();
            has_worked = true;
            queue = lock(&QUEUE);
        } else if std::mem::take(&mut has_worked) && !queue.is_watched {
            // One job often leads to the next: open, write, close.
            queue.is_watched = true;
            HAS_NEWS.store(false, Ordering::Relaxed);
            drop(queue);
            vigil.keep(|| HAS_NEWS.load(Ordering::Relaxed));
            queue = lock(&QUEUE);
            queue.is_watched = false;
        } else {
            queue.sleeping += 1;
            queue = HAS_JOBS.wait(queue).unwrap_or_else(PoisonError::into_inner);
            queue.sleeping -= 1;
            queue.is_waking = false;
        }
    }
}
