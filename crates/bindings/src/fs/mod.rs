//! Files and folders.
//!
//! Each operation takes its callback first. Without one it blocks and returns its result.

mod burst;
mod directory;
pub mod dispatch;
mod open_file;
mod paths;
mod relay;
mod spare_buffers;
mod status;
mod tree;
pub mod values;
mod watch;
mod whole_file;

use rondo_engine::{Subsystem, subsystem};

pub const SUBSYSTEM: Subsystem = subsystem!(
    "fs",
    [
        directory::close_directory,
        directory::list,
        directory::list_tree,
        directory::open_directory,
        directory::read_directory,
        dispatch::count_requests,
        open_file::close,
        open_file::fchmod,
        open_file::fchown,
        open_file::flush,
        open_file::ftruncate,
        open_file::futimes,
        open_file::open,
        open_file::read,
        open_file::readv,
        open_file::write,
        open_file::writev,
        paths::access,
        paths::chmod,
        paths::chown,
        paths::copy_file,
        paths::exists,
        paths::link,
        paths::mkdtemp,
        paths::mkstemp,
        paths::readlink,
        paths::rename,
        paths::rmdir,
        paths::symlink,
        paths::truncate,
        paths::unlink,
        paths::utimes,
        relay::bytes_left,
        relay::relay,
        status::fstat,
        status::stat,
        status::statfs,
        tree::copy_folder,
        tree::mkdir,
        tree::realpath,
        tree::remove_tree,
        watch::keep_watching,
        watch::unwatch,
        watch::watch,
        whole_file::read_file,
        whole_file::read_to_tray,
        whole_file::write_file,
    ]
);
