//! X.509 certificates.

use openssl::pkcs12::Pkcs12;
use openssl::x509::{X509, X509Name, X509VerifyResult};
use rondo_engine::{Error, ErrorClass, Result, Scope, binding};

use super::failure::now;
use super::ffi::key::{self, Key};
use super::ffi::{checks, names};
use crate::owned::Owned;

/// PEM or DER. If it is neither, the error is PEM's.
#[binding]
pub fn parse_certificate(scope: &mut Scope, bytes: &[u8]) -> Result<Owned<X509>> {
    now(scope, || key::read_certificate(bytes).or_else(|as_pem| X509::from_der(bytes).map_err(|_| as_pem)))
        .map(Owned::new)
}

#[binding]
pub fn certificate_der(scope: &mut Scope, certificate: Owned<X509>) -> Result<Vec<u8>> {
    now(scope, || Ok(certificate.to_der()?))
}

#[binding]
pub fn certificate_key(scope: &mut Scope, certificate: Owned<X509>) -> Result<Owned<Key>> {
    now(scope, || Ok(key::from_public(certificate.public_key()?))).map(Owned::new)
}

/// When it becomes valid, when it expires, its serial number in hex, and whether it is an authority's.
#[binding]
pub fn certificate_facts(scope: &mut Scope, certificate: Owned<X509>) -> Result<(String, String, String, bool)> {
    use std::fmt::Write;
    // `to_string` would panic on a malformed time.
    let [from, to] = [certificate.not_before(), certificate.not_after()].map(|time| {
        let mut text = String::new();
        write!(text, "{time}").map_or_else(|_| "Bad time value".to_owned(), |()| text)
    });
    let serial = now(scope, || Ok(certificate.serial_number().to_bn()?.to_hex_str()?.to_string()))?;
    Ok((from, to, serial, checks::is_authority(&certificate)))
}

#[binding]
pub fn match_certificate_name(certificate: Owned<X509>, kind: u32, name: &str, flags: u32) -> Result<Option<String>> {
    let message = if kind == 2 { "Invalid IP" } else { "Invalid name" };
    checks::match_name(&certificate, kind, name, flags)
        .map_err(|()| Error::new(ErrorClass::TypeError, "ERR_INVALID_ARG_VALUE", message))
}

#[binding]
pub fn is_issued_by(certificate: Owned<X509>, issuer: Owned<X509>) -> bool {
    issuer.issued(&certificate) == X509VerifyResult::OK
}

#[binding]
pub fn is_signed_by(certificate: Owned<X509>, key: Owned<Key>) -> bool {
    certificate.verify(&key).unwrap_or(false)
}

type Bundle = (Option<Owned<Key>>, Option<Owned<X509>>, Vec<Owned<X509>>);

/// The key, its certificate and the others in a PKCS #12 file.
#[binding]
pub fn parse_bundle(scope: &mut Scope, der: &[u8], passphrase: &str) -> Result<Bundle> {
    // The crate panics on one.
    if passphrase.contains('\0') {
        return Err(Error::wrong_type("a passphrase without null bytes"));
    }
    let malformed =
        |_| Error::new(ErrorClass::Error, "ERR_CRYPTO_OPERATION_FAILED", "Input is not a valid PKCS#12 structure");
    let bundle = Pkcs12::from_der(der).map_err(malformed)?;
    let parts = now(scope, || Ok(bundle.parse2(passphrase)?))?;
    Ok((
        parts.pkey.map(Owned::new),
        parts.cert.map(Owned::new),
        parts.ca.into_iter().flatten().map(Owned::new).collect(),
    ))
}

/// A distinguished name in DER, as `X509_NAME_print_ex` shows it with these flags.
#[binding]
pub fn print_name(scope: &mut Scope, der: &[u8], flags: u32) -> Result<String> {
    now(scope, || checks::print_name(&*X509Name::from_der(der)?, flags))
        .map(|text| String::from_utf8_lossy(&text).into_owned())
}

/// The values in a distinguished name, in order, with any null characters that they hold.
#[binding]
pub fn name_values(scope: &mut Scope, der: &[u8]) -> Result<Vec<Option<String>>> {
    now(scope, || Ok(X509Name::from_der(der)?.entries().map(|entry| entry.data().to_string().ok()).collect()))
}

/// An object identifier in DER: its dotted numbers, and its short and long names if it has any.
#[binding]
pub fn describe_identifier(
    scope: &mut Scope,
    der: &[u8],
) -> Result<(String, Option<&'static str>, Option<&'static str>)> {
    let (dotted, nid) = now(scope, || names::identifier(der))?;
    let known = Some(nid).filter(|nid| nid.as_raw() != 0);
    Ok((dotted, known.and_then(|nid| nid.short_name().ok()), known.and_then(|nid| nid.long_name().ok())))
}

/// The version of the library that is loaded, as `0xMNN00PP0`.
#[binding]
pub fn openssl_version() -> i64 {
    openssl::version::number()
}
