//! What a handshake has settled.

use openssl::nid::Nid;
use openssl::pkey::Id;
use openssl::ssl::{NameType, SslRef, SslVersion};
use openssl::x509::{X509, X509VerifyResult};
use rondo_engine::{Result, Scope, binding};

use super::context::now;
use super::control::with_ssl;
use super::ffi;
use crate::owned::Owned;

/// OpenSSL's reasons for rejecting a certificate, by number, as far as Node names them.
const VERIFY_CODES: &str = "OK UNSPECIFIED UNABLE_TO_GET_ISSUER_CERT UNABLE_TO_GET_CRL UNABLE_TO_DECRYPT_CERT_SIGNATURE \
    UNABLE_TO_DECRYPT_CRL_SIGNATURE UNABLE_TO_DECODE_ISSUER_PUBLIC_KEY CERT_SIGNATURE_FAILURE CRL_SIGNATURE_FAILURE \
    CERT_NOT_YET_VALID CERT_HAS_EXPIRED CRL_NOT_YET_VALID CRL_HAS_EXPIRED ERROR_IN_CERT_NOT_BEFORE_FIELD \
    ERROR_IN_CERT_NOT_AFTER_FIELD ERROR_IN_CRL_LAST_UPDATE_FIELD ERROR_IN_CRL_NEXT_UPDATE_FIELD OUT_OF_MEM \
    DEPTH_ZERO_SELF_SIGNED_CERT SELF_SIGNED_CERT_IN_CHAIN UNABLE_TO_GET_ISSUER_CERT_LOCALLY \
    UNABLE_TO_VERIFY_LEAF_SIGNATURE CERT_CHAIN_TOO_LONG CERT_REVOKED UNSPECIFIED PATH_LENGTH_EXCEEDED INVALID_PURPOSE \
    CERT_UNTRUSTED CERT_REJECTED";

fn verify_code(number: i32) -> &'static str {
    match number {
        openssl_sys::X509_V_ERR_HOSTNAME_MISMATCH => "HOSTNAME_MISMATCH",
        openssl_sys::X509_V_ERR_INVALID_CA => "INVALID_CA",
        _ => VERIFY_CODES.split(' ').nth(number as usize).unwrap_or("UNSPECIFIED"),
    }
}

/// The code and the message, unless the peer has proved who it is. A closed connection has proved nothing.
#[binding]
pub fn verify_error(id: u32) -> Option<(&'static str, &'static str)> {
    const NO_CERTIFICATE: (&str, &str) = ("UNABLE_TO_GET_ISSUER_CERT", "unable to get issuer certificate");
    let verdict = with_ssl(id, |ssl, layer| {
        if ssl.peer_certificate().is_some() {
            let result = ssl.verify_result();
            return (result != X509VerifyResult::OK).then(|| (verify_code(result.as_raw()), result.error_string()));
        }
        // TLS 1.3 treats a pre-shared key as a resumption, but a resumption alone proves nothing.
        let has_shared_key = match ssl.version2() {
            Some(SslVersion::TLS1_3) => layer.negotiation.has_offered_psk.get() && ssl.session_reused(),
            _ => ssl.current_cipher().is_some_and(|cipher| cipher.name().contains("PSK")),
        };
        (!has_shared_key).then_some(NO_CERTIFICATE)
    });
    verdict.unwrap_or(Some(NO_CERTIFICATE))
}

#[binding]
pub fn is_resumed(id: u32) -> bool {
    with_ssl(id, |ssl, _| ssl.session_reused()) == Some(true)
}

#[binding]
pub fn text_fact(id: u32, name: &str) -> Option<String> {
    let latin1 = |bytes: &[u8]| bytes.iter().copied().map(char::from).collect();
    with_ssl(id, |ssl, _| match name {
        "version" => Some(ssl.version_str().to_owned()),
        "serverName" => ssl.servername_raw(NameType::HOST_NAME).map(latin1),
        "protocol" => ssl.selected_alpn_protocol().map(latin1),
        _ => None,
    })?
}

fn finished_message(ssl: &SslRef, read: fn(&SslRef, &mut [u8]) -> usize) -> Option<Vec<u8>> {
    let mut message = [0; openssl_sys::EVP_MAX_MD_SIZE as usize];
    let length = read(ssl, &mut message);
    message.get(..length).filter(|message| !message.is_empty()).map(<[u8]>::to_vec)
}

#[binding]
pub fn bytes_fact(id: u32, name: &str) -> Option<Vec<u8>> {
    with_ssl(id, |ssl, _| match name {
        "session" => ssl.session()?.to_der().ok(),
        "ticket" => ffi::ticket(ssl),
        "ocspResponse" => ssl.ocsp_status().map(<[u8]>::to_vec),
        "finished" => finished_message(ssl, SslRef::finished),
        "peerFinished" => finished_message(ssl, SslRef::peer_finished),
        _ => None,
    })?
}

/// OpenSSL's name, the standard one, and the first version that has it.
#[binding]
pub fn cipher(id: u32) -> Option<(&'static str, Option<&'static str>, &'static str)> {
    with_ssl(id, |ssl, _| ssl.current_cipher().map(|cipher| (cipher.name(), cipher.standard_name(), cipher.version())))?
}

/// The kind of the server's key for this exchange, its curve, and its size in bits.
#[binding]
pub fn ephemeral_key(id: u32) -> Option<(&'static str, Option<String>, Option<u32>)> {
    let Some(key) = with_ssl(id, |ssl, _| ssl.peer_tmp_key().ok())? else {
        // A group that encapsulates a secret leaves the client no key of the server's.
        let is_modern = |ssl: &SslRef| ssl.is_init_finished() && ssl.version2() == Some(SslVersion::TLS1_3);
        let group = with_ssl(id, |ssl, _| is_modern(ssl).then(|| ffi::negotiated_group(ssl)))???;
        return Some(("TLSGroup", Some(group), None));
    };
    let curve = match key.id() {
        Id::DH => return Some(("DH", None, Some(key.bits()))),
        Id::EC => key.ec_key().ok()?.group().curve_name()?,
        Id::X25519 | Id::X448 => Nid::from_raw(key.id().as_raw()),
        _ => return None,
    };
    Some(("ECDH", curve.short_name().ok().map(str::to_owned), Some(key.bits())))
}

#[binding]
pub fn shared_signature_algorithms(id: u32) -> Vec<String> {
    let name = |nid: Nid| match nid {
        Nid::RSAENCRYPTION => "RSA",
        Nid::RSASSAPSS => "RSA-PSS",
        Nid::X9_62_ID_ECPUBLICKEY => "ECDSA",
        _ if nid.as_raw() == Id::ED25519.as_raw() => "Ed25519",
        _ if nid.as_raw() == Id::ED448.as_raw() => "Ed448",
        _ => nid.short_name().unwrap_or("UNDEF"),
    };
    let pairs = with_ssl(id, |ssl, _| ffi::shared_signature_algorithms(ssl)).unwrap_or_default();
    pairs.into_iter().map(|(signature, hash)| format!("{}+{}", name(signature), name(hash))).collect()
}

/// The peer's certificate and, if asked for, its issuers as far as verification found them.
#[binding]
pub fn peer_certificates(id: u32, with_issuers: bool) -> Vec<Owned<X509>> {
    let chain = with_ssl(id, |ssl, _| {
        let issuers = ssl.verified_chain().filter(|_| with_issuers).into_iter().flatten().skip(1);
        ssl.peer_certificate().into_iter().chain(issuers.map(ToOwned::to_owned)).map(Owned::new).collect()
    });
    chain.unwrap_or_default()
}

/// Our own certificate, and its issuer if that is known.
#[binding]
pub fn own_certificates(id: u32) -> Vec<Owned<X509>> {
    let pair = with_ssl(id, |ssl, layer| {
        let own = ssl.certificate()?;
        let context = layer.context.borrow();
        let issuer = context.known.borrow().iter().find(|other| other.issued(own) == X509VerifyResult::OK).cloned();
        Some([own.to_owned()].into_iter().chain(issuer).map(Owned::new).collect())
    });
    pair.flatten().unwrap_or_default()
}

#[binding]
pub fn export_keying_material(
    scope: &mut Scope,
    id: u32,
    out: &mut [u8],
    label: &str,
    context: Option<&[u8]>,
) -> Result<bool> {
    now(scope, || Ok(with_ssl(id, |ssl, _| ssl.export_keying_material(out, label, context)).transpose()?.is_some()))
}
