//! Calls that the kernel answers from memory or not at all, so that the loop's thread may make them.
//!
//! `None` means that only the blocking call can tell. It is all that other systems, kernels before
//! 5.12 and sandboxes that forbid `openat2` ever give.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod mounts;
#[cfg(not(target_os = "linux"))]
mod portable;
#[cfg(target_os = "linux")]
mod recent;
mod stray_pipe;

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(not(target_os = "linux"))]
pub use portable::*;
pub use stray_pipe::StrayPipe;

/// How far a read got without waiting.
pub enum Progress {
    /// A blocking read would have given the same.
    Complete(usize),
    /// So many bytes were read, and a blocking read must follow.
    Partial(usize),
}
