//! Without a way to ask whether a call would block, each might.

use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use super::{Progress, StrayPipe};
use crate::sys::fs::{Descriptor, Status};

pub fn status(_: &Path, _: bool) -> Option<io::Result<Status>> {
    None
}

pub fn descriptor_status(_: Descriptor) -> Option<Status> {
    None
}

pub fn open_for_reading(_: &Path) -> Option<io::Result<OwnedFd>> {
    None
}

pub fn read_file(_: &Path, _: usize, _: Vec<u8>, _: &StrayPipe) -> Option<io::Result<Vec<u8>>> {
    None
}

pub fn read(_: Descriptor, _: &mut [u8], _: Option<u64>) -> Progress {
    Progress::Partial(0)
}

pub fn is_in_memory(_: Descriptor, _: u64, _: usize) -> bool {
    false
}

pub fn closes_at_once(_: Descriptor) -> bool {
    false
}

pub(crate) fn note_open_flags(_: i32) {}

pub fn status_beneath(_: &Path, _: &Path) -> Option<io::Result<Status>> {
    None
}
