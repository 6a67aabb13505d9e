//! Making sockets, naming them and setting their options.

use std::ffi::{CStr, CString, OsStr};
use std::io;
use std::net::{IpAddr, SocketAddr, SocketAddrV6};
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

pub use socket2::{Domain, SockAddr};
use socket2::{SockRef, Socket, TcpKeepalive, Type};

use super::{Descriptor, Kind};

#[derive(Clone, Copy, Debug, Default)]
pub struct BindOptions {
    pub ipv6_only: bool,
    pub reuse_address: bool,
    pub reuse_port: bool,
}

/// The timing of TCP's keep-alive probes. With `idle_seconds` 0 it is left to the system.
#[derive(Clone, Copy, Debug, Default)]
pub struct Probes {
    pub idle_seconds: u32,
    pub interval_seconds: Option<u32>,
    pub count: Option<u32>,
}

fn invalid() -> io::Error {
    io::Error::from_raw_os_error(libc::EINVAL)
}

/// Parses `127.0.0.1`, `::1` or `fe80::1%eth0`.
pub fn ip_address(text: &str, port: u16) -> io::Result<SocketAddr> {
    let Some((address, zone)) = text.split_once('%') else {
        return Ok(SocketAddr::new(text.parse::<IpAddr>().map_err(|_| invalid())?, port));
    };
    let name = CString::new(zone).map_err(|_| invalid())?;
    // SAFETY: `name` is a C string. An unknown interface gives 0, which means none.
    let scope = zone.parse().unwrap_or_else(|_| unsafe { libc::if_nametoindex(name.as_ptr()) });
    Ok(SocketAddrV6::new(address.parse().map_err(|_| invalid())?, port, 0, scope).into())
}

/// The reverse of [`ip_address`], without the port.
pub fn ip_text(address: SocketAddr) -> String {
    if let SocketAddr::V6(address) = address
        && address.scope_id() != 0
    {
        let mut name = [0u8; libc::IF_NAMESIZE];
        // SAFETY: the buffer has the size that the call demands.
        unsafe { libc::if_indextoname(address.scope_id(), name.as_mut_ptr().cast()) };
        let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy();
        let zone = if name.is_empty() { address.scope_id().to_string() } else { name.into_owned() };
        return format!("{}%{zone}", address.ip());
    }
    address.ip().to_string()
}

/// A path, or after a zero byte a name in Linux's abstract namespace. One that does not fit is refused.
pub fn unix_address(path: &[u8]) -> io::Result<SockAddr> {
    match path {
        [] => Err(invalid()),
        [1..=u8::MAX, rest @ ..] if rest.contains(&0) => Err(invalid()),
        _ => SockAddr::unix(OsStr::from_bytes(path)).map_err(|_| invalid()),
    }
}

impl Descriptor {
    pub fn stream_socket(domain: Domain) -> io::Result<Self> {
        Self::open_socket(domain, Type::STREAM, if domain == Domain::UNIX { Kind::Unix } else { Kind::Tcp })
    }

    pub fn datagram_socket(domain: Domain) -> io::Result<Self> {
        Self::open_socket(domain, Type::DGRAM, Kind::Udp)
    }

    fn open_socket(domain: Domain, shape: Type, kind: Kind) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        let socket = Socket::new(domain, shape.nonblocking(), None)?;
        #[cfg(not(target_os = "linux"))]
        let socket = Socket::new(domain, shape, None).and_then(|new| new.set_nonblocking(true).map(|()| new))?;
        Ok(Self::new(socket.into(), kind))
    }

    /// The socket's options and addresses.
    pub fn socket(&self) -> SockRef<'_> {
        SockRef::from(self)
    }

    pub fn bind(&self, address: &SockAddr, options: BindOptions) -> io::Result<()> {
        let socket = self.socket();
        // For TCP this only lets a restarted server have a port whose old connections are timing out.
        if self.kind() == Kind::Tcp || options.reuse_address {
            socket.set_reuse_address(true)?;
        }
        if options.reuse_port {
            socket.set_reuse_port(true)?;
        }
        if address.is_ipv6() {
            socket.set_only_v6(options.ipv6_only)?;
        }
        self.is_bound_to_loopback.set(self.suit_to(address.as_socket()));
        socket.bind(address).map_err(|error| match error.raw_os_error() {
            // Node reports a missing folder so, to match Windows.
            Some(libc::ENOENT) => io::Error::from_raw_os_error(libc::EACCES),
            Some(libc::EAFNOSUPPORT) => invalid(),
            _ => error,
        })
    }

    pub fn connect(&self, address: &SockAddr) -> io::Result<()> {
        self.suit_to(address.as_socket());
        self.socket().connect(address)
    }

    pub fn accept(&self) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        let (socket, peer) = self.socket().accept4(libc::SOCK_CLOEXEC | libc::SOCK_NONBLOCK)?;
        #[cfg(not(target_os = "linux"))]
        let (socket, peer) = self.socket().accept()?;
        let accepted = Self::new(socket.into(), self.kind());
        if !self.is_bound_to_loopback.get() {
            accepted.suit_to(peer.as_socket());
        }
        Ok(accepted)
    }

    /// `None` turns the probing of a quiet peer off.
    pub fn set_keep_alive(&self, probes: Option<Probes>) -> io::Result<()> {
        match probes {
            Some(Probes { idle_seconds: idle @ 1.., interval_seconds, count }) => {
                let timing = TcpKeepalive::new().with_time(Duration::from_secs(idle.into()));
                let timing = timing.with_interval(Duration::from_secs(interval_seconds.unwrap_or(1).max(1).into()));
                self.socket().set_tcp_keepalive(&timing.with_retries(count.unwrap_or(10)))
            }
            _ => self.socket().set_keepalive(probes.is_some()),
        }
    }

    /// The type-of-service byte, or IPv6's traffic class.
    pub fn type_of_service(&self) -> io::Result<u32> {
        let socket = self.socket();
        if socket.local_addr()?.is_ipv6() { socket.tclass_v6() } else { socket.tos_v4() }
    }

    pub fn set_type_of_service(&self, value: u32) -> io::Result<()> {
        let socket = self.socket();
        if socket.local_addr()?.is_ipv6() { socket.set_tclass_v6(value) } else { socket.set_tos_v4(value) }
    }
}
