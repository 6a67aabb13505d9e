//! An open descriptor, and what kind of thing it leads to.

use std::cell::Cell;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, IntoRawFd, OwnedFd, RawFd};

use rustix::fs::FileType;
use rustix::net::{AddressFamily, SocketType, sockopt};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Tcp,
    /// A Unix stream socket.
    Unix,
    Udp,
    Pipe,
    Terminal,
    /// A regular file, or a device that is not a terminal. The loop cannot wait for these.
    File,
    Unknown,
}

impl Kind {
    pub fn of(fd: RawFd) -> io::Result<Self> {
        if fd < 0 {
            return Err(io::Error::from_raw_os_error(libc::EBADF));
        }
        // SAFETY: it is only inspected, and a closed descriptor gives EBADF.
        let fd = unsafe { BorrowedFd::borrow_raw(fd) };
        Ok(match FileType::from_raw_mode(rustix::fs::fstat(fd)?.st_mode) {
            FileType::CharacterDevice if rustix::termios::isatty(fd) => Self::Terminal,
            FileType::CharacterDevice | FileType::RegularFile => Self::File,
            FileType::Fifo => Self::Pipe,
            FileType::Socket => match (rustix::net::getsockname(fd)?.address_family(), sockopt::socket_type(fd)?) {
                (AddressFamily::INET | AddressFamily::INET6, SocketType::STREAM) => Self::Tcp,
                (AddressFamily::INET | AddressFamily::INET6, SocketType::DGRAM) => Self::Udp,
                (AddressFamily::UNIX, SocketType::STREAM) => Self::Unix,
                _ => Self::Unknown,
            },
            _ => Self::Unknown,
        })
    }

    pub fn is_socket(self) -> bool {
        matches!(self, Self::Tcp | Self::Unix | Self::Udp)
    }
}

/// Closes when dropped. Unlike `OwnedFd` it survives a script that has closed the number behind its back.
#[derive(Debug)]
pub struct Descriptor {
    fd: RawFd,
    kind: Kind,
    closes: bool,
    pub(super) is_bound_to_loopback: Cell<bool>,
}

impl Descriptor {
    pub fn new(fd: OwnedFd, kind: Kind) -> Self {
        Self { fd: fd.into_raw_fd(), kind, closes: true, is_bound_to_loopback: Cell::default() }
    }

    /// Takes charge of a descriptor that is known by number. The three standard ones are never closed,
    /// or the next file opened would take their place.
    pub fn adopt(fd: RawFd) -> io::Result<Self> {
        Ok(Self::adopt_as(fd, Kind::of(fd)?))
    }

    /// Like [`adopt`](Self::adopt), where the kind is known.
    pub fn adopt_as(fd: RawFd, kind: Kind) -> Self {
        Self { fd: fd.max(0), kind, closes: fd > libc::STDERR_FILENO, is_bound_to_loopback: Cell::default() }
    }

    /// Uses a descriptor without ever closing it.
    pub fn borrow(fd: RawFd, kind: Kind) -> Self {
        Self { fd: fd.max(0), kind, closes: false, is_bound_to_loopback: Cell::default() }
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn duplicate(&self) -> io::Result<Self> {
        Ok(Self::new(self.as_fd().try_clone_to_owned()?, self.kind))
    }
}

impl TryFrom<OwnedFd> for Descriptor {
    type Error = io::Error;

    fn try_from(fd: OwnedFd) -> io::Result<Self> {
        Kind::of(fd.as_raw_fd()).map(|kind| Self::new(fd, kind))
    }
}

impl AsFd for Descriptor {
    fn as_fd(&self) -> BorrowedFd<'_> {
        // SAFETY: the number is not negative, and a call on a closed one only fails.
        unsafe { BorrowedFd::borrow_raw(self.fd) }
    }
}

impl AsRawFd for Descriptor {
    fn as_raw_fd(&self) -> RawFd {
        self.fd
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        if self.closes {
            // SAFETY: the descriptor is ours, and is not used again.
            unsafe { libc::close(self.fd) };
        }
    }
}
