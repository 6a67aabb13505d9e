//! IP addresses as text.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use rondo_engine::binding;
use rondo_reactor::net::ip_text;

/// The address, the IP version and the port.
pub fn address_parts(address: SocketAddr) -> (String, u32, u16) {
    (ip_text(address), if address.is_ipv4() { 4 } else { 6 }, address.port())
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

/// The shortest spelling and the bytes of an address, whose zone is ignored.
#[binding]
pub fn canonical_ip(text: &str) -> Option<(String, Vec<u8>)> {
    if let Ok(address) = text.parse::<Ipv4Addr>() {
        return Some((address.to_string(), address.octets().into()));
    }
    let address = text.split('%').next()?.parse::<Ipv6Addr>().ok()?;
    Some((address.to_string(), address.octets().into()))
}
