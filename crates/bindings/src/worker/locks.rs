//! Web Locks: named locks that all threads of the process share.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rondo_engine::{Hook, Scope, binding, enter};
use rondo_reactor::{KeepAlive, Mailbox, Remote};

use crate::process::{at_exit, current_launch};

/// A request's id, and whether it was granted rather than stolen.
type News = (u64, bool);

struct Request {
    id: u64,
    thread_id: u32,
    is_shared: bool,
    is_held: bool,
    /// Another thread's request may be ahead. This spares one thread's long queue a search.
    may_follow_other: bool,
    owner: Remote<News>,
}

/// For each name, the holders and then those that wait.
static QUEUES: Mutex<BTreeMap<String, VecDeque<Request>>> = Mutex::new(BTreeMap::new());
static LAST_ID: AtomicU64 = AtomicU64::new(0);
static ON_NEWS: Hook = Hook::new();

thread_local! {
    /// The requests that will be answered whatever this thread does.
    static AWAITED: RefCell<BTreeMap<u64, KeepAlive>> = const { RefCell::new(BTreeMap::new()) };
    static NEWS: Mailbox<News> = {
        let thread_id = current_launch().thread_id;
        at_exit(move || queues().retain(|_, queue| withdraw(queue, |request| request.thread_id == thread_id)));
        Mailbox::new(|(id, is_granted)| {
            AWAITED.with_borrow_mut(|awaited| awaited.remove(&id));
            enter(|scope| ON_NEWS.call(scope, (id, is_granted)).map(drop));
        })
    };
}

fn queues() -> MutexGuard<'static, BTreeMap<String, VecDeque<Request>>> {
    QUEUES.lock().unwrap_or_else(PoisonError::into_inner)
}

fn await_news(id: u64) {
    let _ = AWAITED.try_with(|awaited| awaited.borrow_mut().insert(id, KeepAlive::held()));
}

fn tell(request: &Request, is_granted: bool) {
    if request.thread_id == current_launch().thread_id {
        await_news(request.id);
    }
    request.owner.send((request.id, is_granted));
}

fn grant(queue: &mut VecDeque<Request>) {
    let holders = queue.iter().take_while(|request| request.is_shared).count().max(1);
    for request in queue.iter_mut().take(holders).filter(|request| !request.is_held) {
        request.is_held = true;
        tell(request, true);
    }
}

/// Returns whether any request is left.
fn withdraw(queue: &mut VecDeque<Request>, is_chosen: impl Fn(&Request) -> bool) -> bool {
    queue.retain(|request| !is_chosen(request));
    grant(queue);
    !queue.is_empty()
}

/// Returns the request's id, or nothing if `only_if_free` and it would have to wait.
#[binding]
pub fn request_lock(
    scope: &mut Scope,
    name: String,
    is_shared: bool,
    only_if_free: bool,
    steals: bool,
    on_news: v8::Local<v8::Function>,
) -> Option<u64> {
    ON_NEWS.set(scope, on_news);
    let (id, thread_id) = (LAST_ID.fetch_add(1, Ordering::Relaxed) + 1, current_launch().thread_id);
    let owner = NEWS.with(Mailbox::remote);
    let mut queues = queues();
    let queue = queues.entry(name).or_default();
    if only_if_free && !queue.iter().all(|other| is_shared && other.is_shared) {
        return None;
    }
    // One that steals is at the front.
    let mut ends = queue.front().into_iter().chain(queue.back());
    let may_follow_other = ends.any(|end| end.thread_id != thread_id || end.may_follow_other)
        && queue.iter().any(|other| other.thread_id != thread_id);
    if may_follow_other {
        await_news(id);
    }
    let request = Request { id, thread_id, is_shared, is_held: false, may_follow_other, owner };
    if steals {
        while let Some(holder) = queue.pop_front_if(|other| other.is_held) {
            tell(&holder, false);
        }
        queue.push_front(request);
    } else {
        queue.push_back(request);
    }
    grant(queue);
    Some(id)
}

/// Gives up a lock, or the wait for one.
#[binding]
pub fn release_lock(name: &str, id: u64) {
    AWAITED.with_borrow_mut(|awaited| awaited.remove(&id));
    let mut queues = queues();
    let Some(queue) = queues.get_mut(name) else { return };
    // A holder is at the front, so a long queue is not searched.
    queue.iter().position(|request| request.id == id).and_then(|place| queue.remove(place));
    grant(queue);
    if queue.is_empty() {
        queues.remove(name);
    }
}

/// Each request's name and thread, whether it is shared, and whether it is held.
#[binding]
pub fn list_locks() -> Vec<(String, u32, bool, bool)> {
    let describe = |name: &String, it: &Request| (name.clone(), it.thread_id, it.is_shared, it.is_held);
    queues().iter().flat_map(|(name, queue)| queue.iter().map(move |request| describe(name, request))).collect()
}
