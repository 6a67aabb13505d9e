//! Messages from other threads to a handler on the loop's thread.

use std::any::Any;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{Id, Reactor, current};

type Letter = (Id, Box<dyn Any + Send>);
pub(crate) type Receiver = Rc<dyn Fn(Box<dyn Any + Send>)>;

pub(crate) struct Inbox {
    letters: Mutex<Vec<Letter>>,
    waker: mio::Waker,
}

impl Inbox {
    pub fn new(waker: mio::Waker) -> Self {
        Self { letters: Mutex::default(), waker }
    }

    fn letters(&self) -> MutexGuard<'_, Vec<Letter>> {
        self.letters.lock().unwrap_or_else(PoisonError::into_inner)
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
        let mut letters = self.inbox.letters();
        letters.push((self.receiver, Box::new(message)));
        let is_first = letters.len() == 1;
        drop(letters);
        // One wake-up delivers the whole batch.
        if is_first {
            self.inbox.waker.wake().expect("the loop's waker stays open");
        }
    }
}

impl Reactor {
    pub(crate) fn deliver_letters(&self) {
        let letters = std::mem::take(&mut *self.inbox.letters());
        for (id, message) in letters {
            let receiver = self.receivers.borrow().get(id).cloned();
            if let Some(receive) = receiver {
                receive(message);
            }
        }
    }
}
