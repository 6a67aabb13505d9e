//! The ports that this thread holds.

use std::cell::{Cell, RefCell};

use rondo_engine::{Hook, Result, Scope, Value, binding, enter};
use rondo_reactor::{Id, KeepAlive, Mailbox, Phase, Table};
use v8::Local;

use super::channel::{Arrival, Port, send_to_group};
use crate::serialize::{Message, Outgoing};

static ON_READY: Hook = Hook::new();

struct Attached {
    port: Port,
    hold: KeepAlive,
    age: u64,
}

thread_local! {
    static PORTS: RefCell<Table<Attached>> = const { RefCell::new(Table::new()) };
    static ATTACHED_SO_FAR: Cell<u64> = const { Cell::new(0) };
    static WOKEN: RefCell<Vec<Id>> = const { RefCell::new(Vec::new()) };
    static WAKE_UPS: Mailbox<Id> = {
        crate::process::at_exit(|| drop(PORTS.take()));
        Mailbox::new(|id| {
            if WOKEN.with_borrow(Vec::is_empty) {
                rondo_reactor::current().defer(Phase::Pending, serve_woken);
            }
            WOKEN.with_borrow_mut(|woken| woken.push(id));
        })
    };
}

/// The oldest port goes first, as the web's BroadcastChannel requires.
fn serve_woken() {
    let mut woken = WOKEN.take();
    PORTS.with_borrow(|ports| woken.sort_by_key(|id| ports.get(*id).map(|attached| attached.age)));
    for id in woken {
        if let Some(waiting) = with_port(id, Port::acknowledge) {
            enter(|scope| ON_READY.call(scope, (id, waiting)).map(drop));
        }
    }
}

fn with_port<T>(id: Id, use_port: impl FnOnce(&Port) -> T) -> Option<T> {
    PORTS.with_borrow(|ports| ports.get(id).map(|attached| use_port(&attached.port)))
}

pub fn attach_port(port: Port) -> Id {
    let remote = WAKE_UPS.with(Mailbox::remote);
    PORTS.with_borrow_mut(|ports| {
        ports.insert_with(|id| {
            port.set_reader(Some((remote, id)));
            Attached { port, hold: KeepAlive::idle(), age: ATTACHED_SO_FAR.replace(ATTACHED_SO_FAR.get() + 1) }
        })
    })
}

/// A port that was closed meanwhile gives one whose other end is closed.
pub fn detach_port(id: Id) -> Port {
    let port = PORTS.with_borrow_mut(|ports| ports.remove(id)).map_or_else(|| Port::pair().0, |it| it.port);
    port.set_reader(None);
    port
}

#[binding]
pub fn connect_ports(scope: &mut Scope, on_ready: Local<v8::Function>) {
    ON_READY.set(scope, on_ready);
}

#[binding]
pub fn open_pair() -> (Id, Id) {
    let (one, other) = Port::pair();
    (attach_port(one), attach_port(other))
}

#[binding]
pub fn join_group(name: String) -> Id {
    attach_port(Port::join(name))
}

#[binding]
pub fn close_port(id: Id) {
    detach_port(id);
}

#[binding]
pub fn set_port_referenced(id: Id, is_referenced: bool) {
    PORTS.with_borrow(|ports| ports.get(id).map(|attached| attached.hold.set_active(is_referenced)));
}

#[binding]
pub fn wake_port(id: Id) {
    with_port(id, Port::wake_if_waiting);
}

/// A closed port still serializes and transfers. Returns false if the port's twin was sent to itself.
#[binding]
pub fn post<'s>(
    scope: &mut Scope<'s, '_>,
    id: Id,
    value: Value<'s>,
    objects: Option<Local<'s, v8::Array>>,
    buffers: Option<Vec<Value<'s>>>,
) -> Result<bool> {
    let message = Message::pack(scope, Outgoing { value, objects, buffers })?;
    rondo_reactor::current().expect_events();
    Ok(with_port(id, |port| port.send(message)).unwrap_or(true))
}

/// Returns whether the group has a member.
#[binding]
pub fn post_to_group<'s>(
    scope: &mut Scope<'s, '_>,
    name: &str,
    value: Value<'s>,
    objects: Option<Local<'s, v8::Array>>,
    buffers: Option<Vec<Value<'s>>>,
) -> Result<bool> {
    Ok(send_to_group(name, None, Message::pack(scope, Outgoing { value, objects, buffers })?))
}

/// Returns the next message, made in the context of `global` if that is given, or else one of the two given markers.
#[binding]
pub fn receive<'s>(
    scope: &mut Scope<'s, '_>,
    id: Id,
    wants_message: bool,
    nothing: Value<'s>,
    end: Value<'s>,
    global: Option<Local<v8::Object>>,
) -> Result<Value<'s>> {
    match with_port(id, |port| port.receive(wants_message)) {
        Some(Arrival::Message(message)) => match global.and_then(|global| global.get_creation_context(scope)) {
            Some(context) => message.unpack_in_any_context(&mut v8::ContextScope::new(scope, context)),
            None => message.unpack(scope),
        },
        Some(Arrival::End) => Ok(end),
        Some(Arrival::Nothing) | None => Ok(nothing),
    }
}
