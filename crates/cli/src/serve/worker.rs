//! One worker process, and its messages: those of `lib/internal/cluster/protocol.ts`.

use std::os::fd::OwnedFd;
use std::rc::Rc;
use std::time::Instant;
use std::{env, io};

use rondo_cluster::WorkerId;
use rondo_reactor::child::{Channel, ChannelHandler, Child, Command, Exit, Framing, Stdio};
use rondo_reactor::current;
use serde_json::{Value, json};

use super::options::Options;
use super::supervisor::with_supervisor;
use super::watch::follow_loaded_files;

const CHANNEL_FD: usize = 3;
const WATCH_FD: usize = 4;
const COMMAND: &str = "NODE_CLUSTER";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Part of a rollout: it gets no connections until all of the rollout has settled.
    Candidate,
    Serving,
    Draining,
}

/// What the worker last said of itself.
#[derive(Default)]
pub struct Status {
    pub requests: u64,
    pub connections: u64,
    pub memory: u64,
    pub loop_delay_ms: f64,
}

pub struct Worker {
    /// From 1 to the number of workers. A successor takes the same place.
    pub place: u32,
    pub role: Role,
    pub listening_since: Option<Instant>,
    /// It has listened for a moment and is still well, so it may take the place of code that works.
    pub has_settled: bool,
    pub status: Status,
    pub heard_at: Instant,
    pub child: Rc<Child>,
    channel: Rc<Channel>,
}

impl Worker {
    pub fn spawn(id: WorkerId, place: u32, role: Role, program: &str, options: &Options) -> io::Result<Self> {
        let mut own = vec![
            format!("NODE_CHANNEL_FD={CHANNEL_FD}"),
            "NODE_CHANNEL_SERIALIZATION_MODE=json".into(),
            format!("NODE_UNIQUE_ID={id}"),
            format!("RONDO_SERVE_BLOCKED_MS={}", options.blocked_threshold.as_millis()),
        ];
        let mut stdio = vec![Stdio::Ignore, Stdio::Inherit(1), Stdio::Inherit(2), Stdio::Pipe];
        if options.watches_modules {
            own.push(format!("RONDO_WATCH_FD={WATCH_FD}"));
            stdio.push(Stdio::Pipe);
        }
        let inherited = env::vars_os().map(|(name, value)| format!("{}={}", name.display(), value.display()));
        let is_ours = |entry: &String| own.iter().any(|ours| ours.split('=').next() == entry.split('=').next());
        let command = Command {
            program: program.into(),
            arguments: [program.into()].into_iter().chain(options.command()).collect(),
            environment: inherited.filter(|entry| !is_ours(entry)).chain(own.iter().cloned()).collect(),
            stdio,
            // Ctrl-C reaches the primary alone, which then drains the workers.
            detached: true,
            dies_with_parent: true,
            ..Command::default()
        };
        let (child, mut pipes) = Child::spawn(&command, move |_, exit| with_supervisor(|it| it.on_exit(id, exit)))?;
        let socket = pipes[CHANNEL_FD].take().expect("a pipe was asked for");
        let following = pipes.get_mut(WATCH_FD).and_then(Option::take).map_or(Ok(()), follow_loaded_files);
        let channel = following
            .and_then(|()| Channel::open(socket, Framing::Lines, Inbox(id)))
            .inspect_err(|_| _ = child.kill(libc::SIGKILL))?;
        // A grandchild cannot hold the primary up by keeping the channel open.
        channel.keep_alive.set_referenced(false);
        Ok(Self {
            place,
            role,
            listening_since: None,
            has_settled: false,
            status: Status::default(),
            heard_at: current().now(),
            child,
            channel,
        })
    }

    /// A failure means that the worker has ended, which is heard of in its own way.
    fn send(&self, mut message: Value, descriptor: Option<OwnedFd>) {
        message["cmd"] = COMMAND.into();
        let _ = self.channel.send(message.to_string().as_bytes(), descriptor);
    }

    pub fn answer(&self, question: &Value, mut answer: Value, descriptor: Option<OwnedFd>) {
        answer["ack"] = question["seq"].clone();
        answer["hasDescriptor"] = descriptor.is_some().into();
        self.send(answer, descriptor);
    }

    pub fn ask_to_drain(&self) {
        self.send(json!({ "act": "drain" }), None);
    }

    /// The worker holds its later messages back until its handle is acknowledged.
    fn discard_handle(&self) {
        let _ = self.channel.send(br#"{"cmd":"NODE_HANDLE_ACK"}"#, None);
    }

    pub fn kill(&self) {
        let _ = self.child.kill(libc::SIGKILL);
    }

    pub fn record(&mut self, report: &Value) {
        let count = |name| report[name].as_u64().unwrap_or_default();
        self.heard_at = current().now();
        self.status = Status {
            requests: count("requests"),
            connections: count("connections"),
            memory: count("memory"),
            loop_delay_ms: report["loopDelay"].as_f64().unwrap_or_default(),
        };
    }
}

pub fn describe(exit: Exit) -> String {
    match exit {
        Exit::Code(code) => format!("exited with code {code}"),
        Exit::Signal(signal) => format!("was killed by signal {signal}"),
    }
}

struct Inbox(WorkerId);

impl ChannelHandler for Inbox {
    fn messages(&self, channel: &Channel, framed: &[u8]) {
        // The app may send messages and handles of its own, which nobody is here to receive.
        while channel.take_descriptor().is_some() {}
        for message in channel.framing().split(framed).filter_map(|line| serde_json::from_slice::<Value>(line).ok()) {
            if message["cmd"] == COMMAND {
                with_supervisor(|supervisor| supervisor.on_message(self.0, &message));
            } else if message["cmd"] == "NODE_HANDLE" {
                with_supervisor(|supervisor| supervisor.workers.get(&self.0).iter().for_each(|it| it.discard_handle()));
            }
        }
    }

    fn ended(&self) {
        with_supervisor(|supervisor| supervisor.on_disconnect(self.0));
    }
}
