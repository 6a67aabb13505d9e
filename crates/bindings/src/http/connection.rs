//! The table of connections, and what JavaScript shares with all of them.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rondo_engine::{Hook, PinnedBytes, Scope, binding};
use rondo_http1::{Error, Event, Head, Kind, Leniency, METHODS, Options, Parser};
use rondo_reactor::net::Transport;
use rondo_reactor::{Id, Table};

use super::deadlines::Clock;
use super::{output, supervise};

/// `(id, head, info, subject's length, body)`. The body is the length of one that waits for
/// `takeBody`; after the head of an upgrade it is an `ArrayBuffer` of all that followed, unparsed.
pub static ON_HEAD: Hook = Hook::new();
/// `(id, notice, detail)`.
pub static ON_NOTICE: Hook = Hook::new();

/// Everything but a head that JavaScript hears of. `lib/internal/http/dispatch.ts` lists the details.
#[derive(Clone, Copy)]
pub enum Notice {
    Body,
    End,
    Refused,
    Hangup,
    IdleTimeout,
    CloseIdle,
    Sent,
}

pub struct Connection {
    pub id: Id,
    pub parser: RefCell<Parser>,
    /// Present while this reads and writes without JavaScript's streams.
    pub transport: RefCell<Option<Rc<dyn Transport>>>,
    /// No `net.Socket` owns the transport, so closing it is up to this.
    pub is_bare: Cell<bool>,
    pub is_served: bool,
    pub is_closed: Cell<bool>,
    /// A read waits in the inbox.
    pub has_unparsed: Cell<bool>,
    pub clock: Clock,
}

thread_local! {
    static CONNECTIONS: RefCell<Table<Rc<Connection>>> = const { RefCell::new(Table::new()) };
}

#[inline]
pub fn find(id: Id) -> Option<Rc<Connection>> {
    CONNECTIONS.with_borrow(|connections| connections.get(id).cloned())
}

pub fn with_all<T>(body: impl FnOnce(&Table<Rc<Connection>>) -> T) -> T {
    CONNECTIONS.with_borrow(body)
}

impl Connection {
    #[inline]
    pub fn next<'a>(&self, input: &mut &'a [u8]) -> Result<Event<'a>, Error> {
        let mut parser = self.parser.borrow_mut();
        let event = parser.next(input);
        if self.is_served {
            match event {
                Ok(Event::Head(_)) => {
                    supervise::count_request();
                    self.clock.head_arrived();
                }
                Ok(Event::End { .. }) => self.clock.message_ended(),
                Ok(Event::NeedMore) => self.clock.input_ended(parser.is_between_messages()),
                _ => {}
            }
        }
        event
    }

    /// Whether no part of a message has been read.
    pub fn is_idle(&self) -> bool {
        !self.has_unparsed.get() && self.parser.borrow().is_between_messages()
    }

    fn release(&self) {
        self.is_closed.set(true);
        if self.is_served {
            supervise::count_connections(-1);
        }
        output::before_socket_use();
        if let Some(transport) = self.transport.take().filter(|_| self.is_bare.get()) {
            output::flush_batch();
            transport.close();
        }
    }
}

/// Packs all that a head says beside its text into one small integer, which `lib/internal/http/head.ts` reads.
pub fn describe(head: &Head, is_whole: bool) -> u32 {
    let traits = head.traits;
    let flags = [
        traits.keep_alive,
        traits.upgrade,
        traits.has_body,
        traits.ends_at_close,
        traits.has_host,
        traits.has_expect,
        is_whole,
        traits.is_conditional,
    ];
    let flags = flags.iter().rev().fold(0, |bits, &flag| bits << 1 | u32::from(flag));
    u32::from(head.status)
        | u32::from(head.method)
        | u32::from(head.version.0) << 10
        | u32::from(head.version.1) << 14
        | flags << 18
}

/// `is_draining` is one byte that Rust sets.
#[binding]
pub fn connect(
    scope: &mut Scope,
    on_head: v8::Local<v8::Function>,
    on_notice: v8::Local<v8::Function>,
    is_draining: PinnedBytes,
) {
    ON_HEAD.set(scope, on_head);
    ON_NOTICE.set(scope, on_notice);
    supervise::share_draining(is_draining);
    crate::process::on_flush(output::flush_batch);
    crate::process::at_exit(|| CONNECTIONS.take().iter().for_each(|(_, connection)| connection.release()));
}

#[binding]
pub fn methods() -> Vec<&'static str> {
    METHODS.to_vec()
}

/// A connection that `is_served` belongs to a server: it is counted and its requests are timed.
#[binding(fast)]
pub fn create(reads_requests: bool, is_served: bool, max_head_size: f64, leniency: u32, max_fields: f64) -> u32 {
    let kind = if reads_requests { Kind::Request } else { Kind::Response };
    let leniency = match leniency {
        1 => Leniency::Relaxed,
        2 => Leniency::Insecure,
        _ => Leniency::Strict,
    };
    if is_served {
        supervise::count_connections(1);
    }
    let options = Options { max_head_size: max_head_size as u32, max_fields: max_fields as u32, leniency };
    let make = |id| Connection {
        id,
        parser: RefCell::new(Parser::new(kind, options)),
        transport: RefCell::default(),
        is_bare: Cell::default(),
        is_served,
        is_closed: Cell::default(),
        has_unparsed: Cell::default(),
        clock: Clock::new(),
    };
    CONNECTIONS.with_borrow_mut(|connections| connections.insert_with(|id| Rc::new(make(id))))
}

/// Gives a bare connection's transport the id of a handle, which owns it from now on. 0 if there is none.
#[binding]
pub fn adopt(id: u32) -> u32 {
    output::flush_batch();
    let bare = find(id).filter(|connection| connection.is_bare.replace(false));
    bare.and_then(|connection| connection.transport.borrow().clone()).map_or(0, crate::net::adopt)
}

#[binding(fast)]
pub fn close(id: u32) {
    if let Some(connection) = CONNECTIONS.with_borrow_mut(|connections| connections.remove(id)) {
        connection.release();
    }
}
