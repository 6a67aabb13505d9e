//! Runs a program on the main thread.

use rondo_bindings::performance::{Milestone, reach};
use rondo_bindings::process::{NODE_VERSION, exit, run_until_idle};
use rondo_engine::{Runtime, Setup, v8};
use rondo_library::LIBRARY;
use rondo_options::{Options, Value};
use rondo_reactor::sys::memory::{keep_free_memory, prepare_heap};
use rondo_reactor::sys::os::available_parallelism;
use rondo_reactor::sys::process::{self, usage, write_standard};

use crate::{command_line, rest};

const INVALID_ARGUMENT: i32 = 9;
/// What V8 allocates for the smallest program.
const START_UP_HEAP: usize = 1 << 20;
const POOL_SIZE: &str = "--v8-pool-size";

pub fn main(arguments: &[String]) -> ! {
    reach(Milestone::ProcessStart);
    let launch = command_line::read(arguments).unwrap_or_else(|mistake| refuse(&[mistake]));
    let options = &launch.options;
    if options.is_on("--version") {
        answer(&format!("v{NODE_VERSION}\n"));
    }
    if options.is_on("--help") {
        answer(&rondo_options::help());
    }
    if let Some(title) = options.text("--title") {
        process::set_title(title);
    }
    let memory = usage::memory_limit().unwrap_or_else(usage::total_memory);
    let flags = engine_flags(options, memory).unwrap_or_else(|mistake| refuse(&[mistake]));
    let setup =
        Setup { library: &LIBRARY, subsystems: [rondo_bindings::SUBSYSTEMS, &[rondo_napi::SUBSYSTEM]].concat().leak() };
    keep_free_memory();
    prepare_heap(START_UP_HEAP);
    reach(Milestone::EngineStart);
    if let Err(unknown) = rondo_engine::initialize_with(setup, &flags, background_threads(options)) {
        refuse(&unknown.iter().map(|flag| format!("bad option: {flag}")).collect::<Vec<_>>());
    }
    launch.make_current();
    reach(Milestone::Environment);
    let mut runtime = Runtime::new(v8::CreateParams::default().heap_limits_from_system_memory(memory, 0));
    rest::watch(runtime.isolate());
    runtime.run(|| {
        run_until_idle();
        // The library exits by itself, unless a script has taken away its means.
        exit(0)
    })
}

/// Unless a number is given, threads beyond the spare cores would only take turns with the program.
fn background_threads(options: &Options) -> u32 {
    let wanted = if let Some(Value::Number(threads)) = options.get(POOL_SIZE) { threads as u32 } else { 0 };
    let is_given = options.given().any(|name| name == POOL_SIZE);
    if is_given { wanted } else { wanted.min(available_parallelism() as u32 - 1).max(1) }
}

fn engine_flags(options: &Options, memory: u64) -> Result<Vec<String>, String> {
    let mut flags = options.engine_flags.clone();
    if let Some(text) = options.text("--max-old-space-size-percentage") {
        let share = text.parse::<f64>().ok().filter(|share| *share > 0.0 && *share <= 100.0).ok_or_else(|| {
            format!("--max-old-space-size-percentage must be greater than 0 and up to 100. Got: {text}")
        })?;
        flags.push(format!("--max-old-space-size={}", ((memory >> 20) as f64 * share / 100.0) as u64));
    }
    flags.extend(options.is_on("--v8-options").then(|| "--help".into()));
    Ok(flags)
}

fn answer(text: &str) -> ! {
    exit(write_standard(false, text.as_bytes()).is_err().into())
}

fn refuse(mistakes: &[String]) -> ! {
    let program = process::arguments().first().map_or("rondo", String::as_str);
    let text: String = mistakes.iter().map(|mistake| format!("{program}: {mistake}\n")).collect();
    let _ = write_standard(true, text.as_bytes());
    exit(INVALID_ARGUMENT)
}
