//! The message channel between a parent and its child.

use std::cell::RefCell;
use std::io;
use std::os::fd::IntoRawFd;
use std::rc::Rc;

use rondo_engine::plain::with_still;
use rondo_engine::{Error, Hook, Result, Scope, Subsystem, Value, binding, enter, subsystem};
use rondo_reactor::child::{Channel, ChannelHandler, Framing};
use rondo_reactor::sys::child::{adopt_inherited, duplicate};
use rondo_reactor::{Id, Table};

use crate::buffer::{Encoding, bytes_to_text};
use crate::json;
use crate::worker::take_back;

pub const SUBSYSTEM: Subsystem = subsystem!(
    "ipc",
    [
        connect,
        open,
        send_plain,
        send_text,
        send_bytes,
        take_descriptor,
        close_descriptor,
        is_writing,
        set_referenced,
        close
    ]
);

static ON_MESSAGES: Hook = Hook::new();
static ON_DRAINED: Hook = Hook::new();
static ON_END: Hook = Hook::new();

thread_local! {
    static CHANNELS: RefCell<Table<Option<Rc<Channel>>>> = const { RefCell::new(Table::new()) };
}

fn find(id: Id) -> Option<Rc<Channel>> {
    CHANNELS.with_borrow(|channels| channels.get(id)?.clone())
}

/// Lines of JSON as the text of one array, which is far quicker to parse. Each line keeps its line feed.
fn join_lines(lines: &[u8]) -> (Vec<u8>, usize) {
    let (mut list, mut start, mut count) = (Vec::with_capacity(lines.len() + lines.len() / 8 + 2), 0, 0);
    for end in memchr::memchr_iter(b'\n', lines) {
        list.push(if count == 0 { b'[' } else { b',' });
        list.extend_from_slice(&lines[start..=end]);
        (start, count) = (end + 1, count + 1);
    }
    list.push(b']');
    (list, count)
}

struct Forwarder(Id);

impl ChannelHandler for Forwarder {
    fn messages(&self, channel: &Channel, framed: &[u8]) {
        enter(|scope| {
            match channel.framing() {
                Framing::Lines => {
                    let (list, count) = join_lines(framed);
                    let list = bytes_to_text(scope, &list, Encoding::Utf8)?;
                    ON_MESSAGES.call(scope, (self.0, list, count))
                }
                framing => ON_MESSAGES.call(scope, (self.0, framing.split(framed).collect::<Vec<_>>())),
            }
            .map(drop)
        });
    }

    fn drained(&self, outcome: io::Result<()>) {
        let errno = outcome.map_or_else(|error| Error::errno(&error), |()| 0);
        enter(|scope| ON_DRAINED.call(scope, (self.0, errno)).map(drop));
    }

    fn ended(&self) {
        close(self.0);
        enter(|scope| ON_END.call(scope, (self.0,)).map(drop));
    }
}

#[binding]
fn connect(
    scope: &mut Scope,
    on_messages: v8::Local<v8::Function>,
    on_drained: v8::Local<v8::Function>,
    on_end: v8::Local<v8::Function>,
) {
    ON_MESSAGES.set(scope, on_messages);
    ON_DRAINED.set(scope, on_drained);
    ON_END.set(scope, on_end);
}

#[binding]
fn open(fd: i32, is_json: bool) -> Result<Id> {
    let framing = if is_json { Framing::Lines } else { Framing::LengthPrefixed };
    CHANNELS.with_borrow_mut(|channels| {
        let id = channels.insert(None);
        let opened = adopt_inherited(take_back(fd)).and_then(|socket| Channel::open(socket, framing, Forwarder(id)));
        match (opened, channels.get_mut(id)) {
            (Ok(channel), Some(slot)) => *slot = Some(channel),
            (opened, _) => {
                channels.remove(id);
                opened.map_err(|error| Error::system(error, "open"))?;
            }
        }
        Ok(id)
    })
}

/// NaN if the message is not plain.
#[binding(fast)]
fn send_plain(id: u32, message: Value, date_prototype: Value) -> f64 {
    let written = with_still([message, date_prototype], |[message, dates]| json::write(message, &[], dates.identity()));
    written.map_or(f64::NAN, |()| json::take_written(|json| send_bytes(id, json.bytes(), -1)))
}

#[binding(fast)]
fn send_text(id: u32, text: &str, fd: i32) -> f64 {
    send_bytes(id, text.as_bytes(), fd)
}

#[binding(fast)]
fn send_bytes(id: u32, bytes: &[u8], fd: i32) -> f64 {
    let Some(channel) = find(id) else { return f64::from(-libc::EPIPE) };
    let sent = (fd >= 0).then(|| duplicate(fd)).transpose().and_then(|descriptor| channel.send(bytes, descriptor));
    sent.map_or_else(|error| Error::errno(&error).into(), |unsent| unsent as f64)
}

#[binding]
fn take_descriptor(id: u32) -> i32 {
    find(id).and_then(|channel| channel.take_descriptor()).map_or(-1, IntoRawFd::into_raw_fd)
}

#[binding]
fn close_descriptor(fd: i32) {
    drop(adopt_inherited(take_back(fd)));
}

#[binding]
fn is_writing(id: u32) -> bool {
    find(id).is_some_and(|channel| channel.is_writing())
}

#[binding]
fn set_referenced(id: u32, referenced: bool) {
    if let Some(channel) = find(id) {
        channel.keep_alive.set_referenced(referenced);
    }
}

#[binding]
fn close(id: u32) {
    if let Some(channel) = CHANNELS.with_borrow_mut(|channels| channels.remove(id)).flatten() {
        channel.close();
    }
}
