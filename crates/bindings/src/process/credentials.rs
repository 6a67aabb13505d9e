//! Users and groups.

use rondo_engine::{Error, Result, binding};
use rondo_reactor::sys::process::credentials::{self as sys, Credential};

fn named(name: &str) -> Result<(Credential, &'static str)> {
    match name {
        "uid" => Ok((Credential::User, "setuid")),
        "euid" => Ok((Credential::EffectiveUser, "seteuid")),
        "gid" => Ok((Credential::Group, "setgid")),
        "egid" => Ok((Credential::EffectiveGroup, "setegid")),
        _ => Err(Error::wrong_type("the name of a credential")),
    }
}

#[binding]
pub fn credential(name: &str) -> Result<u32> {
    Ok(named(name)?.0.get())
}

#[binding]
pub fn set_credential(name: &str, id: u32) -> Result {
    let (credential, syscall) = named(name)?;
    credential.set(id).map_err(|error| Error::system(error, syscall))
}

#[binding]
pub fn groups() -> Result<Vec<u32>> {
    sys::groups().map_err(|error| Error::system(error, "getgroups"))
}

#[binding]
pub fn set_groups(groups: &mut [u32]) -> Result {
    sys::set_groups(groups).map_err(|error| Error::system(error, "setgroups"))
}

#[binding]
pub fn init_groups(user: &str, extra_group: u32) -> Result {
    sys::init_groups(user, extra_group).map_err(|error| Error::system(error, "initgroups"))
}

#[binding]
pub fn user_id(name: &str) -> Option<u32> {
    sys::user_id(name)
}

#[binding]
pub fn group_id(name: &str) -> Option<u32> {
    sys::group_id(name)
}

#[binding]
pub fn user_name(id: u32) -> Option<String> {
    sys::user_name(id)
}
