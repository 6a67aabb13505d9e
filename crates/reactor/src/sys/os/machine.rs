//! Processors, memory and load. Where /proc is missing, the details that only it has are zero.

use std::fs::read_to_string;

use crate::sys::report::find_in_report;

pub struct Cpu {
    pub model: String,
    pub megahertz: u64,
    /// Milliseconds spent in user, nice, system, idle and interrupt mode.
    pub times: [u64; 5],
}

/// The values of the lines `name: value`.
fn values<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(|line| line.split_once(':')).filter(move |it| it.0.trim() == name).map(|it| it.1.trim())
}

pub fn cpus() -> Vec<Cpu> {
    let [details, usage] = ["/proc/cpuinfo", "/proc/stat"].map(|path| read_to_string(path).unwrap_or_default());
    let mut models = values(&details, "model name");
    let ticks_per_second = rustix::param::clock_ticks_per_second();
    let describe = |line: &str| {
        let (number, counts) = line.strip_prefix("cpu")?.split_once(' ').filter(|it| !it.0.is_empty())?;
        let counts: Vec<u64> = counts.split_whitespace().map_while(|count| count.parse().ok()).collect();
        let speed = read_to_string(format!("/sys/devices/system/cpu/cpu{number}/cpufreq/scaling_cur_freq"));
        Some(Cpu {
            model: models.next().unwrap_or("unknown").into(),
            megahertz: speed.ok().and_then(|kilohertz| kilohertz.trim().parse::<u64>().ok()).unwrap_or(0) / 1000,
            times: [0, 1, 2, 3, 5].map(|column| counts.get(column).map_or(0, |ticks| ticks * 1000 / ticks_per_second)),
        })
    };
    usage.lines().filter_map(describe).collect()
}

fn memory(name: &str, pages: libc::c_int) -> u64 {
    let kilobytes = find_in_report("/proc/meminfo", |report| {
        values(report, name).find_map(|value| value.strip_suffix(" kB")?.parse::<u64>().ok())
    });
    // SAFETY: sysconf has no preconditions.
    let from_pages = || unsafe { libc::sysconf(pages) }.max(0) as u64 * rustix::param::page_size() as u64;
    kilobytes.map_or_else(from_pages, |kilobytes| kilobytes * 1024)
}

pub fn total_memory() -> u64 {
    memory("MemTotal", libc::_SC_PHYS_PAGES)
}

#[cfg(not(target_vendor = "apple"))]
pub fn free_memory() -> u64 {
    memory("MemAvailable", libc::_SC_AVPHYS_PAGES)
}

#[cfg(target_vendor = "apple")]
pub fn free_memory() -> u64 {
    let (mut pages, mut size) = (0u32, size_of::<u32>());
    // SAFETY: `pages` has room for `size` bytes, and nothing is set.
    unsafe {
        libc::sysctlbyname(c"vm.page_free_count".as_ptr(), (&raw mut pages).cast(), &mut size, std::ptr::null_mut(), 0)
    };
    u64::from(pages) * rustix::param::page_size() as u64
}

/// Over 1, 5 and 15 minutes.
pub fn load_averages() -> [f64; 3] {
    let mut loads = [0.0; 3];
    // SAFETY: there is room for three values.
    unsafe { libc::getloadavg(loads.as_mut_ptr(), 3) };
    loads.map(|load| (load * 100.0).round() / 100.0)
}

/// Seconds since the machine, or the container, started.
pub fn uptime() -> f64 {
    let reported = find_in_report("/proc/uptime", |text| text.split(' ').next()?.parse().ok());
    reported.unwrap_or_else(|| rustix::time::clock_gettime(rustix::time::ClockId::Monotonic).tv_sec as f64)
}
