//! What the resolver asks of the file system. Nothing is remembered as missing, because a program
//! may write a module and then load it.

use std::{fs, io};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Anything that is not a folder, a pipe included.
    File,
    Folder,
}

#[derive(Default)]
pub struct Files {
    folders: FxHashSet<String>,
    real_folders: FxHashMap<String, String>,
    /// The last file found, if it is no link: its real path then costs no system call.
    plain_file: String,
}

impl Files {
    pub fn kind(&mut self, path: &str) -> Option<Kind> {
        if self.folders.contains(path) {
            return Some(Kind::Folder);
        }
        let entry = fs::symlink_metadata(path).ok()?;
        let is_link = entry.is_symlink();
        if if is_link { fs::metadata(path).ok()? } else { entry }.is_dir() {
            self.folders.insert(path.into());
            return Some(Kind::Folder);
        }
        self.plain_file.replace_range(.., if is_link { "" } else { path });
        Some(Kind::File)
    }

    pub fn is_file(&mut self, path: &str) -> bool {
        self.kind(path) == Some(Kind::File)
    }

    pub fn is_folder(&mut self, path: &str) -> bool {
        self.kind(path) == Some(Kind::Folder)
    }

    pub fn forget_folders(&mut self) {
        self.folders.clear();
    }

    pub fn real_path(&mut self, path: &str) -> Option<String> {
        if path != self.plain_file && fs::symlink_metadata(path).ok()?.is_symlink() {
            // A link such as /dev/stdin leads to a pipe, which has no path.
            return Some(canonical(path).unwrap_or_else(|| path.into()));
        }
        Some(path::join(&self.real_folder(path::folder_of(path))?, path::name_of(path)))
    }

    fn real_folder(&mut self, folder: &str) -> Option<String> {
        if let Some(real) = self.real_folders.get(folder) {
            return Some(real.clone());
        }
        let has_known_parent = self.real_folders.contains_key(path::folder_of(folder));
        let real = if has_known_parent { self.real_path(folder)? } else { canonical(folder)? };
        if real == folder {
            self.real_folders.extend(path::ancestors(folder).skip(1).map(|above| (above.into(), above.into())));
        }
        self.real_folders.insert(folder.into(), real.clone());
        Some(real)
    }
}

fn canonical(path: &str) -> Option<String> {
    Some(fs::canonicalize(path).ok()?.to_string_lossy().into_owned())
}

/// A file's text: UTF-8, unless a BOM says UTF-16.
pub fn read_text(path: &str) -> io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&fs::read(path)?).0.into_owned())
}
