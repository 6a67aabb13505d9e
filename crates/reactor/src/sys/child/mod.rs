//! Starting, signalling and reaping processes, and passing descriptors to them.

mod capture;
mod descriptors;
mod process;
mod spawn;

pub use capture::{Capture, Captured, Interruption};
pub use descriptors::{
    MAX_DESCRIPTORS, adopt_inherited, duplicate, receive_with_descriptors, send_with_descriptors, set_nonblocking,
    socket_pair, unread_bytes,
};
pub use process::{Exit, Process};
pub use spawn::{Command, Stdio};

use std::io;

fn check(result: libc::c_int) -> io::Result<libc::c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
