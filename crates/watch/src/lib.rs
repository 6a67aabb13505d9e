//! Tells when the files of a program change, for every form of `--watch`.
//!
//! Folders are watched, not files, as editors save by putting a new file in place of the old. While a path's
//! folder is missing, as when a build has removed its output, the nearest folder above stands in for it.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};
use std::{fs, io};

use rondo_reactor::sys::fs::{Change, ChangeFeed};
use rondo_reactor::{Interest, IoHandler, Readiness, Registration, TimerId, current};

/// An editor's save is several events, so a report waits for this much quiet.
const QUIET: Duration = Duration::from_millis(100);
/// A file that never rests must not keep the others from being reported.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

/// What is watched, by an absolute path that need not exist.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    File(PathBuf),
    /// The path and everything below it.
    Tree(PathBuf),
}

impl Target {
    pub fn path(&self) -> &Path {
        let (Self::File(path) | Self::Tree(path)) = self;
        path
    }
}

/// The targets that a change in one folder concerns.
#[derive(Default)]
struct Folder {
    by_entry: HashMap<Vec<u8>, BTreeSet<Target>>,
    by_any_entry: BTreeSet<Target>,
}

#[derive(Default)]
struct Pending {
    changed: BTreeSet<Target>,
    /// A folder has come or gone, so these may need other watches.
    displaced: BTreeSet<Target>,
    /// With the time of the first change.
    timer: Option<(TimerId, Instant)>,
}

struct Watches {
    feed: ChangeFeed,
    folders: RefCell<HashMap<i32, Folder>>,
    pending: RefCell<Pending>,
    on_change: Box<dyn Fn(BTreeSet<Target>)>,
}

/// Watches until it is dropped. It does not keep the loop alive.
pub struct Watcher {
    _registration: Registration,
    watches: Rc<Watches>,
}

impl Watcher {
    pub fn new(on_change: impl Fn(BTreeSet<Target>) + 'static) -> io::Result<Self> {
        let watches = Rc::new(Watches {
            feed: ChangeFeed::new()?,
            folders: RefCell::default(),
            pending: RefCell::default(),
            on_change: Box::new(on_change),
        });
        Ok(Self {
            _registration: current().register(watches.feed.as_fd(), Interest::READABLE, watches.clone())?,
            watches,
        })
    }

    /// Fails when the kernel has no watch to spare.
    pub fn add(&self, target: &Target) -> io::Result<()> {
        self.watches.add(target)
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.watches.pending.take().timer.inspect(|(timer, _)| current().cancel_timer(*timer));
    }
}

impl Watches {
    /// `None` if there is no such folder, or none that may be read.
    fn watch(&self, folder: &Path) -> io::Result<Option<i32>> {
        // The slash keeps a file from passing for a folder.
        match self.feed.watch(&folder.join("")) {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory | PermissionDenied) => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    fn add(&self, target: &Target) -> io::Result<()> {
        let mut folders = self.folders.borrow_mut();
        for (parent, name) in target.path().ancestors().filter_map(|path| path.parent().zip(path.file_name())) {
            if let Some(watch) = self.watch(parent)? {
                let folder = folders.entry(watch).or_default();
                folder.by_entry.entry(name.as_bytes().into()).or_default().insert(target.clone());
                break;
            }
        }
        let Target::Tree(root) = target else { return Ok(()) };
        let mut unvisited = vec![root.clone()];
        while let Some(path) = unvisited.pop() {
            let Some(watch) = self.watch(&path)? else { continue };
            folders.entry(watch).or_default().by_any_entry.insert(target.clone());
            let entries = fs::read_dir(path).into_iter().flatten().flatten();
            unvisited.extend(entries.filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir())).map(|it| it.path()));
        }
        Ok(())
    }

    /// Returns whether the change concerns any target.
    fn note(&self, change: &Change, pending: &mut Pending) -> bool {
        let folders = self.folders.borrow();
        let Some(folder) = folders.get(&change.watch) else { return false };
        let has_gone = change.name.is_empty() && !change.is_edit;
        let named: Vec<_> = if has_gone {
            folder.by_entry.values().flatten().collect()
        } else {
            folder.by_entry.get(&change.name).into_iter().flatten().collect()
        };
        let enclosing = &folder.by_any_entry;
        pending.changed.extend(named.iter().copied().chain(enclosing).cloned());
        pending
            .displaced
            .extend(named.iter().copied().chain(enclosing.iter().filter(|_| change.is_directory)).cloned());
        !named.is_empty() || !enclosing.is_empty()
    }

    fn report(&self) {
        let Pending { changed, displaced, .. } = self.pending.take();
        for target in &displaced {
            // Whoever hears of the change adds its files again, and then learns of a lack of watches.
            let _ = self.add(target);
        }
        (self.on_change)(changed);
    }
}

impl IoHandler for Watches {
    fn ready(self: Rc<Self>, _: Readiness) {
        let mut pending = self.pending.borrow_mut();
        if self.feed.take().iter().filter(|change| self.note(change, &mut pending)).count() == 0 {
            return;
        }
        let (reactor, now) = (current(), Instant::now());
        let earlier = pending.timer.take().inspect(|(timer, _)| reactor.cancel_timer(*timer));
        let first = earlier.map_or(now, |(_, first)| first);
        let watches = self.clone();
        pending.timer =
            Some((reactor.set_timer((now + QUIET).min(first + LONGEST_WAIT), move || watches.report()), first));
    }
}
