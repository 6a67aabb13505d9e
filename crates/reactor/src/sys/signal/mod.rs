//! Signal handlers. A handler may do almost nothing, so it writes the signal's number to a pipe of
//! each thread that wants it.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{mem, ptr};

const HIGHEST_SIGNAL: i32 = 64;
const MAX_THREADS: usize = 128;

/// Its pipe is never closed, since a handler may be writing to it at any moment.
struct Slot {
    is_taken: AtomicBool,
    wanted: AtomicU64,
    pipe: OnceLock<(PipeReader, PipeWriter)>,
}

static SLOTS: [Slot; MAX_THREADS] =
    [const { Slot { is_taken: AtomicBool::new(false), wanted: AtomicU64::new(0), pipe: OnceLock::new() } };
        MAX_THREADS];

/// The signals being caught, each with the action that it had before.
static CAUGHT: Mutex<Vec<(i32, libc::sigaction)>> = Mutex::new(Vec::new());

fn bit(signal: i32) -> u64 {
    1 << (signal - 1)
}

extern "C" fn on_signal(signal: i32) {
    // SAFETY: `errno` is this thread's own; the interrupted code may be about to read it.
    let (errno, saved) = unsafe { (errno_location(), *errno_location()) };
    for slot in SLOTS.iter().filter(|slot| slot.wanted.load(SeqCst) & bit(signal) != 0) {
        // A full pipe already holds thousands of signals that have not been looked at.
        let _ = slot.pipe.get().map(|(_, writer)| rustix::io::write(writer, &[signal as u8]));
    }
    // SAFETY: as above.
    unsafe { *errno = saved };
}

#[cfg(target_os = "linux")]
use libc::__errno_location as errno_location;
#[cfg(not(target_os = "linux"))]
use libc::__error as errno_location;

/// Returns the action that was replaced.
fn set_handler(signal: i32, handler: libc::sighandler_t) -> io::Result<libc::sigaction> {
    // SAFETY: all zeros is a valid action, and every handler given here is async-signal-safe.
    unsafe {
        let (mut action, mut before): (libc::sigaction, libc::sigaction) = mem::zeroed();
        action.sa_sigaction = handler;
        action.sa_flags = libc::SA_RESTART;
        libc::sigfillset(&mut action.sa_mask);
        if libc::sigaction(signal, &action, &mut before) == 0 { Ok(before) } else { Err(io::Error::last_os_error()) }
    }
}

extern "C" fn restore_terminal_and_die(signal: i32) {
    super::net::terminal::restore();
    let _ = set_handler(signal, libc::SIG_DFL);
    // SAFETY: it is async-signal-safe. The signal arrives once this handler has returned.
    unsafe { libc::raise(signal) };
}

/// Undoes what the parent process blocked or ignored, and keeps failed writes from being fatal.
pub fn reset_inherited() {
    extern "C" fn do_nothing(_: i32) {}
    for signal in 1..32 {
        let handler = match signal {
            // These report stack overflows, or cannot be changed.
            libc::SIGSEGV | libc::SIGBUS | libc::SIGKILL | libc::SIGSTOP => continue,
            libc::SIGPIPE => libc::SIG_IGN,
            // Node survives both. Unlike ignoring, a handler is not inherited by children.
            libc::SIGXFSZ | libc::SIGUSR1 => do_nothing as *const () as usize,
            libc::SIGINT | libc::SIGTERM => restore_terminal_and_die as *const () as usize,
            _ => libc::SIG_DFL,
        };
        let _ = set_handler(signal, handler);
    }
    // SAFETY: the set is initialised before use.
    unsafe {
        let mut none = mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::pthread_sigmask(libc::SIG_SETMASK, &none, ptr::null_mut());
    }
}

/// One thread's end of the signals that it asks for.
pub struct SignalPipe {
    slot: &'static Slot,
    reader: &'static PipeReader,
}

impl SignalPipe {
    pub fn open() -> io::Result<Self> {
        let free = SLOTS.iter().find(|slot| !slot.is_taken.swap(true, SeqCst));
        let slot = free.ok_or_else(|| io::Error::from_raw_os_error(libc::EMFILE))?;
        let pipe = match slot.pipe.get() {
            Some(pipe) => pipe,
            None => {
                let pipe = non_blocking_pipe().inspect_err(|_| slot.is_taken.store(false, SeqCst))?;
                slot.pipe.get_or_init(|| pipe)
            }
        };
        let opened = Self { slot, reader: &pipe.0 };
        // Left over from the thread that had the slot before.
        opened.take_all();
        Ok(opened)
    }

    pub fn want(&self, signal: i32) -> io::Result<()> {
        if !(1..=HIGHEST_SIGNAL).contains(&signal) {
            return Err(io::Error::from_raw_os_error(libc::EINVAL));
        }
        let mut caught = CAUGHT.lock().unwrap_or_else(PoisonError::into_inner);
        self.slot.wanted.fetch_or(bit(signal), SeqCst);
        if !caught.iter().any(|(other, _)| *other == signal) {
            let before = set_handler(signal, on_signal as *const () as usize).inspect_err(|_| {
                self.slot.wanted.fetch_and(!bit(signal), SeqCst);
            })?;
            caught.push((signal, before));
        }
        Ok(())
    }

    /// Once no thread wants a signal, it has its earlier effect again.
    pub fn forget(&self, signal: i32) {
        let mut caught = CAUGHT.lock().unwrap_or_else(PoisonError::into_inner);
        self.slot.wanted.fetch_and(!bit(signal), SeqCst);
        if SLOTS.iter().all(|slot| slot.wanted.load(SeqCst) & bit(signal) == 0) {
            for (_, before) in caught.extract_if(.., |(other, _)| *other == signal) {
                // SAFETY: the kernel gave this action.
                unsafe { libc::sigaction(signal, &before, ptr::null_mut()) };
            }
        }
    }

    /// The signals that have arrived, in order.
    pub fn take_all(&self) -> Vec<u8> {
        let (mut reader, mut signals) = (self.reader, Vec::new());
        // It ends with `WouldBlock`, and keeps what was read.
        let _ = reader.read_to_end(&mut signals);
        signals
    }
}

fn non_blocking_pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    rustix::io::ioctl_fionbio(&reader, true)?;
    rustix::io::ioctl_fionbio(&writer, true)?;
    Ok((reader, writer))
}

impl AsFd for SignalPipe {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.reader.as_fd()
    }
}

impl Drop for SignalPipe {
    fn drop(&mut self) {
        self.slot.is_taken.store(false, SeqCst);
    }
}
