//! What the system knows of a file or a volume.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::time::UNIX_EPOCH;

use rustix::fs::{FileType, Timespec};

/// A time since the epoch. `nanoseconds` counts forwards, also before 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Timestamp {
    pub seconds: i64,
    pub nanoseconds: i64,
}

impl Timestamp {
    pub fn from_seconds(time: f64) -> Self {
        let seconds = time.floor();
        Self { seconds: seconds as i64, nanoseconds: (((time - seconds) * 1e9) as i64).min(999_999_999) }
    }
}

impl From<Timestamp> for Timespec {
    fn from(time: Timestamp) -> Self {
        Self { tv_sec: time.seconds, tv_nsec: time.nanoseconds }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Status {
    pub device: u64,
    pub mode: u32,
    pub links: u64,
    pub user: u32,
    pub group: u32,
    pub special_device: u64,
    pub block_size: u64,
    pub inode: u64,
    pub size: u64,
    pub blocks: u64,
    pub accessed: Timestamp,
    pub modified: Timestamp,
    pub changed: Timestamp,
    /// Zero where the file system does not record it.
    pub born: Timestamp,
}

impl Status {
    pub fn is_file(&self) -> bool {
        self.kind() == FileType::RegularFile
    }

    pub fn is_directory(&self) -> bool {
        self.kind() == FileType::Directory
    }

    pub fn is_link(&self) -> bool {
        self.kind() == FileType::Symlink
    }

    fn kind(&self) -> FileType {
        FileType::from_raw_mode(self.mode as _)
    }
}

impl From<Metadata> for Status {
    fn from(file: Metadata) -> Self {
        let born = file.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
        Self {
            device: file.dev(),
            mode: file.mode(),
            links: file.nlink(),
            user: file.uid(),
            group: file.gid(),
            special_device: file.rdev(),
            block_size: file.blksize(),
            inode: file.ino(),
            size: file.size(),
            blocks: file.blocks(),
            accessed: Timestamp { seconds: file.atime(), nanoseconds: file.atime_nsec() },
            modified: Timestamp { seconds: file.mtime(), nanoseconds: file.mtime_nsec() },
            changed: Timestamp { seconds: file.ctime(), nanoseconds: file.ctime_nsec() },
            born: Timestamp { seconds: born.as_secs() as i64, nanoseconds: born.subsec_nanos().into() },
        }
    }
}

#[cfg(target_os = "linux")]
impl From<&rustix::fs::Statx> for Status {
    fn from(file: &rustix::fs::Statx) -> Self {
        use rustix::fs::{StatxTimestamp, makedev};
        let time = |time: StatxTimestamp| Timestamp { seconds: time.tv_sec, nanoseconds: time.tv_nsec.into() };
        Self {
            device: makedev(file.stx_dev_major, file.stx_dev_minor),
            mode: file.stx_mode.into(),
            links: file.stx_nlink.into(),
            user: file.stx_uid,
            group: file.stx_gid,
            special_device: makedev(file.stx_rdev_major, file.stx_rdev_minor),
            block_size: file.stx_blksize.into(),
            inode: file.stx_ino,
            size: file.stx_size,
            blocks: file.stx_blocks,
            accessed: time(file.stx_atime),
            modified: time(file.stx_mtime),
            changed: time(file.stx_ctime),
            born: time(file.stx_btime),
        }
    }
}

/// Type, block size, fragment size, blocks (all, free, available) and inodes (all, free).
pub type VolumeStatus = [u64; 8];
