//! The password database.

use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::{io, ptr};

pub struct User {
    pub id: u32,
    pub group: u32,
    pub name: Vec<u8>,
    pub home: Vec<u8>,
    pub shell: Option<Vec<u8>>,
}

/// The entry of the effective user.
pub fn current_user() -> io::Result<User> {
    let id = rustix::process::geteuid().as_raw();
    let mut strings = vec![0; 2048];
    let (mut entry, mut found) = (MaybeUninit::uninit(), ptr::null_mut());
    loop {
        // SAFETY: each pointer leads to writable memory of the stated size.
        match unsafe { libc::getpwuid_r(id, entry.as_mut_ptr(), strings.as_mut_ptr(), strings.len(), &mut found) } {
            0 => break,
            libc::ERANGE => strings.resize(strings.len() * 2, 0),
            libc::EINTR => {}
            error => return Err(io::Error::from_raw_os_error(error)),
        }
    }
    // SAFETY: `found` is null or points to `entry`, which is then filled.
    let entry = unsafe { found.as_ref() }.ok_or(rustix::io::Errno::NOENT)?;
    // SAFETY: the entry's strings are in `strings`.
    let text =
        |field: *mut libc::c_char| (!field.is_null()).then(|| unsafe { CStr::from_ptr(field) }.to_bytes().to_vec());
    Ok(User {
        id,
        group: entry.pw_gid,
        name: text(entry.pw_name).unwrap_or_default(),
        home: text(entry.pw_dir).unwrap_or_default(),
        shell: text(entry.pw_shell),
    })
}
