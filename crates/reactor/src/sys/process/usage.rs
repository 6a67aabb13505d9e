//! Time and memory: what the process has used, and what it may use.

use std::fs;

use rustix::time::{ClockId, clock_gettime};

use crate::sys::report::find_in_report;

/// Seconds and nanoseconds of the monotonic clock.
#[inline]
pub fn monotonic_time() -> (u64, u32) {
    let time = clock_gettime(ClockId::Monotonic);
    (time.tv_sec as u64, time.tv_nsec as u32)
}

/// The fields of `getrusage` in their order, with times in microseconds.
pub fn resources(of_thread: bool) -> [f64; 16] {
    #[cfg(target_os = "linux")]
    let who = if of_thread { libc::RUSAGE_THREAD } else { libc::RUSAGE_SELF };
    #[cfg(not(target_os = "linux"))]
    let (who, _) = (libc::RUSAGE_SELF, of_thread);
    // SAFETY: all zeros is a valid `rusage`.
    let used = unsafe {
        let mut used: libc::rusage = std::mem::zeroed();
        libc::getrusage(who, &mut used);
        used
    };
    let microseconds = |time: libc::timeval| time.tv_sec * 1_000_000 + time.tv_usec as libc::time_t;
    [
        microseconds(used.ru_utime),
        microseconds(used.ru_stime),
        used.ru_maxrss,
        used.ru_ixrss,
        used.ru_idrss,
        used.ru_isrss,
        used.ru_minflt,
        used.ru_majflt,
        used.ru_nswap,
        used.ru_inblock,
        used.ru_oublock,
        used.ru_msgsnd,
        used.ru_msgrcv,
        used.ru_nsignals,
        used.ru_nvcsw,
        used.ru_nivcsw,
    ]
    .map(|field| field as f64)
}

fn page_size() -> u64 {
    rustix::param::page_size() as u64
}

/// Without `/proc`, the peak stands in for the present size.
pub fn resident_memory() -> u64 {
    let pages = find_in_report("/proc/self/statm", |text| text.split(' ').nth(1)?.parse::<u64>().ok());
    pages.map_or_else(|| resources(false)[2] as u64 * 1024, |pages| pages * page_size())
}

pub fn total_memory() -> u64 {
    // SAFETY: it takes a plain number.
    unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) }.max(0) as u64 * page_size()
}

/// A number from the memory controller of the process's control group, in version 2 or else 1.
fn control_group_value(name: &str, old_name: &str) -> Option<u64> {
    let groups = fs::read_to_string("/proc/self/cgroup").ok()?;
    let (root, path, name) = match groups.lines().find_map(|line| line.split_once(":memory:")) {
        Some((_, path)) => ("/sys/fs/cgroup/memory", path, old_name),
        None => ("/sys/fs/cgroup", groups.lines().find_map(|line| line.strip_prefix("0::"))?, name),
    };
    // A container may see only its own group, at the root.
    let text =
        fs::read_to_string(format!("{root}{path}/{name}")).or_else(|_| fs::read_to_string(format!("{root}/{name}")));
    text.ok()?.trim().parse().ok()
}

/// The container's limit, if it has one.
pub fn memory_limit() -> Option<u64> {
    control_group_value("memory.max", "memory.limit_in_bytes").filter(|limit| *limit < total_memory())
}

pub fn available_memory() -> u64 {
    if let Some(limit) = memory_limit() {
        return limit.saturating_sub(control_group_value("memory.current", "memory.usage_in_bytes").unwrap_or(0));
    }
    let kilobytes = find_in_report("/proc/meminfo", |text| {
        text.split_once("MemAvailable:")?.1.split_whitespace().next()?.parse::<u64>().ok()
    });
    kilobytes.map_or_else(|| total_memory().saturating_sub(resident_memory()), |kilobytes| kilobytes * 1024)
}
