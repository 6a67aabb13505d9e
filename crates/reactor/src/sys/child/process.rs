//! A child that has been started and not yet reaped.

use std::mem::{self, MaybeUninit};
use std::os::fd::OwnedFd;
use std::{io, thread};

use super::check;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    Signal(i32),
}

/// While this lives its pid cannot name another process. Dropping it leaves the child running, and
/// reaps it when it ends.
pub struct Process {
    pid: libc::pid_t,
}

impl Process {
    pub(super) fn new(pid: libc::pid_t) -> Self {
        Self { pid }
    }

    pub fn id(&self) -> u32 {
        self.pid as u32
    }

    pub fn kill(&self, signal: i32) -> io::Result<()> {
        // SAFETY: no memory is involved.
        check(unsafe { libc::kill(self.pid, signal) }).map(drop)
    }

    /// A descriptor that becomes readable when the child has ended.
    pub fn exit_notice(&self) -> io::Result<OwnedFd> {
        #[cfg(target_os = "linux")]
        if let Some(pid) = rustix::process::Pid::from_raw(self.pid)
            && let Ok(pidfd) = rustix::process::pidfd_open(pid, rustix::process::PidfdFlags::empty())
        {
            return Ok(pidfd);
        }
        self.exit_notice_by_thread()
    }

    /// Unlike a SIGCHLD handler, this takes nothing from other users of the process.
    fn exit_notice_by_thread(&self) -> io::Result<OwnedFd> {
        let (notice, held_open) = io::pipe()?;
        let pid = self.pid;
        in_background(move || {
            let mut info = MaybeUninit::zeroed();
            // SAFETY: `info` has room for the result. WNOWAIT leaves the child to be reaped.
            retry(|| unsafe { libc::waitid(libc::P_PID, pid as _, info.as_mut_ptr(), libc::WEXITED | libc::WNOWAIT) });
            drop(held_open);
        })?;
        Ok(notice.into())
    }

    /// Blocks until the child has ended.
    pub fn wait(self) -> Exit {
        let pid = self.pid;
        mem::forget(self);
        reap(pid)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let pid = self.pid;
        let _ = in_background(move || _ = reap(pid));
    }
}

fn reap(pid: libc::pid_t) -> Exit {
    let mut status = 0;
    // SAFETY: `status` has room for the result.
    retry(|| unsafe { libc::waitpid(pid, &mut status, 0) });
    if libc::WIFSIGNALED(status) { Exit::Signal(libc::WTERMSIG(status)) } else { Exit::Code(libc::WEXITSTATUS(status)) }
}

fn retry(mut call: impl FnMut() -> libc::c_int) {
    while check(call()).is_err_and(|error| error.kind() == io::ErrorKind::Interrupted) {}
}

fn in_background(wait: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name("rondo-reaper".into()).stack_size(64 * 1024).spawn(wait).map(drop)
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::super::Command;
    use super::*;

    #[test]
    fn the_portable_notice_comes_when_the_child_ends_and_leaves_it_to_be_reaped() {
        let arguments = ["sh", "-c", "exit 3"].map(String::from).to_vec();
        let (child, _) = Command { program: "sh".into(), arguments, ..Command::default() }.spawn().unwrap();
        let mut notice = std::fs::File::from(child.exit_notice_by_thread().unwrap());
        assert_eq!(notice.read(&mut [0]).unwrap(), 0);
        assert_eq!(child.wait(), Exit::Code(3));
    }
}
