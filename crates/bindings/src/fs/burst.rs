//! When many lookups come in one turn, they go in batches: as errands, which another core shares with this one,
//! or in a flood to the pool. A batch tries only the cache, so no slow file can hold up the others.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use rondo_reactor::current;
use rondo_reactor::errand::{Chore, Errand};
use rondo_reactor::sys::prefetch::prefetch;
use smallbox::SmallBox;

use super::dispatch::{Request, report_later};

/// Fewer calls than this are over before another thread has woken.
pub const SHORTEST_BURST: usize = 8;
const ERRAND_SIZE: usize = 16;
const POOL_JOB_SIZE: usize = 64;

pub trait Member: Send {
    fn try_cache(&mut self);

    /// Calls back with what the cache had, or else starts the blocking call. This is the last call.
    fn conclude(&mut self, callback: Request);
}

/// A batch is one allocation. With one for each member, freeing what another core has touched costs more than a stat.
pub type InlineMember = SmallBox<dyn Member, [usize; 46]>;

struct Batch(Vec<InlineMember>);

impl Chore for Batch {
    fn run(&mut self) {
        prefetch(&self.0);
        self.0.iter_mut().for_each(|member| member.try_cache());
    }
}

impl Batch {
    fn conclude(mut self, callbacks: Vec<Request>) {
        prefetch(&self.0);
        self.0.iter_mut().zip(callbacks).for_each(|(member, callback)| member.conclude(callback));
    }
}

#[derive(Default)]
struct Gathering {
    members: Vec<InlineMember>,
    callbacks: Vec<Request>,
    is_for_pool: bool,
}

thread_local! {
    static IS_IN_USE: Cell<bool> = const { Cell::new(false) };
    static GATHERING: RefCell<Gathering> = RefCell::default();
    static ERRANDS: RefCell<VecDeque<Errand<Batch>>> = const { RefCell::new(VecDeque::new()) };
    /// How many errands were started since the last [`settle`].
    static UNSETTLED: Cell<usize> = const { Cell::new(0) };
}

/// The caller must see to it that [`submit`] follows.
pub fn add(member: InlineMember, callback: Request, is_flood: bool) {
    if !IS_IN_USE.replace(true) {
        // A worker that is stopped must still close what it has asked to.
        crate::process::on_flush(settle);
    }
    let size = if is_flood { POOL_JOB_SIZE } else { ERRAND_SIZE };
    let count = GATHERING.with_borrow_mut(|Gathering { members, callbacks, is_for_pool }| {
        if members.is_empty() {
            (*members, *callbacks, *is_for_pool) = (Vec::with_capacity(size), Vec::with_capacity(size), is_flood);
        }
        members.push(member);
        callbacks.push(callback);
        members.len()
    });
    if count >= size {
        submit();
    }
}

pub fn is_gathering() -> bool {
    GATHERING.with_borrow(|gathering| !gathering.members.is_empty())
}

/// Starts the batch that is being gathered.
pub fn submit() {
    if !is_gathering() {
        return;
    }
    let Gathering { members, callbacks, is_for_pool } = GATHERING.take();
    let mut batch = Batch(members);
    let conclude = move |batch: Batch| batch.conclude(callbacks);
    if is_for_pool {
        let work = move || {
            batch.run();
            batch
        };
        return current().spawn_blocking(work, |batch| report_later(move || conclude(batch)));
    }
    ERRANDS.with_borrow_mut(|errands| errands.push_back(Errand::start(batch)));
    UNSETTLED.set(UNSETTLED.get() + 1);
    report_later(move || ERRANDS.with_borrow_mut(VecDeque::pop_front).map(Errand::finish).map_or((), conclude));
}

/// Finishes the errands that were asked for so far, so that what follows cannot overtake them.
pub fn settle() {
    submit();
    let unsettled = UNSETTLED.take();
    ERRANDS.with_borrow(|errands| errands.range(errands.len().saturating_sub(unsettled)..).for_each(Errand::wait));
}
