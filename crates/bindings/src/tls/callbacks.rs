//! What OpenSSL asks and tells while it works on a connection.
//!
//! JavaScript does not run in here: events wait until OpenSSL has returned, and a handshake that needs a
//! script's decision is paused at the ClientHello. Only pre-shared keys cannot wait.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use openssl::error::ErrorStack;
use openssl::ssl::{AlpnError, ClientHelloResponse, SslContextBuilder, SslRef, SslSession};
use rondo_engine::{Arguments, FromJs, Hook, Latin1, enter};
use rondo_reactor::Id;

use super::ffi;
use crate::crypto::Failure;

/// `(id, the event's name, ...)`.
pub(super) static ON_EVENT: Hook = Hook::new();

/// What a script has asked to hear of or to decide.
pub(super) mod interest {
    pub const HELLO: u32 = 1;
    pub const SESSIONS: u32 = 2;
    pub const KEYS: u32 = 4;
    pub const PSK: u32 = 8;
}

pub(super) struct Hello {
    server_name: Option<Vec<u8>>,
    protocols: Option<Vec<u8>>,
    /// Empty if the client has a ticket instead.
    session_id: Vec<u8>,
    wants_ocsp: bool,
}

pub(super) enum Event {
    Hello(Hello),
    Started,
    Done,
    Session { id: Vec<u8>, der: Vec<u8> },
    KeyLog(String),
    Failed(Failure),
}

impl Event {
    pub fn announce(self, id: Id) {
        fn tell(arguments: impl for<'s> Arguments<'s>) {
            enter(|scope| ON_EVENT.call(scope, arguments).map(drop));
        }
        match self {
            Self::Hello(Hello { server_name, protocols, session_id, wants_ocsp }) => {
                tell((id, "hello", server_name.as_deref().map(Latin1), protocols, session_id, wants_ocsp));
            }
            Self::Started => tell((id, "started")),
            Self::Done => tell((id, "done")),
            Self::Session { id: session_id, der } => tell((id, "session", session_id, der)),
            Self::KeyLog(line) => tell((id, "keylog", line)),
            Self::Failed(failure) => tell((id, "failed", failure)),
        }
    }
}

/// A connection's state as the callbacks see it.
#[derive(Default)]
pub(super) struct Negotiation {
    pub id: Cell<Id>,
    pub interests: Cell<u32>,
    pub events: RefCell<VecDeque<Event>>,
    /// A server's protocols in wire format. With an empty list, any client that offers one is refused.
    pub protocols: RefCell<Option<Vec<u8>>>,
    pub stored_session: Cell<Option<SslSession>>,
    pub ocsp_response: Cell<Option<Vec<u8>>>,
    pub has_offered_psk: Cell<bool>,
    has_seen_hello: Cell<bool>,
    has_started: Cell<bool>,
}

thread_local! {
    static WORKING_ON: RefCell<Option<Rc<Negotiation>>> = const { RefCell::new(None) };
}

impl Negotiation {
    /// Runs a call into OpenSSL that may call back.
    #[inline]
    pub fn during<T>(self: &Rc<Self>, work: impl FnOnce() -> T) -> T {
        let outer = WORKING_ON.replace(Some(self.clone()));
        // An error left by anyone else would be taken for this connection's.
        ffi::clear_errors();
        let outcome = work();
        WORKING_ON.set(outer);
        outcome
    }

    pub fn push(&self, event: Event) {
        self.events.borrow_mut().push_back(event);
    }
}

fn current() -> Option<Rc<Negotiation>> {
    WORKING_ON.with_borrow(Clone::clone)
}

fn interested(interest: u32) -> Option<Rc<Negotiation>> {
    current().filter(|negotiation| negotiation.interests.get() & interest != 0)
}

pub(super) fn install(context: &mut SslContextBuilder) {
    ffi::watch_handshakes(context);
    context.set_client_hello_callback(|ssl, _| Ok(on_hello(ssl)));
    context.set_servername_callback(|_, _| Ok(()));
    context.set_alpn_select_callback(|_, offered| choose_protocol(offered));
    context.set_psk_server_callback(|_, identity, key| Ok(ask_for_psk(identity, None, key).unwrap_or(0)));
    context.set_keylog_callback(|_, line| {
        interested(interest::KEYS).inspect(|negotiation| negotiation.push(Event::KeyLog(format!("{line}\n"))));
    });
    context.set_new_session_callback(|_, session| {
        if let Some(negotiation) = interested(interest::SESSIONS)
            && let Ok(der) = session.to_der()
        {
            negotiation.push(Event::Session { id: session.id().to_vec(), der });
        }
    });
    context.set_psk_client_callback(|_, hint, identity, key| Ok(ask_for_psk(hint, Some(identity), key).unwrap_or(0)));
    // It fails only for lack of memory, and then nothing is stapled.
    let _ = context.set_status_callback(staple);
}

pub(super) fn on_handshake(is_done: bool) {
    let Some(negotiation) = current() else { return };
    if is_done {
        negotiation.push(Event::Done);
    } else if negotiation.has_started.replace(true) {
        negotiation.push(Event::Started);
    }
}

pub(super) fn find_session() -> Option<SslSession> {
    current()?.stored_session.take()
}

fn on_hello(ssl: &SslRef) -> ClientHelloResponse {
    const SERVER_NAME: u32 = 0;
    const STATUS_REQUEST: u32 = 5;
    const ALPN: u32 = 16;
    const SESSION_TICKET: u32 = 35;
    let Some(negotiation) = interested(interest::HELLO).filter(|it| !it.has_seen_hello.replace(true)) else {
        return ClientHelloResponse::SUCCESS;
    };
    // The lengths that are skipped here are checked by OpenSSL when the handshake goes on.
    let after = |kind, header| Some(ffi::hello_extension(ssl, kind)?.get(header..)?.to_vec());
    let has_ticket = ffi::hello_extension(ssl, SESSION_TICKET).is_some_and(|ticket| !ticket.is_empty());
    negotiation.push(Event::Hello(Hello {
        server_name: after(SERVER_NAME, 5).filter(|name| name.len() <= 255 && !name.contains(&0)),
        protocols: after(ALPN, 2),
        session_id: ssl.client_hello_session_id().filter(|_| !has_ticket).unwrap_or_default().to_vec(),
        wants_ocsp: ffi::hello_extension(ssl, STATUS_REQUEST).is_some(),
    }));
    ClientHelloResponse::RETRY
}

/// The names in a list of which each has its length before it.
fn protocol_names(mut list: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let length = *list.split_off_first()?;
        list.split_off(..usize::from(length))
    })
}

fn choose_protocol(offered: &[u8]) -> Result<&[u8], AlpnError> {
    let negotiation = current().ok_or(AlpnError::NOACK)?;
    let own = negotiation.protocols.borrow();
    let mut preferred = protocol_names(own.as_ref().ok_or(AlpnError::NOACK)?);
    preferred.find_map(|name| protocol_names(offered).find(|other| *other == name)).ok_or(AlpnError::ALERT_FATAL)
}

fn staple(ssl: &mut SslRef) -> Result<bool, ErrorStack> {
    match current().and_then(|negotiation| negotiation.ocsp_response.take()) {
        Some(response) => ssl.set_ocsp_status(&response).map(|()| true),
        // For a client this means that the response, which the script will see, does not end the handshake.
        None => Ok(!ssl.is_server()),
    }
}

/// `clue` is the client's identity or the server's hint. Fills `key` and gives its length.
fn ask_for_psk(clue: Option<&[u8]>, identity: Option<&mut [u8]>, key: &mut [u8]) -> Option<usize> {
    let negotiation = interested(interest::PSK)?;
    let clue = clue.map(str::from_utf8).transpose().ok()?;
    let identity_room = identity.as_ref().map(|room| room.len().saturating_sub(1));
    let answer = enter(|scope| {
        let answer = ON_EVENT.call(scope, (negotiation.id.get(), "psk", clue, key.len(), identity_room))?;
        Option::<Vec<Vec<u8>>>::from_js(scope, answer, &mut ())
    })??;
    let [secret, name] = &answer[..] else { return None };
    key.get_mut(..secret.len())?.copy_from_slice(secret);
    if let Some(identity) = identity {
        identity.get_mut(..=name.len())?.copy_from_slice(&[name, &[0][..]].concat());
    }
    negotiation.has_offered_psk.set(true);
    Some(secret.len())
}
