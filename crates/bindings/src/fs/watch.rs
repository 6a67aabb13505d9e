//! One feed of changes for each thread. The library knows who listens to which watch.

use std::cell::RefCell;
use std::io;
use std::os::fd::AsFd;
use std::rc::Rc;

use rondo_engine::{Hook, Result, Scope, binding, enter};
use rondo_reactor::sys::fs::ChangeFeed;
use rondo_reactor::{Interest, IoHandler, KeepAlive, Readiness, Registration};

use super::values::{Blame, FilePath};

static ON_CHANGE: Hook = Hook::new();

struct Feed(ChangeFeed);

thread_local! {
    static FEED: RefCell<Option<(Registration, Rc<Feed>)>> = const { RefCell::new(None) };
    static HOLD: KeepAlive = const { KeepAlive::idle() };
}

impl IoHandler for Feed {
    fn ready(self: Rc<Self>, _: Readiness) {
        // What arrives after this read raises a new event.
        for change in self.0.take() {
            let arguments = (change.watch, change.name, change.is_edit, change.is_directory);
            enter(|scope| ON_CHANGE.call(scope, arguments).map(drop));
        }
    }
}

fn feed() -> io::Result<Rc<Feed>> {
    if let Some(feed) = FEED.with_borrow(|feed| Some(feed.as_ref()?.1.clone())) {
        return Ok(feed);
    }
    let feed = Rc::new(Feed(ChangeFeed::new()?));
    let registration = rondo_reactor::current().register(feed.0.as_fd(), Interest::READABLE, feed.clone())?;
    FEED.set(Some((registration, feed.clone())));
    Ok(feed)
}

#[binding]
pub fn watch(scope: &mut Scope, path: FilePath, on_change: v8::Local<v8::Function>) -> Result<i32> {
    ON_CHANGE.set(scope, on_change);
    feed().and_then(|feed| feed.0.watch(&path)).at("watch", &path)
}

#[binding]
pub fn unwatch(watch: i32) -> Result {
    feed().map(|feed| feed.0.unwatch(watch)).during("watch")
}

#[binding]
pub fn keep_watching(keeps_loop_alive: bool) {
    HOLD.with(|hold| hold.set_active(keeps_loop_alive));
}
