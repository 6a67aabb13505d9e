//! The addresses of the network interfaces that are up.

use std::ffi::CStr;
use std::net::IpAddr;
use std::{io, iter, ptr};

pub struct Interface {
    pub name: String,
    pub address: IpAddr,
    pub netmask: IpAddr,
    pub hardware_address: [u8; 6],
    pub is_loopback: bool,
    pub scope: u32,
}

pub fn interfaces() -> io::Result<Vec<Interface>> {
    let mut first = ptr::null_mut();
    // SAFETY: `first` is writable.
    if unsafe { libc::getifaddrs(&mut first) } != 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the list, and all that it points to, stay valid until it is freed below.
    let entries: Vec<_> = unsafe {
        iter::successors(first.as_ref(), |entry| entry.ifa_next.as_ref())
            .filter(|entry| !entry.ifa_addr.is_null())
            .map(|entry| {
                let name = CStr::from_ptr(entry.ifa_name).to_string_lossy().into_owned();
                (name, entry.ifa_flags as i32, ip(entry.ifa_addr), ip(entry.ifa_netmask), hardware(entry.ifa_addr))
            })
            .collect()
    };
    // SAFETY: nothing borrows from the list any more.
    unsafe { libc::freeifaddrs(first) };

    let running = libc::IFF_UP | libc::IFF_RUNNING;
    let described =
        entries.iter().filter(|it| it.1 & running == running).filter_map(|(name, flags, address, mask, _)| {
            // An alias, such as eth0:1, shares its device's hardware address.
            let device = name.split(':').next()?;
            Some(Interface {
                name: name.clone(),
                address: (*address)?.0,
                netmask: (*mask)?.0,
                hardware_address: entries.iter().find_map(|it| it.4.filter(|_| it.0 == device)).unwrap_or_default(),
                is_loopback: flags & libc::IFF_LOOPBACK != 0,
                scope: (*address)?.1,
            })
        });
    Ok(described.collect())
}

/// # Safety
/// `address` is null or as long as its family requires.
unsafe fn ip(address: *const libc::sockaddr) -> Option<(IpAddr, u32)> {
    // SAFETY: by the contract above.
    unsafe {
        match i32::from(address.as_ref()?.sa_family) {
            libc::AF_INET => {
                Some((address.cast::<libc::sockaddr_in>().read_unaligned().sin_addr.s_addr.to_ne_bytes().into(), 0))
            }
            libc::AF_INET6 => {
                let address = address.cast::<libc::sockaddr_in6>().read_unaligned();
                Some((address.sin6_addr.s6_addr.into(), address.sin6_scope_id))
            }
            _ => None,
        }
    }
}

/// # Safety
/// As for [`ip`].
#[cfg(target_os = "linux")]
unsafe fn hardware(address: *const libc::sockaddr) -> Option<[u8; 6]> {
    // SAFETY: by the contract above.
    unsafe {
        let is_link = i32::from(address.as_ref()?.sa_family) == libc::AF_PACKET;
        is_link.then(|| address.cast::<libc::sockaddr_ll>().read_unaligned())?.sll_addr.first_chunk().copied()
    }
}

#[cfg(not(target_os = "linux"))]
unsafe fn hardware(_: *const libc::sockaddr) -> Option<[u8; 6]> {
    None
}
