//! A worker's request for a port: the `PortRequest` of `lib/internal/cluster/protocol.ts`.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rondo_reactor::net::{BindOptions, Descriptor, SockAddr, ip_address, ip_text, unix_address};
use rondo_reactor::sys::child::duplicate;
use serde_json::{Value, json};

const DEFAULT_BACKLOG: i64 = 511;

pub struct Request<'a>(pub &'a Value);

/// Removes the file of a Unix socket when dropped.
pub struct SocketFile(PathBuf);

impl Drop for SocketFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

impl Request<'_> {
    /// Workers that ask with the same key share a socket.
    pub fn key(&self) -> &str {
        self.0["key"].as_str().unwrap_or_default()
    }

    pub fn is_datagram(&self) -> bool {
        self.0["addressType"].as_str().is_some_and(|kind| kind.starts_with("udp"))
    }

    pub fn backlog(&self) -> i32 {
        self.0["backlog"].as_i64().filter(|backlog| *backlog != 0).unwrap_or(DEFAULT_BACKLOG) as i32
    }

    pub fn bind(&self) -> io::Result<(Descriptor, Option<SocketFile>)> {
        if let Some(fd) = self.0["fd"].as_i64().filter(|fd| *fd >= 0) {
            let socket = Descriptor::try_from(duplicate(fd as i32)?)?;
            let is_socket = socket.kind().is_socket();
            return if is_socket { Ok((socket, None)) } else { Err(io::Error::from_raw_os_error(libc::EINVAL)) };
        }
        let address = self.0["address"].as_str().filter(|address| !address.is_empty());
        if self.0["addressType"] == -1 {
            return self.bind_path(address.unwrap_or_default());
        }
        let port = self.0["port"].as_u64().unwrap_or_default() as u16;
        let bind_ip = |address| self.bind_address(&ip_address(address, port)?.into());
        let socket = match address {
            Some(address) => bind_ip(address),
            None if self.0["addressType"] == "udp4" => bind_ip("0.0.0.0"),
            None if self.is_datagram() => bind_ip("::"),
            // Only a machine without IPv6 falls back: a port that is taken is an error.
            None => bind_ip("::").or_else(|error| match error.kind() {
                io::ErrorKind::AddrInUse => Err(error),
                _ => bind_ip("0.0.0.0"),
            }),
        };
        Ok((socket?, None))
    }

    fn bind_path(&self, path: &str) -> io::Result<(Descriptor, Option<SocketFile>)> {
        // The absolute path may be too long for an address where the app's own was not.
        let shortest = Path::new(path).strip_prefix(std::env::current_dir().unwrap_or_default());
        let address = unix_address(path.as_bytes())
            .or_else(|error| shortest.map_or(Err(error), |path| unix_address(path.as_os_str().as_encoded_bytes())))?;
        let socket = self.bind_address(&address)?;
        let Some(path) = address.as_pathname() else { return Ok((socket, None)) };
        let file = SocketFile(std::path::absolute(path)?);
        if let Some(bits @ 1..) = self.0["access"].as_u64() {
            fs::set_permissions(path, Permissions::from_mode(fs::metadata(path)?.permissions().mode() | bits as u32))?;
        }
        Ok((socket, Some(file)))
    }

    fn bind_address(&self, address: &SockAddr) -> io::Result<Descriptor> {
        let open = if self.is_datagram() { Descriptor::datagram_socket } else { Descriptor::stream_socket };
        let flag = |name| self.0[name] == true;
        let options = BindOptions {
            ipv6_only: flag("ipv6Only"),
            reuse_address: flag("reuseAddr"),
            reuse_port: flag("reusePort"),
        };
        let socket = open(address.domain())?;
        socket.bind(address, options)?;
        Ok(socket)
    }
}

/// What `server.address()` gives for an IP socket; `null` for any other.
pub fn describe_address(socket: &Descriptor) -> Value {
    let Some(address) = socket.socket().local_addr().ok().and_then(|address| address.as_socket()) else {
        return Value::Null;
    };
    let family = if address.is_ipv4() { "IPv4" } else { "IPv6" };
    json!({ "address": ip_text(address), "family": family, "port": address.port() })
}
