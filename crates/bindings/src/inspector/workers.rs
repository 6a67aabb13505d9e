//! The `NodeWorker` domain: a session of the main thread carries sessions with the workers.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::agent::Agent;
use super::inbox::{Event, Inbox, Peer, next_session_id};

/// How many sessions want each new worker to wait for them.
static HOLDERS: AtomicUsize = AtomicUsize::new(0);

pub fn must_wait() -> bool {
    HOLDERS.load(Ordering::SeqCst) > 0
}

pub struct Worker {
    pub id: u32,
    pub url: String,
    pub is_waiting: bool,
    pub inbox: Arc<Inbox>,
}

struct Attachment {
    carrier: u32,
    worker: u32,
    inbox: Arc<Inbox>,
}

#[derive(Default)]
pub struct Workers {
    running: RefCell<Vec<Worker>>,
    /// The sessions that have enabled the domain, and whether each holds new workers.
    carriers: RefCell<BTreeMap<u32, bool>>,
    attachments: RefCell<BTreeMap<u32, Attachment>>,
}

fn notification(method: &str, params: Value) -> String {
    json!({ "method": format!("NodeWorker.{method}"), "params": params }).to_string()
}

impl Workers {
    fn attach(&self, agent: &Agent, carrier: u32, worker: &Worker, is_waiting: bool) {
        let (id, main) = (next_session_id(), agent.inbox.clone());
        let reply = Box::new(move |message| {
            let params = json!({ "sessionId": id.to_string(), "message": message });
            main.post(Event::Relay(carrier, notification("receivedMessageFromWorker", params)));
        });
        worker.inbox.post(Event::Connect { id, peer: Peer::OtherThread, reply });
        self.attachments
            .borrow_mut()
            .insert(id, Attachment { carrier, worker: worker.id, inbox: worker.inbox.clone() });
        let title = format!("[worker {}]", worker.id);
        let info = json!({ "workerId": worker.id.to_string(), "type": "worker", "title": title, "url": worker.url });
        let params = json!({ "sessionId": id.to_string(), "workerInfo": info, "waitingForDebugger": is_waiting });
        agent.inbox.post(Event::Relay(carrier, notification("attachedToWorker", params)));
    }

    fn detach(&self, agent: &Agent, is_meant: impl Fn(u32, &Attachment) -> bool) {
        for (id, attachment) in self.attachments.borrow_mut().extract_if(.., |id, attachment| is_meant(*id, attachment))
        {
            attachment.inbox.post(Event::Disconnect(id));
            let message = notification("detachedFromWorker", json!({ "sessionId": id.to_string() }));
            agent.inbox.post(Event::Relay(attachment.carrier, message));
        }
    }

    pub fn add(&self, agent: &Agent, worker: Worker) {
        for &carrier in self.carriers.borrow().keys() {
            self.attach(agent, carrier, &worker, worker.is_waiting);
        }
        // The session that wanted it held may have left since.
        if worker.is_waiting && !must_wait() {
            worker.inbox.post(Event::StopWaiting);
        }
        self.running.borrow_mut().push(worker);
    }

    pub fn remove(&self, agent: &Agent, id: u32) {
        self.running.borrow_mut().retain(|worker| worker.id != id);
        self.detach(agent, |_, attachment| attachment.worker == id);
    }

    pub fn release(&self, agent: &Agent, carrier: u32) {
        self.detach(agent, |_, attachment| attachment.carrier == carrier);
        if self.carriers.borrow_mut().remove(&carrier) == Some(true) && HOLDERS.fetch_sub(1, Ordering::SeqCst) == 1 {
            self.running.borrow().iter().for_each(|worker| worker.inbox.post(Event::StopWaiting));
        }
    }

    /// Returns nothing for a command that the domain lacks.
    pub fn answer(&self, agent: &Agent, carrier: u32, command: &str, params: &Value) -> Option<()> {
        let named = params["sessionId"].as_str().and_then(|id| id.parse::<u32>().ok());
        match command {
            "enable" => {
                self.release(agent, carrier);
                let holds = params["waitForDebuggerOnStart"] == true;
                HOLDERS.fetch_add(holds.into(), Ordering::SeqCst);
                self.carriers.borrow_mut().insert(carrier, holds);
                self.running.borrow().iter().for_each(|worker| self.attach(agent, carrier, worker, false));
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
