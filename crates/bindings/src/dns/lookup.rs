//! `getaddrinfo` and `getnameinfo`, on the thread pool.

use rondo_engine::{Callback, binding, spawn_blocking};
use rondo_reactor::net::ip_address;
use rondo_reactor::sys::net::lookup::{Hints, LookupError, addresses_of, names_of};

/// An errno or 0, and the names or addresses.
fn outcome(found: Result<Vec<String>, LookupError>) -> rondo_engine::Result<(i32, Vec<String>)> {
    Ok(found.map_or_else(|errno| (errno, Vec::new()), |found| (0, found)))
}

/// A name as it goes on the wire; empty if it has no such form.
pub(super) fn ascii_name(name: &str) -> String {
    if name.is_ascii() { name.to_owned() } else { ada_url::Idna::ascii(name) }
}

#[binding]
pub fn lookup(host: &str, version: u32, configured_only: bool, v4_mapped: bool, all: bool, done: Callback) {
    let (host, hints) = (ascii_name(host), Hints { version, configured_only, v4_mapped, all });
    spawn_blocking(done, move || {
        outcome(addresses_of(&host, hints).map(|found| found.iter().map(ToString::to_string).collect()))
    });
}

#[binding]
pub fn lookup_service(address: &str, port: u16, done: Callback) {
    let address = ip_address(address, port).map_err(|_| -libc::EINVAL);
    spawn_blocking(done, move || outcome(address.and_then(names_of).map(|(host, service)| vec![host, service])));
}
