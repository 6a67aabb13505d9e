//! Notice of changes to files, through inotify. Other systems give ENOSYS, and must poll.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;

pub struct Change {
    pub watch: i32,
    /// The entry of a watched folder; empty if it is the watched file or folder itself.
    pub name: Vec<u8>,
    /// Contents or attributes changed. Otherwise a name came or went.
    pub is_edit: bool,
    pub is_directory: bool,
}

/// Readable while changes are waiting.
pub struct ChangeFeed(OwnedFd);

impl AsFd for ChangeFeed {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

#[cfg(target_os = "linux")]
impl ChangeFeed {
    pub fn new() -> io::Result<Self> {
        use rustix::fs::inotify::{CreateFlags, init};
        Ok(Self(init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?))
    }

    /// Paths that lead to the same file share one watch.
    pub fn watch(&self, path: &Path) -> io::Result<i32> {
        use rustix::fs::inotify::{WatchFlags as On, add_watch};
        let names = On::CREATE | On::DELETE | On::DELETE_SELF | On::MOVE_SELF | On::MOVED_FROM | On::MOVED_TO;
        Ok(add_watch(self, path, names | On::ATTRIB | On::MODIFY)?)
    }

    pub fn unwatch(&self, watch: i32) {
        // This fails if the file is gone, and its watch with it.
        let _ = rustix::fs::inotify::remove_watch(self, watch);
    }

    /// The kernel queues a bounded number (`max_queued_events`), and no more than that is taken at once.
    pub fn take(&self) -> Vec<Change> {
        use rustix::fs::inotify::{ReadFlags, Reader};
        let waiting = rustix::io::ioctl_fionread(self).unwrap_or(0) as usize;
        let mut room = vec![std::mem::MaybeUninit::uninit(); waiting + 512];
        let mut reader = Reader::new(self, &mut room);
        let mut changes = Vec::new();
        while let Ok(event) = reader.next() {
            changes.push(Change {
                watch: event.wd(),
                name: event.file_name().map_or_else(Vec::new, |name| name.to_bytes().into()),
                is_edit: event.events().intersects(ReadFlags::ATTRIB | ReadFlags::MODIFY),
                is_directory: event.events().contains(ReadFlags::ISDIR),
            });
            if reader.is_buffer_empty() {
                break;
            }
        }
        changes
    }
}

#[cfg(not(target_os = "linux"))]
impl ChangeFeed {
    pub fn new() -> io::Result<Self> {
        Err(rustix::io::Errno::NOSYS.into())
    }

    pub fn watch(&self, _: &Path) -> io::Result<i32> {
        Err(rustix::io::Errno::NOSYS.into())
    }

    pub fn unwatch(&self, _: i32) {}

    pub fn take(&self) -> Vec<Change> {
        Vec::new()
    }
}
