//! Calls that name a file by its path.

use std::ffi::{CString, OsString};
use std::fs::File;
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Access, AtFlags, CWD, Mode, OFlags, Timestamps};
use rustix::io::{Errno, retry_on_intr};

use super::{Status, Timestamp, VolumeStatus, cached};

pub fn open(path: &Path, flags: i32, mode: u32) -> io::Result<OwnedFd> {
    cached::note_open_flags(flags);
    let flags = OFlags::from_bits_retain(flags as _) | OFlags::CLOEXEC;
    Ok(retry_on_intr(|| rustix::fs::open(path, flags, Mode::from_bits_retain(mode as _)))?)
}

pub fn status(path: &Path, follow: bool) -> io::Result<Status> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{StatxFlags, statx};
        let flags = if follow { AtFlags::empty() } else { AtFlags::SYMLINK_NOFOLLOW };
        // rustix gives ENOSYS also where a sandbox forbids the call.
        match statx(CWD, path, flags, StatxFlags::BASIC_STATS | StatxFlags::BTIME) {
            Err(Errno::NOSYS) => {}
            outcome => return Ok(Status::from(&outcome?)),
        }
    }
    if follow { path.metadata() } else { path.symlink_metadata() }.map(Status::from)
}

pub fn volume_status(path: &Path) -> io::Result<VolumeStatus> {
    let it = rustix::fs::statfs(path)?;
    let fragment = cfg_select! {
        target_os = "linux" => { it.f_frsize }
        _ => { it.f_bsize }
    };
    Ok([
        it.f_type as u64,
        it.f_bsize as u64,
        fragment as u64,
        it.f_blocks,
        it.f_bfree,
        it.f_bavail,
        it.f_files,
        it.f_ffree,
    ])
}

pub fn access(path: &Path, wanted: i32) -> io::Result<()> {
    Ok(rustix::fs::access(path, Access::from_bits_retain(wanted as _))?)
}

pub fn make_directory(path: &Path, mode: u32) -> io::Result<()> {
    Ok(rustix::fs::mkdir(path, Mode::from_bits_retain(mode as _))?)
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    std::fs::set_permissions(path, PermissionsExt::from_mode(mode))
}

/// An id of `u32::MAX` is left as it is.
pub fn set_owner(path: &Path, user: u32, group: u32, follow: bool) -> io::Result<()> {
    let change = if follow { std::os::unix::fs::chown::<&Path> } else { std::os::unix::fs::lchown::<&Path> };
    change(path, Some(user), Some(group))
}

pub fn set_times(path: &Path, accessed: Timestamp, modified: Timestamp, follow: bool) -> io::Result<()> {
    let times = Timestamps { last_access: accessed.into(), last_modification: modified.into() };
    Ok(rustix::fs::utimensat(CWD, path, &times, if follow { AtFlags::empty() } else { AtFlags::SYMLINK_NOFOLLOW })?)
}

/// Makes a private folder, with random letters in place of the six `X` that end `template`.
pub fn make_temporary_directory(template: &Path) -> io::Result<PathBuf> {
    // SAFETY: `name` is a writable C string.
    fill_template(template, |name| (!unsafe { libc::mkdtemp(name) }.is_null()).then_some(())).map(|made| made.0)
}

/// Like [`make_temporary_directory`], for a file, which is open for reading and writing.
pub fn make_temporary_file(template: &Path) -> io::Result<(PathBuf, OwnedFd)> {
    // macOS has it too, but the libc crate does not say so.
    unsafe extern "C" {
        fn mkostemp(template: *mut libc::c_char, flags: libc::c_int) -> libc::c_int;
    }
    fill_template(template, |name| {
        // SAFETY: `name` is a writable C string.
        let fd = unsafe { mkostemp(name, libc::O_CLOEXEC) };
        // SAFETY: the descriptor is new, so nothing else owns it.
        (fd >= 0).then(|| unsafe { OwnedFd::from_raw_fd(fd) })
    })
}

fn fill_template<T>(template: &Path, make: impl FnOnce(*mut libc::c_char) -> Option<T>) -> io::Result<(PathBuf, T)> {
    let mut name = CString::new(template.as_os_str().as_bytes())?.into_bytes_with_nul();
    let made = make(name.as_mut_ptr().cast()).ok_or_else(io::Error::last_os_error)?;
    name.pop();
    Ok((OsString::from_vec(name).into(), made))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// The copy may share blocks with the original, where the file system can do that.
    Optional,
    Required,
}

/// Copies contents and permissions. A copy that fails halfway is removed.
pub fn copy_file(from: &Path, to: &Path, exclusive: bool, sharing: Sharing) -> io::Result<()> {
    let mut source = File::from(open(from, libc::O_RDONLY, 0)?);
    let original = Status::from(source.metadata()?);
    if original.is_directory() {
        return Err(Errno::ISDIR.into());
    }
    let flags = libc::O_WRONLY | libc::O_CREAT | if exclusive { libc::O_EXCL } else { 0 };
    let mut target = File::from(open(to, flags, original.mode)?);
    let existing = Status::from(target.metadata()?);
    if (existing.device, existing.inode) == (original.device, original.inode) {
        return Ok(());
    }
    if !existing.is_file() {
        return io::copy(&mut source, &mut target).map(drop);
    }
    let mut fill = || {
        if existing.size > 0 {
            target.set_len(0)?;
        }
        if existing.mode != original.mode {
            target.set_permissions(PermissionsExt::from_mode(original.mode))?;
        }
        match sharing {
            Sharing::Required => share_blocks(&source, &target),
            // On Linux this is copy_file_range, which shares blocks by itself.
            Sharing::Optional => io::copy(&mut source, &mut target).map(drop),
        }
    };
    fill().inspect_err(|_| drop(std::fs::remove_file(to)))
}

#[cfg(target_os = "linux")]
fn share_blocks(source: &File, target: &File) -> io::Result<()> {
    Ok(rustix::fs::ioctl_ficlone(target, source)?)
}

#[cfg(not(target_os = "linux"))]
fn share_blocks(_: &File, _: &File) -> io::Result<()> {
    Err(Errno::NOSYS.into())
}
