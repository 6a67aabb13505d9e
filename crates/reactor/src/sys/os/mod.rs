//! Facts about the machine, its users and its network interfaces.

mod interfaces;
mod machine;
mod user;

use std::cell::Cell;
use std::io;
use std::time::{Duration, Instant};

pub use interfaces::{Interface, interfaces};
pub use machine::{Cpu, cpus, free_memory, load_averages, total_memory, uptime};
use rustix::process::Pid;
pub use user::{User, current_user};

/// How many threads can run at once, given the affinity mask and the cgroup's CPU quota.
pub fn available_parallelism() -> usize {
    // Finding the quota takes twenty system calls, and a new one binds only from its next period.
    const QUOTA_PERIOD: Duration = Duration::from_millis(100);
    thread_local! {
        static LATEST: Cell<Option<(usize, Option<u32>, Instant)>> = const { Cell::new(None) };
    }
    let allowed = super::cores::count_allowed();
    let recent = LATEST.get().filter(|(_, allowed_then, at)| *allowed_then == allowed && at.elapsed() < QUOTA_PERIOD);
    let ask = || (std::thread::available_parallelism().map_or(1, usize::from), allowed, Instant::now());
    let latest = recent.unwrap_or_else(ask);
    LATEST.set(Some(latest));
    latest.0
}

/// From 0: the system's name, host name, release, version and hardware.
pub fn name(which: usize) -> Option<String> {
    let it = rustix::system::uname();
    [it.sysname(), it.nodename(), it.release(), it.version(), it.machine()]
        .get(which)
        .map(|name| name.to_string_lossy().into())
}

/// 0 is this process.
fn process(pid: i32) -> io::Result<Option<Pid>> {
    if pid < 0 { Err(rustix::io::Errno::SRCH.into()) } else { Ok(Pid::from_raw(pid)) }
}

pub fn priority(pid: i32) -> io::Result<i32> {
    Ok(rustix::process::getpriority_process(process(pid)?)?)
}

pub fn set_priority(pid: i32, priority: i32) -> io::Result<()> {
    Ok(rustix::process::setpriority_process(process(pid)?, priority)?)
}
