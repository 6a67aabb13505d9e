//! The `rondo` command.

// Rust's own start-up reads all of /proc/self/maps, for the sake of a message on stack overflow.
#![cfg_attr(not(test), no_main)]

mod command_line;
mod rest;
mod run;
mod serve;

use rondo_reactor::sys::{memory, process};

#[global_allocator]
static ALLOCATOR: memory::Allocator = memory::Allocator;

#[allow(unsafe_code)]
#[cfg_attr(not(test), unsafe(no_mangle))]
extern "C" fn main() -> ! {
    rondo_bindings::process::started_at();
    process::prepare();
    if let Err(error) = rondo_reactor::try_current() {
        let _ = process::write_standard(true, format!("rondo: cannot start the event loop: {error}\n").as_bytes());
        process::exit(1);
    }
    // Linked as `node`, it takes `serve` for the name of a script, as Node does.
    let is_node = || process::arguments().first().is_some_and(|name| name.rsplit('/').next() == Some("node"));
    match process::arguments().get(1..).unwrap_or_default() {
        [command, arguments @ ..] if command == "serve" && !is_node() => {
            std::process::exit(serve::main(arguments.to_vec()))
        }
        arguments => run::main(arguments),
    }
}
