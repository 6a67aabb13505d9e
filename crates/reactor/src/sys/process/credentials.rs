//! The users and groups that the process runs as. These go through the C library, which applies a
//! change to every thread; the system call changes only the caller.

use std::ffi::{CStr, CString, c_char};
use std::{io, mem, ptr};

use super::check;

const LARGEST_ENTRY: usize = 1 << 24;

#[derive(Clone, Copy)]
pub enum Credential {
    User,
    EffectiveUser,
    Group,
    EffectiveGroup,
}

impl Credential {
    pub fn get(self) -> u32 {
        // SAFETY: these cannot fail.
        unsafe {
            match self {
                Self::User => libc::getuid(),
                Self::EffectiveUser => libc::geteuid(),
                Self::Group => libc::getgid(),
                Self::EffectiveGroup => libc::getegid(),
            }
        }
    }

    pub fn set(self, id: u32) -> io::Result<()> {
        // SAFETY: they take plain numbers.
        check(unsafe {
            match self {
                Self::User => libc::setuid(id),
                Self::EffectiveUser => libc::seteuid(id),
                Self::Group => libc::setgid(id),
                Self::EffectiveGroup => libc::setegid(id),
            }
        })
    }
}

pub fn groups() -> io::Result<Vec<u32>> {
    Ok(rustix::process::getgroups()?.into_iter().map(|group| group.as_raw()).collect())
}

pub fn set_groups(groups: &[u32]) -> io::Result<()> {
    // SAFETY: the length is the slice's.
    check(unsafe { libc::setgroups(groups.len() as _, groups.as_ptr()) })
}

pub fn init_groups(user: &str, extra_group: u32) -> io::Result<()> {
    let user = CString::new(user)?;
    // SAFETY: the name ends with a NUL.
    check(unsafe { libc::initgroups(user.as_ptr(), extra_group as _) })
}

/// Calls one of the `get*_r` functions, with more room each time that it asks for it.
///
/// # Safety
/// `Entry` is a plain C structure, and `key` is valid for `function`.
unsafe fn look_up<Key: Copy, Entry, T>(
    function: unsafe extern "C" fn(Key, *mut Entry, *mut c_char, usize, *mut *mut Entry) -> i32,
    key: Key,
    read: impl Fn(&Entry) -> T,
) -> Option<T> {
    let mut room = vec![0; 4096];
    loop {
        // SAFETY: the caller's promise; the room is as long as stated.
        let (status, entry, found) = unsafe {
            let (mut entry, mut found) = (mem::zeroed(), ptr::null_mut());
            (function(key, &mut entry, room.as_mut_ptr(), room.len(), &mut found), entry, found)
        };
        if status != libc::ERANGE || room.len() >= LARGEST_ENTRY {
            return (!found.is_null()).then(|| read(&entry));
        }
        room.resize(room.len() * 4, 0);
    }
}

pub fn user_id(name: &str) -> Option<u32> {
    // SAFETY: the name outlives the call.
    unsafe { look_up(libc::getpwnam_r, CString::new(name).ok()?.as_ptr(), |user| user.pw_uid) }
}

pub fn group_id(name: &str) -> Option<u32> {
    // SAFETY: the name outlives the call.
    unsafe { look_up(libc::getgrnam_r, CString::new(name).ok()?.as_ptr(), |group| group.gr_gid) }
}

pub fn user_name(id: u32) -> Option<String> {
    // SAFETY: the entry's name is read while its room lives.
    unsafe { look_up(libc::getpwuid_r, id, |user| CStr::from_ptr(user.pw_name).to_string_lossy().into_owned()) }
}
