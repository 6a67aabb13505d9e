//! The parts of libssl that the `openssl` crate does not wrap.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_long, c_uint, c_void};
use std::ptr::{null, null_mut};

use foreign_types::{ForeignType, ForeignTypeRef};
use openssl::error::ErrorStack;
use openssl::nid::Nid;
use openssl::pkcs12::Pkcs12;
use openssl::ssl::{SslCipherRef, SslContextBuilder, SslContextRef, SslRef, SslSession, SslVerifyMode};
use openssl::stack::StackRef;
use openssl::x509::store::X509StoreRef;
use openssl::x509::{X509, X509Crl};
use openssl_sys::{self as sys, BIO, EVP_PKEY, SSL, SSL_CTX};

type Outcome = Result<(), ErrorStack>;
type Trace = unsafe extern "C" fn(c_int, c_int, c_int, *const c_void, usize, *mut SSL, *mut c_void);

unsafe extern "C" {
    fn BIO_new_fd(fd: c_int, closes: c_int) -> *mut BIO;
    fn PEM_read_bio_X509_AUX(
        bio: *mut BIO,
        out: *mut c_void,
        ask: *const c_void,
        user: *const c_char,
    ) -> *mut sys::X509;
    fn SSL_CTX_get_client_CA_list(context: *const SSL_CTX) -> *mut sys::stack_st_X509_NAME;
    fn SSL_CTX_set_info_callback(context: *mut SSL_CTX, callback: extern "C" fn(*const SSL, c_int, c_int));
    fn SSL_CTX_set_session_ticket_cb(
        context: *mut SSL_CTX,
        on_issue: *const c_void,
        on_decrypt: extern "C" fn(*mut SSL, *mut sys::SSL_SESSION, *const u8, usize, c_int, *mut c_void) -> c_int,
        argument: *mut c_void,
    ) -> c_int;
    fn SSL_CTX_set_timeout(context: *mut SSL_CTX, seconds: c_long) -> c_long;
    fn SSL_SESSION_get0_ticket(session: *const sys::SSL_SESSION, ticket: *mut *const u8, length: *mut usize);
    fn SSL_certs_clear(ssl: *mut SSL);
    fn SSL_dup_CA_list(names: *const sys::stack_st_X509_NAME) -> *mut sys::stack_st_X509_NAME;
    fn SSL_get_ciphers(ssl: *const SSL) -> *mut sys::stack_st_SSL_CIPHER;
    fn SSL_get_shared_sigalgs(
        ssl: *mut SSL,
        index: c_int,
        signature: *mut c_int,
        hash: *mut c_int,
        both: *mut c_int,
        raw_signature: *mut u8,
        raw_hash: *mut u8,
    ) -> c_int;
    fn SSL_group_to_name(ssl: *mut SSL, group: c_int) -> *const c_char;
    fn SSL_renegotiate(ssl: *mut SSL) -> c_int;
    fn SSL_renegotiate_pending(ssl: *const SSL) -> c_int;
    fn SSL_set_msg_callback(ssl: *mut SSL, callback: Trace);
    fn SSL_set_session_id_context(ssl: *mut SSL, bytes: *const u8, length: c_uint) -> c_int;
    fn SSL_trace(
        out: c_int,
        version: c_int,
        kind: c_int,
        at: *const c_void,
        size: usize,
        ssl: *mut SSL,
        bio: *mut c_void,
    );
    fn SSL_use_cert_and_key(
        ssl: *mut SSL,
        leaf: *mut sys::X509,
        key: *mut EVP_PKEY,
        chain: *mut c_void,
        replace: c_int,
    ) -> c_int;
    fn SSL_use_psk_identity_hint(ssl: *mut SSL, hint: *const c_char) -> c_int;
    fn d2i_PKCS12_bio(bio: *mut BIO, out: *mut c_void) -> *mut sys::PKCS12;
    fn X509_STORE_add_crl(store: *mut sys::X509_STORE, list: *mut sys::X509_CRL) -> c_int;
}

// The commands of `SSL_ctrl` and `SSL_CTX_ctrl`, from ssl.h.
const SET_MSG_CALLBACK_ARG: c_int = 16;
const SET_MAX_SEND_FRAGMENT: c_int = 52;
const SET_TICKET_KEYS: c_int = 59;
const CLEAR_MODE: c_int = 78;
const SET_CHAIN: c_int = 88;
const SET_VERIFY_STORE: c_int = 106;
const SET_CHAIN_STORE: c_int = 107;
const GET_CHAIN: c_int = 115;
const SET_CURRENT_CERTIFICATE: c_int = 117;
const SET_DH_AUTO: c_int = 118;
const GET_NEGOTIATED_GROUP: c_int = 134;
/// As the number of a command that takes an object: keep a reference of your own.
const SHARE: c_long = 1;

fn check(status: impl Into<c_long>) -> Outcome {
    if status.into() > 0 { Ok(()) } else { Err(ErrorStack::get()) }
}

pub fn clear_errors() {
    // SAFETY: it takes nothing.
    unsafe { sys::ERR_clear_error() }
}

/// Reads objects until one cannot be read, and gives the error that ended it.
fn read_all<T: ForeignType>(pem: &[u8], next: impl Fn(*mut BIO) -> *mut T::CType) -> (Vec<T>, ErrorStack) {
    sys::init();
    // SAFETY: the BIO borrows `pem` only until it is freed, and each object read is ours.
    unsafe {
        let bio = sys::BIO_new_mem_buf(pem.as_ptr().cast(), pem.len().try_into().unwrap_or(c_int::MAX));
        let objects = std::iter::repeat_with(|| next(bio)).take_while(|it| !it.is_null()).map(|it| T::from_ptr(it));
        let outcome = (objects.collect(), ErrorStack::get());
        sys::BIO_free_all(bio);
        outcome
    }
}

pub fn read_certificates(pem: &[u8]) -> (Vec<X509>, ErrorStack) {
    // SAFETY: the BIO is open. The empty passphrase keeps OpenSSL from asking at the terminal.
    read_all(pem, |bio| unsafe { PEM_read_bio_X509_AUX(bio, null_mut(), null(), c"".as_ptr()) })
}

pub fn read_revocation_lists(pem: &[u8]) -> Vec<X509Crl> {
    // SAFETY: as in `read_certificates`.
    read_all(pem, |bio| unsafe { sys::PEM_read_bio_X509_CRL(bio, null_mut(), None, c"".as_ptr().cast_mut().cast()) }).0
}

/// Read as a stream, so that what is wrong is worded as Node's users know it.
pub fn read_pkcs12(der: &[u8]) -> Result<Pkcs12, ErrorStack> {
    // SAFETY: the BIO is open.
    let (archives, ending) = read_all(der, |bio| unsafe { d2i_PKCS12_bio(bio, null_mut()) });
    archives.into_iter().next().ok_or(ending)
}

/// A context that can still be changed, as scripts expect, is also one to make connections from.
pub fn as_context(builder: &SslContextBuilder) -> &SslContextRef {
    // SAFETY: the builder owns the context, and both stay on this thread.
    unsafe { SslContextRef::from_ptr(builder.as_ptr()) }
}

fn context_command(context: &SslContextBuilder, command: c_int, number: c_long, object: *mut c_void) -> c_long {
    // SAFETY: each caller passes the object that its command takes.
    unsafe { sys::SSL_CTX_ctrl(context.as_ptr(), command, number, object) }
}

fn command(ssl: &SslRef, command: c_int, number: c_long, object: *mut c_void) -> c_long {
    // SAFETY: each caller passes the object that its command takes.
    unsafe { sys::SSL_ctrl(ssl.as_ptr(), command, number, object) }
}

/// For the certificate that was set last.
pub fn set_chain(context: &SslContextBuilder, chain: &StackRef<X509>) -> Outcome {
    check(context_command(context, SET_CHAIN, SHARE, chain.as_ptr().cast()))
}

pub fn add_revocation_list(context: &SslContextBuilder, list: &X509Crl) -> Outcome {
    // SAFETY: the store takes a reference of its own.
    check(unsafe { X509_STORE_add_crl(sys::SSL_CTX_get_cert_store(context.as_ptr()), list.as_ptr()) })
}

pub fn use_automatic_dh(context: &SslContextBuilder) -> Outcome {
    check(context_command(context, SET_DH_AUTO, 1, null_mut()))
}

/// A name of 16 bytes, then keys of 32 for HMAC and for AES.
pub fn set_ticket_keys(context: &SslContextBuilder, keys: &mut [u8; 80]) -> Outcome {
    check(context_command(context, SET_TICKET_KEYS, 80, keys.as_mut_ptr().cast()))
}

pub fn set_version_bound(context: &SslContextBuilder, is_upper: bool, version: c_int) -> Outcome {
    let command = if is_upper { sys::SSL_CTRL_SET_MAX_PROTO_VERSION } else { sys::SSL_CTRL_SET_MIN_PROTO_VERSION };
    check(context_command(context, command, version.into(), null_mut()))
}

pub fn set_session_timeout(context: &SslContextBuilder, seconds: c_int) {
    // SAFETY: the context is alive.
    unsafe { SSL_CTX_set_timeout(context.as_ptr(), seconds.into()) };
}

/// Makes a read return after each message that is not data, so that events tell of the state as it then is.
pub fn stop_after_each_message(context: &SslContextBuilder) {
    context_command(context, CLEAR_MODE, sys::SSL_MODE_AUTO_RETRY, null_mut());
}

/// As in Node, a ticket that works is not replaced, so a session cannot outlive its timeout by being resumed.
pub fn keep_valid_tickets(context: &SslContextBuilder) -> Outcome {
    extern "C" fn judge(
        _: *mut SSL,
        _: *mut sys::SSL_SESSION,
        _: *const u8,
        _: usize,
        status: c_int,
        _: *mut c_void,
    ) -> c_int {
        const FIRST_SUCCESS: c_int = 5;
        const IGNORE_AND_RENEW: c_int = 2;
        const USE: c_int = 3;
        if status >= FIRST_SUCCESS { USE } else { IGNORE_AND_RENEW }
    }
    // SAFETY: the function has the type that OpenSSL calls.
    check(unsafe { SSL_CTX_set_session_ticket_cb(context.as_ptr(), null(), judge, null_mut()) })
}

/// Has `callbacks::on_handshake` hear of each start and end, and `callbacks::find_session` look up sessions.
pub fn watch_handshakes(context: &mut SslContextBuilder) {
    const STARTED: c_int = 0x10;
    const DONE: c_int = 0x20;
    extern "C" fn on_progress(ssl: *const SSL, step: c_int, _: c_int) {
        // A server that has asked for a renegotiation is "done" as soon as it has asked.
        // SAFETY: OpenSSL passes the connection that it is working on.
        if step & STARTED != 0 || (step & DONE != 0 && unsafe { SSL_renegotiate_pending(ssl) } == 0) {
            super::callbacks::on_handshake(step & DONE != 0);
        }
    }
    // SAFETY: the function has the type that OpenSSL calls, and a session is decoded afresh for each use.
    unsafe {
        SSL_CTX_set_info_callback(context.as_ptr(), on_progress);
        context.set_get_session_callback(|_, _| super::callbacks::find_session());
    }
}

/// A connection's methods that change it. The crate's stream lends it only for reading.
pub fn as_mutable<S>(stream: &mut openssl::ssl::SslStream<S>) -> &mut SslRef {
    // SAFETY: the stream owns the connection, and is borrowed exclusively.
    unsafe { SslRef::from_ptr_mut(stream.ssl().as_ptr()) }
}

/// Lets the handshake finish whatever the peer's certificate is. The verdict is read afterwards.
pub fn set_deferred_verification(ssl: &mut SslRef, mode: SslVerifyMode) {
    extern "C" fn carry_on(_: c_int, _: *mut sys::X509_STORE_CTX) -> c_int {
        1
    }
    // SAFETY: the connection is alive.
    unsafe { sys::SSL_set_verify(ssl.as_ptr(), mode.bits(), Some(carry_on)) }
}

pub fn set_trusted(ssl: &mut SslRef, store: &X509StoreRef) -> Outcome {
    check(command(ssl, SET_VERIFY_STORE, SHARE, store.as_ptr().cast()))
}

/// Gives a connection the certificates, keys and client authorities of another context, and nothing else.
pub fn use_identity_of(ssl: &mut SslRef, context: &SslContextBuilder) -> Outcome {
    const FIRST: c_long = 1;
    const NEXT: c_long = 2;
    check(command(ssl, SET_CHAIN_STORE, SHARE, context.cert_store().as_ptr().cast()))?;
    // SAFETY: what is read from the context is shared by count or copied.
    unsafe {
        SSL_certs_clear(ssl.as_ptr());
        let mut step = FIRST;
        while context_command(context, SET_CURRENT_CERTIFICATE, step, null_mut()) == 1 {
            let mut chain: *mut c_void = null_mut();
            context_command(context, GET_CHAIN, 0, (&raw mut chain).cast());
            let (leaf, key) =
                (sys::SSL_CTX_get0_certificate(context.as_ptr()), sys::SSL_CTX_get0_privatekey(context.as_ptr()));
            check(SSL_use_cert_and_key(ssl.as_ptr(), leaf, key, chain, 1))?;
            step = NEXT;
        }
        sys::SSL_set_client_CA_list(ssl.as_ptr(), SSL_dup_CA_list(SSL_CTX_get_client_CA_list(context.as_ptr())));
    }
    Ok(())
}

pub fn set_session_scope(ssl: &mut SslRef, scope: &[u8; 32]) -> Outcome {
    // SAFETY: the bytes are copied.
    check(unsafe { SSL_set_session_id_context(ssl.as_ptr(), scope.as_ptr(), 32) })
}

pub fn set_session(ssl: &mut SslRef, session: &SslSession) -> Outcome {
    // SAFETY: a session that was just decoded belongs to no other context.
    unsafe { ssl.set_session(session) }
}

pub fn set_max_fragment(ssl: &mut SslRef, size: c_int) -> bool {
    command(ssl, SET_MAX_SEND_FRAGMENT, size.into(), null_mut()) == 1
}

pub fn set_psk_hint(ssl: &mut SslRef, hint: &CStr) -> Outcome {
    // SAFETY: the text is copied.
    check(unsafe { SSL_use_psk_identity_hint(ssl.as_ptr(), hint.as_ptr()) })
}

pub fn renegotiate(ssl: &mut SslRef) -> Outcome {
    // SAFETY: the connection is alive.
    check(unsafe { SSL_renegotiate(ssl.as_ptr()) })
}

pub fn trace_to_stderr(ssl: &mut SslRef) {
    thread_local! {
        // SAFETY: the BIO does not own the descriptor, and is never freed.
        static STDERR: *mut BIO = unsafe { BIO_new_fd(libc::STDERR_FILENO, 0) };
    }
    command(ssl, SET_MSG_CALLBACK_ARG, 0, STDERR.with(|bio| bio.cast()));
    // SAFETY: `SSL_trace` is made to be this callback, with a BIO as its argument.
    unsafe { SSL_set_msg_callback(ssl.as_ptr(), SSL_trace) }
}

/// The body of an extension, during the ClientHello callback.
pub fn hello_extension(ssl: &SslRef, kind: c_uint) -> Option<&[u8]> {
    let (mut start, mut length) = (null(), 0);
    // SAFETY: the bytes belong to the hello, which outlives the callback.
    unsafe {
        let is_present = sys::SSL_client_hello_get0_ext(ssl.as_ptr(), kind, &mut start, &mut length) == 1;
        is_present.then(|| if length == 0 { &[][..] } else { std::slice::from_raw_parts(start, length) })
    }
}

pub fn negotiated_group(ssl: &SslRef) -> Option<String> {
    let group = command(ssl, GET_NEGOTIATED_GROUP, 0, null_mut()) as c_int;
    // SAFETY: the name is null, or a C string that lives as long as the context.
    unsafe {
        let name = SSL_group_to_name(ssl.as_ptr(), group);
        (!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy().into_owned())
    }
}

pub fn ticket(ssl: &SslRef) -> Option<Vec<u8>> {
    let (mut start, mut length) = (null(), 0);
    // SAFETY: the bytes belong to the session, and are copied at once.
    unsafe {
        SSL_SESSION_get0_ticket(ssl.session()?.as_ptr(), &mut start, &mut length);
        (!start.is_null()).then(|| std::slice::from_raw_parts(start, length).to_vec())
    }
}

/// Each as its kind of signature and its hash.
pub fn shared_signature_algorithms(ssl: &SslRef) -> Vec<(Nid, Nid)> {
    let read = |index| {
        let (mut signature, mut hash) = (0, 0);
        // SAFETY: an index out of range gives 0, and null pointers are skipped.
        let count = unsafe {
            SSL_get_shared_sigalgs(ssl.as_ptr(), index, &mut signature, &mut hash, null_mut(), null_mut(), null_mut())
        };
        (count > 0).then(|| (Nid::from_raw(signature), Nid::from_raw(hash)))
    };
    (0..).map_while(read).collect()
}

pub fn cipher_names(ssl: &SslRef) -> Vec<&'static str> {
    // SAFETY: the stack belongs to the connection, and ciphers are static.
    let ciphers = unsafe {
        SSL_get_ciphers(ssl.as_ptr()).as_mut().map(|stack| StackRef::<openssl::ssl::SslCipher>::from_ptr(stack))
    };
    ciphers.into_iter().flatten().map(SslCipherRef::name).collect()
}
