//! The settings and credentials that connections share.

use std::cell::{Cell, RefCell};

use openssl::dh::Dh;
use openssl::error::ErrorStack;
use openssl::sha::sha512;
use openssl::ssl::{Ssl, SslContextBuilder, SslMethod, SslMode, SslOptions, SslRef, SslSessionCacheMode};
use openssl::stack::Stack;
use openssl::x509::X509;
use openssl::x509::verify::X509VerifyFlags;
use rondo_engine::{Error, ErrorClass, Result, Scope, binding};

use super::{callbacks, ffi, trust};
use crate::crypto::{Failure, Outcome, load_private_key};
use crate::owned::Owned;

/// Off by default since OpenSSL 3. Node allows it and limits its rate.
const ALLOW_CLIENT_RENEGOTIATION: SslOptions = SslOptions::from_bits_retain(0x100);

pub struct Context {
    pub(super) builder: RefCell<SslContextBuilder>,
    /// Until then the default authorities apply, and are not even loaded unless a peer is verified.
    has_own_trust: Cell<bool>,
    /// The certificates that were given, among which an issuer may be.
    pub(super) known: RefCell<Vec<X509>>,
}

impl Context {
    /// Makes `ssl` verify its peer against this context's authorities.
    pub(super) fn lend_trust(&self, ssl: &mut SslRef) -> Result<(), ErrorStack> {
        if self.has_own_trust.get() {
            ffi::set_trusted(ssl, ffi::as_context(&self.builder.borrow()).cert_store())
        } else {
            ffi::set_trusted(ssl, &trust::default_roots()?.store)
        }
    }

    fn start_own_trust(&self, keeps_defaults: bool) -> Outcome {
        if !self.has_own_trust.replace(true) && keeps_defaults {
            for root in &trust::default_roots()?.certificates {
                self.builder.borrow_mut().cert_store_mut().add_cert(root.clone())?;
            }
        }
        Ok(())
    }

    fn trust(&self, authorities: Vec<X509>, keeps_defaults: bool) -> Outcome {
        self.start_own_trust(keeps_defaults)?;
        let mut builder = self.builder.borrow_mut();
        for authority in authorities {
            builder.add_client_ca(&authority)?;
            builder.cert_store_mut().add_cert(authority.clone())?;
            self.known.borrow_mut().push(authority);
        }
        Ok(())
    }

    fn present(&self, leaf: &X509, issuers: &[X509]) -> Outcome {
        let mut builder = self.builder.borrow_mut();
        builder.set_certificate(leaf)?;
        if issuers.is_empty() {
            return Ok(());
        }
        let mut chain = Stack::new()?;
        issuers.iter().try_for_each(|issuer| chain.push(issuer.clone()))?;
        self.known.borrow_mut().extend_from_slice(issuers);
        Ok(ffi::set_chain(&builder, &chain)?)
    }
}

/// Does `work` and throws its failure.
pub(super) fn now<T>(scope: &mut Scope, work: impl FnOnce() -> Outcome<T>) -> Result<T> {
    ffi::clear_errors();
    work().map_err(|failure| failure.throw(scope))
}

fn failed(message: &'static str) -> Failure {
    Failure::coded(ErrorClass::Error, "ERR_CRYPTO_OPERATION_FAILED", message)
}

/// Text without any certificate gives none; a damaged certificate is an error.
pub(super) fn parse_certificates(pem: &[u8]) -> Outcome<Vec<X509>> {
    let (certificates, mut ending) = ffi::read_certificates(pem);
    match ending.errors().last() {
        Some(error) if error.reason_code() != openssl_sys::PEM_R_NO_START_LINE => {
            error.put();
            ending = ErrorStack::get();
            Err(ending.into())
        }
        _ => Ok(certificates),
    }
}

#[binding]
pub fn create_context(scope: &mut Scope) -> Result<Owned<Context>> {
    trust::read_extra_roots();
    now(scope, || {
        let mut builder = SslContextBuilder::new(SslMethod::tls())?;
        builder.set_options(ALLOW_CLIENT_RENEGOTIATION | SslOptions::NO_COMPRESSION);
        builder.set_mode(SslMode::RELEASE_BUFFERS);
        // Sessions are kept in tickets or by the script, never here.
        let passes_on = SslSessionCacheMode::BOTH | SslSessionCacheMode::NO_INTERNAL;
        builder.set_session_cache_mode(passes_on | SslSessionCacheMode::NO_AUTO_CLEAR);
        ffi::stop_after_each_message(&builder);
        ffi::keep_valid_tickets(&builder)?;
        callbacks::install(&mut builder);
        Ok(Owned::new(Context { builder: builder.into(), has_own_trust: false.into(), known: RefCell::default() }))
    })
}

/// As in Node, whatever in `pem` cannot be read is ignored, which trusts less and never more.
#[binding]
pub fn add_authorities(scope: &mut Scope, context: Owned<Context>, pem: &[u8], keeps_defaults: bool) -> Result {
    now(scope, || context.trust(ffi::read_certificates(pem).0, keeps_defaults))
}

/// A certificate, and then its issuers.
#[binding]
pub fn add_certificate(scope: &mut Scope, context: Owned<Context>, pem: &[u8]) -> Result {
    now(scope, || match parse_certificates(pem)?.split_first() {
        Some((leaf, issuers)) => context.present(leaf, issuers),
        None => Err(Failure::foreseen(openssl_sys::ERR_LIB_PEM, openssl_sys::PEM_R_NO_START_LINE)),
    })
}

#[binding]
pub fn add_key(scope: &mut Scope, context: Owned<Context>, pem: &[u8], passphrase: &str) -> Result {
    now(scope, || {
        let key = load_private_key(pem, Some(passphrase.as_bytes()))?;
        Ok(context.builder.borrow_mut().set_private_key(&key)?)
    })
}

fn explain_pkcs12(stack: ErrorStack) -> Failure {
    match stack.errors().first().and_then(|error| error.reason()) {
        Some("unsupported") => {
            Failure::coded(ErrorClass::Error, "ERR_CRYPTO_UNSUPPORTED_OPERATION", "Unsupported PKCS12 PFX data")
        }
        reason => Error::plain(ErrorClass::Error, reason.unwrap_or("Unknown error")).into(),
    }
}

#[binding]
pub fn add_pkcs12(scope: &mut Scope, context: Owned<Context>, der: &[u8], passphrase: &str) -> Result {
    now(scope, || {
        // The crate panics at a zero byte, where C would end the text.
        let passphrase = passphrase.split('\0').next().unwrap_or_default();
        let parts = ffi::read_pkcs12(der).and_then(|archive| archive.parse2(passphrase)).map_err(explain_pkcs12)?;
        let key = parts.pkey.ok_or_else(|| failed("Unable to load private key from PFX data"))?;
        let leaf = parts.cert.ok_or_else(|| failed("Unable to load certificate from PFX data"))?;
        let issuers: Vec<_> = parts.ca.into_iter().flatten().collect();
        context.present(&leaf, &issuers)?;
        context.builder.borrow_mut().set_private_key(&key)?;
        if issuers.is_empty() { Ok(()) } else { context.trust(issuers, true) }
    })
}

#[binding]
pub fn add_revocations(scope: &mut Scope, context: Owned<Context>, pem: &[u8]) -> Result {
    now(scope, || {
        let lists = ffi::read_revocation_lists(pem);
        if lists.is_empty() {
            return Err(failed("Failed to parse CRL"));
        }
        context.start_own_trust(true)?;
        let mut builder = context.builder.borrow_mut();
        lists.iter().try_for_each(|list| ffi::add_revocation_list(&builder, list))?;
        Ok(builder.verify_param_mut().set_flags(X509VerifyFlags::CRL_CHECK | X509VerifyFlags::CRL_CHECK_ALL)?)
    })
}

/// Without `pem` OpenSSL chooses them. Returns their size in bits, or 0 if there are none to measure.
#[binding]
pub fn set_dh_parameters(scope: &mut Scope, context: Owned<Context>, pem: Option<&[u8]>) -> Result<i32> {
    now(scope, || {
        let mut builder = context.builder.borrow_mut();
        let Some(pem) = pem else { return Ok(ffi::use_automatic_dh(&builder).map(|()| 0)?) };
        let Ok(parameters) = Dh::params_from_pem(pem) else { return Ok(0) };
        let bits = parameters.prime_p().num_bits();
        if bits < 1024 {
            let message = "DH parameter is less than 1024 bits";
            return Err(Failure::coded(ErrorClass::TypeError, "ERR_INVALID_ARG_VALUE", message));
        }
        Ok(builder.set_tmp_dh(&parameters).map(|()| bits)?)
    })
}

#[binding]
pub fn set_text(scope: &mut Scope, context: Owned<Context>, name: &str, text: &str) -> Result {
    if text.contains('\0') {
        return Err(Error::wrong_type("a string without null bytes"));
    }
    let mut builder = context.builder.borrow_mut();
    now(scope, || match name {
        // An empty list is refused, but takes effect, leaving only TLS 1.3.
        "ciphers" => {
            Ok(builder.set_cipher_list(text).or_else(|error| if text.is_empty() { Ok(()) } else { Err(error) })?)
        }
        "suites" => Ok(builder.set_ciphersuites(text)?),
        "curves" => builder.set_groups_list(text).map_err(|_| failed("Failed to set ECDH curve")),
        "signatures" => builder.set_sigalgs_list(text).map_err(|_| failed("Failed to set signature algorithms")),
        "sessionScope" => Ok(builder.set_session_id_context(text.as_bytes())?),
        _ => Err(Error::wrong_type("the name of a setting").into()),
    })
}

#[binding]
pub fn set_number(scope: &mut Scope, context: Owned<Context>, name: &str, number: u64) -> Result {
    let mut builder = context.builder.borrow_mut();
    now(scope, || {
        match name {
            "minVersion" | "maxVersion" => ffi::set_version_bound(&builder, name == "maxVersion", number as i32)?,
            "options" => drop(builder.set_options(SslOptions::from_bits_retain(number))),
            "sessionTimeout" => ffi::set_session_timeout(&builder, number as i32),
            "partialChain" => builder.verify_param_mut().set_flags(X509VerifyFlags::PARTIAL_CHAIN)?,
            _ => return Err(Error::wrong_type("the name of a setting").into()),
        }
        Ok(())
    })
}

/// Node's keys are a name and 32 secret bytes. OpenSSL wants 64, so they are stretched.
#[binding]
pub fn set_ticket_keys(scope: &mut Scope, context: Owned<Context>, keys: &[u8]) -> Result {
    let name = keys.first_chunk::<16>().ok_or_else(|| Error::wrong_type("48 bytes long"))?;
    let mut stretched = [0; 80];
    stretched[..16].copy_from_slice(name);
    stretched[16..].copy_from_slice(&sha512(keys));
    now(scope, || Ok(ffi::set_ticket_keys(&context.builder.borrow(), &mut stretched)?))
}

#[binding]
pub fn cipher_names(scope: &mut Scope, context: Owned<Context>) -> Result<Vec<&'static str>> {
    now(scope, || Ok(ffi::cipher_names(&*Ssl::new(ffi::as_context(&context.builder.borrow()))?)))
}
