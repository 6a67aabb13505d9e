//! Emptying a folder on several threads. Freeing an inode can wait for the disk, and such waits overlap.

use std::ffi::CString;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use rustix::fs::{AtFlags, CWD, Dir, FileType, Mode, OFlags, openat, unlinkat};

const THREADS: usize = 6;
/// A small folder is empty before a new thread has found a core.
const TIME_ALONE: Duration = Duration::from_millis(1);
/// Each level of each thread holds a descriptor.
const MOST_DEPTH: u32 = 12;

/// Removes what it easily can from inside `path`, following no link. What is left, and the reporting of errors, is
/// for `remove_dir_all`.
pub fn thin_out(path: &Path) {
    empty(CWD, path, 0, THREADS);
}

fn empty(parent: BorrowedFd, name: impl rustix::path::Arg, depth: u32, threads: usize) {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let Ok(folder) = openat(parent, name, flags, Mode::empty()) else { return };
    let entries: Vec<(CString, bool)> = (Dir::read_from(&folder).into_iter().flatten().map_while(Result::ok))
        .filter(|entry| ![c".", c".."].contains(&entry.file_name()))
        .map(|entry| (entry.file_name().into(), entry.file_type() == FileType::Directory))
        .collect();
    let next = AtomicUsize::new(0);
    let remove_next = |threads| {
        let (name, is_folder) = entries.get(next.fetch_add(1, Relaxed))?;
        if *is_folder && depth < MOST_DEPTH {
            empty(folder.as_fd(), name.as_c_str(), depth + 1, threads);
        }
        let _ = unlinkat(&folder, name, if *is_folder { AtFlags::REMOVEDIR } else { AtFlags::empty() });
        Some(())
    };
    let start = Instant::now();
    while start.elapsed() < TIME_ALONE && remove_next(threads).is_some() {}
    let here = threads.min(entries.len().saturating_sub(next.load(Relaxed))).max(1);
    let work = || while remove_next(threads / here).is_some() {};
    thread::scope(|scope| {
        // If the system refuses a thread, the others do its share.
        (1..here).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work)));
        work();
    });
}
