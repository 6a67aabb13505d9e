//! Messages from other threads to a handler on the loop's thread.

use std::any::Any;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use crate::{Id, Reactor, current, lock};

type Letter = (Id, Box<dyn Any + Send>);
pub(crate) type Receiver = Rc<dyn Fn(Box<dyn Any + Send>)>;

pub(crate) struct Inbox {
    letters: Mutex<Vec<Letter>>,
    /// Spares each turn of a busy loop the lock. It changes only under that lock.
    has_letters: AtomicBool,
    waker: mio::Waker,
}

impl Inbox {
    pub fn new(waker: mio::Waker) -> Self {
        Self { letters: Mutex::default(), has_letters: AtomicBool::new(false), waker }
    }
}

/// The receiving end. It does not keep the loop alive; dropping it discards what is sent later.
pub struct Mailbox<T> {
    remote: Remote<T>,
    reactor: Rc<Reactor>,
}

/// The sending end, for any thread.
pub struct Remote<T> {
    inbox: Arc<Inbox>,
    receiver: Id,
    message: PhantomData<fn(T)>,
}

impl<T: Send + 'static> Mailbox<T> {
    /// Calls `receive` on this thread's loop, in the poll phase, with each message in order.
    pub fn new(receive: impl Fn(T) + 'static) -> Self {
        let reactor = current();
        let receiver = reactor.receivers.borrow_mut().insert(Rc::new(move |message| {
            if let Ok(message) = message.downcast() {
                receive(*message);
            }
        }));
        Self { remote: Remote { inbox: reactor.inbox.clone(), receiver, message: PhantomData }, reactor }
    }

    pub fn remote(&self) -> Remote<T> {
        self.remote.clone()
    }
}

impl<T> Drop for Mailbox<T> {
    fn drop(&mut self) {
        let _receiver = self.reactor.receivers.borrow_mut().remove(self.remote.receiver);
    }
}

impl<T> Clone for Remote<T> {
    fn clone(&self) -> Self {
        Self { inbox: self.inbox.clone(), receiver: self.receiver, message: PhantomData }
    }
}

impl<T: Send + 'static> Remote<T> {
    pub fn send(&self, message: T) {
        let mut letters = lock(&self.inbox.letters);
        letters.push((self.receiver, Box::new(message)));
        let is_first = !self.inbox.has_letters.swap(true, Ordering::Release);
        drop(letters);
        // One wake-up delivers the whole batch.
        if is_first {
            self.inbox.waker.wake().expect("the loop's waker stays open");
        }
    }
}

impl Reactor {
    pub(crate) fn deliver_letters(&self) {
        if !self.inbox.has_letters.load(Ordering::Acquire) {
            return;
        }
        let mut waiting = lock(&self.inbox.letters);
        self.inbox.has_letters.store(false, Ordering::Release);
        let letters = std::mem::take(&mut *waiting);
        drop(waiting);
        for (id, message) in letters {
            let receiver = self.receivers.borrow().get(id).cloned();
            if let Some(receive) = receiver {
                receive(message);
            }
        }
    }
}
