//! Child processes.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;
use std::time::Duration;

use rondo_engine::{Callback, Error, FromJs, Result, Scope, Subsystem, Value, binding, enter, subsystem};
use rondo_reactor::child::{Child, Command, Exit, Stdio};
use rondo_reactor::sys::child::{Capture, Interruption};
use rustc_hash::FxHashMap;

pub const SUBSYSTEM: Subsystem = subsystem!("child", [spawn, kill, set_referenced, run]);

const IGNORE: i32 = -1;
const PIPE: i32 = -2;

thread_local! {
    /// By pid, which no other process can have until the child is reaped and leaves this map.
    static CHILDREN: RefCell<FxHashMap<u32, Rc<Child>>> = RefCell::default();
}

/// The `Launch` array of `lib/bindings/child.d.ts`.
struct Launch(Command);

impl<'s> FromJs<'s, '_> for Launch {
    type Storage = ();

    fn from_js(scope: &mut Scope<'s, '_>, value: Value<'s>, _: &mut ()) -> Result<Self> {
        let Ok([program, arguments, environment, folder, stdio, uid, gid, detached]) =
            <[Value; 8]>::try_from(Vec::<Value>::from_js(scope, value, &mut ())?)
        else {
            return Err(Error::wrong_type("a description of a command"));
        };
        let stdio = Vec::<i32>::from_js(scope, stdio, &mut ())?.into_iter().map(|number| match number {
            IGNORE => Stdio::Ignore,
            PIPE => Stdio::Pipe,
            fd => Stdio::Inherit(fd),
        });
        Ok(Self(Command {
            program: FromJs::from_js(scope, program, &mut ())?,
            arguments: FromJs::from_js(scope, arguments, &mut ())?,
            environment: FromJs::from_js(scope, environment, &mut ())?,
            folder: FromJs::from_js(scope, folder, &mut ())?,
            stdio: stdio.collect(),
            uid: FromJs::from_js(scope, uid, &mut ())?,
            gid: FromJs::from_js(scope, gid, &mut ())?,
            detached: detached.is_true(),
            dies_with_parent: false,
        }))
    }
}

fn code_and_signal(exit: Exit) -> (i32, i32) {
    match exit {
        Exit::Code(code) => (code, 0),
        Exit::Signal(signal) => (0, signal),
    }
}

#[binding]
fn spawn(launch: Launch, on_exit: Callback) -> (i32, Vec<i32>) {
    let spawned = Child::spawn(&launch.0, move |pid, exit| {
        CHILDREN.with_borrow_mut(|children| children.remove(&pid));
        enter(|scope| on_exit.call(scope, code_and_signal(exit)).map(drop));
    });
    match spawned {
        Ok((child, pipes)) => {
            let pid = child.id();
            CHILDREN.with_borrow_mut(|children| children.insert(pid, child));
            (pid as i32, pipes.into_iter().map(|pipe| pipe.map_or(-1, crate::worker::hand_over)).collect())
        }
        Err(error) => (Error::errno(&error), Vec::new()),
    }
}

#[binding]
fn kill(pid: u32, signal: i32) -> i32 {
    crate::process::flush();
    let sent = CHILDREN.with_borrow(|children| children.get(&pid).map(|child| child.kill(signal)));
    sent.map_or(-libc::ESRCH, |sent| sent.map_or_else(|error| Error::errno(&error), |()| 0))
}

#[binding]
fn set_referenced(pid: u32, referenced: bool) {
    CHILDREN.with_borrow(|children| children.get(&pid).map(|child| child.keep_alive.set_referenced(referenced)));
}

type Outcome = (i32, u32, i32, i32, Option<Vec<Option<Vec<u8>>>>);

#[binding]
fn run(launch: Launch, inputs: Vec<Vec<u8>>, timeout: f64, max_output: f64, kill_signal: i32) -> Outcome {
    crate::process::flush();
    let capture = Capture {
        inputs: &inputs.iter().map(Vec::as_slice).collect::<Vec<_>>(),
        timeout: Duration::try_from_secs_f64(timeout / 1000.0).ok().filter(|timeout| !timeout.is_zero()),
        max_output: max_output as usize,
        kill_signal,
    };
    match launch.0.capture(&capture) {
        Ok(captured) => {
            let error = captured.interruption.map(|interruption| match interruption {
                Interruption::TimedOut => io::Error::from_raw_os_error(libc::ETIMEDOUT),
                Interruption::TooMuchOutput => io::Error::from_raw_os_error(libc::ENOBUFS),
                Interruption::Failed(error) => error,
            });
            let (code, signal) = code_and_signal(captured.exit);
            (error.as_ref().map_or(0, Error::errno), captured.pid, code, signal, Some(captured.outputs))
        }
        Err(error) => (Error::errno(&error), 0, 0, 0, None),
    }
}
