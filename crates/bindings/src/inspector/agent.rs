//! One thread's inspector and its sessions.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use rondo_engine::v8::inspector::{
    Channel, ChannelImpl, StringBuffer, StringView, V8Inspector, V8InspectorClient, V8InspectorClientImpl,
    V8InspectorClientTrustLevel, V8InspectorSession,
};
use rondo_engine::{Scope, enter, is_running, v8};

use serde_json::json;

use super::context::LastingContext;
use super::inbox::{Event, Inbox, Peer};
use super::workers::Workers;

const CONTEXT_GROUP: i32 = 1;

thread_local! {
    static AGENT: RefCell<Option<Rc<Agent>>> = const { RefCell::new(None) };
}

pub fn current() -> Option<Rc<Agent>> {
    AGENT.with_borrow(Clone::clone)
}

pub fn handle_waiting_events() {
    if current().is_none() {
        enter(|scope| {
            Agent::start(scope);
            Ok(())
        });
    }
    // A message that runs a script must finish before the next begins, unless that script pauses.
    if let Some(agent) = current().filter(|agent| !agent.is_handling.replace(true)) {
        agent.drain();
        agent.is_handling.set(false);
    }
}

/// A view of Latin-1 would garble UTF-8.
fn with_view<T>(text: &str, use_view: impl FnOnce(StringView) -> T) -> T {
    use_view(StringView::from(&text.encode_utf16().collect::<Vec<_>>()[..]))
}

fn to_text(view: &StringView) -> String {
    match view.characters16() {
        Some(units) => String::from_utf16_lossy(units),
        None => String::from_utf8_lossy(view.characters8().unwrap_or_default()).into_owned(),
    }
}

#[derive(Clone)]
struct Replies(Rc<dyn Fn(String)>);

impl ChannelImpl for Replies {
    fn send_response(&self, _: i32, message: v8::UniquePtr<StringBuffer>) {
        self.send_notification(message);
    }

    fn send_notification(&self, message: v8::UniquePtr<StringBuffer>) {
        if let Some(message) = message.as_ref() {
            self.0(to_text(&message.string()));
        }
    }

    fn flush_protocol_notifications(&self) {}
}

struct Session {
    inner: V8InspectorSession,
    replies: Replies,
    peer: Peer,
    hears_of_waiting: Cell<bool>,
    hears_of_exit: Cell<bool>,
}

impl Session {
    fn notify(&self, method: &str) {
        self.replies.0(json!({ "method": method, "params": {} }).to_string());
    }
}

struct Client {
    default_context: LastingContext,
}

impl V8InspectorClientImpl for Client {
    fn run_message_loop_on_pause(&self, _: i32) {
        if let Some(agent) = current() {
            agent.is_paused.set(true);
            let can_be_resumed = || agent.sessions.borrow().values().any(|session| session.peer != Peer::ThisThread);
            agent.serve_while(|| agent.is_paused.get() && can_be_resumed());
        }
    }

    fn quit_message_loop_on_pause(&self) {
        current().inspect(|agent| agent.is_paused.set(false));
    }

    fn run_if_waiting_for_debugger(&self, _: i32) {
        current().inspect(|agent| agent.is_waiting.set(false));
    }

    fn ensure_default_context_in_group(&self, _: i32) -> Option<v8::Local<'_, v8::Context>> {
        Some(self.default_context.get())
    }

    fn resource_name_to_url(&self, name: &StringView) -> Option<v8::UniquePtr<StringBuffer>> {
        let name = to_text(name);
        name.starts_with('/').then(|| with_view(&rondo_loader::path_to_url(&name), StringBuffer::create))
    }
}

pub struct Agent {
    // Sessions must go before the inspector does.
    sessions: RefCell<BTreeMap<u32, Rc<Session>>>,
    inspector: V8Inspector,
    pub inbox: Arc<Inbox>,
    workers: Workers,
    is_paused: Cell<bool>,
    is_waiting: Cell<bool>,
    is_handling: Cell<bool>,
}

impl Agent {
    /// Does nothing if it runs already, or if this thread has no inbox.
    pub fn start(scope: &mut Scope) {
        let (None, Some(inbox)) = (current(), Inbox::of_this_thread()) else { return };
        let client = Client { default_context: LastingContext::current(scope) };

        let agent = Rc::new(Self {
            sessions: RefCell::default(),
            inspector: V8Inspector::create(scope, V8InspectorClient::new(Box::new(client))),
            inbox,
            workers: Workers::default(),
            is_paused: Cell::new(false),
            is_waiting: Cell::new(false),
            is_handling: Cell::new(false),
        });
        agent.add_context(scope.get_current_context(), &agent.inbox.name, true);
        AGENT.set(Some(agent));
        crate::process::at_exit(|| {
            current().inspect(|agent| agent.wait_for_debuggers_to_leave());
            drop(AGENT.take());
        });
    }

    pub fn add_context(&self, context: v8::Local<v8::Context>, name: &str, is_default: bool) {
        with_view(name, |name| {
            with_view(&json!({ "isDefault": is_default }).to_string(), |details| {
                self.inspector.context_created(context, CONTEXT_GROUP, name, details);
            });
        });
    }

    /// A copy, as talking to a session may run a script that opens or closes another.
    fn sessions(&self) -> Vec<Rc<Session>> {
        self.sessions.borrow().values().cloned().collect()
    }

    pub fn has_session(&self, id: u32) -> bool {
        self.sessions.borrow().contains_key(&id)
    }

    pub fn connect(&self, id: u32, peer: Peer, reply: Box<dyn Fn(String)>) {
        let replies = Replies(reply.into());
        let channel = Channel::new(Box::new(replies.clone()));
        let trust = V8InspectorClientTrustLevel::FullyTrusted;
        let inner = self.inspector.connect(CONTEXT_GROUP, channel, StringView::empty(), trust);
        let session = Session { inner, replies, peer, hears_of_waiting: false.into(), hears_of_exit: false.into() };
        self.sessions.borrow_mut().insert(id, Rc::new(session));
    }

    pub fn handle(&self, event: Event) {
        match event {
            Event::Connect { id, peer, reply } => self.connect(id, peer, reply),
            Event::Reply(id, message) => super::deliver(id, &message),
            Event::Message(id, message) => {
                let session = self.sessions.borrow().get(&id).cloned();
                if let Some(session) = session.filter(|session| self.answer_own(id, session, &message).is_none()) {
                    super::with_host_features(&message, || {
                        with_view(&message, |message| session.inner.dispatch_protocol_message(message));
                    });
                }
            }
            Event::Relay(id, message) => {
                let session = self.sessions.borrow().get(&id).cloned();
                session.inspect(|session| session.replies.0(message));
            }
            Event::WorkerStarted { worker, is_waiting } => self.workers.add(self, &worker, is_waiting),
            Event::WorkerEnded(id) => self.workers.remove(self, id),
            Event::StopWaiting => self.is_waiting.set(false),
            Event::Disconnect(id) => {
                self.workers.release(self, id);
                let session = self.sessions.borrow_mut().remove(&id);
                drop(session);
            }
        }
    }

    /// The domains that V8 does not know. Returns nothing for any other message.
    fn answer_own(&self, id: u32, session: &Session, message: &str) -> Option<()> {
        let request: serde_json::Value = serde_json::from_str(message.contains("\"Node").then_some(message)?).ok()?;
        let params = &request["params"];
        match request["method"].as_str()?.split_once('.')? {
            ("NodeWorker", command) => self.workers.answer(self, id, command, params)?,
            ("NodeRuntime", "enable") => {
                session.hears_of_waiting.set(true);
                if self.is_waiting.get() {
                    session.notify("NodeRuntime.waitingForDebugger");
                }
            }
            ("NodeRuntime", "disable") => session.hears_of_waiting.set(false),
            ("NodeRuntime", "notifyWhenWaitingForDisconnect") => session.hears_of_exit.set(params["enabled"] == true),
            _ => return None,
        }
        session.replies.0(json!({ "id": request["id"], "result": {} }).to_string());
        Some(())
    }

    fn drain(&self) {
        // A debugger's code is no part of a console call that it happens to interrupt.
        let was_in_tee = super::IS_IN_TEE.replace(false);
        while let Some(event) = self.inbox.take() {
            enter(|_| {
                self.handle(event);
                Ok(())
            });
        }
        super::IS_IN_TEE.set(was_in_tee);
    }

    /// Blocks the thread, and does nothing but answer sessions.
    fn serve_while(&self, goes_on: impl Fn() -> bool) {
        let was_handling = self.is_handling.replace(true);
        while goes_on() && is_running() {
            self.inbox.wait();
            self.drain();
        }
        self.is_handling.set(was_handling);
    }

    pub fn wait_for_debugger(&self) {
        self.is_waiting.set(true);
        for session in self.sessions().iter().filter(|session| session.hears_of_waiting.get()) {
            session.notify("NodeRuntime.waitingForDebugger");
        }
        self.serve_while(|| self.is_waiting.get());
    }

    pub fn pause_on_next_call(&self) {
        for session in self.sessions() {
            with_view("Break on start", |reason| {
                session.inner.schedule_pause_on_next_statement(reason, StringView::empty())
            });
        }
    }

    fn wait_for_debuggers_to_leave(&self) {
        let has_debugger = || self.sessions.borrow().values().any(|session| session.peer == Peer::Debugger);
        self.drain();
        if !has_debugger() {
            return;
        }
        let _ = rondo_reactor::sys::process::write_standard(true, b"Waiting for the debugger to disconnect...\n");
        // A debugger that asked to hear of the exit still wants the context.
        let keeps_context = || self.sessions.borrow().values().any(|session| session.hears_of_exit.get());
        for session in self.sessions().into_iter().filter(|session| session.hears_of_exit.get()) {
            session.notify("NodeRuntime.waitingForDisconnect");
        }
        self.serve_while(keeps_context);
        enter(|scope| {
            self.inspector.context_destroyed(scope.get_current_context());
            Ok(())
        });
        self.serve_while(has_debugger);
    }
}
