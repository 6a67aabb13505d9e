//! Requests that go from a transport to the parser without passing through JavaScript.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use rondo_engine::{Callback, Error, FromJs, IntoJs, Latin1, binding, enter};
use rondo_http1::{Event, Head};
use rondo_reactor::Id;
use rondo_reactor::net::{Reader, Stream, Transport};

use super::connection::{Connection, Notice, ON_HEAD, ON_NOTICE, describe, find};
use super::{burst, inbox, output};
use crate::net;

/// A body up to this size is copied into Buffer's pool, which costs less than an `ArrayBuffer` of its own.
pub const SMALL_BODY: usize = 8 * 1024;

thread_local! {
    static WAITING_BODY: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Leaves a small body for `takeBody`, and gives its length.
pub fn set_aside(body: &[u8]) -> u32 {
    WAITING_BODY.with_borrow_mut(|waiting| body.clone_into(waiting));
    body.len() as u32
}

pub fn notify(id: Id, notice: Notice, detail: impl for<'s> IntoJs<'s>) {
    enter(|scope| ON_NOTICE.call(scope, (id, notice as u32, detail)).map(drop));
}

impl Connection {
    /// A request that has arrived whole, with a small body or none, takes this one call into JavaScript.
    #[inline]
    fn deliver(&self, head: &Head, input: &mut &[u8]) {
        let mut body_length = 0;
        let remaining = self.parser.borrow().remaining_length();
        if remaining.is_some_and(|length| length <= input.len().min(SMALL_BODY) as u64)
            && let Ok(Event::Body(body)) = self.next(input)
        {
            body_length = set_aside(body);
        }
        let is_at_end = self.parser.borrow().is_at_end();
        let is_whole = is_at_end && self.next(input).is_ok();
        if !input.is_empty() && is_whole {
            output::begin_batch(self.id);
        }
        let (info, subject_length) = (describe(head, is_whole), head.subject_length as u32);
        enter(|scope| ON_HEAD.call(scope, (self.id, Latin1(&head.text), info, subject_length, body_length)).map(drop));
    }

    /// Only JavaScript knows whether what follows is still HTTP.
    #[cold]
    fn deliver_upgrade(&self, head: &Head, rest: &[u8]) {
        let (info, subject_length) = (describe(head, false), head.subject_length as u32);
        enter(|scope| ON_HEAD.call(scope, (self.id, Latin1(&head.text), info, subject_length, rest)).map(drop));
    }

    pub fn parse(&self, bytes: &[u8]) {
        self.deliver_all(bytes);
        output::end_batch();
    }

    fn deliver_all(&self, bytes: &[u8]) {
        let mut input = bytes;
        while !self.is_closed.get() {
            match self.next(&mut input) {
                Ok(Event::NeedMore) => return,
                Ok(Event::Head(head)) if head.traits.upgrade => return self.deliver_upgrade(&head, input),
                Ok(Event::Head(head)) => self.deliver(&head, &mut input),
                Ok(Event::Body(body)) if body.len() <= SMALL_BODY => notify(self.id, Notice::Body, set_aside(body)),
                Ok(Event::Body(body)) => notify(self.id, Notice::Body, body),
                Ok(Event::End { trailers }) => notify(self.id, Notice::End, Latin1(&trailers)),
                Err(error) => {
                    let place = bytes.len() - input.len();
                    return notify(self.id, Notice::Refused, (error.code.name(), error.reason, place, bytes));
                }
            }
        }
    }
}

impl Reader for Connection {
    fn data(self: Rc<Self>, bytes: &[u8]) {
        inbox::catch_up(&self);
        if !burst::count_read() {
            self.parse(bytes);
        } else if !inbox::keep(&self, bytes) {
            burst::while_holding(self.id, || self.parse(bytes));
        }
    }

    fn end(self: Rc<Self>, outcome: io::Result<()>) {
        inbox::catch_up(&self);
        notify(self.id, Notice::Hangup, net::status(outcome));
    }
}

/// Offers each connection of a server to `admit`, which returns the id of a new parser to serve it
/// bare, or 0 to have it made into a `net.Socket`.
#[binding]
pub fn accept_from(server_id: u32, admit: Callback) {
    let accept = move |stream: Rc<Stream>| {
        let id = enter(|scope| admit.call(scope, ()).and_then(|id| u32::from_js(scope, id, &mut ())));
        let Some(connection) = id.and_then(find) else { return net::hand_to_script(server_id, stream) };
        connection.is_bare.set(true);
        connection.transport.replace(Some(stream.clone()));
        stream.set_reader(connection);
        stream.read_at_once();
    };
    net::set_acceptor(server_id, Some(Rc::new(accept)));
}

/// Takes over the reads of a socket's handle. False if it is not an open connection.
#[binding]
pub fn take_over(id: u32, handle_id: u32) -> bool {
    let Some(connection) = find(id) else { return false };
    let Some(transport) = net::take_over(handle_id, connection.clone()) else { return false };
    transport.set_reading(true);
    connection.transport.replace(Some(transport));
    true
}

/// Ends `takeOver`, or the reading of a connection that was adopted.
#[binding]
pub fn give_back(handle_id: u32) {
    net::give_back(handle_id);
}

#[binding(fast)]
pub fn set_reading(id: u32, reading: bool) {
    if let Some(transport) = find(id).and_then(|connection| connection.transport.borrow().clone()) {
        transport.set_reading(reading);
    }
}

#[binding(fast)]
pub fn take_body(target: &mut [u8]) -> rondo_engine::Result {
    WAITING_BODY.with_borrow(|body| {
        let target = target.get_mut(..body.len()).ok_or_else(|| Error::wrong_type("as long as the body"))?;
        target.copy_from_slice(body);
        Ok(())
    })
}
