//! `RESOLVE_CACHED` for names and `RWF_NOWAIT` for contents.

use std::io::{self, IoSliceMut};
use std::os::fd::{AsFd, BorrowedFd, IntoRawFd, OwnedFd};
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::fs::{AtFlags, CWD, Mode, OFlags, ResolveFlags, SeekFrom, StatxFlags};
use rustix::io::{Errno, ReadWriteFlags};

use super::mounts::{Backing, backing_of};
use super::recent::{Key, Proof};
use super::{Progress, StrayPipe};
use crate::sys::fs::{Descriptor, Status};

/// This also rules out 5.9 and 5.10, where `RWF_NOWAIT` can report an end of file that is none.
static IS_SUPPORTED: LazyLock<bool> =
    LazyLock::new(|| matches!(open_cached(Path::new("/"), OFlags::PATH), Ok(_) | Err(Errno::AGAIN | Errno::MFILE)));

/// Another's lease on the file would make a plain open wait.
const READING: OFlags = OFlags::RDONLY.union(OFlags::NONBLOCK).union(OFlags::NOCTTY);

/// A direct read waits for the disk in spite of `RWF_NOWAIT`.
static DIRECT_IO_IS_USED: AtomicBool = AtomicBool::new(false);

pub(crate) fn note_open_flags(flags: i32) {
    if flags & libc::O_DIRECT != 0 {
        DIRECT_IO_IS_USED.store(true, Ordering::Relaxed);
    }
}

fn open_cached(path: &Path, flags: OFlags) -> Result<OwnedFd, Errno> {
    rustix::fs::openat2(CWD, path, flags | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::CACHED)
}

fn inspect(file: impl AsFd) -> Option<(Status, Backing)> {
    inspect_at(file, c"", AtFlags::EMPTY_PATH)
}

fn inspect_at(start: impl AsFd, path: impl rustix::path::Arg, flags: AtFlags) -> Option<(Status, Backing)> {
    let wanted = StatxFlags::BASIC_STATS | StatxFlags::BTIME | StatxFlags::MNT_ID;
    let it = rustix::fs::statx(start, path, flags | AtFlags::STATX_DONT_SYNC, wanted).ok()?;
    Some((Status::from(&it), backing_of(&it))).filter(|(_, backing)| *backing != Backing::Other)
}

fn conclude(opened: Result<OwnedFd, Errno>) -> Option<io::Result<(Status, Backing)>> {
    match opened {
        Ok(file) => inspect(file).map(Ok),
        Err(error @ (Errno::NOENT | Errno::NOTDIR)) => Some(Err(error.into())),
        Err(_) => None,
    }
}

/// `O_PATH` opens nothing: a FIFO's writer does not wake, and no device is touched.
fn probe(path: &Path, follow: bool) -> Option<io::Result<(Status, Backing)>> {
    let key = Key::of(path, follow);
    let flags = if follow { AtFlags::NO_AUTOMOUNT } else { AtFlags::NO_AUTOMOUNT | AtFlags::SYMLINK_NOFOLLOW };
    if let Some(found) = key.proof().and_then(|_| inspect_at(CWD, path, flags)) {
        return Some(Ok(found));
    }
    let flags = if follow { OFlags::PATH } else { OFlags::PATH | OFlags::NOFOLLOW };
    let outcome = conclude(IS_SUPPORTED.then(|| open_cached(path, flags))?);
    let found = outcome.as_ref().and_then(|outcome| outcome.as_ref().ok());
    key.set_proof(found.map(|(status, backing)| Proof { backing: *backing, is_file: status.is_file() }));
    outcome
}

/// Answers only if no link leads out of `root`. `relative` has no `..` in it.
pub fn status_beneath(root: &Path, relative: &Path) -> Option<io::Result<Status>> {
    let open = |from: BorrowedFd, path: &Path, rule| {
        rustix::fs::openat2(from, path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::CACHED | rule)
    };
    let outcome = match IS_SUPPORTED.then(|| open(CWD, &root.join(relative), ResolveFlags::NO_SYMLINKS))? {
        Err(Errno::LOOP) => {
            let root = open_cached(root, OFlags::PATH).ok()?;
            conclude(open(root.as_fd(), relative, ResolveFlags::BENEATH))
        }
        opened => conclude(opened),
    };
    Some(outcome?.map(|(status, _)| status))
}

pub fn status(path: &Path, follow: bool) -> Option<io::Result<Status>> {
    Some(probe(path, follow)?.map(|(status, _)| status))
}

pub fn descriptor_status(file: Descriptor) -> Option<Status> {
    Some(IS_SUPPORTED.then(|| inspect(file))??.0)
}

/// Opens a regular file, and gives its size from just before.
fn open_regular(path: &Path, largest: u64) -> Option<io::Result<(OwnedFd, u64, Backing)>> {
    match probe(path, true)? {
        Ok((status, backing)) if status.is_file() && status.size <= largest => {
            Some(Ok((open_cached(path, READING).ok()?, status.size, backing)))
        }
        Ok(_) => None,
        Err(error) => Some(Err(error)),
    }
}

/// Opens a regular file.
pub fn open_for_reading(path: &Path) -> Option<io::Result<OwnedFd>> {
    match open_regular(path, u64::MAX)? {
        Ok((file, ..)) => rustix::fs::fcntl_setfl(&file, OFlags::empty()).ok().map(|()| Ok(file)),
        Err(error) => Some(Err(error)),
    }
}

/// All of a regular file that has at most `largest` bytes, in `bytes` if that has the room.
pub fn read_file(path: &Path, largest: usize, mut bytes: Vec<u8>, pipe: &StrayPipe) -> Option<io::Result<Vec<u8>>> {
    let (file, size, backing) = match Key::of(path, true).proof() {
        // This walks the path once, and not twice.
        Some(Proof { backing, is_file: true }) => {
            let file = open_cached(path, READING).ok()?;
            match rustix::fs::seek(&file, SeekFrom::End(0)) {
                Err(Errno::SPIPE) => {
                    pipe.keep(file);
                    return None;
                }
                size => (file, size.ok()?, backing),
            }
        }
        _ => match open_regular(path, largest as u64)? {
            Ok(opened) => opened,
            Err(error) => return Some(Err(error)),
        },
    };
    let size = usize::try_from(size).ok().filter(|size| *size <= largest)?;
    // The byte beyond the size shows whether the file has grown.
    bytes.clear();
    bytes.reserve_exact(size + 1);
    let room = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: size + 1 };
    let flags = if backing == Backing::Memory { 0 } else { libc::RWF_NOWAIT };
    let fd = file.into_raw_fd();
    // SAFETY: `room` describes memory that `bytes` owns, and the descriptor has no other owner. libc's own functions
    // are points of cancellation, which costs each of them two atomic operations.
    let count = unsafe {
        let count = libc::syscall(libc::SYS_preadv2, fd, &room, 1usize, 0usize, 0usize, flags);
        libc::syscall(libc::SYS_close, fd);
        count
    };
    (usize::try_from(count) == Ok(size)).then(|| {
        // SAFETY: the kernel has written `size` bytes.
        unsafe { bytes.set_len(size) };
        Ok(bytes)
    })
}

/// Errors are left for the blocking read to meet.
pub fn read(file: Descriptor, into: &mut [u8], position: Option<u64>) -> Progress {
    if !*IS_SUPPORTED || DIRECT_IO_IS_USED.load(Ordering::Relaxed) {
        return Progress::Partial(0);
    }
    let mut filled = 0;
    while filled < into.len() {
        let at = position.map_or(u64::MAX, |position| position + filled as u64);
        match rustix::io::preadv2(file, &mut [IoSliceMut::new(&mut into[filled..])], at, ReadWriteFlags::NOWAIT) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(Errno::OPNOTSUPP) if inspect(file).is_some_and(|it| it.0.is_file() && it.1 == Backing::Memory) => {
                return file.read(into, position).map_or(Progress::Partial(0), Progress::Complete);
            }
            Err(_) => return Progress::Partial(filled),
        }
        // A pipe or a socket gives what it has, while a file may have stopped at a page that is not cached.
        if filled < into.len() && position.is_none() && rustix::fs::tell(file).is_err() {
            break;
        }
    }
    Progress::Complete(filled)
}

/// Whether every page of the range is in memory. Kernels before 6.5 cannot tell, and later ones tell only
/// those who own the file or may write to it.
pub fn is_in_memory(file: Descriptor, position: u64, length: usize) -> bool {
    /// The same on every architecture; libc has it for only some.
    const SYS_CACHESTAT: libc::c_long = 451;
    let page = rustix::param::page_size() as u64;
    let range = [position, length as u64];
    // The first of these counts the pages that are cached.
    let mut counts = [0u64; 5];
    // SAFETY: the arrays have the layouts of `cachestat_range` and `cachestat`.
    let outcome = unsafe { libc::syscall(SYS_CACHESTAT, file.number(), range.as_ptr(), counts.as_mut_ptr(), 0) };
    outcome == 0 && counts[0] >= (position + length as u64).div_ceil(page) - position / page
}

/// Closing waits when it flushes writes or frees a deleted file's blocks.
pub fn closes_at_once(file: Descriptor) -> bool {
    rustix::fs::fcntl_getfl(file).is_ok_and(|flags| flags & OFlags::RWMODE == OFlags::RDONLY)
        && descriptor_status(file).is_some_and(|status| status.is_file() && status.links > 0)
}
