//! Short system calls that another core makes while this one runs JavaScript.
//!
//! An errand is a few microseconds of work that cannot block, so a trip through the pool would cost more than it
//! saves. One helper thread takes errands as they come, and a loop that needs an outcome works through the queue
//! itself. Nobody sleeps or is woken while errands flow. The helper rests when it finds too little to do, or no
//! core to do it on.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use crate::sys::os::available_parallelism;
use crate::{current, lock};

/// The helper earns the time that it may spend looking for work by working, and saves up no more than this.
const PATIENCE: Duration = Duration::from_micros(200);
/// The rest that follows a waking which did not pay. It grows slowly with each one in a row, since the core may
/// soon be free, as when V8 has finished compiling.
const SHORTEST_REST: Duration = Duration::from_micros(500);
/// An errand that keeps a loop waiting for this long shows that the helper has lost its core.
const STALL: Duration = Duration::from_millis(1);
/// A rest of so many times a repeated stall bounds what a busy machine loses to stalls.
const REST_PER_STALL: u32 = 10;
const LONGEST_REST: Duration = Duration::from_millis(100);

/// Both cores write this for each errand, so it has a cache line to itself.
#[repr(align(128))]
struct Queue {
    jobs: Mutex<VecDeque<Arc<dyn Job>>>,
    /// For looking without the lock.
    length: AtomicUsize,
    is_helper_asleep: AtomicBool,
}

static QUEUE: Queue =
    Queue { jobs: Mutex::new(VecDeque::new()), length: AtomicUsize::new(0), is_helper_asleep: AtomicBool::new(false) };
static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
/// In microseconds since the epoch.
static RESTS_UNTIL: AtomicU64 = AtomicU64::new(0);
static HELPER: LazyLock<Option<Thread>> = LazyLock::new(|| {
    let start = || thread::Builder::new().name("rondo-errands".into()).spawn(serve).ok();
    Some(has_other_cores().then(start)??.thread().clone())
});

/// Work that never blocks. It runs once, on any thread.
pub trait Chore: Send + 'static {
    fn run(&mut self);
}

/// A chore that is under way. Dropping it cancels the chore or waits for it, so the chore may use its owner's
/// descriptors.
pub struct Errand<C: Chore>(Arc<Slot<C>>);

struct Slot<C> {
    chore: Mutex<Option<C>>,
    is_done: AtomicBool,
}

trait Job: Send + Sync {
    fn run(&self);
}

impl<C: Chore> Job for Slot<C> {
    fn run(&self) {
        lock(&self.chore).iter_mut().for_each(Chore::run);
        self.is_done.store(true, Ordering::Release);
    }
}

pub(crate) fn has_other_cores() -> bool {
    static ANSWER: LazyLock<bool> = LazyLock::new(|| available_parallelism() > 1);
    *ANSWER
}

/// Whether an errand is likely to be quicker than doing the work at once. The first call starts the helper.
pub fn is_help_at_hand() -> bool {
    HELPER.is_some() && since_epoch(current().now()) >= RESTS_UNTIL.load(Ordering::Relaxed)
}

impl<C: Chore> Errand<C> {
    /// Errands begin in the order of their starts, but may overlap.
    pub fn start(chore: C) -> Self {
        let slot = Arc::new(Slot { chore: Mutex::new(Some(chore)), is_done: AtomicBool::new(false) });
        let mut queue = lock(&QUEUE.jobs);
        queue.push_back(slot.clone());
        QUEUE.length.store(queue.len(), Ordering::SeqCst);
        drop(queue);
        if QUEUE.is_helper_asleep.load(Ordering::SeqCst) && QUEUE.is_helper_asleep.swap(false, Ordering::SeqCst) {
            HELPER.iter().for_each(Thread::unpark);
        }
        Self(slot)
    }

    pub fn is_done(&self) -> bool {
        self.0.is_done.load(Ordering::Acquire)
    }

    /// Runs queued errands, this one among them, until this one is done.
    pub fn wait(&self) {
        let mut idle_since = None;
        while !self.is_done() {
            if idle_since.is_none() && run_next() {
                continue;
            }
            if idle_since.get_or_insert_with(Instant::now).elapsed() < PATIENCE {
                std::hint::spin_loop();
            } else {
                // Sleeping on the lock frees this core for whoever holds it.
                drop(lock(&self.0.chore));
                thread::yield_now();
            }
        }
        if let Some(stall) = idle_since.map(|since| since.elapsed()).filter(|waited| *waited > STALL) {
            rest_after(stall);
        }
    }

    /// Gives the chore back, once it has run.
    pub fn finish(self) -> C {
        self.wait();
        lock(&self.0.chore).take().expect("the chore stays until its errand ends")
    }
}

impl<C: Chore> Drop for Errand<C> {
    fn drop(&mut self) {
        lock(&self.0.chore).take();
    }
}

fn run_next() -> bool {
    if QUEUE.length.load(Ordering::SeqCst) == 0 {
        return false;
    }
    let mut queue = lock(&QUEUE.jobs);
    let job = queue.pop_front();
    QUEUE.length.store(queue.len(), Ordering::SeqCst);
    drop(queue);
    job.map(|job| job.run()).is_some()
}

fn since_epoch(time: Instant) -> u64 {
    time.saturating_duration_since(*EPOCH).as_micros() as u64
}

fn rest_for(length: Duration) {
    RESTS_UNTIL.fetch_max(since_epoch(Instant::now() + length), Ordering::Relaxed);
}

/// One stall is mostly V8 compiling or collecting, and is soon over.
fn rest_after(stall: Duration) {
    let long_rest = (stall * REST_PER_STALL).min(LONGEST_REST);
    let worked_for = since_epoch(Instant::now() - stall).saturating_sub(RESTS_UNTIL.load(Ordering::Relaxed));
    rest_for(if Duration::from_micros(worked_for) < long_rest { long_rest } else { SHORTEST_REST });
}

fn serve() {
    let mut rest = SHORTEST_REST;
    loop {
        if work_while_it_pays() {
            rest = SHORTEST_REST;
        } else {
            rest_for(rest);
            rest = (rest + rest / 4).min(LONGEST_REST);
        }
        QUEUE.is_helper_asleep.store(true, Ordering::SeqCst);
        while QUEUE.length.load(Ordering::SeqCst) == 0 && QUEUE.is_helper_asleep.load(Ordering::SeqCst) {
            thread::park();
        }
        QUEUE.is_helper_asleep.store(false, Ordering::SeqCst);
    }
}

/// Tells whether the waking paid. On a core that others want too, that takes more work than they did meanwhile.
fn work_while_it_pays() -> bool {
    let (mut credit, mut worked, mut before) = (PATIENCE, Duration::ZERO, Instant::now());
    let mut longest_absence = PATIENCE;
    while !credit.is_zero() {
        let has_worked = run_next();
        if !has_worked {
            thread::yield_now();
        }
        let now = Instant::now();
        let spent = now - std::mem::replace(&mut before, now);
        if has_worked {
            worked += spent;
            credit = (credit + spent).min(PATIENCE);
        } else {
            credit = credit.saturating_sub(spent);
            longest_absence = longest_absence.max(spent);
        }
    }
    worked >= longest_absence
}
