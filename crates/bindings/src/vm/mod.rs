//! Contexts and scripts for `node:vm`. A context is known to JavaScript by its global object.

mod context;
mod script;
mod watchdog;

use rondo_engine::{Subsystem, subsystem};

pub const SUBSYSTEM: Subsystem = subsystem!(
    "vm",
    [
        context::create_context,
        context::format_stacks_with,
        context::heap_in_use,
        script::compile_function,
        script::compile_script,
        script::evaluate_module,
        script::function_cache,
        script::module_cache,
        script::run_script,
        script::script_cache,
    ]
);
