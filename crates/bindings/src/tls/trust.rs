//! The authorities that are trusted by default: the system's, and those of `NODE_EXTRA_CA_CERTS`.
//!
//! OpenSSL's built-in folder is not used, since it is that of whoever built the library that got loaded.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::{LazyLock, Once};
use std::{env, fs};

use openssl::error::ErrorStack;
use openssl::x509::X509;
use openssl::x509::store::{X509Store, X509StoreBuilder};
use rondo_engine::{ErrorClass, Result, Scope, binding};
use rustc_hash::FxHashSet;

use super::context::{now, parse_certificates};
use super::ffi;
use crate::crypto::Failure;

/// Debian and Arch, Fedora, openSUSE, then Alpine, macOS and the BSDs.
const BUNDLES: [&str; 4] = [
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
];

const BEGIN: &str = "-----BEGIN CERTIFICATE-----";
const END: &str = "-----END CERTIFICATE-----";

/// Each certificate of a file as PEM, with plain line ends.
fn blocks(file: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(file);
    let bodies = text.split(BEGIN).skip(1).filter_map(|rest| Some(rest.split_once(END)?.0));
    bodies.map(|body| format!("{BEGIN}\n{}\n{END}", body.split_whitespace().collect::<Vec<_>>().join("\n"))).collect()
}

fn distinct(mut texts: Vec<String>) -> Vec<String> {
    let mut seen = FxHashSet::default();
    texts.retain(|text| seen.insert(text.clone()));
    texts
}

static SYSTEM: LazyLock<Vec<String>> = LazyLock::new(|| {
    let usual = || BUNDLES.iter().map(PathBuf::from).find(|path| path.exists());
    let bundle = env::var_os("SSL_CERT_FILE").map(PathBuf::from).or_else(usual);
    let folders = env::var_os("SSL_CERT_DIR").unwrap_or_default();
    let loose = env::split_paths(&folders).flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    distinct(bundle.into_iter().chain(loose).flat_map(fs::read).flat_map(|file| blocks(&file)).collect())
});

static EXTRA: LazyLock<Vec<String>> = LazyLock::new(|| {
    let Some(path) = env::var_os("NODE_EXTRA_CA_CERTS").filter(|path| !path.is_empty()) else { return Vec::new() };
    let warn = |error: &_| eprintln!("Warning: Ignoring extra certs from `{}`, load failed: {error}", path.display());
    fs::read(&path).inspect_err(warn).map(|file| blocks(&file)).unwrap_or_default()
});

static DEFAULTS: LazyLock<Vec<X509>> = LazyLock::new(|| {
    let texts = distinct([&SYSTEM[..], &EXTRA].concat());
    texts.iter().flat_map(|pem| ffi::read_certificates(pem.as_bytes()).0).collect()
});

pub(super) struct Roots {
    pub certificates: Vec<X509>,
    pub store: X509Store,
}

impl Roots {
    fn new(certificates: Vec<X509>) -> Result<Rc<Self>, ErrorStack> {
        let mut store = X509StoreBuilder::new()?;
        certificates.iter().try_for_each(|certificate| store.add_cert(certificate.clone()))?;
        Ok(Rc::new(Self { certificates, store: store.build() }))
    }
}

thread_local! {
    static CURRENT: RefCell<Option<Rc<Roots>>> = const { RefCell::new(None) };
}

pub(super) fn default_roots() -> Result<Rc<Roots>, ErrorStack> {
    CURRENT.with_borrow_mut(|current| match current {
        Some(roots) => Ok(roots.clone()),
        None => Ok(current.insert(Roots::new(DEFAULTS.clone())?).clone()),
    })
}

/// Reports an unreadable `NODE_EXTRA_CA_CERTS`, once, even to a program that verifies nothing.
pub(super) fn read_extra_roots() {
    LazyLock::force(&EXTRA);
}

/// Decoding takes tens of milliseconds, which a client can spend while it connects.
#[binding]
pub fn load_roots_early() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| drop(std::thread::Builder::new().spawn(|| LazyLock::force(&DEFAULTS).len())));
}

#[binding]
pub fn root_certificates(wants_extra: bool) -> Vec<String> {
    if wants_extra { EXTRA.clone() } else { SYSTEM.clone() }
}

/// Replaces this thread's default authorities, and returns them as PEM.
#[binding]
pub fn set_default_roots(scope: &mut Scope, files: Vec<Vec<u8>>) -> Result<Vec<String>> {
    now(scope, || {
        let lists = files.iter().map(|pem| parse_certificates(pem)).collect::<Result<Vec<_>, _>>()?;
        let certificates = lists.concat();
        if certificates.is_empty() && !files.is_empty() {
            let message = "No valid certificates found in the provided array";
            return Err(Failure::coded(ErrorClass::Error, "ERR_CRYPTO_OPERATION_FAILED", message));
        }
        let texts = certificates.iter().map(|it| it.to_pem().map(|pem| String::from_utf8_lossy(&pem).into_owned()));
        let texts = distinct(texts.collect::<Result<_, _>>()?);
        CURRENT.set(Some(Roots::new(certificates)?));
        Ok(texts)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bundle_reads_the_same_however_it_was_saved() {
        let clean = format!("{BEGIN}\nAAAA\nBB==\n{END}");
        let saved = format!("\u{feff}# Issuer: É\r\n\r\n{}\r\n{BEGIN}\r\nunfinished", clean.replace('\n', " \r\n"));
        assert_eq!(blocks(saved.as_bytes()), [clean]);
    }
}
