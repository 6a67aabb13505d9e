//! The process itself: its arguments, its output of last resort and its end.

use std::io::Write;

use rondo_engine::{Error, Result, Subsystem, binding, subsystem};

pub const SUBSYSTEM: Subsystem = subsystem!("process", [arguments, write_error, exit, read_text]);

#[binding]
fn arguments() -> Vec<String> {
    std::env::args_os().map(|argument| argument.to_string_lossy().into_owned()).collect()
}

#[binding(fast)]
fn write_error(text: &str) -> Result {
    std::io::stderr().write_all(text.as_bytes()).map_err(|error| Error::system(error, "write"))
}

#[binding]
fn exit(code: i32) {
    std::process::exit(code)
}

#[binding]
fn read_text(path: &str) -> Result<String> {
    std::fs::read_to_string(path).map_err(|error| Error::system(error, "open").with_path(path))
}
