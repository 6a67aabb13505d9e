//! The `rondo` command.

mod command_line;
mod run;

use rondo_reactor::sys::process;

fn main() {
    rondo_bindings::process::started_at();
    process::prepare();
    run::main(process::arguments().get(1..).unwrap_or_default())
}
