//! Queries as JavaScript starts and cancels them, and what the system's files say.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::net::IpAddr;
use std::rc::Rc;
use std::time::Duration;

use rondo_engine::{Callback, Error, ErrorClass, Null, Result, binding, enter};
use rondo_reactor::net::ip_address;
use rondo_reactor::{Id, Table};

use super::lookup::ascii_name;
use super::message::{Record, question};
use super::query::{Finish, Plan, Query};

/// Each takes a descriptor, so the rest wait their turn.
const MOST_AT_ONCE: usize = 256;

#[derive(Default)]
struct Queries {
    /// Each with whether it has started.
    all: Table<(Rc<Query>, bool)>,
    waiting: VecDeque<Id>,
    running: usize,
}

thread_local! {
    static QUERIES: RefCell<Queries> = {
        // A worker that ends must give their sockets back.
        crate::process::at_exit(|| QUERIES.take().all.iter().for_each(|(_, (query, _))| query.settle(Err("ECANCELLED"))));
        RefCell::default()
    };
}

impl Queries {
    fn start_waiting(&mut self) {
        while self.running < MOST_AT_ONCE
            && let Some(id) = self.waiting.pop_front()
        {
            if let Some((query, has_started)) = self.all.get_mut(id) {
                *has_started = true;
                self.running += 1;
                query.start();
            }
        }
    }

    fn forget(&mut self, id: Id) {
        self.running -= usize::from(self.all.remove(id).is_some_and(|(_, has_started)| has_started));
        self.start_waiting();
    }
}

/// RFC 7686 forbids asking DNS for such a name, which would give away who is visiting it.
fn is_onion(name: &str) -> bool {
    name.trim_end_matches('.').rsplit('.').next().is_some_and(|last| last.eq_ignore_ascii_case("onion"))
}

fn report(id: Id, done: Callback) -> Finish {
    Box::new(move |outcome| {
        QUERIES.with_borrow_mut(|queries| queries.forget(id));
        let fields = |Record { kind, ttl, texts, numbers, bytes }| (kind, ttl, texts, numbers, bytes);
        enter(|scope| match outcome {
            Ok(records) => done.call(scope, (Null, records.into_iter().map(fields).collect::<Vec<_>>())).map(drop),
            Err(code) => done.call(scope, (code,)).map(drop),
        });
    })
}

/// Gives an id by which to cancel it. Times are in milliseconds.
#[binding]
pub fn query(
    name: &str,
    kind: u16,
    servers: Vec<String>,
    ports: Vec<i32>,
    local_addresses: Vec<String>,
    timeout: u32,
    longest_timeout: u32,
    rounds: usize,
    done: Callback,
) -> Result<u32> {
    let mut nonce = [0; 2];
    openssl::rand::rand_bytes(&mut nonce)
        .map_err(|_| Error::plain(ErrorClass::Error, "No random bytes are available"))?;
    let ascii = Some(ascii_name(name)).filter(|ascii| ascii.is_empty() == name.is_empty());
    let question = ascii.and_then(|name| question(u16::from_ne_bytes(nonce), &name, kind));
    let plan = Plan {
        servers: servers.iter().zip(ports).flat_map(|(address, port)| ip_address(address, port as u16)).collect(),
        local_addresses: local_addresses.iter().flat_map(|address| address.parse()).collect(),
        timeout: Duration::from_millis(timeout.into()),
        longest_timeout: Duration::from_millis(longest_timeout.into()),
        rounds,
    };
    Ok(QUERIES.with_borrow_mut(|queries| {
        let id = queries.all.insert_with(|id| {
            let query = Query::new(plan, question.clone().unwrap_or_default(), report(id, done));
            if question.is_none() {
                query.settle(Err("EBADNAME"));
            } else if is_onion(name) {
                query.settle(Err("ENOTFOUND"));
            }
            (query, false)
        });
        queries.waiting.push_back(id);
        queries.start_waiting();
        id
    }))
}

#[binding]
pub fn cancel_query(id: u32) {
    QUERIES.with_borrow(|queries| queries.all.get(id).map(|(query, _)| query.settle(Err("ECANCELLED"))));
}

/// The words of each line, without comments.
fn rows(text: &str) -> impl Iterator<Item = Vec<&str>> {
    let lines = text.trim_start_matches('\u{feff}').lines();
    lines.map(|line| line.split(['#', ';']).next().unwrap_or_default().split_whitespace().collect())
}

fn read(path: &str) -> String {
    String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned()
}

fn name_servers(configuration: &str) -> Vec<String> {
    let server = |row: Vec<&str>| match row[..] {
        [keyword, address, ..] if keyword.eq_ignore_ascii_case("nameserver") && ip_address(address, 0).is_ok() => {
            Some(address.to_owned())
        }
        _ => None,
    };
    rows(configuration).filter_map(server).collect()
}

fn names_in_hosts(hosts: &str, address: IpAddr) -> Vec<String> {
    let own = rows(hosts).filter(|row| row.first().is_some_and(|first| first.parse() == Ok(address)));
    own.flat_map(|row| row.into_iter().skip(1).map(str::to_owned)).collect()
}

#[binding]
pub fn system_servers() -> Vec<String> {
    name_servers(&read("/etc/resolv.conf"))
}

#[binding]
pub fn hosts_file_names(address: &str) -> Vec<String> {
    address.parse().map(|address| names_in_hosts(&read("/etc/hosts"), address)).unwrap_or_default()
}

/// The name under which an address has its PTR records.
#[binding]
pub fn reverse_name(address: &str) -> Option<String> {
    Some(match address.parse().ok()? {
        IpAddr::V4(address) => format!("{}.in-addr.arpa", std::net::Ipv4Addr::from(address.to_bits().swap_bytes())),
        IpAddr::V6(address) => {
            let digits = format!("{:032x}", address.to_bits());
            digits.chars().rev().flat_map(|digit| [digit, '.']).chain("ip6.arpa".chars()).collect()
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn system_files_read_the_same_however_they_were_saved() {
        let saved =
            "\u{feff}nameserver 127.0.0.2\r\n\r\n# nameserver 127.0.0.9\r\n NameServer\t::1 ; local\r\nnameserver x";
        assert_eq!(name_servers(saved), ["127.0.0.2", "::1"]);
        let hosts = "\u{feff}0:0::1\tone two # three\r\n\r\n127.0.0.1 other\r\n::1 four";
        assert_eq!(names_in_hosts(hosts, "::1".parse().unwrap()), ["one", "two", "four"]);
    }
}
