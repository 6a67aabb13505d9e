//! Files and folders. Every call here may block, except those in [`cached`].

pub mod cached;
mod changes;
mod descriptor;
mod folder;
mod paths;
mod removal;
mod status;

pub use changes::{Change, ChangeFeed};
pub use descriptor::Descriptor;
pub use folder::{Entry, FileType, describe_entry, list_folder};
pub use paths::*;
pub use removal::thin_out;
pub use status::{Status, Timestamp, VolumeStatus};
// Where the standard library makes the very call that is wanted.
pub use std::fs::{canonicalize, hard_link, read_dir, read_link, remove_dir, remove_dir_all, remove_file, rename};
pub use std::os::unix::fs::symlink;
