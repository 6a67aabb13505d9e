//! Calls on an open file.

use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::ManuallyDrop;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, RawFd};

use rustix::buffer::spare_capacity;
use rustix::fs::{FileType, Mode, Timestamps};
use rustix::io::retry_on_intr;

use super::{Status, Timestamp};

/// IOV_MAX on Linux, macOS and the BSDs.
const MOST_SLICES: usize = 1024;

/// A descriptor that a script names by its number. It may be closed, and then calls give EBADF.
///
/// A `position` of `None` is the file's own, which then advances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descriptor(RawFd);

impl AsFd for Descriptor {
    fn as_fd(&self) -> BorrowedFd<'_> {
        // SAFETY: the number is not negative, and the kernel checks the rest on each call.
        unsafe { BorrowedFd::borrow_raw(self.0) }
    }
}

impl Descriptor {
    pub fn new(number: RawFd) -> Option<Self> {
        (number >= 0).then_some(Self(number))
    }

    pub fn of(file: impl AsFd) -> Self {
        Self(file.as_fd().as_raw_fd())
    }

    pub fn number(self) -> RawFd {
        self.0
    }

    fn file(self) -> ManuallyDrop<File> {
        // SAFETY: the file is never dropped, so it is only borrowed.
        ManuallyDrop::new(unsafe { File::from_raw_fd(self.0) })
    }

    pub fn close(self) -> io::Result<()> {
        // SAFETY: the descriptor is the script's to close.
        let error = (unsafe { libc::close(self.0) } != 0).then(io::Error::last_os_error);
        // After these two the descriptor is closed all the same.
        error.filter(|error| !matches!(error.raw_os_error(), Some(libc::EINTR | libc::EINPROGRESS))).map_or(Ok(()), Err)
    }

    pub fn status(self) -> io::Result<Status> {
        self.file().metadata().map(Status::from)
    }

    /// 0 for all but a regular file.
    pub fn size(self) -> io::Result<u64> {
        let status = rustix::fs::fstat(self)?;
        Ok(if FileType::from_raw_mode(status.st_mode).is_file() { status.st_size as u64 } else { 0 })
    }

    pub fn read(self, into: &mut [u8], position: Option<u64>) -> io::Result<usize> {
        Ok(retry_on_intr(|| match position {
            Some(position) => rustix::io::pread(self, &mut *into, position),
            None => rustix::io::read(self, &mut *into),
        })?)
    }

    /// Reads into the room that `bytes` has left, which must be some.
    pub fn read_more(self, bytes: &mut Vec<u8>) -> io::Result<usize> {
        Ok(retry_on_intr(|| rustix::io::read(self, spare_capacity(bytes)))?)
    }

    pub fn read_slices(self, slices: &mut [IoSliceMut], position: Option<u64>) -> io::Result<usize> {
        let count = slices.len().min(MOST_SLICES);
        Ok(retry_on_intr(|| match position {
            Some(position) => rustix::io::preadv(self, &mut slices[..count], position),
            None => rustix::io::readv(self, &mut slices[..count]),
        })?)
    }

    /// Writes as much as the file takes. An error after some bytes is left for the next call to meet.
    pub fn write_slices(self, mut slices: &mut [IoSlice], position: Option<u64>) -> io::Result<usize> {
        let mut written = 0;
        loop {
            let batch = &slices[..slices.len().min(MOST_SLICES)];
            let outcome = retry_on_intr(|| match (position, batch) {
                (Some(position), _) => rustix::io::pwritev(self, batch, position.saturating_add(written as u64)),
                (None, [only]) => rustix::io::write(self, only),
                (None, _) => rustix::io::writev(self, batch),
            });
            let count = match outcome {
                Ok(count) => count,
                Err(_) if written > 0 => return Ok(written),
                Err(error) => return Err(error.into()),
            };
            written += count;
            let before = slices.len();
            IoSlice::advance_slices(&mut slices, count);
            if slices.is_empty() || (count == 0 && slices.len() == before) {
                return Ok(written);
            }
        }
    }

    pub fn write_all(self, bytes: &[u8]) -> io::Result<()> {
        io::Write::write_all(&mut *self.file(), bytes)
    }

    /// Sends `prefix`, and then part of the file without copying it, until the non-blocking socket is full.
    /// Gives how many bytes went in all. Errors are left for a plain read and write to meet.
    #[cfg(target_os = "linux")]
    pub fn send_to(self, socket: BorrowedFd, prefix: &[u8], position: u64, length: usize) -> usize {
        use rustix::net::{SendFlags, send};
        let flags = SendFlags::MORE | SendFlags::NOSIGNAL;
        let sent = if prefix.is_empty() { 0 } else { retry_on_intr(|| send(socket, prefix, flags)).unwrap_or(0) };
        if sent < prefix.len() {
            return sent;
        }
        sent + retry_on_intr(|| rustix::fs::sendfile(socket, self, Some(&mut { position }), length)).unwrap_or(0)
    }

    #[cfg(not(target_os = "linux"))]
    pub fn send_to(self, _: BorrowedFd, _: &[u8], _: u64, _: usize) -> usize {
        0
    }

    pub fn position(self) -> io::Result<u64> {
        Ok(rustix::fs::tell(self)?)
    }

    pub fn seek(self, position: u64) -> io::Result<()> {
        Ok(rustix::fs::seek(self, rustix::fs::SeekFrom::Start(position)).map(drop)?)
    }

    pub fn set_length(self, length: u64) -> io::Result<()> {
        self.file().set_len(length)
    }

    pub fn flush(self, with_metadata: bool) -> io::Result<()> {
        if with_metadata { self.file().sync_all() } else { self.file().sync_data() }
    }

    pub fn set_mode(self, mode: u32) -> io::Result<()> {
        Ok(rustix::fs::fchmod(self, Mode::from_bits_retain(mode as _))?)
    }

    /// An id of `u32::MAX` is left as it is.
    pub fn set_owner(self, user: u32, group: u32) -> io::Result<()> {
        std::os::unix::fs::fchown(self, Some(user), Some(group))
    }

    pub fn set_times(self, accessed: Timestamp, modified: Timestamp) -> io::Result<()> {
        let times = Timestamps { last_access: accessed.into(), last_modification: modified.into() };
        Ok(rustix::fs::futimens(self, &times)?)
    }
}
