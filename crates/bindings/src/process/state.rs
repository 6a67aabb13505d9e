//! What the process can learn and change about itself.

use rondo_engine::{Error, ErrorClass, Result, Scope, binding};
use rondo_reactor::sys::process::{self as sys, usage};

use super::started_at;

#[binding]
pub fn cwd() -> Result<String> {
    std::env::current_dir()
        .map(|path| path.to_string_lossy().into_owned())
        .map_err(|error| Error::system(error, "uv_cwd"))
}

#[binding]
pub fn chdir(path: &str) -> Result {
    std::env::set_current_dir(path)
        .map_err(|error| Error::system(error, "chdir").with_path(cwd().unwrap_or_default()).with_dest(path))
}

#[binding]
pub fn umask(mask: Option<u32>) -> u32 {
    sys::umask(mask)
}

#[binding]
pub fn title() -> String {
    sys::title()
}

#[binding]
pub fn set_title(title: &str) {
    sys::set_title(title);
}

#[binding]
pub fn parent_id() -> u32 {
    sys::parent_id()
}

#[binding(fast)]
pub fn uptime() -> f64 {
    started_at().elapsed().as_secs_f64()
}

/// Writes the clock's seconds, its nanoseconds, and both together as nanoseconds.
#[binding(fast)]
pub fn hrtime(out: &mut [u64]) -> Result {
    let (seconds, nanoseconds) = usage::monotonic_time();
    let [whole, fraction, total] = out else {
        return Err(Error::plain(ErrorClass::TypeError, "Three slots are needed"));
    };
    (*whole, *fraction) = ((seconds as f64).to_bits(), f64::from(nanoseconds).to_bits());
    *total = seconds * 1_000_000_000 + u64::from(nanoseconds);
    Ok(())
}

#[binding]
pub fn resource_usage(of_thread: bool) -> Vec<f64> {
    usage::resources(of_thread).to_vec()
}

#[binding]
pub fn resident_memory() -> u64 {
    usage::resident_memory()
}

#[binding]
pub fn constrained_memory() -> u64 {
    usage::memory_limit().unwrap_or(0)
}

#[binding]
pub fn available_memory() -> u64 {
    usage::available_memory()
}

#[binding]
pub fn heap_usage(scope: &mut Scope) -> (usize, usize, usize) {
    let heap = scope.get_heap_statistics();
    (heap.total_heap_size(), heap.used_heap_size(), heap.external_memory())
}
