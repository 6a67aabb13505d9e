//! `/ready`, and `/metrics` in Prometheus's text format.

use std::cell::RefCell;
use std::fmt::Write;
use std::io;
use std::net::SocketAddr;
use std::rc::{Rc, Weak};
use std::time::Duration;

use rondo_reactor::current;
use rondo_reactor::net::{BindOptions, Descriptor, Domain, Listener, Reader, Stream, Transport};

use super::log;
use super::supervisor::{Stage, Supervisor, with_supervisor};
use super::worker::{Role, Worker};

const BACKLOG: i32 = 128;
const LONGEST_HEAD: usize = 16 * 1024;
const MOST_HEADERS: usize = 100;
const PATIENCE: Duration = Duration::from_secs(5);
/// A worker reports at least this often unless its loop is blocked.
const REPORT_INTERVAL: Duration = Duration::from_millis(1100);

pub fn listen(address: SocketAddr) -> io::Result<()> {
    let bind = || {
        let socket = Descriptor::stream_socket(Domain::for_address(address))?;
        socket.bind(&address.into(), BindOptions::default())?;
        let bound = socket.socket().local_addr()?.as_socket().unwrap_or(address);
        Listener::new(socket, BACKLOG, Rc::new(|accepted: io::Result<_>| accepted.into_iter().for_each(serve)))?;
        io::Result::Ok(bound)
    };
    let bound = bind().map_err(|error| io::Error::other(format!("cannot serve metrics on {address}: {error}")))?;
    log(&format!("metrics at http://{bound}/metrics"));
    Ok(())
}

struct Scrape {
    stream: Weak<Stream>,
    head: RefCell<Vec<u8>>,
}

fn serve(connection: Descriptor) {
    let stream = Stream::new(connection);
    stream.set_reader(Rc::new(Scrape { stream: Rc::downgrade(&stream), head: RefCell::default() }));
    stream.set_reading(true);
    current().set_timer(current().now() + PATIENCE, move || stream.close());
}

impl Reader for Scrape {
    fn data(self: Rc<Self>, bytes: &[u8]) {
        let mut head = self.head.borrow_mut();
        head.extend_from_slice(bytes);
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        let mut answer = ("400 Bad Request", String::new());
        match request.parse(&head) {
            Ok(httparse::Status::Partial) if head.len() <= LONGEST_HEAD => return,
            Ok(httparse::Status::Complete(_)) => {
                with_supervisor(|it| answer = route(it, request.path.unwrap_or_default()))
            }
            _ => {}
        }
        let Some(stream) = self.stream.upgrade() else { return };
        let (status, body) = answer;
        let response = format!(
            "HTTP/1.1 {status}\r\nContent-Type: text/plain; version=0.0.4\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{}",
            body.len(),
            if request.method == Some("HEAD") { "" } else { &body },
        );
        stream.set_reading(false);
        let _ = stream.write(response.as_bytes());
        stream.clone().when_flushed(Box::new(move |_| stream.close()));
    }

    fn end(self: Rc<Self>, _: io::Result<()>) {
        self.stream.upgrade().iter().for_each(|stream| stream.close());
    }
}

fn route(supervisor: &Supervisor, target: &str) -> (&'static str, String) {
    match target.split('?').next() {
        Some("/metrics") => ("200 OK", render(supervisor)),
        Some("/ready") if is_ready(supervisor) => ("200 OK", "ready\n".into()),
        Some("/ready") => ("503 Service Unavailable", "not ready\n".into()),
        _ => ("404 Not Found", "try /metrics or /ready\n".into()),
    }
}

fn is_serving(worker: &Worker) -> bool {
    worker.role == Role::Serving && worker.listening_since.is_some()
}

fn is_ready(supervisor: &Supervisor) -> bool {
    supervisor.stage == Stage::Running && supervisor.workers.values().any(is_serving)
}

/// A blocked worker cannot report, so its silence counts as delay.
fn loop_delay(worker: &Worker) -> f64 {
    let overdue = worker.heard_at.elapsed().saturating_sub(REPORT_INTERVAL);
    overdue.as_secs_f64().max(worker.status.loop_delay_ms / 1000.0)
}

/// Workers are labelled by place, so that a series outlives crashes and reloads.
fn render(supervisor: &Supervisor) -> String {
    let mut text = String::from("# HELP rondo_ready Whether connections are being served.\n# TYPE rondo_ready gauge\n");
    let _ = writeln!(text, "rondo_ready {}", u8::from(is_ready(supervisor)));
    let mut family = |name: &str, kind: &str, help: &str, measure: &dyn Fn(u32) -> f64| {
        let _ = writeln!(text, "# HELP rondo_worker_{name} {help}\n# TYPE rondo_worker_{name} {kind}");
        for place in supervisor.places.keys() {
            let _ = writeln!(text, "rondo_worker_{name}{{worker=\"{place}\"}} {}", measure(*place));
        }
    };
    let at = |place| supervisor.workers.values().filter(move |worker| worker.place == place);
    let sum = |place, read: fn(&Worker) -> u64| at(place).map(read).sum::<u64>() as f64;
    family("up", "gauge", "Whether the worker is listening.", &|place| sum(place, |it| is_serving(it).into()));
    family("requests_total", "counter", "HTTP requests received.", &|place| {
        supervisor.places[&place].past_requests as f64 + sum(place, |it| it.status.requests)
    });
    family("connections", "gauge", "Open connections.", &|place| sum(place, |it| it.status.connections));
    family("loop_delay_seconds", "gauge", "The longest recent wait for the event loop.", &|place| {
        at(place).filter(|it| is_serving(it)).map(loop_delay).fold(0.0, f64::max)
    });
    family("memory_bytes", "gauge", "Resident memory.", &|place| sum(place, |it| it.status.memory));
    family("restarts_total", "counter", "Replacements after a crash or for memory.", &|place| {
        supervisor.places[&place].restarts as f64
    });
    text
}
