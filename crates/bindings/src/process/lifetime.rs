//! The ways in which a thread or the process ends.

use std::cell::RefCell;
use std::ffi::CString;

use rondo_engine::{Error, Hook, Result, Scope, binding, enter, is_running, v8};
use rondo_reactor::KeepAlive;
use rondo_reactor::net::settle_writes;
use rondo_reactor::sys::net::terminal;
use rondo_reactor::sys::process as sys;

use crate::performance::{Milestone, reach};

static ON_IDLE: Hook = Hook::new();
static ON_END: Hook = Hook::new();

thread_local! {
    static FLUSHERS: RefCell<Vec<fn()>> = const { RefCell::new(Vec::new()) };
    static EXIT_HOOKS: RefCell<Vec<Box<dyn FnOnce()>>> = const { RefCell::new(Vec::new()) };
}

/// Runs `flusher` whenever this thread is about to do what may end it or hold it up: exit, kill, abort, execve, or
/// wait for a child.
pub fn on_flush(flusher: fn()) {
    FLUSHERS.with_borrow_mut(|flushers| flushers.push(flusher));
}

/// Lets out all that this thread has held back.
pub fn flush() {
    rondo_reactor::flush_held();
    FLUSHERS.with_borrow(Vec::clone).into_iter().for_each(|flusher| flusher());
    settle_writes();
}

/// Runs `hook` when this thread's program has ended, the latest first. It cannot call JavaScript.
pub fn at_exit(hook: impl FnOnce() + 'static) {
    EXIT_HOOKS.with_borrow_mut(|hooks| hooks.push(Box::new(hook)));
}

pub fn run_exit_hooks() {
    flush();
    while let Some(hook) = EXIT_HOOKS.with_borrow_mut(Vec::pop) {
        hook();
    }
    settle_writes();
}

pub fn exit(code: i32) -> ! {
    run_exit_hooks();
    terminal::restore();
    sys::exit(code)
}

/// Turns the loop until even `beforeExit` gives it no more work, and then lets the library exit.
pub fn run_until_idle() {
    let reactor = rondo_reactor::current();
    reach(Milestone::LoopStart);
    while is_running() {
        reactor.run();
        if rondo_engine::run_posted_tasks() {
            continue;
        }
        if enter(|scope| Ok(scope.has_pending_background_tasks())) == Some(true) {
            // V8 is compiling WebAssembly, and will wake the loop with the result.
            let _hold = KeepAlive::held();
            reactor.turn();
            continue;
        }
        enter(|scope| ON_IDLE.call(scope, ()).map(drop));
        if !reactor.is_alive() {
            break;
        }
    }
    reach(Milestone::LoopExit);
    // Promises that `exit` listeners settle still run, as the door closes.
    enter(|scope| ON_END.call(scope, (false,)).map(drop));
    enter(|scope| ON_END.call(scope, (true,)).map(drop));
}

#[binding]
pub fn connect_lifetime(scope: &mut Scope, on_idle: v8::Local<v8::Function>, on_end: v8::Local<v8::Function>) {
    ON_IDLE.set(scope, on_idle);
    ON_END.set(scope, on_end);
}

#[binding]
pub fn exit_thread(code: i32) {
    if !crate::worker::stop_current_worker(code) {
        exit(code)
    }
}

#[binding]
pub fn abort() {
    run_exit_hooks();
    terminal::restore();
    std::process::abort()
}

/// Returns 0 or an error's number.
#[binding]
pub fn kill(pid: i32, signal: i32) -> i32 {
    flush();
    sys::kill(pid, signal).map_or_else(|error| Error::errno(&error), |()| 0)
}

#[binding]
pub fn execve(path: &str, arguments: Vec<String>, variables: Vec<String>) -> Result {
    let convert = |text: String| CString::new(text).map_err(|_| Error::wrong_type("a string without null bytes"));
    let convert_all = |list: Vec<String>| list.into_iter().map(convert).collect::<Result<Vec<_>>>();
    flush();
    terminal::restore();
    let error = sys::execute(&convert(path.into())?, &convert_all(arguments)?, &convert_all(variables)?);
    Err(Error::system(error, "execve").with_path(path))
}

/// Returns 0 or an error's number.
#[binding]
pub fn write_standard(fd: i32, text: &str) -> i32 {
    sys::write_standard(fd == 2, text.as_bytes()).map_or_else(|error| Error::errno(&error), |()| 0)
}
