//! Starting a program. Every child execs: V8's pages do not survive a fork.

use std::convert::Infallible;
use std::ffi::{CString, c_char, c_int};
use std::fs::File;
use std::io::{self, Read};
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::ptr;

use super::{Exit, Process, check, socket_pair};

const DEFAULT_PATH: &str = "/usr/local/bin:/bin:/usr/bin";

/// What a child finds at one descriptor number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stdio {
    /// `/dev/null` at 0 to 2, and nothing above.
    Ignore,
    /// One end of a socket pair; the parent gets the other.
    Pipe,
    /// This descriptor of the parent's.
    Inherit(RawFd),
}

#[derive(Clone, Debug, Default)]
pub struct Command {
    /// Without a slash, it is looked up in the `PATH` of `environment`.
    pub program: String,
    /// With the program's own name first.
    pub arguments: Vec<String>,
    /// `NAME=value` each.
    pub environment: Vec<String>,
    pub folder: Option<String>,
    pub stdio: Vec<Stdio>,
    pub uid: Option<u32>,
    pub gid: Option<u32>,
    /// Starts a session of its own, out of reach of the terminal's signals.
    pub detached: bool,
    /// On Linux, the kernel kills the child when the thread that started it ends.
    pub dies_with_parent: bool,
}

impl Command {
    /// Returns once the program runs or has failed to, with the parent's end of each pipe.
    pub fn spawn(&self) -> io::Result<(Process, Vec<Option<OwnedFd>>)> {
        let mut parent_ends = Vec::new();
        let mut child_ends: Vec<OwnedFd> = Vec::new();
        let mut sources = Vec::new();
        for number in 0..self.stdio.len().max(3) {
            let mut own = |fd: OwnedFd| {
                child_ends.push(fd);
                child_ends.last().map(AsRawFd::as_raw_fd)
            };
            let (source, parent_end) = match self.stdio.get(number).unwrap_or(&Stdio::Ignore) {
                Stdio::Ignore if number > 2 => (None, None),
                Stdio::Ignore => (own(File::options().read(true).write(number > 0).open("/dev/null")?.into()), None),
                Stdio::Inherit(fd) => (Some(*fd), None),
                Stdio::Pipe => socket_pair().map(|(ours, theirs)| (own(theirs), Some(ours)))?,
            };
            sources.push(source);
            parent_ends.push(parent_end);
        }

        let candidates = c_strings(&self.candidates())?;
        let arguments = c_strings(&self.arguments)?;
        let environment = c_strings(&self.environment)?;
        let folder = self.folder.as_deref().map(CString::new).transpose()?;
        let mut plan = Plan {
            command: self,
            candidates: &candidates,
            // The spare first place is for the shell, should the program be a script without `#!`.
            arguments: [c"/bin/sh".as_ptr()].into_iter().chain(pointers(&arguments)).collect(),
            environment: pointers(&environment).collect(),
            folder,
            sources,
            parent: std::process::id() as libc::pid_t,
            failure: 0,
        };
        let process = with_signals_blocked(|| plan.start())?;
        if plan.failure != 0 {
            let _: Exit = process.wait();
            return Err(io::Error::from_raw_os_error(plan.failure));
        }
        Ok((process, parent_ends))
    }

    fn candidates(&self) -> Vec<String> {
        if self.program.contains('/') {
            return vec![self.program.clone()];
        }
        let path = self.environment.iter().find_map(|entry| entry.strip_prefix("PATH=")).unwrap_or(DEFAULT_PATH);
        path.split(':')
            .map(|folder| format!("{}/{}", if folder.is_empty() { "." } else { folder }, self.program))
            .collect()
    }
}

fn c_strings(texts: &[String]) -> io::Result<Vec<CString>> {
    texts.iter().map(|text| Ok(CString::new(text.as_str())?)).collect()
}

fn pointers(texts: &[CString]) -> impl Iterator<Item = *const c_char> {
    texts.iter().map(|text| text.as_ptr()).chain([ptr::null()])
}

/// The parent's handlers must not run in the child before it has reset them.
fn with_signals_blocked<T>(body: impl FnOnce() -> T) -> T {
    let (mut all, mut before) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: `sigfillset` fills `all`, and the first `pthread_sigmask` fills `before`.
    unsafe {
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_SETMASK, all.as_ptr(), before.as_mut_ptr());
        let outcome = body();
        libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), ptr::null_mut());
        outcome
    }
}

/// All that the child needs, made beforehand: between fork and exec it must not allocate.
struct Plan<'a> {
    command: &'a Command,
    candidates: &'a [CString],
    arguments: Vec<*const c_char>,
    environment: Vec<*const c_char>,
    folder: Option<CString>,
    sources: Vec<Option<RawFd>>,
    parent: libc::pid_t,
    failure: c_int,
}

impl Plan<'_> {
    fn start(&mut self) -> io::Result<Process> {
        // The C library changes ids in every thread that it knows of, which shared memory would get wrong.
        #[cfg(target_os = "linux")]
        if self.command.uid.is_none() && self.command.gid.is_none() {
            return self.start_sharing_memory();
        }
        self.start_by_fork()
    }

    /// Copies no page tables, so its cost does not grow with the parent's heap.
    #[cfg(target_os = "linux")]
    fn start_sharing_memory(&mut self) -> io::Result<Process> {
        extern "C" fn child(plan: *mut libc::c_void) -> c_int {
            // SAFETY: the parent sleeps until this process execs or exits, so the plan is ours alone.
            let plan = unsafe { &mut *plan.cast::<Plan>() };
            plan.failure = plan.become_program(0);
            127
        }

        let mut stack = [MaybeUninit::<u128>::uninit(); 2048];
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
        // SAFETY: the stack is aligned, grows down from its end and outlives the child's use of it.
        let pid = unsafe { libc::clone(child, stack.as_mut_ptr_range().end.cast(), flags, ptr::from_mut(self).cast()) };
        Ok(Process::new(check(pid)?))
    }

    fn start_by_fork(&mut self) -> io::Result<Process> {
        let (mut failures, report) = io::pipe()?;
        // SAFETY: the child makes only async-signal-safe calls before it execs or exits.
        let pid = check(unsafe { libc::fork() })?;
        if pid == 0 {
            // SAFETY: as above. The report moves out of the way of the numbers that the child is given.
            unsafe {
                let report = libc::fcntl(report.as_raw_fd(), libc::F_DUPFD_CLOEXEC, self.sources.len());
                let errno = self.become_program(report + 1);
                libc::write(report, ptr::from_ref(&errno).cast(), size_of::<c_int>());
                libc::_exit(127);
            }
        }
        drop(report);
        let mut errno = [0; size_of::<c_int>()];
        if failures.read_exact(&mut errno).is_ok() {
            self.failure = c_int::from_ne_bytes(errno);
        }
        Ok(Process::new(pid))
    }

    /// Returns only on failure, with the errno. Spare descriptors are numbered from `first_spare` up.
    fn become_program(&mut self, first_spare: c_int) -> c_int {
        // SAFETY: this runs in the child, whose only other steps are to report and exit.
        let Err(error) = unsafe { self.arrange(first_spare).and_then(|()| self.exec()) };
        error.raw_os_error().unwrap_or(libc::EINVAL)
    }

    unsafe fn arrange(&mut self, first_spare: c_int) -> io::Result<()> {
        let first_spare = first_spare.max(self.sources.len() as c_int);
        // SAFETY: plain system calls, with pointers to data that the plan owns.
        unsafe {
            for signal in 1..32 {
                libc::signal(signal, libc::SIG_DFL);
            }
            if self.command.detached {
                libc::setsid();
            }
            // A source below its target would be overwritten before its turn.
            for (target, source) in (0..).zip(&mut self.sources) {
                if let Some(fd) = source.as_mut().filter(|fd| **fd < target) {
                    *fd = check(libc::fcntl(*fd, libc::F_DUPFD_CLOEXEC, first_spare))?;
                }
            }
            for (target, source) in (0..).zip(&self.sources) {
                let Some(source) = *source else { continue };
                check(if source == target {
                    libc::fcntl(source, libc::F_SETFD, 0)
                } else {
                    libc::dup2(source, target)
                })?;
                // Programs expect blocking standard streams.
                if target <= 2 && matches!(self.command.stdio.get(target as usize), Some(Stdio::Inherit(_))) {
                    libc::ioctl(target, libc::FIONBIO, &0);
                }
            }
            if let Some(folder) = &self.folder {
                check(libc::chdir(folder.as_ptr()))?;
            }
            if self.command.uid.is_some() || self.command.gid.is_some() {
                // Only root may drop its groups, and only root needs to.
                libc::setgroups(0, ptr::null());
            }
            if let Some(gid) = self.command.gid {
                check(libc::setgid(gid))?;
            }
            if let Some(uid) = self.command.uid {
                check(libc::setuid(uid))?;
            }
            if self.command.dies_with_parent {
                #[cfg(target_os = "linux")]
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                if libc::getppid() != self.parent {
                    return Err(io::Error::from_raw_os_error(libc::ESRCH));
                }
            }
            let mut none = MaybeUninit::uninit();
            libc::sigemptyset(none.as_mut_ptr());
            check(libc::sigprocmask(libc::SIG_SETMASK, none.as_ptr(), ptr::null_mut())).map(drop)
        }
    }

    /// `execvp`'s rules, but with the child's `PATH`.
    unsafe fn exec(&mut self) -> io::Result<Infallible> {
        let mut errno = libc::ENOENT;
        for candidate in self.candidates {
            // SAFETY: both lists end with null, and point to strings that outlive the plan.
            unsafe { libc::execve(candidate.as_ptr(), self.arguments[1..].as_ptr(), self.environment.as_ptr()) };
            match io::Error::last_os_error().raw_os_error().unwrap_or(libc::EINVAL) {
                libc::ENOEXEC if self.arguments.len() > 2 => {
                    self.arguments[1] = candidate.as_ptr();
                    // SAFETY: as above.
                    unsafe { libc::execve(self.arguments[0], self.arguments.as_ptr(), self.environment.as_ptr()) };
                    return Err(io::Error::last_os_error());
                }
                libc::EACCES => errno = libc::EACCES,
                libc::ENOENT | libc::ENOTDIR if self.candidates.len() > 1 => {}
                other => return Err(io::Error::from_raw_os_error(other)),
            }
        }
        Err(io::Error::from_raw_os_error(errno))
    }
}
