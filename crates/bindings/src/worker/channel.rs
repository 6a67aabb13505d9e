//! Queues of messages between threads. A port is one end; it can move from thread to thread.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rondo_reactor::{Id, Remote};

use crate::serialize::Message;

#[derive(Default)]
struct Inbox {
    messages: VecDeque<Message>,
    /// The other end has closed, so nothing follows these messages.
    is_ended: bool,
    /// The loop to wake, and the port's id there.
    reader: Option<(Remote<Id>, Id)>,
    /// A wake-up is on its way, and serves for later messages too.
    is_woken: bool,
}

type SharedInbox = Arc<Mutex<Inbox>>;

enum Peers {
    Twin(SharedInbox),
    Group(String),
}

pub struct Port {
    inbox: SharedInbox,
    peers: Peers,
}

pub enum Arrival {
    Message(Message),
    Nothing,
    End,
}

static GROUPS: Mutex<BTreeMap<String, Vec<SharedInbox>>> = Mutex::new(BTreeMap::new());

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Unlocks the inbox first, or the thread that wakes would at once have to wait for it.
fn wake(mut inbox: MutexGuard<Inbox>) {
    let Some((remote, id)) = inbox.reader.as_ref().filter(|_| !inbox.is_woken).cloned() else { return };
    inbox.is_woken = true;
    drop(inbox);
    remote.send(id);
}

fn deliver(inbox: &SharedInbox, message: Message) {
    let mut inbox = lock(inbox);
    if inbox.is_ended {
        // Dropping a message closes its ports, which takes locks.
        return drop(inbox);
    }
    inbox.messages.push_back(message);
    wake(inbox);
}

/// Sends to every port of a group but `sender`. Returns whether there was one.
pub fn send_to_group(name: &str, sender: Option<&Port>, message: Message) -> bool {
    let mut receivers = lock(&GROUPS).get(name).cloned().unwrap_or_default();
    receivers.retain(|inbox| !sender.is_some_and(|sender| Arc::ptr_eq(inbox, &sender.inbox)));
    let Some((last, others)) = receivers.split_last() else { return false };
    others.iter().for_each(|inbox| deliver(inbox, message.duplicate()));
    deliver(last, message);
    true
}

impl Port {
    pub fn pair() -> (Self, Self) {
        let (one, other) = (SharedInbox::default(), SharedInbox::default());
        (Self { inbox: one.clone(), peers: Peers::Twin(other.clone()) }, Self { inbox: other, peers: Peers::Twin(one) })
    }

    pub fn join(group: String) -> Self {
        let inbox = SharedInbox::default();
        lock(&GROUPS).entry(group.clone()).or_default().push(inbox.clone());
        Self { inbox, peers: Peers::Group(group) }
    }

    /// Returns false if the message carries the very port that would receive it. Both are then lost.
    pub fn send(&self, message: Message) -> bool {
        match &self.peers {
            Peers::Twin(twin) if message.ports.iter().any(|port| Arc::ptr_eq(&port.inbox, twin)) => return false,
            Peers::Twin(twin) => deliver(twin, message),
            Peers::Group(name) => drop(send_to_group(name, Some(self), message)),
        }
        true
    }

    /// Without `wants_message`, only an end that no message precedes is reported.
    pub fn receive(&self, wants_message: bool) -> Arrival {
        let mut inbox = lock(&self.inbox);
        match inbox.messages.pop_front_if(|_| wants_message) {
            Some(message) => Arrival::Message(message),
            None if inbox.is_ended && inbox.messages.is_empty() => Arrival::End,
            None => Arrival::Nothing,
        }
    }

    pub fn set_reader(&self, reader: Option<(Remote<Id>, Id)>) {
        let mut inbox = lock(&self.inbox);
        (inbox.reader, inbox.is_woken) = (reader, false);
        drop(inbox);
        self.wake_if_waiting();
    }

    pub fn wake_if_waiting(&self) {
        let inbox = lock(&self.inbox);
        if inbox.is_ended || !inbox.messages.is_empty() {
            wake(inbox);
        }
    }

    /// Call this on being woken. Returns how many messages wait.
    pub fn acknowledge(&self) -> usize {
        let mut inbox = lock(&self.inbox);
        inbox.is_woken = false;
        inbox.messages.len()
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        match &self.peers {
            Peers::Twin(twin) => {
                let mut twin = lock(twin);
                twin.is_ended = true;
                wake(twin);
            }
            Peers::Group(name) => {
                let mut groups = lock(&GROUPS);
                let members = groups.entry(name.clone()).or_default();
                members.retain(|inbox| !Arc::ptr_eq(inbox, &self.inbox));
                if members.is_empty() {
                    groups.remove(name);
                }
            }
        }
        let unread = std::mem::replace(&mut *lock(&self.inbox), Inbox { is_ended: true, ..Inbox::default() });
        discard(unread.messages);
    }
}

/// Unread messages can hold ports with unread messages, to any depth, so they are dropped in a loop.
fn discard(messages: VecDeque<Message>) {
    thread_local! {
        static BACKLOG: RefCell<Option<VecDeque<Message>>> = const { RefCell::new(None) };
    }
    let _ = BACKLOG.try_with(|backlog| {
        if let Some(backlog) = &mut *backlog.borrow_mut() {
            return backlog.extend(messages);
        }
        backlog.replace(Some(messages));
        let next = || backlog.borrow_mut().as_mut()?.pop_front();
        while let Some(message) = next() {
            drop(message);
        }
        backlog.take();
    });
}
