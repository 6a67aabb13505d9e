//! The `rondo` command.

use rondo_engine::{Runtime, Setup, v8};
use rondo_library::CoreLibrary;

fn main() {
    rondo_engine::initialize(Setup { library: &CoreLibrary, subsystems: rondo_bindings::SUBSYSTEMS }, &[]);
    Runtime::new(v8::CreateParams::default()).run(|| {
        rondo_reactor::current().run();
        std::process::exit(0)
    })
}
