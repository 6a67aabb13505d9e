//! The stack, read without making an error and so without running `Error.prepareStackTrace`.

use rondo_engine::{Scope, binding, v8};

type Text<'s> = Option<v8::Local<'s, v8::String>>;

fn frames<'s>(scope: &Scope<'s, '_>, count: usize) -> Vec<v8::Local<'s, v8::StackFrame>> {
    let Some(trace) = v8::StackTrace::current_stack_trace(scope, count) else { return Vec::new() };
    (0..trace.get_frame_count()).filter_map(|index| trace.get_frame(scope, index)).collect()
}

/// Function name, script id, script name, line and column of up to `count` frames, innermost first.
#[binding]
pub fn call_sites<'s>(scope: &mut Scope<'s, '_>, count: u16) -> Vec<(Text<'s>, usize, Text<'s>, usize, usize)> {
    let describe = |frame: v8::Local<'s, v8::StackFrame>| {
        let (function, script) = (frame.get_function_name(scope), frame.get_script_name(scope));
        (function, frame.get_script_id(), script, frame.get_line_number(), frame.get_column())
    };
    frames(scope, count.into()).into_iter().map(describe).collect()
}

/// The whole source of the script that runs `depth` frames out.
#[binding]
pub fn caller_source<'s>(scope: &mut Scope<'s, '_>, depth: u16) -> Text<'s> {
    frames(scope, usize::from(depth) + 1).get(usize::from(depth))?.get_script_source(scope)
}
