//! Signals, delivered in the poll phase of each loop that watches them.

use std::cell::RefCell;
use std::io;
use std::os::fd::AsFd;
use std::rc::{Rc, Weak};

use crate::sys::signal::SignalPipe;
use crate::{Id, Interest, IoHandler, Readiness, Registration, Table, current};

type Handler = Rc<dyn Fn()>;

struct Watchers {
    pipe: SignalPipe,
    handlers: RefCell<Table<(i32, Handler)>>,
}

/// A thread's pipe stays registered for as long as any of its watches lives.
struct Subscription {
    _registration: Registration,
    watchers: Rc<Watchers>,
}

thread_local! {
    static SUBSCRIPTION: RefCell<Weak<Subscription>> = const { RefCell::new(Weak::new()) };
}

/// Catches a signal until it is dropped. It does not keep the loop alive.
pub struct Watch {
    subscription: Rc<Subscription>,
    id: Id,
}

/// Calls `handler` on this thread's loop each time that `signal` arrives.
pub fn watch(signal: i32, handler: impl Fn() + 'static) -> io::Result<Watch> {
    let subscription = SUBSCRIPTION.with_borrow(Weak::upgrade).map_or_else(subscribe, Ok)?;
    subscription.watchers.pipe.want(signal)?;
    let id = subscription.watchers.handlers.borrow_mut().insert((signal, Rc::new(handler)));
    Ok(Watch { subscription, id })
}

fn subscribe() -> io::Result<Rc<Subscription>> {
    let watchers = Rc::new(Watchers { pipe: SignalPipe::open()?, handlers: RefCell::default() });
    let registration = current().register(watchers.pipe.as_fd(), Interest::READABLE, watchers.clone())?;
    let subscription = Rc::new(Subscription { _registration: registration, watchers });
    SUBSCRIPTION.set(Rc::downgrade(&subscription));
    Ok(subscription)
}

impl Watchers {
    fn watching(&self, signal: i32) -> Vec<Id> {
        self.handlers.borrow().iter().filter(|(_, (wanted, _))| *wanted == signal).map(|(id, _)| id).collect()
    }
}

impl IoHandler for Watchers {
    fn ready(self: Rc<Self>, _: Readiness) {
        for id in self.pipe.take_all().into_iter().flat_map(|signal| self.watching(signal.into())) {
            let entry = self.handlers.borrow().get(id).cloned();
            if let Some((_, handler)) = entry {
                handler();
            }
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let watchers = &self.subscription.watchers;
        let removed = watchers.handlers.borrow_mut().remove(self.id);
        if let Some((signal, _)) = removed.filter(|(signal, _)| watchers.watching(*signal).is_empty()) {
            watchers.pipe.forget(signal);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::sys::process::kill;

    #[test]
    fn each_live_watch_hears_a_signal() {
        let heard = Rc::new(Cell::new(0));
        let count = |step| {
            let heard = heard.clone();
            watch(libc::SIGUSR2, move || heard.set(heard.get() + step)).unwrap()
        };
        let _kept = [count(1), count(10)];
        drop(count(100));
        kill(std::process::id() as i32, libc::SIGUSR2).unwrap();
        let _alive = crate::KeepAlive::held();
        while heard.get() == 0 {
            current().turn();
        }
        assert_eq!(heard.get(), 11);
    }

    #[test]
    fn uncatchable_and_unknown_signals_are_refused() {
        for signal in [libc::SIGKILL, 0, -1, 1000] {
            assert_eq!(watch(signal, || {}).err().and_then(|error| error.raw_os_error()), Some(libc::EINVAL));
        }
    }
}
