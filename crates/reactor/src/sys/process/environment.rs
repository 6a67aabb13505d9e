//! The process's environment variables.

use std::ffi::OsStr;

/// The C library refuses these names, and ends a value at a NUL.
fn is_valid(name: &str) -> bool {
    !name.is_empty() && !name.contains(['=', '\0'])
}

fn lossy(text: &OsStr) -> String {
    text.to_string_lossy().into_owned()
}

pub fn get(name: &str) -> Option<String> {
    is_valid(name).then(|| std::env::var_os(name))?.map(|value| value.into_string().unwrap_or_else(|raw| lossy(&raw)))
}

pub fn all() -> Vec<(String, String)> {
    std::env::vars_os().map(|(name, value)| (lossy(&name), lossy(&value))).collect()
}

/// `None` removes the variable.
pub fn set(name: &str, value: Option<&str>) {
    unsafe extern "C" {
        fn tzset();
    }
    if !is_valid(name) {
        return;
    }
    // SAFETY: Rust's readers take a lock. C code on another thread can race with this, as it can in Node.
    unsafe {
        match value {
            Some(value) => std::env::set_var(name, value.split('\0').next().unwrap_or_default()),
            None => std::env::remove_var(name),
        }
        if name == "TZ" {
            tzset();
        }
    }
}
