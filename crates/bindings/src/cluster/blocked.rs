//! Logs the JavaScript stack that holds up a worker's loop.

#![allow(unsafe_code)]

use std::cell::OnceCell;
use std::ffi::c_void;
use std::fmt::Write as _;
use std::io::Write as _;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;
use std::{io, process, ptr, thread};

use rondo_engine::{Error, Result, Scope, binding};

const CHECKS_PER_THRESHOLD: u32 = 4;
const FRAMES: usize = 16;

static BEATS: AtomicU64 = AtomicU64::new(0);
static WANTS_STACK: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// V8 shows only the frames of the context that asks.
    static CONTEXT: OnceCell<v8::Global<v8::Context>> = const { OnceCell::new() };
}

/// Unlike `eprintln!`, this survives a closed stderr and keeps the lines together.
fn log(text: &str) {
    let _ = io::stderr().write_all(format!("rondo serve: worker {} {text}\n", process::id()).as_bytes());
}

#[binding(fast)]
pub fn beat() {
    BEATS.fetch_add(1, Relaxed);
    WANTS_STACK.store(false, Relaxed);
}

/// Starts a thread that speaks up, once for each stall, when `beat` is `threshold` ms overdue.
#[binding]
pub fn watch_for_blocking(scope: &mut Scope, threshold: u64, beat_interval: u64) -> Result {
    CONTEXT.with(|context| _ = context.set(v8::Global::new(scope, scope.get_current_context())));
    let isolate = scope.thread_safe_handle();
    let pause = Duration::from_millis(threshold + beat_interval) / CHECKS_PER_THRESHOLD;
    let watch = move || {
        let (mut beats, mut quiet_checks) = (0, 0);
        loop {
            thread::sleep(pause);
            let before = std::mem::replace(&mut beats, BEATS.load(Relaxed));
            quiet_checks = if beats == before { quiet_checks + 1 } else { 0 };
            if quiet_checks == CHECKS_PER_THRESHOLD {
                // Said at once: the stack cannot be had until a blocking native call returns.
                log(&format!("has been blocked for over {threshold} ms"));
                WANTS_STACK.store(true, Relaxed);
                isolate.request_interrupt(log_stack, ptr::null_mut());
            }
        }
    };
    let spawned = thread::Builder::new().name("rondo-watchdog".into()).spawn(watch);
    spawned.map(drop).map_err(|error| Error::system(error, "pthread_create"))
}

unsafe extern "C" fn log_stack(isolate: v8::UnsafeRawIsolatePtr, _: *mut c_void) {
    if !WANTS_STACK.swap(false, Relaxed) {
        return;
    }
    // SAFETY: V8 calls this on the isolate's own thread, while it runs JavaScript.
    let mut isolate = unsafe { v8::Isolate::from_raw_isolate_ptr(isolate) };
    v8::scope!(scope, &mut isolate);
    let Some(context) = CONTEXT.with(|context| Some(v8::Local::new(scope, context.get()?))) else { return };
    let scope = &mut v8::ContextScope::new(scope, context);
    let Some(stack) = v8::StackTrace::current_stack_trace(scope, FRAMES) else { return };
    let text = |string: Option<v8::Local<v8::String>>| {
        string.map(|string| string.to_rust_string_lossy(scope)).filter(|text| !text.is_empty())
    };
    let mut report = String::from("is blocked");
    for frame in (0..stack.get_frame_count()).filter_map(|index| stack.get_frame(scope, index)) {
        let name = text(frame.get_function_name(scope)).unwrap_or_else(|| "<anonymous>".into());
        let file = text(frame.get_script_name(scope)).unwrap_or_default();
        let _ = write!(report, "\n    at {name} ({file}:{}:{})", frame.get_line_number(), frame.get_column());
    }
    log(&report);
}
