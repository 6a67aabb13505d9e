//! The process's environment variables.

use std::ffi::{OsStr, c_char};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

/// Counts Rondo's own changes, each once it is made.
static CHANGES: AtomicU64 = AtomicU64::new(0);
/// Held while the list of variables changes or is walked.
static LIST: Mutex<()> = Mutex::new(());
static HAS_FOREIGN_CODE: AtomicBool = AtomicBool::new(false);

/// Call this before loading a library that could change the variables by itself.
pub fn expect_foreign_changes() {
    HAS_FOREIGN_CODE.store(true, Ordering::Release);
}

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

/// Differs after a change. One by an addon shows in the addresses of the values.
pub fn fingerprint() -> (u64, u64) {
    unsafe extern "C" {
        static environ: *const *const c_char;
    }
    let changes = CHANGES.load(Ordering::Acquire);
    if !HAS_FOREIGN_CODE.load(Ordering::Acquire) {
        return (changes, 0);
    }
    let _list = LIST.lock().unwrap_or_else(PoisonError::into_inner);
    let mut sum = 0u64;
    // SAFETY: the list is null or ends with a null pointer. No string is read.
    unsafe {
        let mut entry = environ;
        while !entry.is_null() && !(*entry).is_null() {
            sum = sum.rotate_left(7).wrapping_add((*entry).addr() as u64);
            entry = entry.add(1);
        }
    }
    (changes, sum)
}

/// `None` removes the variable.
pub fn set(name: &str, value: Option<&str>) {
    unsafe extern "C" {
        fn tzset();
    }
    if !is_valid(name) {
        return;
    }
    let _list = LIST.lock().unwrap_or_else(PoisonError::into_inner);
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
    CHANGES.fetch_add(1, Ordering::Release);
}
