//! The kernel's short reports in /proc.

use std::fs::File;
use std::io::Read;

/// What `find` finds in the first page of a report. One `read` gives that, where `read_to_string` makes several
/// calls, since such a file states no size.
pub(crate) fn find_in_report<T>(path: &str, find: impl FnOnce(&str) -> Option<T>) -> Option<T> {
    let mut page = [0; 4096];
    let length = File::open(path).ok()?.read(&mut page).ok()?;
    find(str::from_utf8(&page[..length]).ok()?)
}
