//! Running a child to its end while this thread blocks, feeding and collecting its pipes.

use std::io;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::net::{RecvFlags, SendFlags, Shutdown, recv, send, shutdown};

use super::{Command, Exit};

pub struct Capture<'a> {
    /// What to write to each pipe before closing it for writing.
    pub inputs: &'a [&'a [u8]],
    pub timeout: Option<Duration>,
    /// The most bytes to collect from all pipes together.
    pub max_output: usize,
    /// Sent when either limit is passed.
    pub kill_signal: i32,
}

#[derive(Debug)]
pub enum Interruption {
    TimedOut,
    TooMuchOutput,
    Failed(io::Error),
}

pub struct Captured {
    pub pid: u32,
    pub exit: Exit,
    /// `None` where the child had no pipe.
    pub outputs: Vec<Option<Vec<u8>>>,
    pub interruption: Option<Interruption>,
}

struct Pipe<'a> {
    number: usize,
    fd: OwnedFd,
    unsent: &'a [u8],
}

impl Command {
    pub fn capture(&self, capture: &Capture) -> io::Result<Captured> {
        let (child, ends) = self.spawn()?;
        let mut outputs: Vec<_> = ends.iter().map(|end| end.as_ref().map(|_| Vec::new())).collect();
        let pipes = (ends.into_iter().enumerate())
            .filter_map(|(number, end)| {
                Some(Pipe { number, fd: end?, unsent: capture.inputs.get(number).unwrap_or(&&[][..]) })
            })
            .collect();
        let exchanged = child.exit_notice().map_err(Interruption::Failed).and_then(|notice| {
            exchange(pipes, notice, &mut outputs, capture, || {
                // An invalid signal must not leave this thread waiting for ever.
                let _ = child.kill(capture.kill_signal).or_else(|_| child.kill(libc::SIGKILL));
            })
        });
        if let Err(Interruption::Failed(_)) = exchanged {
            let _ = child.kill(libc::SIGKILL);
        }
        Ok(Captured { pid: child.id(), exit: child.wait(), outputs, interruption: exchanged.err() })
    }
}

/// Ends when the child has exited and its pipes have closed. `kill` runs before the pipes close, so
/// that the child ends by that signal and not by a failed write.
fn exchange(
    mut pipes: Vec<Pipe>,
    notice: OwnedFd,
    outputs: &mut [Option<Vec<u8>>],
    capture: &Capture,
    kill: impl FnOnce(),
) -> Result<(), Interruption> {
    let deadline = capture.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    let mut notice = Some(notice);
    let mut collected = 0;
    let mut buffer = [MaybeUninit::uninit(); 64 * 1024];
    pipes.iter().filter(|pipe| pipe.unsent.is_empty()).for_each(|pipe| _ = shutdown(&pipe.fd, Shutdown::Write));
    while notice.is_some() || !pipes.is_empty() {
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        if collected > capture.max_output || left == Some(Duration::ZERO) {
            kill();
            return Err(if collected > capture.max_output {
                Interruption::TooMuchOutput
            } else {
                Interruption::TimedOut
            });
        }
        let wanted = |pipe: &Pipe| if pipe.unsent.is_empty() { PollFlags::IN } else { PollFlags::IN | PollFlags::OUT };
        let mut watched: Vec<_> = pipes.iter().map(|pipe| PollFd::new(&pipe.fd, wanted(pipe))).collect();
        watched.extend(notice.iter().map(|notice| PollFd::new(notice, PollFlags::IN)));
        match poll(&mut watched, left.and_then(|left| Timespec::try_from(left).ok()).as_ref()) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(errno) => return Err(Interruption::Failed(errno.into())),
        }
        let mut ready = watched.iter().map(|fd| !fd.revents().is_empty()).collect::<Vec<_>>().into_iter();
        pipes.retain_mut(|pipe| {
            if ready.next() != Some(true) {
                return true;
            }
            pipe.feed();
            match recv(&pipe.fd, &mut buffer, RecvFlags::DONTWAIT) {
                Ok(((bytes, _), length)) if length > 0 => {
                    collected += length;
                    outputs[pipe.number].get_or_insert_default().extend_from_slice(bytes);
                    true
                }
                Err(Errno::AGAIN | Errno::INTR) => true,
                // A child may close its output and go on reading.
                _ => !pipe.unsent.is_empty(),
            }
        });
        notice.take_if(|_| ready.next() == Some(true));
    }
    if collected > capture.max_output { Err(Interruption::TooMuchOutput) } else { Ok(()) }
}

impl Pipe<'_> {
    fn feed(&mut self) {
        if self.unsent.is_empty() {
            return;
        }
        self.unsent = match send(&self.fd, self.unsent, SendFlags::DONTWAIT) {
            Ok(sent) => &self.unsent[sent..],
            Err(Errno::AGAIN | Errno::INTR) => return,
            // The child has stopped reading, which is its right.
            Err(_) => &[],
        };
        if self.unsent.is_empty() {
            let _ = shutdown(&self.fd, Shutdown::Write);
        }
    }
}
