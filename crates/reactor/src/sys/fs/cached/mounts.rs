//! Which mounts answer without asking anyone. NFS and FUSE may wait even for a name that is cached.

use std::cell::RefCell;

use rustix::fs::{Statx, StatxFlags};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Backing {
    /// Attributes are in memory, and contents may be.
    LocalDisk,
    /// Everything is in memory.
    Memory,
    Other,
}

/// Mounts come and go, so what is remembered of them has a bound.
const MOST_REMEMBERED: usize = 64;

/// A mount's id is used again after an unmount, so the device's number goes with it.
type Key = (u64, u32, u32);

thread_local! {
    static KNOWN: RefCell<Vec<(Key, Backing)>> = const { RefCell::new(Vec::new()) };
}

pub fn backing_of(file: &Statx) -> Backing {
    if file.stx_mask & StatxFlags::MNT_ID.bits() == 0 {
        return Backing::Other;
    }
    let key = (file.stx_mnt_id, file.stx_dev_major, file.stx_dev_minor);
    KNOWN.with_borrow_mut(|known| {
        if let Some((_, backing)) = known.iter().find(|(other, _)| *other == key) {
            return *backing;
        }
        // Unlike statfs, this asks no file system anything.
        let table = std::fs::read("/proc/self/mountinfo").unwrap_or_default();
        let backing = look_up(&String::from_utf8_lossy(&table), key.0);
        known.truncate(MOST_REMEMBERED - 1);
        known.insert(0, (key, backing));
        backing
    })
}

fn look_up(table: &str, mount: u64) -> Backing {
    let start = format!("{mount} ");
    let line = table.lines().find(|line| line.starts_with(&start));
    match line.and_then(|line| line.split_once(" - ")?.1.split(' ').next()) {
        Some("ext2" | "ext3" | "ext4" | "xfs" | "btrfs" | "f2fs" | "zfs" | "overlay") => Backing::LocalDisk,
        Some("tmpfs" | "ramfs") => Backing::Memory,
        _ => Backing::Other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_local_file_systems_are_trusted() {
        let table = "21 1 254:0 / / rw shared:1 - ext4 /dev/vda rw\n\
                     2 21 0:40 / /a\\040-\\040ext4 rw - nfs4 host:/ rw\n\
                     23 21 0:22 / /dev/shm rw - tmpfs tmpfs rw\n";
        let found = [21, 2, 23, 1].map(|mount| look_up(table, mount));
        assert_eq!(found, [Backing::LocalDisk, Backing::Other, Backing::Memory, Backing::Other]);
    }
}
