//! Putting new workers in service: all of them or none. The first start, a reload and the recycling
//! of one worker are each a rollout.

use std::time::{Duration, Instant};

use rondo_cluster::WorkerId;

use super::log;
use super::supervisor::{Stage, Supervisor, after};
use super::worker::Role;

/// An app that starts above its memory limit must not be recycled as fast as it can start.
const CALM_AFTER_ROLLOUT: Duration = Duration::from_secs(2);
/// How long a port outlives the code that used it, in case the new code listens on it late.
const PORT_GRACE: Duration = Duration::from_secs(10);

pub struct Rollout {
    candidates: Vec<WorkerId>,
    is_reload: bool,
}

impl Supervisor {
    /// A reload overtakes a rollout in progress, whose code is older.
    pub fn reload(&mut self) {
        if self.stage != Stage::Stopping {
            self.dismiss_candidates();
            self.begin_rollout(self.places.keys().copied().collect(), true);
        }
    }

    pub fn check_memory(&mut self, id: WorkerId) {
        let (Some(worker), Some(limit)) = (self.workers.get(&id), self.options.max_memory) else { return };
        let is_free = self.rollout.is_none() && Instant::now() >= self.calm_until;
        if worker.role == Role::Serving && worker.status.memory > limit && is_free {
            log(&format!("worker {} uses {} MiB; recycling it", worker.child.id(), worker.status.memory >> 20));
            let place = worker.place;
            self.places.entry(place).or_default().restarts += 1;
            self.begin_rollout(vec![place], false);
        }
    }

    fn begin_rollout(&mut self, places: Vec<u32>, is_reload: bool) {
        self.rollout = Some(Rollout { candidates: Vec::new(), is_reload });
        for place in places {
            match self.start_worker(place, Role::Candidate) {
                Ok(id) => self.rollout.iter_mut().for_each(|rollout| rollout.candidates.push(id)),
                Err(error) => return self.fail_rollout(&format!("a worker could not be started ({error})"), 1),
            }
        }
    }

    /// Commits the rollout once all of its workers have settled.
    pub fn advance_rollout(&mut self) {
        let has_settled = |id: &WorkerId| self.workers.get(id).is_some_and(|worker| worker.has_settled);
        let Some(rollout) = self.rollout.take_if(|rollout| rollout.candidates.iter().all(has_settled)) else { return };
        let mut places = Vec::new();
        for (id, worker) in self.workers.iter_mut().filter(|(id, _)| rollout.candidates.contains(id)) {
            worker.role = Role::Serving;
            places.push(worker.place);
            self.ports.admit(*id);
        }
        let replaced =
            self.workers.iter().filter(|(id, it)| places.contains(&it.place) && !rollout.candidates.contains(id));
        for id in replaced.map(|(id, _)| *id).collect::<Vec<_>>() {
            self.ports.leave(id, None);
            self.drain(id);
        }
        if rollout.is_reload {
            let event = if self.stage == Stage::Starting { "ready" } else { "reloaded" };
            log(&format!("{event} with {} worker{}", places.len(), if places.len() == 1 { "" } else { "s" }));
            after(PORT_GRACE, Self::close_abandoned_ports);
        }
        self.stage = Stage::Running;
        self.calm_until = Instant::now() + CALM_AFTER_ROLLOUT;
    }

    /// Only while every place is served: a port must outlast the replacement of a crashed worker.
    fn close_abandoned_ports(&mut self) {
        let is_old = |since: Instant| since.elapsed() >= PORT_GRACE;
        let old = self.workers.values().filter(|it| it.role == Role::Serving && it.listening_since.is_some_and(is_old));
        if old.count() == self.places.len() {
            self.ports.close_unused();
        }
    }

    pub fn fail_rollout(&mut self, cause: &str, exit_code: i32) {
        self.dismiss_candidates();
        self.calm_until = Instant::now() + CALM_AFTER_ROLLOUT;
        if self.stage != Stage::Starting {
            log(&format!("the new code failed to start: {cause}; the old workers keep serving"));
        } else if self.watcher.is_some() {
            log(&format!("the app failed to start: {cause}; waiting for a file to change"));
        } else {
            log(&format!("the app failed to start: {cause}"));
            self.stop(exit_code);
        }
    }

    /// They have served nobody, but may be in the middle of start-up work, so they too get to finish.
    fn dismiss_candidates(&mut self) {
        for id in self.rollout.take().into_iter().flat_map(|rollout| rollout.candidates) {
            self.ports.leave(id, None);
            self.drain(id);
        }
    }
}
