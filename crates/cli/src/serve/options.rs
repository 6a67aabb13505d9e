//! The command line of `rondo serve`.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::time::Duration;

use rondo_cluster::Balance;
use rondo_options::option_with_value;
use rondo_reactor::sys::os::available_parallelism;

pub const HELP: &str = "\
Usage: rondo serve [OPTIONS] [RUNTIME FLAGS] FILE [OPTIONS] [-- ARGUMENTS]

Runs a server on every core. SIGHUP reloads it; SIGTERM and SIGINT drain and stop it.

  --workers N              worker processes (default: the cores that this process may use)
  --balance POLICY         round-robin (default), least-loaded or sticky
  --drain-timeout TIME     how long requests in flight may take to finish (default: 30s)
  --start-timeout TIME     how long a worker may take to listen (default: 60s)
  --blocked-threshold TIME log the stack that blocks a worker for this long (default: 1s; 0 is off)
  --max-memory SIZE        replace a worker whose resident memory passes this, as in 512M
  --metrics [HOST:]PORT    serve /metrics and /ready, on loopback unless a host is given
  --watch                  reload when a module of the app, or an --env-file, changes
  --watch-path PATH        reload when anything in or below PATH changes; can be repeated

TIME is a number with ms, s or m. Runtime flags go to each worker.
";

const MAX_WORKERS: u32 = 1024;

#[derive(Debug, PartialEq)]
pub struct Options {
    /// Each is one word: `--flag` or `--flag=value`.
    pub runtime_flags: Vec<String>,
    pub file: String,
    pub app_arguments: Vec<String>,
    pub workers: u32,
    pub balance: Balance,
    pub drain_timeout: Duration,
    pub start_timeout: Duration,
    pub blocked_threshold: Duration,
    pub max_memory: Option<u64>,
    pub metrics: Option<SocketAddr>,
    pub watches_modules: bool,
    pub watch_paths: Vec<String>,
}

impl Options {
    /// `None` asks for help.
    pub fn parse(arguments: Vec<String>) -> Result<Option<Self>, String> {
        let mut options = Self {
            runtime_flags: Vec::new(),
            file: String::new(),
            app_arguments: Vec::new(),
            workers: available_parallelism() as u32,
            balance: Balance::default(),
            drain_timeout: Duration::from_secs(30),
            start_timeout: Duration::from_secs(60),
            blocked_threshold: Duration::from_secs(1),
            max_memory: None,
            metrics: None,
            watches_modules: false,
            watch_paths: Vec::new(),
        };
        let mut arguments = arguments.into_iter();
        while let Some(argument) = arguments.next() {
            let (name, attached) =
                argument.split_once('=').map_or((&*argument, None), |(name, rest)| (name, Some(rest)));
            let mut value = Value { name, text: &mut || attached.map(String::from).or_else(|| arguments.next()) };
            let has_file = !options.file.is_empty();
            match name {
                "--help" | "-h" => return Ok(None),
                "--workers" => options.workers = value.read("a number from 1 to 1024", worker_count)?,
                "--balance" => options.balance = value.read("round-robin, least-loaded or sticky", balance)?,
                "--drain-timeout" => options.drain_timeout = value.read("a time, such as 30s", time)?,
                "--start-timeout" => options.start_timeout = value.read("a time, such as 60s", time)?,
                "--blocked-threshold" => options.blocked_threshold = value.read("a time, such as 500ms", time)?,
                "--max-memory" => options.max_memory = Some(value.read("a size, such as 512M", size)?),
                "--metrics" => options.metrics = Some(value.read("PORT or HOST:PORT", address)?),
                "--watch" => options.watches_modules = true,
                "--watch-path" => options.watch_paths.push(value.take("a file or a folder")?),
                "--" if has_file => options.app_arguments.extend(arguments.by_ref()),
                _ if has_file => return Err(format!("unknown option {argument}; the app's own arguments go after --")),
                _ if argument.starts_with('-') => options.runtime_flags.push(match option_with_value(name) {
                    Some(name) => format!("{name}={}", value.take("a value")?),
                    None => argument,
                }),
                _ => options.file = argument,
            }
        }
        if options.file.is_empty() {
            return Err("name the file to serve; see rondo serve --help".into());
        }
        Ok(Some(options))
    }

    /// A worker's arguments.
    pub fn command(&self) -> impl Iterator<Item = String> {
        self.runtime_flags.iter().chain([&self.file]).chain(&self.app_arguments).cloned()
    }
}

struct Value<'a> {
    name: &'a str,
    text: &'a mut dyn FnMut() -> Option<String>,
}

impl Value<'_> {
    fn take(&mut self, expected: &str) -> Result<String, String> {
        (self.text)().filter(|text| !text.is_empty()).ok_or_else(|| format!("{} takes {expected}", self.name))
    }

    fn read<T>(&mut self, expected: &str, parse: fn(&str) -> Option<T>) -> Result<T, String> {
        let text = self.take(expected)?;
        parse(&text.to_lowercase()).ok_or_else(|| format!("{} takes {expected}, not '{text}'", self.name))
    }
}

fn worker_count(text: &str) -> Option<u32> {
    text.parse().ok().filter(|count| (1..=MAX_WORKERS).contains(count))
}

fn balance(text: &str) -> Option<Balance> {
    match text {
        "round-robin" => Some(Balance::RoundRobin),
        "least-loaded" => Some(Balance::LeastLoaded),
        "sticky" => Some(Balance::Sticky),
        _ => None,
    }
}

/// A bare number other than 0 is refused: its unit would be a guess.
fn quantity(text: &str, scale: fn(&str) -> Option<u32>) -> Option<u64> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let number: f64 = number.parse().ok().filter(|number| (0.0..1e9).contains(number))?;
    let scale = if number == 0.0 && unit.is_empty() { 1 } else { scale(unit)? };
    Some((number * f64::from(scale)) as u64)
}

fn time(text: &str) -> Option<Duration> {
    let scale = |unit: &str| [("ms", 1), ("s", 1000), ("m", 60_000)].into_iter().find(|it| it.0 == unit).map(|it| it.1);
    quantity(text, scale).map(Duration::from_millis)
}

fn size(text: &str) -> Option<u64> {
    let scale = |unit: &str| {
        let power = ["k", "m", "g"].iter().position(|it| *it == unit.trim_end_matches('b').trim_end_matches('i'))?;
        Some(1024 << (10 * power))
    };
    quantity(text, scale).filter(|bytes| *bytes > 0)
}

fn address(text: &str) -> Option<SocketAddr> {
    match text.trim_start_matches(':').parse() {
        Ok(port) => Some((Ipv4Addr::LOCALHOST, port).into()),
        Err(_) => text.to_socket_addrs().ok()?.next(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Options, String> {
        Options::parse(line.split(' ').map(String::from).collect()).map(Option::unwrap)
    }

    #[test]
    fn options_stand_on_either_side_of_the_file() {
        let options =
            parse("--workers=3 --env-file .env -r a app.js --max-memory 1.5GiB --drain-timeout 2m -- --workers")
                .unwrap();
        assert_eq!(options.command().collect::<Vec<_>>(), ["--env-file=.env", "--require=a", "app.js", "--workers"]);
        assert_eq!((options.workers, options.max_memory), (3, Some(3 << 29)));
        assert_eq!(options.drain_timeout, Duration::from_secs(120));
    }

    #[test]
    fn metrics_stay_on_loopback_unless_a_host_is_given() {
        for (given, bound) in [("9100", "127.0.0.1:9100"), (":9100", "127.0.0.1:9100"), ("[::]:9100", "[::]:9100")] {
            assert_eq!(parse(&format!("app.js --metrics {given}")).unwrap().metrics, bound.parse().ok());
        }
    }

    #[test]
    fn a_bad_option_is_named() {
        for bad in ["--workers 0", "--workers", "--max-memory 512", "--drain-timeout -1s", "--balance fair", "--worker"]
        {
            let complaint = parse(&format!("app.js {bad}")).unwrap_err();
            assert!(complaint.contains(bad.split(' ').next().unwrap()), "{complaint}");
        }
    }
}
