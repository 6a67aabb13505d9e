//! When many lookups come in one turn, another core makes their system calls, a batch to a job, while
//! this one runs JavaScript. A batch tries only the cache, so no slow file can hold up the others.

use std::cell::RefCell;
use std::sync::LazyLock;

use rondo_reactor::sys::os::available_parallelism;
use rondo_reactor::{Phase, current};

use super::dispatch::Request;

/// Fewer calls than this are over before another thread has woken.
const SHORTEST_BURST: usize = 8;
const BATCH_SIZE: usize = 20;

static HAS_OTHER_CORES: LazyLock<bool> = LazyLock::new(|| available_parallelism() > 1);

pub trait Member: Send {
    fn try_cache(&mut self);

    /// Reports what the cache had, or else starts the blocking call.
    fn conclude(self: Box<Self>, callback: Request);
}

type Batch = Vec<Box<dyn Member>>;

thread_local! {
    static GATHERING: RefCell<(Batch, Vec<Request>)> = const { RefCell::new((Vec::new(), Vec::new())) };
}

pub fn is_under_way(calls_this_turn: usize) -> bool {
    calls_this_turn >= SHORTEST_BURST && *HAS_OTHER_CORES
}

pub fn add(member: Box<dyn Member>, callback: Request) {
    let count = GATHERING.with_borrow_mut(|(members, callbacks)| {
        members.push(member);
        callbacks.push(callback);
        members.len()
    });
    if count == BATCH_SIZE {
        submit();
    } else if count == 1 {
        current().defer(Phase::Pending, submit);
    }
}

fn submit() {
    let (mut members, callbacks) = GATHERING.take();
    if members.is_empty() {
        return;
    }
    let work = move || {
        members.iter_mut().for_each(|member| member.try_cache());
        members
    };
    current().spawn_blocking(work, |members| conclude(members, callbacks));
}

fn conclude(members: Batch, callbacks: Vec<Request>) {
    members.into_iter().zip(callbacks).for_each(|(member, callback)| member.conclude(callback));
}
