//! V8's inspector: sessions for scripts, and a DevTools server for debuggers.

mod agent;
mod context;
mod inbox;
mod protocol;
mod server;
mod websocket;
mod workers;

use std::cell::{Cell, RefCell};
use std::sync::{Arc, OnceLock};

use rondo_engine::{
    Error, ErrorClass, Hook, Result, Scope, Subsystem, Value, binding, call, enter, is_running, subsystem, v8,
};

use self::agent::{Agent, current};
use self::inbox::{Event, Inbox, Peer, next_session_id};
use self::server::{Server, Target};

pub const SUBSYSTEM: Subsystem = subsystem!(
    "inspector",
    [
        open_inbox,
        start,
        add_context,
        announce_worker,
        connect,
        send,
        disconnect,
        listen,
        close,
        wait_for_debugger,
        pause_on_next_call,
        at_thread_end,
        tee
    ]
);

/// Hears what the sessions of scripts receive: `(id, message)`.
static ON_MESSAGE: Hook = Hook::new();
/// Is shown a command, and may give a function to call after it.
static PREPARE: Hook = Hook::new();
static MAIN_INBOX: OnceLock<Arc<Inbox>> = OnceLock::new();

thread_local! {
    static SERVER: RefCell<Option<Server>> = const { RefCell::new(None) };
    /// Another thread can start the inspector of this one without the library.
    static HAS_HOOKS: Cell<bool> = const { Cell::new(false) };
    static IS_IN_TEE: Cell<bool> = const { Cell::new(false) };
}

fn deliver(id: u32, message: &str) {
    enter(|scope| ON_MESSAGE.call(scope, (id, message)).map(drop));
}

/// Lets `lib/internal/inspector/host-features.ts` act around the commands that may concern it.
fn with_host_features(command: &str, dispatch: impl Fn()) {
    let may_concern = ["includeCommandLineAPI", "setAsyncCallStackDepth"].iter().any(|word| command.contains(word));
    if !may_concern || !HAS_HOOKS.get() || serde_json::from_str::<serde_json::Value>(command).is_err() {
        return dispatch();
    }
    enter(|scope| {
        let finish = PREPARE.call(scope, (command,))?;
        dispatch();
        match finish.try_cast::<v8::Function>() {
            Ok(finish) if is_running() => call(scope, finish, ()).map(drop),
            _ => Ok(()),
        }
    });
}

fn agent() -> Result<std::rc::Rc<Agent>> {
    current().ok_or_else(|| Error::wrong_type("used while the inspector runs"))
}

/// Lets other threads reach this one. Its inspector starts when one of them does.
#[binding]
fn open_inbox(scope: &mut Scope, name: String, is_main: bool) {
    let inbox = Inbox::open(scope, name);
    if is_main {
        MAIN_INBOX.get_or_init(|| inbox);
    }
}

#[binding]
fn start(scope: &mut Scope, on_message: v8::Local<v8::Function>, prepare: v8::Local<v8::Function>) {
    PREPARE.set(scope, prepare);
    HAS_HOOKS.set(true);
    ON_MESSAGE.set(scope, on_message);
    Agent::start(scope);
}

#[binding]
fn add_context(scope: &mut Scope, global: v8::Local<v8::Object>, name: &str) -> Result {
    agent()?.add_context(global.get_creation_context(scope).ok_or(Error::Thrown)?, name, false);
    Ok(())
}

/// Lets the main thread's sessions reach this worker. Returns whether one of them wants it to wait.
#[binding]
fn announce_worker(id: u32, title: String, url: String) -> bool {
    Inbox::of_this_thread().is_some_and(|inbox| workers::announce(workers::Worker { id, title, url, inbox }))
}

#[binding]
fn connect(to_main_thread: bool) -> Result<u32> {
    let (agent, id) = (agent()?, next_session_id());
    if !to_main_thread {
        agent.connect(id, Peer::ThisThread, Box::new(move |message| deliver(id, &message)));
        return Ok(id);
    }
    let main = MAIN_INBOX.get().ok_or_else(|| {
        let message = "The main thread has no inspector: load node:inspector there, or pass --inspect";
        Error::new(ErrorClass::Error, "ERR_INSPECTOR_NOT_AVAILABLE", message)
    })?;
    let own = agent.inbox.clone();
    main.post(Event::Connect {
        id,
        peer: Peer::OtherThread,
        reply: Box::new(move |text| own.post(Event::Reply(id, text))),
    });
    crate::process::at_exit(move || main.post(Event::Disconnect(id)));
    Ok(id)
}

fn route(id: u32, event: Event) -> Result {
    let agent = agent()?;
    match MAIN_INBOX.get() {
        Some(main) if !agent.has_session(id) => main.post(event),
        _ => agent.handle(event),
    }
    Ok(())
}

#[binding]
fn send(id: u32, message: String) -> Result {
    route(id, Event::Message(id, message))
}

#[binding]
fn disconnect(id: u32) -> Result {
    route(id, Event::Disconnect(id))
}

/// Returns the port.
#[binding]
fn listen(host: &str, port: u16, id: String, title: String, url: String, is_listed: bool) -> Result<u16> {
    let target = Target { id, title, url, is_listed, inbox: agent()?.inbox.clone() };
    let server = Server::start(host, port, target).map_err(|error| Error::system(error, "listen"))?;
    let port = server.port();
    SERVER.set(Some(server));
    Ok(port)
}

#[binding]
fn close() {
    drop(SERVER.take());
}

#[binding]
fn wait_for_debugger() -> Result {
    agent()?.wait_for_debugger();
    Ok(())
}

#[binding]
fn pause_on_next_call() -> Result {
    agent()?.pause_on_next_call();
    Ok(())
}

#[binding]
fn at_thread_end(finish: rondo_engine::Callback) {
    crate::worker::report_at_end(finish);
}

/// A function that calls both. Being native, it leaves its caller on top of the stack that a debugger shows.
#[binding]
fn tee<'s>(scope: &mut Scope<'s, '_>, first: Value<'s>, second: Value<'s>) -> Option<v8::Local<'s, v8::Function>> {
    let both = v8::Array::new_with_elements(scope, &[first, second]);
    let builder = v8::Function::builder(call_both).constructor_behavior(v8::ConstructorBehavior::Throw);
    builder.data(both.into()).build(scope)
}

fn call_both<'s>(scope: &mut Scope<'s, '_>, call: v8::FunctionCallbackArguments<'s>, _: v8::ReturnValue) {
    let Ok(both) = call.data().try_cast::<v8::Array>() else { return };
    let values: Vec<_> = (0..call.length()).map(|index| call.get(index)).collect();
    // `console.table` calls `console.log`, which the debugger is not to hear of.
    let is_nested = IS_IN_TEE.replace(true);
    for index in u32::from(is_nested)..2 {
        let function = both.get_index(scope, index).and_then(|value| value.try_cast::<v8::Function>().ok());
        if function.and_then(|function| function.call(scope, call.this().into(), &values)).is_none() {
            break;
        }
    }
    IS_IN_TEE.set(is_nested);
}
