//! Asymmetric keys as JavaScript holds them.

use memchr::memmem;
use openssl::pkey::PKey;
use openssl::rsa::Rsa;
use openssl::x509::X509;
use rondo_engine::{Callback, ErrorClass, Result, Scope, binding};

use super::failure::{now, run};
use super::ffi::key::{self, Key};
use super::ffi::params::Params;
use super::{Failure, Outcome};
use crate::owned::Owned;

/// A key on its way from the thread pool to JavaScript.
pub struct NewKey(Key);

impl<'s> rondo_engine::IntoJs<'s> for NewKey {
    fn into_js(self, scope: &mut Scope<'s, '_>) -> Result<rondo_engine::Value<'s>> {
        Owned::new(self.0).into_js(scope)
    }
}

const LIBRARY_DECODER: i32 = 60;
const REASON_UNSUPPORTED: i32 = 0x8010c;

/// A private key from PEM text, which may hold other things too.
pub fn load_private_key(pem: &[u8], passphrase: Option<&[u8]>) -> Outcome<Key> {
    // JWT libraries try every HMAC secret as a key first, and OpenSSL takes long to refuse one.
    if memmem::find(pem, b"-----BEGIN ").is_none() {
        return Err(Failure::foreseen(LIBRARY_DECODER, REASON_UNSUPPORTED));
    }
    key::decrypt(pem, true, passphrase)
}

/// The block with this label, unless it is encrypted: for that, OpenSSL would wait on the terminal.
fn from_label<'a>(pem: &'a [u8], label: &str) -> Option<&'a [u8]> {
    let block = &pem[memmem::find(pem, format!("-----BEGIN {label}-----").as_bytes())?..];
    let end = format!("-----END {label}-----");
    let block = &block[..memmem::find(block, end.as_bytes())? + end.len()];
    memmem::find(block, b"Proc-Type:").is_none().then_some(block)
}

fn from_rsa_public(rsa: Rsa<openssl::pkey::Public>) -> Outcome<Key> {
    // By way of SPKI, it becomes a provider's key like all the others.
    Ok(key::from_public(PKey::public_key_from_der(&rsa.public_key_to_der()?)?))
}

fn public_from_pem(pem: &[u8], passphrase: Option<&[u8]>) -> Outcome<Key> {
    if let Some(block) = from_label(pem, "PUBLIC KEY") {
        Ok(key::from_public(PKey::public_key_from_pem(block)?))
    } else if let Some(block) = from_label(pem, "RSA PUBLIC KEY") {
        from_rsa_public(Rsa::public_key_from_pem_pkcs1(block)?)
    } else if let Some(block) = from_label(pem, "CERTIFICATE").or(from_label(pem, "X509 CERTIFICATE")) {
        Ok(key::from_public(X509::from_pem(block)?.public_key()?))
    } else {
        load_private_key(pem, passphrase)
    }
}

/// An EncryptedPrivateKeyInfo starts with a sequence, where a PrivateKeyInfo has its version.
fn is_encrypted_pkcs8(der: &[u8]) -> bool {
    let [0x30, length, rest @ ..] = der else { return false };
    rest.get(usize::from(length.saturating_sub(0x80))) == Some(&0x30)
}

fn from_der(der: &[u8], structure: &str, wants_private: bool, passphrase: Option<&[u8]>) -> Outcome<Key> {
    match structure {
        "spki" => Ok(key::from_public(PKey::public_key_from_der(der)?)),
        "pkcs8" if !is_encrypted_pkcs8(der) => Ok(PKey::private_key_from_pkcs8(der)?),
        "pkcs8" if passphrase.is_some() => key::decrypt(der, false, passphrase),
        "pkcs8" => Err(Failure::coded(
            ErrorClass::TypeError,
            "ERR_MISSING_PASSPHRASE",
            "Passphrase required for encrypted key",
        )),
        "pkcs1" if !wants_private && let Ok(rsa) = Rsa::public_key_from_der_pkcs1(der) => from_rsa_public(rsa),
        _ => Ok(PKey::private_key_from_der(der)?),
    }
}

/// Without a `structure` the bytes are PEM. A private key is accepted where a public one is wanted.
#[binding]
pub fn decode_key(
    scope: &mut Scope,
    bytes: &[u8],
    structure: Option<&str>,
    wants_private: bool,
    passphrase: Option<&[u8]>,
) -> Result<NewKey> {
    now(scope, || match structure {
        _ if bytes.len() > i32::MAX as usize => Err(rondo_engine::Error::out_of_range("keyData is too big").into()),
        Some(structure) => from_der(bytes, structure, wants_private, passphrase),
        None if wants_private => load_private_key(bytes, passphrase),
        None => public_from_pem(bytes, passphrase),
    })
    .map(NewKey)
}

#[binding]
pub fn encode_key(
    scope: &mut Scope,
    key: Owned<Key>,
    is_private: bool,
    format: &str,
    structure: &str,
    cipher: Option<&str>,
    passphrase: Option<&[u8]>,
) -> Result<Vec<u8>> {
    now(scope, || key::encode(&key, is_private, format, structure, cipher.zip(passphrase)))
}

#[binding]
pub fn key_from_parts(scope: &mut Scope, kind: &str, parts: Params, is_private: bool) -> Result<NewKey> {
    now(scope, || key::from_parts(kind, &parts, is_private)).map(NewKey)
}

#[binding]
pub fn generate_key(
    scope: &mut Scope,
    kind: String,
    settings: Params,
    role: u32,
    done: Option<Callback>,
) -> Result<Option<NewKey>> {
    run(scope, done, move || key::generate(&kind, &settings, role).map(NewKey))
}

#[binding]
pub fn is_key_kind_known(kind: &str) -> bool {
    key::is_kind_known(kind)
}

#[binding]
pub fn key_kind(key: Owned<Key>) -> Option<String> {
    key::kind(&key).map(str::to_owned)
}

#[binding]
pub fn key_bits(key: Owned<Key>) -> u32 {
    key.bits()
}

#[binding]
pub fn key_number(key: Owned<Key>, name: &str, width: i32) -> Option<Vec<u8>> {
    let number = key::number_part(&key, name).ok()?;
    number.to_vec_padded(width.max(number.num_bytes())).ok()
}

#[binding]
pub fn key_bytes(key: Owned<Key>, name: &str) -> Option<Vec<u8>> {
    key::bytes_part(&key, name).ok()
}

#[binding]
pub fn key_text(key: Owned<Key>, name: &str) -> Option<String> {
    key::text_part(&key, name).ok()
}

#[binding]
pub fn is_key_sound(key: Owned<Key>, is_private: bool) -> bool {
    key::is_sound(&key, is_private)
}

#[binding]
pub fn are_keys_equal(one: Owned<Key>, other: Owned<Key>) -> bool {
    one.public_eq(&other)
}
