//! Reads and writes that do not block.
//!
//! `O_NONBLOCK` belongs to the open file, which other processes may share: setting it breaks a shell
//! or a child, and they may clear it again. So each call asks not to block, wherever the kernel can.

use std::io::{self, IoSlice};
use std::os::fd::AsRawFd;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::{Errno, retry_on_intr};
use rustix::net::{RecvFlags, SendAncillaryBuffer, SendFlags};

use super::{Descriptor, Kind, terminal};

/// `IOV_MAX` on Linux and the BSDs.
const MOST_SLICES: usize = 1024;

#[cfg(target_os = "linux")]
const SEND: SendFlags = SendFlags::DONTWAIT.union(SendFlags::NOSIGNAL);
#[cfg(not(target_os = "linux"))]
const SEND: SendFlags = SendFlags::DONTWAIT;

impl Descriptor {
    /// Gives 0 at the end, and `WouldBlock` when nothing has arrived.
    pub fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(retry_on_intr(|| {
            if self.kind().is_socket() {
                return rustix::net::recv(self, &mut *buffer, RecvFlags::DONTWAIT).map(|(length, _)| length);
            }
            #[cfg(target_os = "linux")]
            if self.kind() == Kind::Pipe {
                let slices = &mut [io::IoSliceMut::new(buffer)];
                let outcome = rustix::io::preadv2(self, slices, u64::MAX, rustix::io::ReadWriteFlags::NOWAIT);
                if !is_unsupported(outcome) {
                    return outcome;
                }
            }
            if !self.wait_for(PollFlags::IN, Some(Duration::ZERO))? {
                return Err(Errno::AGAIN);
            }
            rustix::io::read(self, &mut *buffer)
        })?)
    }

    /// Writes what fits now, which may be nothing. A terminal or a file takes its time instead.
    pub fn write(&self, slices: &[IoSlice]) -> io::Result<usize> {
        let slices = &slices[..slices.len().min(MOST_SLICES)];
        let outcome = retry_on_intr(|| match (self.kind(), slices) {
            (kind, [only]) if kind.is_socket() => rustix::net::send(self, only, SEND),
            (kind, _) if kind.is_socket() => {
                rustix::net::sendmsg(self, slices, &mut SendAncillaryBuffer::default(), SEND)
            }
            (Kind::Pipe, _) => self.write_to_pipe(slices),
            _ => rustix::io::writev(self, slices),
        });
        match outcome {
            Err(Errno::AGAIN) => Ok(0),
            outcome => Ok(outcome?),
        }
    }

    /// Like [`write`](Self::write), but on Linux, if TCP takes all, the stream's end goes in the same packet.
    pub fn write_last(&self, bytes: &[u8]) -> io::Result<usize> {
        #[cfg(target_os = "linux")]
        if self.kind() == Kind::Tcp {
            let taken = match retry_on_intr(|| rustix::net::send(self, bytes, SEND | SendFlags::MORE)) {
                Err(Errno::AGAIN) => 0,
                outcome => outcome?,
            };
            if taken == bytes.len() {
                // It fails only if the peer is gone, which reading reports.
                let _ = rustix::net::shutdown(self, rustix::net::Shutdown::Write);
            }
            return Ok(taken);
        }
        self.write(&[IoSlice::new(bytes)])
    }

    fn write_to_pipe(&self, slices: &[IoSlice]) -> rustix::io::Result<usize> {
        #[cfg(target_os = "linux")]
        {
            let outcome = rustix::io::pwritev2(self, slices, u64::MAX, rustix::io::ReadWriteFlags::NOWAIT);
            if !is_unsupported(outcome) {
                return outcome;
            }
        }
        self.set_nonblocking()?;
        rustix::io::writev(self, slices)
    }

    /// Sets `O_NONBLOCK`; on a standard descriptor, until [`terminal::restore`].
    pub fn set_nonblocking(&self) -> rustix::io::Result<()> {
        let flags = rustix::fs::fcntl_getfl(self)?;
        if flags.contains(rustix::fs::OFlags::NONBLOCK) {
            return Ok(());
        }
        terminal::remember_blocking(self.as_raw_fd());
        rustix::fs::fcntl_setfl(self, flags | rustix::fs::OFlags::NONBLOCK)
    }

    /// Sleeps until there is room to write. `false` means that `patience` ran out.
    pub fn wait_until_writable(&self, patience: Option<Duration>) -> io::Result<bool> {
        Ok(retry_on_intr(|| self.wait_for(PollFlags::OUT, patience))?)
    }

    fn wait_for(&self, event: PollFlags, patience: Option<Duration>) -> rustix::io::Result<bool> {
        let timeout = patience.and_then(|patience| Timespec::try_from(patience).ok());
        Ok(rustix::event::poll(&mut [PollFd::new(self, event)], timeout.as_ref())? > 0)
    }
}

/// `RWF_NOWAIT` works on unnamed pipes since Linux 6.4, and a sandbox may forbid the call.
#[cfg(target_os = "linux")]
fn is_unsupported(outcome: rustix::io::Result<usize>) -> bool {
    matches!(outcome, Err(Errno::OPNOTSUPP | Errno::NOSYS | Errno::INVAL | Errno::PERM))
}
