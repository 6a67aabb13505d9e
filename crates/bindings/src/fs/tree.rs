//! Operations that walk along a path or through a tree.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rondo_engine::{Result, binding};
use rondo_reactor::sys::fs::{self as sys, FileType, Sharing};

use super::directory::entries_of;
use super::dispatch::{Done, Reply, change, perform};
use super::values::{Blame, Contents, FilePath};

/// Gives the first folder that had to be made, if `with_parents`.
#[binding]
pub fn mkdir(done: Done, path: FilePath, mode: u32, with_parents: bool) -> Reply<Option<Contents>> {
    change(done, move || {
        let first =
            if with_parents { make_with_parents(&path, mode) } else { sys::make_directory(&path, mode).map(|()| None) };
        Ok(first.at("mkdir", &path)?.map(|first| Contents::of_path(first.into(), true)))
    })
}

fn make_with_parents(path: &Path, mode: u32) -> std::io::Result<Option<&Path>> {
    // Whether the folder is new. Whatever the error, one that is there will do.
    let make = |folder: &Path| match sys::make_directory(folder, mode) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::NotFound => Err(error),
        Err(error) => match sys::status(folder, true) {
            Ok(status) if status.is_directory() => Ok(false),
            Err(dangling) if error.kind() == ErrorKind::AlreadyExists => Err(dangling),
            _ => Err(error),
        },
    };
    let (mut missing, mut folder) = (Vec::new(), path);
    let mut first = loop {
        match (make(folder), folder.parent().filter(|parent| !parent.as_os_str().is_empty())) {
            (Err(error), Some(parent)) if error.kind() == ErrorKind::NotFound => {
                missing.push(std::mem::replace(&mut folder, parent))
            }
            (outcome, _) => break outcome?.then_some(folder),
        }
    };
    for folder in missing.into_iter().rev() {
        first = first.or(make(folder)?.then_some(folder));
    }
    Ok(first)
}

/// Makes a folder, and copies into it the regular files of another. Gives the names of all other entries, as bytes
/// unless they are UTF-8. If there are any, the folder is left writable for them.
#[binding]
pub fn copy_folder(done: Done, from: FilePath, to: FilePath, mode: u32) -> Reply<Vec<Contents>> {
    change(done, move || {
        sys::make_directory(&to, mode | 0o700).at("mkdir", &to)?;
        let (files, others): (Vec<_>, Vec<_>) =
            entries_of(&from)?.into_iter().partition(|(_, kind)| *kind == FileType::RegularFile);
        for (from, to) in files.iter().map(|(name, _)| (from.join(name), to.join(name))) {
            sys::copy_file(&from, &to, false, Sharing::Optional).between("copyfile", &from, &to)?;
        }
        if others.is_empty() {
            sys::set_mode(&to, mode).at("chmod", &to)?;
        }
        Ok(others.iter().map(|(name, _)| Contents::of_path(name.into(), name.to_str().is_some())).collect())
    })
}

/// Removes a folder with all in it, following no link. Each retry waits `delay` milliseconds longer.
#[binding]
pub fn remove_tree(done: Done, path: FilePath, retries: u32, delay: u32) -> Reply<()> {
    const PASSING: [i32; 5] = [libc::EBUSY, libc::EMFILE, libc::ENFILE, libc::ENOTEMPTY, libc::EPERM];
    let is_async = done.is_some();
    change(done, move || {
        let mut attempts = 0;
        loop {
            match if is_async { remove_if_removable(&path) } else { sys::remove_dir_all(&*path) } {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
                Err(error) if attempts < retries && PASSING.contains(&error.raw_os_error().unwrap_or(0)) => {
                    attempts += 1
                }
                outcome => return outcome.at("rm", &path),
            }
            std::thread::sleep(Duration::from_millis(u64::from(attempts) * u64::from(delay)));
        }
    })
}

/// As in Node's asynchronous `rm`, a folder that cannot itself be removed (`.`, `link/`, a mount point) loses nothing.
fn remove_if_removable(path: &Path) -> std::io::Result<()> {
    match sys::remove_dir(path) {
        Err(error) if matches!(error.raw_os_error(), Some(libc::ENOTEMPTY | libc::EEXIST | libc::EPERM)) => {
            sys::thin_out(path);
            sys::remove_dir_all(path)
        }
        outcome => outcome,
    }
}

/// With `name_culprit`, an error names the first part of the path that is at fault.
#[binding]
pub fn realpath(done: Done, path: FilePath, as_text: bool, name_culprit: bool) -> Reply<Contents> {
    perform(done, move || {
        let real = match sys::canonicalize(&*path) {
            Err(_) if name_culprit => resolve_by_parts(&path),
            outcome => outcome.at("realpath", &path),
        };
        Ok(Contents::of_path(real?, as_text))
    })
}

fn resolve_by_parts(path: &Path) -> Result<PathBuf> {
    let mut real = PathBuf::new();
    for part in path {
        real.push(part);
        while sys::status(&real, false).at("lstat", &real)?.is_link() {
            sys::status(&real, true).at("stat", &real)?;
            if let Ok(resolved) = sys::canonicalize(&real) {
                real = resolved;
                break;
            }
            // A link such as /dev/stdin can lead to a pipe or a socket, whose name is no path.
            let target = sys::read_link(&real).at("readlink", &real)?;
            real.pop();
            real = sys::canonicalize(&real).at("realpath", &real)?.join(target);
            if sys::status(&real, false).is_err() {
                return Ok(real);
            }
        }
    }
    Ok(real)
}
