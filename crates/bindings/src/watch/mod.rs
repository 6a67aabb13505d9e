//! The files that `--watch` follows.

use std::cell::RefCell;

use rondo_engine::{Callback, Error, Result, Subsystem, binding, enter, subsystem};
use rondo_reactor::{Id, KeepAlive, Table};
use rondo_watch::{Target, Watcher};

pub const SUBSYSTEM: Subsystem = subsystem!("watch", [open, add, close]);

thread_local! {
    static WATCHERS: RefCell<Table<(Watcher, KeepAlive)>> = const { RefCell::new(Table::new()) };
}

#[binding]
fn open(on_change: Callback) -> Result<Id> {
    let watcher = Watcher::new(move |changed| {
        let paths: Vec<_> = changed.iter().map(|target| target.path().to_string_lossy().into_owned()).collect();
        enter(|scope| on_change.call(scope, (paths,)).map(drop));
    });
    let watcher = watcher.map_err(|error| Error::system(error, "watch"))?;
    // The callback must go before its isolate does.
    crate::process::at_exit(|| drop(WATCHERS.take()));
    Ok(WATCHERS.with_borrow_mut(|watchers| watchers.insert((watcher, KeepAlive::held()))))
}

#[binding]
fn add(id: Id, path: String, is_tree: bool) -> Result {
    let target = if is_tree { Target::Tree(path.into()) } else { Target::File(path.into()) };
    let outcome = WATCHERS.with_borrow(|watchers| watchers.get(id).map_or(Ok(()), |(watcher, _)| watcher.add(&target)));
    outcome.map_err(|error| Error::system(error, "watch"))
}

#[binding]
fn close(id: Id) {
    drop(WATCHERS.with_borrow_mut(|watchers| watchers.remove(id)));
}
