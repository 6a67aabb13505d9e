//! Facts about the machine.

use std::net::IpAddr;

use rondo_engine::{Error, Result, Subsystem, binding, subsystem};
use rondo_reactor::sys::os as sys;

pub const SUBSYSTEM: Subsystem = subsystem!(
    "os",
    [
        available_parallelism,
        cpus,
        free_memory,
        interfaces,
        load_averages,
        name,
        priority,
        set_priority,
        total_memory,
        uptime,
        user
    ]
);

#[binding]
fn available_parallelism() -> usize {
    sys::available_parallelism()
}

#[binding]
fn cpus() -> Vec<(String, u64, Vec<u64>)> {
    sys::cpus().into_iter().map(|cpu| (cpu.model, cpu.megahertz, cpu.times.into())).collect()
}

#[binding]
fn free_memory() -> u64 {
    sys::free_memory()
}

#[binding]
fn total_memory() -> u64 {
    sys::total_memory()
}

#[binding]
fn load_averages() -> Vec<f64> {
    sys::load_averages().into()
}

#[binding]
fn uptime() -> f64 {
    sys::uptime()
}

#[binding]
fn name(which: usize) -> Option<String> {
    sys::name(which)
}

#[binding]
fn priority(pid: i32) -> Result<i32> {
    sys::priority(pid).map_err(|error| Error::system(error, "uv_os_getpriority"))
}

#[binding]
fn set_priority(pid: i32, priority: i32) -> Result {
    sys::set_priority(pid, priority).map_err(|error| Error::system(error, "uv_os_setpriority"))
}

type User = (u32, u32, Vec<u8>, Vec<u8>, Option<Vec<u8>>);

#[binding]
fn user() -> Result<User> {
    let user = sys::current_user().map_err(|error| Error::system(error, "uv_os_get_passwd"))?;
    Ok((user.id, user.group, user.name, user.home, user.shell))
}

type Interface = (String, String, String, u32, String, bool, Option<u32>);

#[binding]
fn interfaces() -> Result<Vec<Interface>> {
    let describe = |it: sys::Interface| {
        let prefix = match it.netmask {
            IpAddr::V4(mask) => mask.to_bits().count_ones(),
            IpAddr::V6(mask) => mask.to_bits().count_ones(),
        };
        let hardware = it.hardware_address.map(|byte| format!("{byte:02x}")).join(":");
        let scope = it.address.is_ipv6().then_some(it.scope);
        (it.name, it.address.to_string(), it.netmask.to_string(), prefix, hardware, it.is_loopback, scope)
    };
    let found = sys::interfaces().map_err(|error| Error::system(error, "uv_interface_addresses"))?;
    Ok(found.into_iter().map(describe).collect())
}
