//! Single calls on a path.

use std::path::PathBuf;

use rondo_engine::binding;
use rondo_reactor::sys::fs::{self as sys, Descriptor, Sharing, Timestamp, cached};

use super::dispatch::{Done, Reply, change, look_up, perform};
use super::values::{Blame, Contents, FilePath, Opened};

#[binding]
pub fn access(done: Done, path: FilePath, wanted: i32) -> Reply<()> {
    look_up(
        done,
        "access",
        path,
        // Once the file is known to be local and cached, so are its permissions.
        move |path| Some(cached::status(path, true)?.and_then(|_| sys::access(path, wanted))),
        move |path| sys::access(path, wanted).at("access", path),
    )
}

#[binding]
pub fn exists(path: FilePath) -> bool {
    sys::access(&path, libc::F_OK).is_ok()
}

#[binding]
pub fn chmod(done: Done, path: FilePath, mode: u32) -> Reply<()> {
    change(done, move || sys::set_mode(&path, mode).at("chmod", &path))
}

#[binding]
pub fn chown(done: Done, path: FilePath, user: u32, group: u32, follow: bool) -> Reply<()> {
    change(done, move || sys::set_owner(&path, user, group, follow).at(if follow { "chown" } else { "lchown" }, &path))
}

#[binding]
pub fn utimes(done: Done, path: FilePath, accessed: f64, modified: f64, follow: bool) -> Reply<()> {
    let [accessed, modified] = [accessed, modified].map(Timestamp::from_seconds);
    let call = if follow { "utime" } else { "lutime" };
    change(done, move || sys::set_times(&path, accessed, modified, follow).at(call, &path))
}

#[binding]
pub fn truncate(done: Done, path: FilePath, length: u64) -> Reply<()> {
    change(done, move || {
        let file = sys::open(&path, libc::O_RDWR, 0).at("open", &path)?;
        Descriptor::of(&file).set_length(length).during("ftruncate")
    })
}

#[binding]
pub fn copy_file(done: Done, from: FilePath, to: FilePath, exclusive: bool, must_share: bool) -> Reply<()> {
    let sharing = if must_share { Sharing::Required } else { Sharing::Optional };
    change(done, move || sys::copy_file(&from, &to, exclusive, sharing).between("copyfile", &from, &to))
}

#[binding]
pub fn rename(done: Done, from: FilePath, to: FilePath) -> Reply<()> {
    change(done, move || sys::rename(&*from, &*to).between("rename", &from, &to))
}

#[binding]
pub fn link(done: Done, from: FilePath, to: FilePath) -> Reply<()> {
    change(done, move || sys::hard_link(&*from, &*to).between("link", &from, &to))
}

#[binding]
pub fn symlink(done: Done, target: FilePath, path: FilePath) -> Reply<()> {
    change(done, move || sys::symlink(&*target, &*path).between("symlink", &target, &path))
}

#[binding]
pub fn readlink(done: Done, path: FilePath, as_text: bool) -> Reply<Contents> {
    perform(done, move || Ok(Contents::of_path(sys::read_link(&*path).at("readlink", &path)?, as_text)))
}

#[binding]
pub fn unlink(done: Done, path: FilePath) -> Reply<()> {
    change(done, move || sys::remove_file(&*path).at("unlink", &path))
}

#[binding]
pub fn rmdir(done: Done, path: FilePath) -> Reply<()> {
    change(done, move || sys::remove_dir(&*path).at("rmdir", &path))
}

fn template(prefix: FilePath) -> PathBuf {
    let mut template = prefix.to_path_buf();
    template.as_mut_os_string().push("XXXXXX");
    template
}

#[binding]
pub fn mkdtemp(done: Done, prefix: FilePath, as_text: bool) -> Reply<Contents> {
    let template = template(prefix);
    perform(done, move || {
        Ok(Contents::of_path(sys::make_temporary_directory(&template).at("mkdtemp", &template)?, as_text))
    })
}

#[binding]
pub fn mkstemp(done: Done, prefix: FilePath, as_text: bool) -> Reply<(Contents, Opened)> {
    let template = template(prefix);
    perform(done, move || {
        let (path, file) = sys::make_temporary_file(&template).at("mkstemp", &template)?;
        Ok((Contents::of_path(path, as_text), Opened(file)))
    })
}
