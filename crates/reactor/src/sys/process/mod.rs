//! This process: its start and end, its title, its environment, its owner and its use of resources.

pub mod credentials;
pub mod environment;
pub mod usage;

use std::ffi::CString;
use std::io;
use std::os::fd::{BorrowedFd, RawFd};
use std::sync::{LazyLock, Mutex, PoisonError};

use rustix::io::{Errno, FdFlags};
use rustix::process::{Resource, Rlimit};

/// For a limit that the system leaves open.
const MOST_DESCRIPTORS: u64 = 1 << 20;

fn check(result: i32) -> io::Result<()> {
    if result == -1 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Readies the state that was inherited.
pub fn prepare() {
    fill_standard_descriptors();
    LazyLock::force(&ARGUMENTS);
    super::signal::reset_inherited();
    keep_descriptors_from_children();
    let Rlimit { current, maximum } = rustix::process::getrlimit(Resource::Nofile);
    let wanted = maximum.unwrap_or(MOST_DESCRIPTORS);
    if current.is_some_and(|current| current < wanted) {
        // The lower limit still serves.
        let _ = rustix::process::setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum });
    }
}

/// Otherwise the next file opened would take the number of a closed one, and be written to as stdout.
fn fill_standard_descriptors() {
    for fd in 0..=2 {
        if rustix::io::fcntl_getfd(borrow(fd)).is_err()
            // SAFETY: the path is a C string. `open` takes the lowest free number, which is `fd`.
            && unsafe { libc::open(c"/dev/null".as_ptr(), libc::O_RDWR) } != fd
        {
            exit(1);
        }
    }
}

fn keep_descriptors_from_children() {
    #[cfg(target_os = "linux")]
    // SAFETY: this only sets a flag on descriptors.
    if unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) } == 0 {
        return;
    }
    // Inherited descriptors are low, or follow one another.
    let mut fd = 3;
    while rustix::io::fcntl_setfd(borrow(fd), FdFlags::CLOEXEC).is_ok() || fd < 16 {
        fd += 1;
    }
}

fn borrow(fd: RawFd) -> BorrowedFd<'static> {
    // SAFETY: callers pass no -1, and the kernel refuses a number that is not open.
    unsafe { BorrowedFd::borrow_raw(fd) }
}

/// Ends the process at once. Nothing is torn down, so other threads need not be stopped first.
pub fn exit(code: i32) -> ! {
    // SAFETY: a null stream means all of C's streams, which V8 and addons write to.
    unsafe {
        libc::fflush(std::ptr::null_mut());
        libc::_exit(code)
    }
}

pub fn kill(pid: i32, signal: i32) -> io::Result<()> {
    // SAFETY: it takes plain numbers.
    check(unsafe { libc::kill(pid, signal) })
}

/// Replaces this process with another program, and returns only if that fails.
pub fn execute(path: &CString, arguments: &[CString], variables: &[CString]) -> io::Error {
    let pointers = |list: &[CString]| list.iter().map(|it| it.as_ptr()).chain([std::ptr::null()]).collect::<Vec<_>>();
    // SAFETY: both lists end with a null pointer, and outlive the call.
    unsafe { libc::execve(path.as_ptr(), pointers(arguments).as_ptr(), pointers(variables).as_ptr()) };
    io::Error::last_os_error()
}

pub fn glibc_version() -> Option<String> {
    #[cfg(target_env = "gnu")]
    // SAFETY: it returns a constant string.
    return Some(unsafe { std::ffi::CStr::from_ptr(libc::gnu_get_libc_version()) }.to_string_lossy().into_owned());
    #[cfg(not(target_env = "gnu"))]
    None
}

pub fn parent_id() -> u32 {
    std::os::unix::process::parent_id()
}

/// Sets the mask if one is given, and returns the one before.
pub fn umask(mask: Option<u32>) -> u32 {
    static CHANGING: Mutex<()> = Mutex::new(());
    let _changing = CHANGING.lock().unwrap_or_else(PoisonError::into_inner);
    // Reading means setting. Meanwhile a file that another thread creates is too private rather than too public.
    let before = rustix::process::umask(rustix::fs::Mode::from_raw_mode(mask.unwrap_or(0o077) as _));
    if mask.is_none() {
        rustix::process::umask(before);
    }
    before.bits() as _
}

/// Writes everything to standard output or error, waiting even if the descriptor is non-blocking.
pub fn write_standard(is_error: bool, mut bytes: &[u8]) -> io::Result<()> {
    let fd = borrow(if is_error { 2 } else { 1 });
    while !bytes.is_empty() {
        match rustix::io::write(fd, bytes) {
            Ok(written) => bytes = &bytes[written..],
            Err(Errno::INTR) => {}
            Err(Errno::AGAIN) => {
                let _ =
                    rustix::event::poll(&mut [rustix::event::PollFd::new(&fd, rustix::event::PollFlags::OUT)], None);
            }
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

/// The arguments, and the room that they take. They are copied because a title overwrites them.
static ARGUMENTS: LazyLock<(Vec<String>, usize)> = LazyLock::new(|| {
    let room = std::env::args_os().map(|word| word.len() + 1).sum();
    (std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect(), room)
});
static TITLE: Mutex<Option<String>> = Mutex::new(None);

pub fn arguments() -> &'static [String] {
    &ARGUMENTS.0
}

pub fn title() -> String {
    let title = TITLE.lock().unwrap_or_else(PoisonError::into_inner).clone();
    title.or_else(|| arguments().first().cloned()).unwrap_or_default()
}

/// `ps` shows as much of the title as fits where the arguments were.
pub fn set_title(text: &str) {
    let mut title = TITLE.lock().unwrap_or_else(PoisonError::into_inner);
    *title = Some(text.into());
    #[cfg(target_os = "linux")]
    {
        unsafe extern "C" {
            static program_invocation_name: *mut u8;
        }
        // SAFETY: the kernel lays the arguments end to end from this address, and only their copy is read.
        let room = unsafe { std::slice::from_raw_parts_mut(program_invocation_name, ARGUMENTS.1) };
        let length = text.len().min(room.len().saturating_sub(1));
        room.fill(0);
        room[..length].copy_from_slice(&text.as_bytes()[..length]);
        let _ = CString::new(text).map(|name| rustix::thread::set_name(&name));
    }
}
