//! Keeps a worker in every place: hears from workers, replaces those that crash, and stops them all.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};
use std::{env, io};

use rondo_cluster::{Ports, Sharing, WorkerId};
use rondo_reactor::child::Exit;
use rondo_reactor::{KeepAlive, current, signal};
use rondo_watch::Watcher;
use serde_json::{Value, json};

use super::options::Options;
use super::rollout::Rollout;
use super::worker::{Role, Worker, describe};
use super::{log, metrics, watch};

const FIRST_BACK_OFF: Duration = Duration::from_millis(100);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(10);
/// A worker that has served this long has ended its place's run of failures.
const STABLE_AFTER: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Starting,
    Running,
    Stopping,
}

#[derive(Default)]
pub struct Place {
    /// Workers replaced after a crash or for their memory.
    pub restarts: u64,
    /// Requests served by workers that have gone.
    pub past_requests: u64,
    failures_in_a_row: u32,
}

pub struct Supervisor {
    pub options: Options,
    pub stage: Stage,
    pub ports: Ports,
    pub workers: BTreeMap<WorkerId, Worker>,
    pub places: BTreeMap<u32, Place>,
    pub rollout: Option<Rollout>,
    /// Memory is no reason for another rollout before this.
    pub calm_until: Instant,
    pub watcher: Option<Watcher>,
    program: String,
    last_id: WorkerId,
    exit_code: i32,
}

thread_local! {
    static SUPERVISOR: RefCell<Option<Supervisor>> = const { RefCell::new(None) };
}

/// Every event comes from the loop, so none arrives while another is being handled.
pub fn with_supervisor(handle: impl FnOnce(&mut Supervisor)) {
    SUPERVISOR.with_borrow_mut(|supervisor| supervisor.as_mut().map(handle));
}

pub fn after(delay: Duration, handle: impl FnOnce(&mut Supervisor) + 'static) {
    current().set_timer(Instant::now() + delay, move || with_supervisor(handle));
}

/// Returns the exit code.
pub fn run(options: Options) -> io::Result<i32> {
    let _signals = [
        signal::watch(libc::SIGHUP, || with_supervisor(Supervisor::reload))?,
        signal::watch(libc::SIGINT, || with_supervisor(Supervisor::on_stop_signal))?,
        signal::watch(libc::SIGTERM, || with_supervisor(Supervisor::on_stop_signal))?,
    ];
    options.metrics.map(metrics::listen).transpose()?;
    SUPERVISOR.set(Some(Supervisor {
        stage: Stage::Starting,
        ports: Ports::default(),
        workers: BTreeMap::new(),
        places: (1..=options.workers).map(|place| (place, Place::default())).collect(),
        rollout: None,
        calm_until: Instant::now(),
        watcher: watch::start(&options).map_err(|error| io::Error::other(format!("cannot watch files: {error}")))?,
        // Read once: after an upgrade of the binary the kernel would give the deleted file's name.
        program: env::current_exe()?.to_string_lossy().into_owned(),
        last_id: 0,
        exit_code: 0,
        options,
    }));
    let _running = KeepAlive::held();
    with_supervisor(Supervisor::reload);
    current().run();
    Ok(SUPERVISOR.take().map_or(0, |supervisor| supervisor.exit_code))
}

impl Supervisor {
    pub fn start_worker(&mut self, place: u32, role: Role) -> io::Result<WorkerId> {
        self.last_id += 1;
        let id = self.last_id;
        self.workers.insert(id, Worker::spawn(id, place, role, &self.program, &self.options)?);
        after(self.options.start_timeout, move |supervisor| {
            if let Some(worker) = supervisor.workers.get(&id).filter(|worker| !worker.has_settled) {
                let failing = if worker.listening_since.is_none() { "listen" } else { "finish starting" };
                let patience = supervisor.options.start_timeout;
                log(&format!("worker {} did not {failing} within {patience:?}", worker.child.id()));
                worker.kill();
            }
        });
        Ok(id)
    }

    pub fn on_message(&mut self, id: WorkerId, message: &Value) {
        let Some(worker) = self.workers.get_mut(&id) else { return };
        match message["act"].as_str().unwrap_or_default() {
            "join" if worker.role == Role::Draining => {}
            "join" => {
                let sharing = Sharing::Dealt(self.options.balance);
                let (grant, descriptor) = self.ports.join(id, worker.place, &message["request"], sharing);
                worker.answer(message, grant, descriptor);
                if worker.role == Role::Serving {
                    self.ports.admit(id);
                }
            }
            "listening" if worker.listening_since.is_none() => {
                worker.listening_since = Some(current().now());
                worker.heard_at = current().now();
            }
            "settled" => {
                worker.has_settled = true;
                self.advance_rollout();
            }
            "close" => self.ports.leave(id, message["key"].as_str()),
            "exitedAfterDisconnect" => worker.answer(message, json!({}), None),
            "status" => {
                worker.record(message);
                self.ports.set_load(id, worker.status.connections as usize);
                self.check_memory(id);
            }
            _ => {}
        }
    }

    /// Without its channel a worker can serve nobody, so it must end and be replaced.
    pub fn on_disconnect(&mut self, id: WorkerId) {
        self.ports.leave(id, None);
        self.kill_at_deadline(id);
    }

    pub fn on_exit(&mut self, id: WorkerId, exit: Exit) {
        let Some(worker) = self.workers.remove(&id) else { return };
        self.ports.leave(id, None);
        let place = self.places.entry(worker.place).or_default();
        place.past_requests += worker.status.requests;
        let ending = format!("worker {} {}", worker.child.id(), describe(exit));
        match worker.role {
            Role::Draining if self.stage == Stage::Stopping && self.workers.is_empty() => current().stop(),
            Role::Draining => {}
            Role::Candidate => self.fail_rollout(&ending, if let Exit::Code(code @ 1..) = exit { code } else { 1 }),
            Role::Serving => {
                if worker.listening_since.is_some_and(|since| since.elapsed() >= STABLE_AFTER) {
                    place.failures_in_a_row = 0;
                }
                self.replace_later(worker.place, &ending);
            }
        }
    }

    /// The first replacement starts at once; each further one in a row waits twice as long.
    fn replace_later(&mut self, number: u32, cause: &str) {
        let place = self.places.entry(number).or_default();
        let back_off = |doublings: u32| (FIRST_BACK_OFF * (1 << doublings.min(10))).min(LONGEST_BACK_OFF);
        let delay = place.failures_in_a_row.checked_sub(1).map_or(Duration::ZERO, back_off);
        place.failures_in_a_row += 1;
        place.restarts += 1;
        log(&format!("{cause}; replacing it in {} ms", delay.as_millis()));
        after(delay, move |supervisor| {
            let is_taken = supervisor.workers.values().any(|it| it.place == number && it.role == Role::Serving);
            if !is_taken
                && supervisor.stage != Stage::Stopping
                && let Err(error) = supervisor.start_worker(number, Role::Serving)
            {
                supervisor.replace_later(number, &format!("a worker could not be started ({error})"));
            }
        });
    }

    pub fn drain(&mut self, id: WorkerId) {
        let Some(worker) = self.workers.get_mut(&id).filter(|worker| worker.role != Role::Draining) else { return };
        worker.role = Role::Draining;
        worker.ask_to_drain();
        self.kill_at_deadline(id);
    }

    fn kill_at_deadline(&self, id: WorkerId) {
        after(self.options.drain_timeout, move |supervisor| {
            if let Some(worker) = supervisor.workers.get(&id) {
                let patience = supervisor.options.drain_timeout;
                log(&format!("worker {} did not finish within {patience:?}; killing it", worker.child.id()));
                worker.kill();
            }
        });
    }

    fn on_stop_signal(&mut self) {
        if self.stage == Stage::Stopping {
            log("stopping at once");
            self.exit_code = 1;
            return self.workers.values().for_each(Worker::kill);
        }
        log("draining");
        self.stop(0);
    }

    pub fn stop(&mut self, exit_code: i32) {
        self.stage = Stage::Stopping;
        self.exit_code = exit_code;
        self.rollout = None;
        self.watcher = None;
        self.ports.stop_listening();
        for id in self.workers.keys().copied().collect::<Vec<_>>() {
            self.drain(id);
        }
        if self.workers.is_empty() {
            current().stop();
        }
    }
}
