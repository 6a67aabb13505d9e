//! TLS on OpenSSL, as a layer over any transport: what runs above it never passes through JavaScript.

mod callbacks;
mod context;
mod control;
mod facts;
mod ffi;
mod layer;
mod session;
mod trust;

use rondo_engine::{Subsystem, subsystem};

pub const SUBSYSTEM: Subsystem = subsystem!(
    "tls",
    [
        context::add_authorities,
        context::add_certificate,
        context::add_key,
        context::add_pkcs12,
        context::add_revocations,
        context::cipher_names,
        context::create_context,
        context::set_dh_parameters,
        context::set_number,
        context::set_text,
        context::set_ticket_keys,
        control::approve,
        control::attach,
        control::create,
        control::enable_trace,
        control::hold,
        control::offer_session,
        control::receive,
        control::renegotiate,
        control::set_alpn,
        control::set_hook,
        control::set_interests,
        control::set_max_fragment,
        control::set_ocsp_response,
        control::set_psk_hint,
        control::set_server_name,
        control::set_verification,
        control::start,
        control::use_context,
        facts::bytes_fact,
        facts::cipher,
        facts::ephemeral_key,
        facts::export_keying_material,
        facts::is_resumed,
        facts::own_certificates,
        facts::peer_certificates,
        facts::shared_signature_algorithms,
        facts::text_fact,
        facts::verify_error,
        trust::load_roots_early,
        trust::root_certificates,
        trust::set_default_roots,
    ]
);
