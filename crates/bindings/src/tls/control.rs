//! Making a TLS connection and steering its handshake.

use std::any::Any;
use std::ffi::CString;
use std::rc::Rc;

use openssl::sha::sha256;
use openssl::ssl::{NameType, Ssl, SslRef, SslSession, SslVerifyMode, StatusType};
use rondo_engine::{Result, Scope, binding};
use rondo_reactor::Id;

use super::callbacks::{Negotiation, ON_EVENT};
use super::context::{Context, now};
use super::ffi;
use super::layer::Layer;
use super::session::Session;
use crate::crypto::Outcome;
use crate::net;
use crate::owned::Owned;

fn find(id: Id) -> Option<Rc<Layer>> {
    (net::transport(id)? as Rc<dyn Any>).downcast().ok()
}

/// `None` once the connection is closed, and while OpenSSL is working on it.
pub(super) fn with_ssl<T>(id: Id, body: impl FnOnce(&mut SslRef, &Layer) -> T) -> Option<T> {
    let layer = find(id)?;
    Some(body(layer.session.try_borrow_mut().ok()?.ssl(), &layer))
}

fn change(scope: &mut Scope, id: Id, body: impl FnOnce(&mut SslRef, &Layer) -> Outcome) -> Result {
    now(scope, || with_ssl(id, body).unwrap_or(Ok(())))
}

fn steer(id: Id, body: impl FnOnce(&Layer)) {
    if let Some(layer) = find(id) {
        body(&layer);
        layer.schedule();
    }
}

/// The authorities are fetched as late as possible, since a thread may be loading them.
fn prepare_to_verify(ssl: &mut SslRef, layer: &Layer) -> Outcome {
    if !ssl.is_server() || ssl.verify_mode() != SslVerifyMode::NONE {
        layer.context.borrow().lend_trust(ssl)?;
    }
    Ok(())
}

#[binding]
pub fn set_hook(scope: &mut Scope, hook: v8::Local<v8::Function>) {
    ON_EVENT.set(scope, hook);
}

/// Gives the id of a handle that reads and writes plaintext.
#[binding]
pub fn create(scope: &mut Scope, context: Owned<Context>, is_server: bool, wants_ocsp: bool) -> Result<u32> {
    now(scope, || {
        let mut ssl = Ssl::new(ffi::as_context(&context.builder.borrow()))?;
        if is_server {
            ssl.set_accept_state()
        } else {
            ssl.set_connect_state()
        }
        ffi::set_deferred_verification(&mut ssl, SslVerifyMode::NONE);
        if wants_ocsp {
            ssl.set_status_type(StatusType::OCSP)?;
        }
        let negotiation = Rc::<Negotiation>::default();
        let id = net::adopt(Layer::new(Session::new(ssl, negotiation.clone())?, negotiation.clone(), context));
        negotiation.id.set(id);
        Ok(id)
    })
}

/// Takes over the reads of the handle that carries the ciphertext.
#[binding]
pub fn attach(id: u32, lower_id: u32) -> bool {
    let Some(layer) = find(id) else { return false };
    net::take_over(lower_id, layer.clone()).map(|lower| layer.attach(lower)).is_some()
}

/// For ciphertext that was read before the connection was attached.
#[binding]
pub fn receive(id: u32, bytes: &[u8]) {
    steer(id, |layer| layer.session.try_borrow_mut().iter_mut().for_each(|session| session.receive_first(bytes)));
}

#[binding]
pub fn start(scope: &mut Scope, id: u32) -> Result {
    change(scope, id, prepare_to_verify)?;
    steer(id, |layer| layer.is_started.set(true));
    Ok(())
}

#[binding]
pub fn hold(id: u32, is_held: bool) {
    steer(id, |layer| layer.is_held.set(is_held));
}

/// Lets plaintext pass, until the end of the next handshake.
#[binding]
pub fn approve(id: u32) {
    steer(id, |layer| layer.is_approved.set(true));
}

#[binding]
pub fn set_interests(id: u32, interests: u32) {
    find(id).inspect(|layer| layer.negotiation.interests.set(interests));
}

/// For a server: whether to ask the client for a certificate, and whether to insist.
#[binding]
pub fn set_verification(id: u32, asks: bool, insists: bool) {
    let mode = match (asks, insists) {
        (false, _) => SslVerifyMode::NONE,
        (true, false) => SslVerifyMode::PEER,
        (true, true) => SslVerifyMode::PEER | SslVerifyMode::FAIL_IF_NO_PEER_CERT,
    };
    with_ssl(id, |ssl, _| ffi::set_deferred_verification(ssl, mode));
}

#[binding]
pub fn set_alpn(scope: &mut Scope, id: u32, list: Vec<u8>) -> Result {
    change(scope, id, |ssl, layer| {
        if !ssl.is_server() {
            return Ok(ssl.set_alpn_protos(&list)?);
        }
        layer.negotiation.protocols.replace(Some(list));
        Ok(())
    })
}

#[binding]
pub fn set_server_name(scope: &mut Scope, id: u32, name: &str) -> Result {
    change(scope, id, |ssl, _| Ok(ssl.set_hostname(name.split('\0').next().unwrap_or_default())?))
}

/// Presents the certificates of `context` and trusts its authorities, for a client that asked for `name`.
#[binding]
pub fn use_context(scope: &mut Scope, id: u32, context: Owned<Context>, name: Option<&str>) -> Result {
    change(scope, id, |ssl, layer| {
        ffi::use_identity_of(ssl, &context.builder.borrow())?;
        // A client that one name's authorities accepted must not resume its session under another name.
        if let Some(name) = name.or_else(|| ssl.servername(NameType::HOST_NAME)).map(|name| sha256(name.as_bytes())) {
            ffi::set_session_scope(ssl, &name)?;
        }
        layer.context.replace(context);
        prepare_to_verify(ssl, layer)
    })
}

/// The session for a client to resume, or the one that a server has found. A damaged one is ignored.
#[binding]
pub fn offer_session(scope: &mut Scope, id: u32, der: &[u8]) -> Result {
    let Ok(session) = SslSession::from_der(der) else { return Ok(()) };
    change(scope, id, |ssl, layer| {
        if !ssl.is_server() {
            return Ok(ffi::set_session(ssl, &session)?);
        }
        layer.negotiation.stored_session.set(Some(session));
        Ok(())
    })
}

#[binding]
pub fn set_ocsp_response(id: u32, response: Vec<u8>) {
    find(id).inspect(|layer| layer.negotiation.ocsp_response.set(Some(response)));
}

#[binding]
pub fn set_psk_hint(id: u32, hint: &str) -> bool {
    CString::new(hint).is_ok_and(|hint| with_ssl(id, |ssl, _| ffi::set_psk_hint(ssl, &hint).is_ok()) == Some(true))
}

#[binding]
pub fn set_max_fragment(id: u32, size: i32) -> bool {
    with_ssl(id, |ssl, _| ffi::set_max_fragment(ssl, size)) == Some(true)
}

#[binding]
pub fn renegotiate(scope: &mut Scope, id: u32) -> Result {
    change(scope, id, |ssl, layer| {
        prepare_to_verify(ssl, layer)?;
        ffi::renegotiate(ssl)?;
        layer.must_shake_hands.set(true);
        layer.schedule();
        Ok(())
    })
}

#[binding]
pub fn enable_trace(id: u32) {
    with_ssl(id, |ssl, _| ffi::trace_to_stderr(ssl));
}
