//! Learning on the loop that a child has ended.

use std::cell::RefCell;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::rc::Rc;

use super::{Command, Exit};
use crate::sys::child::Process;
use crate::{Interest, IoHandler, KeepAlive, Readiness, Registration, current};

/// A running child. It is watched and reaped whether or not this is kept.
pub struct Child {
    pid: u32,
    running: RefCell<Option<Running>>,
    pub keep_alive: KeepAlive,
}

struct Running {
    _registration: Registration,
    _notice: OwnedFd,
    process: Process,
    on_exit: Box<dyn FnOnce(u32, Exit)>,
}

impl Child {
    /// `on_exit` gets the pid too. Also returns the parent's end of each of the command's pipes.
    pub fn spawn(
        command: &Command,
        on_exit: impl FnOnce(u32, Exit) + 'static,
    ) -> io::Result<(Rc<Self>, Vec<Option<OwnedFd>>)> {
        let (process, pipes) = command.spawn()?;
        let child = Rc::new(Self { pid: process.id(), running: RefCell::new(None), keep_alive: KeepAlive::held() });
        let watched = process
            .exit_notice()
            .and_then(|notice| Ok((current().register(notice.as_fd(), Interest::READABLE, child.clone())?, notice)));
        let (_registration, _notice) = watched.inspect_err(|_| _ = process.kill(libc::SIGKILL))?;
        child.running.replace(Some(Running { _registration, _notice, process, on_exit: Box::new(on_exit) }));
        Ok((child, pipes))
    }

    pub fn id(&self) -> u32 {
        self.pid
    }

    /// Fails with ESRCH once the child has been reaped.
    pub fn kill(&self, signal: i32) -> io::Result<()> {
        self.running.borrow().as_ref().ok_or(io::Error::from_raw_os_error(libc::ESRCH))?.process.kill(signal)
    }
}

impl IoHandler for Child {
    fn ready(self: Rc<Self>, _: Readiness) {
        // What the child wrote before it ended is delivered first, even if it comes later in this batch.
        current().defer(crate::Phase::Pending, move || {
            let Some(Running { process, on_exit, .. }) = self.running.take() else { return };
            self.keep_alive.set_active(false);
            on_exit(self.pid, process.wait());
        });
    }
}
