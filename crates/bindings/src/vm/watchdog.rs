//! Stops a script that runs past its time, or at Ctrl+C.

#![allow(unsafe_code)]

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{mem, ptr, thread};

use rondo_engine::{Error, ErrorClass, Result, Scope};

/// A signal handler can do little more than set a flag, so the flag is looked at this often.
const SIGNAL_POLL: Duration = Duration::from_millis(10);

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// While this lives, SIGINT only sets [`IS_INTERRUPTED`].
struct Trap(libc::sigaction);

impl Trap {
    fn set() -> Self {
        extern "C" fn note(_: libc::c_int) {
            IS_INTERRUPTED.store(true, Ordering::Relaxed);
        }
        // SAFETY: all zeros is a valid `sigaction`, and the handler is async-signal-safe.
        unsafe {
            let (mut action, mut previous): (libc::sigaction, _) = mem::zeroed();
            action.sa_sigaction = note as *const () as usize;
            action.sa_flags = libc::SA_RESTART;
            libc::sigaction(libc::SIGINT, &action, &mut previous);
            Self(previous)
        }
    }
}

impl Drop for Trap {
    fn drop(&mut self) {
        // SAFETY: this puts back what the kernel gave.
        unsafe { libc::sigaction(libc::SIGINT, &self.0, ptr::null_mut()) };
        // One that came too late to stop the script is still the program's to handle.
        if IS_INTERRUPTED.swap(false, Ordering::Relaxed) {
            // SAFETY: raising a signal touches no memory.
            unsafe { libc::raise(libc::SIGINT) };
        }
    }
}

pub fn guard<'s, T>(
    scope: &mut Scope<'s, '_>,
    timeout: Option<u32>,
    breaks_on_sigint: bool,
    run: impl FnOnce(&mut Scope<'s, '_>) -> Result<T>,
) -> Result<T> {
    if timeout.is_none() && !breaks_on_sigint {
        return run(scope);
    }
    let _trap = breaks_on_sigint.then(Trap::set);
    let isolate = scope.thread_safe_handle();
    let (running, ended) = mpsc::channel::<()>();
    let began = Instant::now();
    let watch = move || {
        let limit = timeout.map_or(Duration::MAX, |milliseconds| Duration::from_millis(milliseconds.into()));
        let longest_wait = if breaks_on_sigint { SIGNAL_POLL } else { limit };
        while ended.recv_timeout(limit.saturating_sub(began.elapsed()).min(longest_wait))
            == Err(RecvTimeoutError::Timeout)
        {
            let (code, message) = if breaks_on_sigint && IS_INTERRUPTED.swap(false, Ordering::Relaxed) {
                ("ERR_SCRIPT_EXECUTION_INTERRUPTED", "Script execution was interrupted by `SIGINT`".into())
            } else if began.elapsed() >= limit {
                ("ERR_SCRIPT_EXECUTION_TIMEOUT", format!("Script execution timed out after {}ms", limit.as_millis()))
            } else {
                continue;
            };
            isolate.terminate_execution();
            return Some(Error::new(ErrorClass::Error, code, message));
        }
        None
    };
    let watcher = thread::Builder::new().spawn(watch).map_err(|error| Error::system(error, "pthread_create"))?;
    let outcome = run(scope);
    drop(running);
    match watcher.join() {
        Ok(Some(_)) if !rondo_engine::is_running() => Err(Error::Thrown),
        Ok(Some(reason)) => {
            scope.cancel_terminate_execution();
            Err(reason)
        }
        _ => outcome,
    }
}
