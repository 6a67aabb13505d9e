//! Sending and receiving datagrams, and joining multicast groups.

use std::io::{self, IoSlice};
use std::net::SocketAddr;
use std::os::fd::AsRawFd;

use rustix::io::retry_on_intr;
use rustix::net::{RecvFlags, SendAncillaryBuffer, SendFlags};
use socket2::SockAddrStorage;

use super::{Descriptor, SockAddr};

#[repr(C)]
struct SourceRequest {
    interface: u32,
    group: SockAddrStorage,
    source: SockAddrStorage,
}

fn scope(address: Option<SocketAddr>) -> u32 {
    if let Some(SocketAddr::V6(address)) = address { address.scope_id() } else { 0 }
}

impl Descriptor {
    pub fn receive_datagram(&self, buffer: &mut [u8]) -> io::Result<(usize, Option<SocketAddr>)> {
        let (length, _, sender) = retry_on_intr(|| rustix::net::recvfrom(self, &mut *buffer, RecvFlags::DONTWAIT))?;
        Ok((length, sender.and_then(|sender| sender.try_into().ok())))
    }

    pub fn send_datagram(&self, bytes: &[u8], to: Option<SocketAddr>) -> io::Result<()> {
        let (slices, flags) = (&[IoSlice::new(bytes)], SendFlags::DONTWAIT);
        retry_on_intr(|| match &to {
            Some(to) => rustix::net::sendto(self, bytes, flags, to),
            None => rustix::net::sendmsg(self, slices, &mut SendAncillaryBuffer::default(), flags),
        })?;
        Ok(())
    }

    pub fn disconnect(&self) -> io::Result<()> {
        Ok(rustix::net::connect_unspec(self)?)
    }

    /// Joins or leaves `group`, for the datagrams of one `source` or of all. An IPv4 interface is named by
    /// its address, and an IPv6 one by the address's zone.
    pub fn set_membership(
        &self,
        is_member: bool,
        group: SocketAddr,
        source: Option<SocketAddr>,
        interface: Option<SocketAddr>,
    ) -> io::Result<()> {
        if [source, interface].iter().flatten().any(|other| other.is_ipv4() != group.is_ipv4()) {
            return Err(io::Error::from_raw_os_error(libc::EINVAL));
        }
        let v4 = |address| if let Some(SocketAddr::V4(address)) = address { *address.ip() } else { 0.into() };
        let socket = self.socket();
        match (group, source, is_member) {
            (SocketAddr::V4(group), None, true) => socket.join_multicast_v4(group.ip(), &v4(interface)),
            (SocketAddr::V4(group), None, false) => socket.leave_multicast_v4(group.ip(), &v4(interface)),
            (SocketAddr::V4(group), _, true) => socket.join_ssm_v4(&v4(source), group.ip(), &v4(interface)),
            (SocketAddr::V4(group), _, false) => socket.leave_ssm_v4(&v4(source), group.ip(), &v4(interface)),
            (SocketAddr::V6(group), None, true) => socket.join_multicast_v6(group.ip(), scope(interface)),
            (SocketAddr::V6(group), None, false) => socket.leave_multicast_v6(group.ip(), scope(interface)),
            (_, Some(source), _) => {
                let [group, source] = [group, source].map(|address| SockAddr::from(address).as_storage());
                self.set_source_membership(is_member, &SourceRequest { interface: scope(interface), group, source })
            }
        }
    }

    fn set_source_membership(&self, is_member: bool, request: &SourceRequest) -> io::Result<()> {
        let option = if is_member { libc::MCAST_JOIN_SOURCE_GROUP } else { libc::MCAST_LEAVE_SOURCE_GROUP };
        let (value, size) = (std::ptr::from_ref(request).cast(), size_of::<SourceRequest>() as _);
        // SAFETY: the request has the layout of `struct group_source_req`, and is passed with its size.
        let status = unsafe { libc::setsockopt(self.as_raw_fd(), libc::IPPROTO_IPV6, option, value, size) };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }

    pub fn set_multicast_interface(&self, interface: SocketAddr) -> io::Result<()> {
        match interface {
            SocketAddr::V4(interface) => self.socket().set_multicast_if_v4(interface.ip()),
            SocketAddr::V6(interface) => self.socket().set_multicast_if_v6(interface.scope_id()),
        }
    }
}
