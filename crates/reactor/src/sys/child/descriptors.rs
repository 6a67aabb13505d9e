//! Unix sockets that carry descriptors along with their bytes.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;

use rustix::io::retry_on_intr;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
    recvmsg, sendmsg,
};

use super::check;

/// The most descriptors in one send. Linux allows 253.
pub const MAX_DESCRIPTORS: usize = 32;
const CONTROL_SPACE: usize = rustix::cmsg_space!(ScmRights(MAX_DESCRIPTORS));

pub fn socket_pair() -> io::Result<(OwnedFd, OwnedFd)> {
    UnixStream::pair().map(|(one, other)| (one.into(), other.into()))
}

pub fn set_nonblocking(fd: BorrowedFd) -> io::Result<()> {
    Ok(rustix::io::ioctl_fionbio(fd, true)?)
}

/// A descriptor of our own for whatever `fd` names.
pub fn duplicate(fd: RawFd) -> io::Result<OwnedFd> {
    // SAFETY: a bad number only fails, and the new descriptor has no other owner.
    unsafe { Ok(OwnedFd::from_raw_fd(check(libc::fcntl(fd, libc::F_DUPFD_CLOEXEC, 3))?)) }
}

/// Takes charge of a descriptor that nothing in this process owns, such as one that the parent passed.
pub fn adopt_inherited(fd: RawFd) -> io::Result<OwnedFd> {
    // SAFETY: the call proves that the descriptor is open; the caller says that it has no owner.
    unsafe { check(libc::fcntl(fd, libc::F_SETFD, libc::FD_CLOEXEC)).map(|_| OwnedFd::from_raw_fd(fd)) }
}

pub fn unread_bytes(socket: BorrowedFd) -> usize {
    rustix::io::ioctl_fionread(socket).unwrap_or(0) as usize
}

/// Never blocks. The descriptors travel with the first byte, so they are sent if any byte is.
pub fn send_with_descriptors(socket: BorrowedFd, bytes: &[u8], descriptors: &[BorrowedFd]) -> io::Result<usize> {
    let mut space = [MaybeUninit::uninit(); CONTROL_SPACE];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !descriptors.is_empty() && !control.push(SendAncillaryMessage::ScmRights(descriptors)) {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    #[cfg(target_os = "linux")]
    let flags = SendFlags::DONTWAIT | SendFlags::NOSIGNAL;
    #[cfg(not(target_os = "linux"))]
    let flags = SendFlags::DONTWAIT;
    Ok(retry_on_intr(|| sendmsg(socket, &[IoSlice::new(bytes)], &mut control, flags))?)
}

/// Never blocks. A read stops after the bytes that came with descriptors, so a short one does not
/// mean that the socket is empty. Descriptors beyond the process's limit are closed by the kernel.
pub fn receive_with_descriptors(
    socket: BorrowedFd,
    buffer: &mut [u8],
    descriptors: &mut impl Extend<OwnedFd>,
) -> io::Result<usize> {
    let mut space = [MaybeUninit::uninit(); CONTROL_SPACE];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    #[cfg(target_os = "linux")]
    let flags = RecvFlags::DONTWAIT | RecvFlags::CMSG_CLOEXEC;
    #[cfg(not(target_os = "linux"))]
    let flags = RecvFlags::DONTWAIT;
    let received = retry_on_intr(|| recvmsg(socket, &mut [IoSliceMut::new(buffer)], &mut control, flags))?;
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(rights) = message {
            #[cfg(not(target_os = "linux"))]
            let rights = rights.inspect(|fd| _ = rustix::io::fcntl_setfd(fd, rustix::io::FdFlags::CLOEXEC));
            descriptors.extend(rights);
        }
    }
    Ok(received.bytes)
}
