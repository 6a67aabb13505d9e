//! `rondo serve`: runs a server on every core, and keeps it running. This process starts no isolate.

mod metrics;
mod options;
mod rollout;
mod supervisor;
mod watch;
mod worker;

use std::io::{self, Write};

use options::{HELP, Options};

/// Node's exit code for a bad command line.
const INVALID_ARGUMENT: i32 = 9;

pub fn main(arguments: Vec<String>) -> i32 {
    match Options::parse(arguments) {
        Ok(Some(options)) => supervisor::run(options).unwrap_or_else(|error| {
            log(&error.to_string());
            1
        }),
        Ok(None) => i32::from(io::stdout().write_all(HELP.as_bytes()).is_err()),
        Err(complaint) => {
            log(&complaint);
            INVALID_ARGUMENT
        }
    }
}

/// A closed stderr must not bring the workers down.
fn log(text: &str) {
    let _ = io::stderr().write_all(format!("rondo serve: {text}\n").as_bytes());
}
