//! Child processes on the loop, and the message channels to them.

mod channel;
mod framing;
mod outbox;
mod watch;

pub use channel::{Channel, ChannelHandler};
pub use framing::Framing;
pub use watch::Child;

pub use crate::sys::child::{Command, Exit, Stdio};
