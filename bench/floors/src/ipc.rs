//! A child echoes 150,000 lines, 100 of them in flight. The lines are neither made as JSON nor parsed.

use std::io::{self, Result, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::process::Command;

use rustix::net::SendFlags;

use crate::poller::{READ_SIZE, receive, send_all};
use crate::spawn::socket_pair;

pub const CHILD: &str = "ipc-child";
const MESSAGES: usize = 150_000;
const IN_FLIGHT: usize = 100;
const MESSAGES_PER_WRITE: usize = 24;

/// Gives the number of messages that came back.
pub fn run() -> Result<usize> {
    let (channel, theirs) = socket_pair()?;
    let mut child = Command::new(std::env::current_exe()?).arg(CHILD).stdin(theirs).spawn()?;
    let mut unsent = 0..MESSAGES;
    let mut send = |count| {
        let mut lines = Vec::new();
        unsent
            .by_ref()
            .take(count)
            .try_for_each(|id| writeln!(lines, r#"{{"id":{id},"kind":"job","tags":["a","b"]}}"#))?;
        send_lines(channel.as_fd(), &lines)
    };
    send(IN_FLIGHT)?;
    let mut received = 0;
    read_each(channel.as_fd(), |bytes| {
        let count = bytes.iter().filter(|byte| **byte == b'\n').count();
        received += count;
        send(count).map(|()| received < MESSAGES)
    })?;
    drop(channel);
    child.wait().map(|_| received)
}

pub fn echo() -> Result<()> {
    let channel = io::stdin();
    read_each(channel.as_fd(), |bytes| send_lines(channel.as_fd(), bytes).map(|()| true))
}

fn send_lines(channel: BorrowedFd, mut lines: &[u8]) -> Result<()> {
    while !lines.is_empty() {
        let length = lines.split_inclusive(|byte| *byte == b'\n').take(MESSAGES_PER_WRITE).map(<[u8]>::len).sum();
        send_all(channel, &lines[..length], SendFlags::empty())?;
        lines = &lines[length..];
    }
    Ok(())
}

/// Passes each read to `wants_more`, until that says no or the channel ends.
fn read_each(channel: BorrowedFd, mut wants_more: impl FnMut(&[u8]) -> Result<bool>) -> Result<()> {
    let mut buffer = vec![0; READ_SIZE];
    loop {
        match receive(channel, &mut buffer) {
            // Rondo too stays awake in a burst.
            None => std::thread::yield_now(),
            Some(length) if length > 0 && wants_more(&buffer[..length])? => {}
            Some(_) => return Ok(()),
        }
    }
}
