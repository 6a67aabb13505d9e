//! The floor under start-up: V8 with none of Rondo, printing a line. `empty_isolate N` also starts N copies of
//! itself, as a cluster does.

use std::process::Command;
use std::{env, io};

use rondo_engine::v8;

fn main() -> io::Result<()> {
    v8::V8::set_flags_from_string("--rehash-snapshot");
    v8::V8::initialize_platform(v8::new_default_platform(0, false).make_shared());
    v8::V8::initialize();
    let isolate = &mut v8::Isolate::new(v8::CreateParams::default());
    v8::scope!(scope, isolate);
    let context = v8::Context::new(scope, v8::ContextOptions::default());
    let scope = &mut v8::ContextScope::new(scope, context);
    let line = v8::String::new(scope, "'hello'").and_then(|text| v8::Script::compile(scope, text, None)?.run(scope));
    println!("{}", line.ok_or(io::ErrorKind::Other)?.to_rust_string_lossy(scope));

    let copies = env::args().nth(1).map_or(Ok(0), |count| count.parse()).map_err(io::Error::other)?;
    let start = |_| Command::new(env::current_exe()?).spawn();
    for mut copy in (0..copies).map(start).collect::<io::Result<Vec<_>>>()? {
        copy.wait()?;
    }
    std::process::exit(0)
}
