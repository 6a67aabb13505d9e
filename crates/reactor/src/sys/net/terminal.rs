//! Terminal modes and sizes, and putting the standard descriptors back as they were found.

use std::io;
use std::os::fd::{AsRawFd, RawFd};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use rustix::fs::OFlags;
use rustix::termios::{self, ControlModes, InputModes, LocalModes, OptionalActions, SpecialCodeIndex, Termios};

use super::{Descriptor, Kind};

/// The terminals that are in raw mode, each with its settings from before.
static COOKED: Mutex<Vec<(RawFd, Termios)>> = Mutex::new(Vec::new());
static WAS_BLOCKING: [AtomicBool; 3] = [const { AtomicBool::new(false) }; 3];

pub(super) fn remember_blocking(fd: RawFd) {
    if let Some(flag) = WAS_BLOCKING.get(fd as usize) {
        flag.store(true, Ordering::Relaxed);
    }
}

/// Columns and rows.
pub fn window_size(terminal: &Descriptor) -> io::Result<(u16, u16)> {
    let size = termios::tcgetwinsize(terminal)?;
    Ok((size.ws_col, size.ws_row))
}

/// In raw mode each key arrives at once, unechoed, and raises no signal. Output still turns `\n` into `\r\n`.
pub fn set_raw_mode(terminal: &Descriptor, raw: bool) -> io::Result<()> {
    let mut cooked = COOKED.lock().unwrap_or_else(PoisonError::into_inner);
    match (cooked.iter().position(|(fd, _)| *fd == terminal.as_raw_fd()), raw) {
        (None, true) => {
            let before = termios::tcgetattr(terminal)?;
            let mut mode = before.clone();
            mode.input_modes -= InputModes::BRKINT | InputModes::ICRNL | InputModes::INPCK;
            mode.input_modes -= InputModes::ISTRIP | InputModes::IXON;
            mode.output_modes |= termios::OutputModes::ONLCR;
            mode.control_modes |= ControlModes::CS8;
            mode.local_modes -= LocalModes::ECHO | LocalModes::ICANON | LocalModes::IEXTEN | LocalModes::ISIG;
            mode.special_codes[SpecialCodeIndex::VMIN] = 1;
            mode.special_codes[SpecialCodeIndex::VTIME] = 0;
            termios::tcsetattr(terminal, OptionalActions::Drain, &mode)?;
            cooked.push((terminal.as_raw_fd(), before));
        }
        (Some(index), false) => termios::tcsetattr(terminal, OptionalActions::Drain, &cooked.swap_remove(index).1)?,
        _ => {}
    }
    Ok(())
}

/// Leaves raw mode and clears any `O_NONBLOCK` set here. Call it before the process ends; it neither
/// waits nor allocates, so a signal handler may too.
pub fn restore() {
    for (fd, was_blocking) in (0..).zip(&WAS_BLOCKING) {
        let standard = Descriptor::borrow(fd, Kind::Unknown);
        if was_blocking.swap(false, Ordering::Relaxed)
            && let Ok(flags) = rustix::fs::fcntl_getfl(&standard)
        {
            let _ = rustix::fs::fcntl_setfl(&standard, flags - OFlags::NONBLOCK);
        }
    }
    let Ok(cooked) = COOKED.try_lock() else { return };
    for (fd, mode) in cooked.iter().rev() {
        let terminal = Descriptor::borrow(*fd, Kind::Terminal);
        // A background process would be stopped by SIGTTOU, and the terminal is no longer its to set.
        if !termios::tcgetpgrp(&terminal).is_ok_and(|group| group != rustix::process::getpgrp()) {
            let _ = termios::tcsetattr(&terminal, OptionalActions::Now, mode);
        }
    }
}
