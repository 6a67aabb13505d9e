//! Runs `/bin/echo` 400 times, one after another, with a socket pair for each standard stream.

use std::io::Result;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Command;

use rustix::process::{Pid, PidfdFlags, pidfd_open};

use crate::poller::{Poller, READ_SIZE, receive};

const CHILDREN: usize = 400;

/// Gives the number of bytes that the children wrote.
pub fn run() -> Result<usize> {
    let (poller, mut buffer) = (Poller::new()?, vec![0; READ_SIZE]);
    (0..CHILDREN).map(|_| run_one(&poller, &mut buffer)).sum()
}

/// Our end, and the child's.
pub fn socket_pair() -> Result<(OwnedFd, OwnedFd)> {
    UnixStream::pair().map(|(ours, theirs)| (ours.into(), theirs.into()))
}

fn run_one(poller: &Poller, buffer: &mut [u8]) -> Result<usize> {
    const EXIT: usize = 2;
    let ((_input, stdin), (output, stdout), (errors, stderr)) = (socket_pair()?, socket_pair()?, socket_pair()?);
    let mut child = Command::new("/bin/echo").arg("hello").stdin(stdin).stdout(stdout).stderr(stderr).spawn()?;
    let sources = [output, errors, pidfd_open(Pid::from_child(&child), PidfdFlags::empty())?];
    sources.iter().enumerate().try_for_each(|(index, source)| poller.add(source, index))?;

    let (mut open, mut total) = (sources.len(), 0);
    while open > 0 {
        for index in poller.wait()? {
            while let Some(length) = if index == EXIT { Some(0) } else { receive(&sources[index], buffer) } {
                total += length;
                if length == 0 {
                    poller.remove(&sources[index])?;
                    open -= 1;
                    break;
                }
            }
        }
    }
    child.wait().map(|_| total)
}
