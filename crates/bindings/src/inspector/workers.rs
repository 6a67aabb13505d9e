//! The `NodeWorker` domain: a session of the main thread carries sessions with the workers.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};

use super::MAIN_INBOX;
use super::agent::Agent;
use super::inbox::{Event, Inbox, Peer, next_session_id};

#[derive(Clone)]
pub struct Worker {
    pub id: u32,
    pub title: String,
    pub url: String,
    pub inbox: Arc<Inbox>,
}

struct Registry {
    running: Vec<Worker>,
    /// The sessions that have enabled the domain, and whether each wants new workers to wait for it.
    carriers: BTreeMap<u32, bool>,
}

impl Registry {
    fn holds_workers(&self) -> bool {
        self.carriers.values().any(|holds| *holds)
    }

    /// While nobody listens, the main thread's inspector is not even started.
    fn tell_carriers(&self, event: Event) {
        if let Some(main) = MAIN_INBOX.get().filter(|_| !self.carriers.is_empty()) {
            main.post(event);
        }
    }
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> = Mutex::new(Registry { running: Vec::new(), carriers: BTreeMap::new() });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Called on the worker's thread. Returns whether it is to wait for a debugger.
pub fn announce(worker: Worker) -> bool {
    let id = worker.id;
    crate::process::at_exit(move || {
        let mut registry = registry();
        registry.running.retain(|worker| worker.id != id);
        registry.tell_carriers(Event::WorkerEnded(id));
    });
    let mut registry = registry();
    let is_waiting = registry.holds_workers();
    registry.running.push(worker.clone());
    registry.tell_carriers(Event::WorkerStarted { worker, is_waiting });
    is_waiting
}

struct Attachment {
    carrier: u32,
    worker: u32,
    inbox: Arc<Inbox>,
}

#[derive(Default)]
pub struct Workers {
    attachments: RefCell<BTreeMap<u32, Attachment>>,
}

fn notification(method: &str, params: Value) -> String {
    json!({ "method": format!("NodeWorker.{method}"), "params": params }).to_string()
}

impl Workers {
    fn attach(&self, agent: &Agent, carrier: u32, worker: &Worker, is_waiting: bool) {
        if self.attachments.borrow().values().any(|other| other.carrier == carrier && other.worker == worker.id) {
            return;
        }
        let (id, main) = (next_session_id(), agent.inbox.clone());
        let reply = Box::new(move |message| {
            let params = json!({ "sessionId": id.to_string(), "message": message });
            main.post(Event::Relay(carrier, notification("receivedMessageFromWorker", params)));
        });
        worker.inbox.post(Event::Connect { id, peer: Peer::OtherThread, reply });
        self.attachments
            .borrow_mut()
            .insert(id, Attachment { carrier, worker: worker.id, inbox: worker.inbox.clone() });
        let title = &worker.title;
        let info = json!({ "workerId": worker.id.to_string(), "type": "worker", "title": title, "url": worker.url });
        let params = json!({ "sessionId": id.to_string(), "workerInfo": info, "waitingForDebugger": is_waiting });
        agent.handle(Event::Relay(carrier, notification("attachedToWorker", params)));
    }

    fn detach(&self, agent: &Agent, is_meant: impl Fn(u32, &Attachment) -> bool) {
        for (id, attachment) in self.attachments.borrow_mut().extract_if(.., |id, attachment| is_meant(*id, attachment))
        {
            attachment.inbox.post(Event::Disconnect(id));
            let message = notification("detachedFromWorker", json!({ "sessionId": id.to_string() }));
            agent.inbox.post(Event::Relay(attachment.carrier, message));
        }
    }

    pub fn add(&self, agent: &Agent, worker: &Worker, is_waiting: bool) {
        let carriers: Vec<u32> = registry().carriers.keys().copied().collect();
        for carrier in carriers {
            self.attach(agent, carrier, worker, is_waiting);
        }
    }

    pub fn remove(&self, agent: &Agent, id: u32) {
        self.detach(agent, |_, attachment| attachment.worker == id);
    }

    pub fn release(&self, agent: &Agent, carrier: u32) {
        self.detach(agent, |_, attachment| attachment.carrier == carrier);
        let mut registry = registry();
        if registry.carriers.remove(&carrier) == Some(true) && !registry.holds_workers() {
            registry.running.iter().for_each(|worker| worker.inbox.post(Event::StopWaiting));
        }
    }

    /// Returns nothing for a command that the domain lacks.
    pub fn answer(&self, agent: &Agent, carrier: u32, command: &str, params: &Value) -> Option<()> {
        let named = params["sessionId"].as_str().and_then(|id| id.parse::<u32>().ok());
        match command {
            "enable" if MAIN_INBOX.get().is_some_and(|main| Arc::ptr_eq(main, &agent.inbox)) => {
                registry().carriers.insert(carrier, params["waitForDebuggerOnStart"] == true);
                let running = registry().running.clone();
                running.iter().for_each(|worker| self.attach(agent, carrier, worker, false));
            }
            "disable" => self.release(agent, carrier),
            "detach" => self.detach(agent, |id, _| Some(id) == named),
            "sendMessageToWorker" => {
                let message = params["message"].as_str()?.to_owned();
                if let Some(attachment) = self.attachments.borrow().get(&named?) {
                    attachment.inbox.post(Event::Message(named?, message));
                }
            }
            _ => return None,
        }
        Some(())
    }
}
