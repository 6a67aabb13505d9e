//! The signals that `process` has listeners for.

use std::cell::RefCell;
use std::collections::BTreeMap;

use rondo_engine::{Error, Hook, Scope, Subsystem, binding, enter, subsystem, v8};
use rondo_reactor::signal::{Watch, watch};

pub const SUBSYSTEM: Subsystem = subsystem!("signals", [start, stop]);

static ON_SIGNAL: Hook = Hook::new();

thread_local! {
    static WATCHES: RefCell<BTreeMap<String, Watch>> = const { RefCell::new(BTreeMap::new()) };
}

/// Returns 0 or an error's number.
#[binding]
fn start(scope: &mut Scope, name: String, signal: i32, listener: v8::Local<v8::Function>) -> i32 {
    ON_SIGNAL.set(scope, listener);
    let event = name.clone();
    let started = watch(signal, move || {
        enter(|scope| ON_SIGNAL.call(scope, (event.as_str(), signal)).map(drop));
    });
    match started {
        Ok(started) => WATCHES.with_borrow_mut(|watches| watches.insert(name, started)).map_or(0, |_| 0),
        Err(error) => Error::errno(&error),
    }
}

#[binding]
fn stop(name: &str) {
    WATCHES.with_borrow_mut(|watches| watches.remove(name));
}
