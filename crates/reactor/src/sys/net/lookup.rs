//! The system's resolver. These calls block, so they belong on the thread pool.

use std::ffi::{CStr, CString};
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use super::SockAddr;

/// A failure, as the negative number that Node gives it.
pub type LookupError = i32;

fn translate(code: i32) -> LookupError {
    match code {
        libc::EAI_AGAIN => -3001,
        libc::EAI_BADFLAGS => -3002,
        libc::EAI_FAMILY => -3005,
        libc::EAI_MEMORY => -3006,
        libc::EAI_NODATA => -3007,
        libc::EAI_NONAME => -3008,
        libc::EAI_OVERFLOW => -3009,
        libc::EAI_SERVICE => -3010,
        libc::EAI_SOCKTYPE => -3011,
        libc::EAI_SYSTEM => -io::Error::last_os_error().raw_os_error().unwrap_or(libc::EIO),
        // glibc's EAI_ADDRFAMILY.
        -9 => -3000,
        _ => -3004,
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Hints {
    /// 4, 6, or anything else for both.
    pub version: u32,
    /// Only the families of which this machine has an address.
    pub configured_only: bool,
    pub v4_mapped: bool,
    pub all: bool,
}

/// The addresses of `host`, in the system's order of preference.
pub fn addresses_of(host: &str, hints: Hints) -> Result<Vec<std::net::IpAddr>, LookupError> {
    let host = CString::new(host).map_err(|_| -libc::EINVAL)?;
    // SAFETY: all zeros is the documented way to begin an `addrinfo`.
    let mut request: libc::addrinfo = unsafe { std::mem::zeroed() };
    request.ai_socktype = libc::SOCK_STREAM;
    request.ai_family = match hints.version {
        4 => libc::AF_INET,
        6 => libc::AF_INET6,
        _ => libc::AF_UNSPEC,
    };
    let flags =
        [(hints.configured_only, libc::AI_ADDRCONFIG), (hints.v4_mapped, libc::AI_V4MAPPED), (hints.all, libc::AI_ALL)];
    request.ai_flags = flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag).sum();
    let mut list = std::ptr::null_mut();
    // SAFETY: the pointers are valid for the call.
    match unsafe { libc::getaddrinfo(host.as_ptr(), std::ptr::null(), &request, &mut list) } {
        0 => {}
        code => return Err(translate(code)),
    }
    let mut found = Vec::new();
    // SAFETY: each entry's address has the type that its family names, and the list is freed after its last use.
    unsafe {
        for entry in std::iter::successors(list.as_ref(), |entry| entry.ai_next.as_ref()) {
            if entry.ai_family == libc::AF_INET {
                let address = entry.ai_addr.cast::<libc::sockaddr_in>().read_unaligned();
                found.push(Ipv4Addr::from(address.sin_addr.s_addr.to_ne_bytes()).into());
            } else if entry.ai_family == libc::AF_INET6 {
                let address = entry.ai_addr.cast::<libc::sockaddr_in6>().read_unaligned();
                found.push(Ipv6Addr::from(address.sin6_addr.s6_addr).into());
            }
        }
        libc::freeaddrinfo(list);
    }
    if found.is_empty() { Err(translate(libc::EAI_NODATA)) } else { Ok(found) }
}

/// The names of an address and of its port.
pub fn names_of(address: SocketAddr) -> Result<(String, String), LookupError> {
    let address = SockAddr::from(address);
    let (mut host, mut service) = ([0u8; 1025], [0u8; 32]);
    // SAFETY: each buffer is passed with its own length.
    let code = unsafe {
        libc::getnameinfo(
            address.as_ptr().cast(),
            address.len(),
            host.as_mut_ptr().cast(),
            host.len() as _,
            service.as_mut_ptr().cast(),
            service.len() as _,
            libc::NI_NAMEREQD,
        )
    };
    let text = |bytes| CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().into_owned();
    if code == 0 { Ok((text(&host), text(&service))) } else { Err(translate(code)) }
}
