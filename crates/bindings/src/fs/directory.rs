//! The entries of a folder: all at once, or in batches.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fs::ReadDir;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rondo_engine::{IntoJs, Latin1, Result, Scope, Value, binding};
use rondo_reactor::sys::fs::{self as sys, Entry, FileType};
use rondo_reactor::{Id, Table};

use super::dispatch::{Done, Reply, perform};
use super::values::{Blame, Contents, FilePath};

thread_local! {
    static OPEN: RefCell<Table<Arc<Mutex<ReadDir>>>> = const { RefCell::new(Table::new()) };
}

/// Becomes the names, joined by `/`, and a string with a character for each one's `UV_DIRENT_` type.
pub struct Listing {
    names: Contents,
    kinds: Vec<u8>,
}

impl Listing {
    fn new(entries: &[Entry], as_text: bool) -> Self {
        let bytes = entries.iter().map(|(name, _)| name.as_bytes()).collect::<Vec<_>>().join(&b'/');
        Self {
            names: Contents::new(bytes, as_text),
            kinds: entries.iter().map(|(_, kind)| dirent_type(*kind)).collect(),
        }
    }
}

impl<'s> IntoJs<'s> for Listing {
    fn into_js(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        (self.names, Latin1(&self.kinds)).into_js(scope)
    }
}

fn dirent_type(kind: FileType) -> u8 {
    use FileType::*;
    let kinds = [RegularFile, Directory, Symlink, Fifo, Socket, CharacterDevice, BlockDevice];
    kinds.iter().position(|other| *other == kind).map_or(0, |index| index as u8 + 1)
}

/// Sorted by the names' bytes.
pub fn entries_of(path: &Path) -> Result<Vec<Entry>> {
    let mut entries = sys::list_folder(path).at("scandir", path)?;
    entries.sort_unstable_by(|one, other| one.0.cmp(&other.0));
    Ok(entries)
}

#[binding]
pub fn list(done: Done, path: FilePath, as_text: bool) -> Reply<Listing> {
    perform(done, move || Ok(Listing::new(&entries_of(&path)?, as_text)))
}

/// Each folder from `root` down, breadth first and through links, with its path relative to `root`.
#[binding]
pub fn list_tree(done: Done, root: FilePath, as_text: bool) -> Reply<Vec<(Contents, Listing)>> {
    perform(done, move || {
        let (mut waiting, mut listings) = (VecDeque::from([PathBuf::new()]), Vec::new());
        while let Some(relative) = waiting.pop_front() {
            let folder = if listings.is_empty() { root.to_path_buf() } else { root.join(&relative) };
            let entries = entries_of(&folder)?;
            let leads_on = |(name, kind): &&Entry| {
                *kind == FileType::Directory
                    || (*kind == FileType::Symlink
                        && sys::status(&folder.join(name), true).is_ok_and(|it| it.is_directory()))
            };
            waiting.extend(entries.iter().filter(leads_on).map(|(name, _)| relative.join(name)));
            listings.push((Contents::of_path(relative, as_text), Listing::new(&entries, as_text)));
        }
        Ok(listings)
    })
}

/// Becomes an id.
pub struct OpenDirectory(ReadDir);

impl<'s> IntoJs<'s> for OpenDirectory {
    fn into_js(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        OPEN.with_borrow_mut(|open| open.insert(Arc::new(Mutex::new(self.0)))).into_js(scope)
    }
}

#[binding]
pub fn open_directory(done: Done, path: FilePath) -> Reply<OpenDirectory> {
    perform(done, move || sys::read_dir(&*path).map(OpenDirectory).at("opendir", &path))
}

/// Up to `most` further entries; none at the end.
#[binding]
pub fn read_directory(done: Done, id: Id, most: usize, as_text: bool) -> Reply<Listing> {
    let directory = OPEN.with_borrow(|open| open.get(id).cloned());
    perform(done, move || {
        let directory = directory.ok_or_else(|| io::Error::from_raw_os_error(libc::EBADF)).during("readdir")?;
        let mut entries = directory.lock().unwrap_or_else(PoisonError::into_inner);
        let batch = entries.by_ref().take(most).map(sys::describe_entry).collect::<io::Result<Vec<_>>>();
        Ok(Listing::new(&batch.during("readdir")?, as_text))
    })
}

#[binding]
pub fn close_directory(id: Id) {
    OPEN.with_borrow_mut(|open| open.remove(id));
}
