//! IP addresses as text.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use rondo_engine::{Error, IntoJs, Result, Scope, Value, binding};
use rondo_reactor::net::{SockAddr, ip_text};

/// The address, the IP version and the port.
pub fn address_parts(address: SocketAddr) -> (String, u32, u16) {
    (ip_text(address), if address.is_ipv4() { 4 } else { 6 }, address.port())
}

/// The parts of an address as an array, or else a negative errno.
pub fn describe_address<'s>(scope: &mut Scope<'s, '_>, address: io::Result<SockAddr>) -> Result<Value<'s>> {
    match address.and_then(|address| address.as_socket().ok_or_else(|| io::ErrorKind::InvalidInput.into())) {
        Ok(address) => address_parts(address).into_js(scope),
        Err(error) => Error::errno(&error).into_js(scope),
    }
}

/// 4, 6, or 0 for what is not an address.
#[binding(fast)]
pub fn ip_version(text: &str) -> u32 {
    let is_zone =
        |zone: &str| !zone.is_empty() && zone.bytes().all(|b| b.is_ascii_alphanumeric() || b"-.:".contains(&b));
    match text.split_once('%') {
        None if text.parse::<Ipv4Addr>().is_ok() => 4,
        None if text.parse::<Ipv6Addr>().is_ok() => 6,
        Some((address, zone)) if is_zone(zone) && address.parse::<Ipv6Addr>().is_ok() => 6,
        _ => 0,
    }
}

/// A zone is ignored.
pub(super) fn parse_ip(text: &str) -> Option<IpAddr> {
    text.split('%').next()?.parse().ok()
}

/// The shortest spelling of an address.
#[binding]
pub fn canonical_ip(text: &str) -> Option<String> {
    parse_ip(text).map(|address| address.to_string())
}
