//! The entries of a folder.

use std::ffi::OsString;
use std::fs::DirEntry;
use std::io;
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

pub use rustix::fs::FileType;

pub type Entry = (OsString, FileType);

pub fn describe_entry(entry: io::Result<DirEntry>) -> io::Result<Entry> {
    let entry = entry?;
    let kind = match entry.file_type() {
        Ok(kind) if kind.is_file() => FileType::RegularFile,
        Ok(kind) if kind.is_dir() => FileType::Directory,
        Ok(kind) if kind.is_symlink() => FileType::Symlink,
        Ok(kind) if kind.is_fifo() => FileType::Fifo,
        Ok(kind) if kind.is_socket() => FileType::Socket,
        Ok(kind) if kind.is_char_device() => FileType::CharacterDevice,
        Ok(kind) if kind.is_block_device() => FileType::BlockDevice,
        _ => FileType::Unknown,
    };
    Ok((entry.file_name(), kind))
}

/// In no order, and without `.` and `..`.
#[cfg(not(target_os = "linux"))]
pub fn list_folder(path: &Path) -> io::Result<Vec<Entry>> {
    std::fs::read_dir(path)?.map(describe_entry).collect()
}

/// In no order, and without `.` and `..`. It spares the `fstat` and the copies of the C library's way.
#[cfg(target_os = "linux")]
pub fn list_folder(path: &Path) -> io::Result<Vec<Entry>> {
    use std::os::unix::ffi::OsStringExt;

    use rustix::fs::{AtFlags, RawDir, statat};
    use rustix::io::Errno;

    let folder = super::open(path, libc::O_RDONLY | libc::O_DIRECTORY, 0)?;
    let mut room = [std::mem::MaybeUninit::uninit(); 32 << 10];
    let (mut reader, mut entries) = (RawDir::new(&folder, &mut room), Vec::new());
    while let Some(entry) = reader.next() {
        let entry = match entry {
            Err(Errno::INTR) => continue,
            // The folder has just been removed.
            Err(Errno::NOENT) => break,
            entry => entry?,
        };
        let name = entry.file_name();
        let kind = match entry.file_type() {
            _ if name == c"." || name == c".." => continue,
            FileType::Unknown => statat(&folder, name, AtFlags::SYMLINK_NOFOLLOW)
                .map_or(FileType::Unknown, |status| FileType::from_raw_mode(status.st_mode)),
            kind => kind,
        };
        entries.push((OsString::from_vec(name.to_bytes().into()), kind));
    }
    Ok(entries)
}
