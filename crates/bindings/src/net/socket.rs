//! Making, binding and connecting sockets, and their options.

use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use rondo_engine::{Callback, Result, Scope, Value, binding};
use rondo_reactor::net::{BindOptions, Descriptor, Domain, Probes, SockAddr, Stream, ip_address, unix_address};

use super::address::describe_address;
use super::connection::{adopt, connection, report_to};
use super::handles::{bad_handle, number, status, with_descriptor};

/// `version` is 4, 6, or 0 for a Unix socket.
#[binding]
pub fn create_socket(version: u32) -> i32 {
    let domain = match version {
        4 => Domain::IPV4,
        6 => Domain::IPV6,
        _ => Domain::UNIX,
    };
    number(Descriptor::stream_socket(domain).map(|socket| adopt(Stream::new(socket))))
}

/// Without a port, `address` is a path.
fn parse(address: &str, port: Option<u16>) -> io::Result<SockAddr> {
    port.map_or_else(|| unix_address(address.as_bytes()), |port| ip_address(address, port).map(SockAddr::from))
}

#[binding]
pub fn bind(id: u32, address: &str, port: Option<u16>, ipv6_only: bool, reuse_port: bool) -> i32 {
    status(parse(address, port).and_then(|address| {
        let options = BindOptions { ipv6_only, reuse_port, reuse_address: false };
        with_descriptor(id, |socket| socket.bind(&address, options))?;
        connection(id)?.socket_file.replace(address.as_pathname().map(std::path::absolute).transpose()?);
        Ok(())
    }))
}

#[binding]
pub fn connect(id: u32, address: &str, port: Option<u16>, done: Callback) -> i32 {
    let stream = connection(id).and_then(|connection| connection.transport.stream().ok_or_else(bad_handle));
    status(stream.and_then(|stream| stream.connect(&parse(address, port)?, report_to(done))))
}

/// Adds permission bits to the file of a Unix socket.
#[binding]
pub fn widen_access(id: u32, bits: u32) -> i32 {
    status(with_descriptor(id, |socket| {
        let address = socket.socket().local_addr()?;
        let path = address.as_pathname().ok_or(io::ErrorKind::InvalidInput)?;
        std::fs::set_permissions(path, Permissions::from_mode(std::fs::metadata(path)?.permissions().mode() | bits))
    }))
}

#[binding]
pub fn local_address<'s>(scope: &mut Scope<'s, '_>, id: u32) -> Result<Value<'s>> {
    describe_address(scope, with_descriptor(id, |socket| socket.socket().local_addr()))
}

#[binding]
pub fn peer_address<'s>(scope: &mut Scope<'s, '_>, id: u32) -> Result<Value<'s>> {
    describe_address(scope, with_descriptor(id, |socket| socket.socket().peer_addr()))
}

#[binding]
pub fn set_no_delay(id: u32, enable: bool) -> i32 {
    status(with_descriptor(id, |socket| socket.socket().set_tcp_nodelay(enable)))
}

#[binding]
pub fn set_keep_alive(
    id: u32,
    enable: bool,
    idle_seconds: u32,
    interval_seconds: Option<u32>,
    count: Option<u32>,
) -> i32 {
    let probes = enable.then_some(Probes { idle_seconds, interval_seconds, count });
    status(with_descriptor(id, |socket| socket.set_keep_alive(probes)))
}

#[binding]
pub fn set_reset_on_close(id: u32) -> i32 {
    status(with_descriptor(id, |socket| socket.socket().set_linger(Some(Duration::ZERO))))
}

#[binding]
pub fn type_of_service(id: u32) -> i32 {
    number(with_descriptor(id, Descriptor::type_of_service))
}

#[binding]
pub fn set_type_of_service(id: u32, value: u32) -> i32 {
    status(with_descriptor(id, |socket| socket.set_type_of_service(value)))
}
