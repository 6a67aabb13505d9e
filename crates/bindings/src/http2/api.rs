//! The bindings. Those that submit something return nghttp2's status, which is negative on failure.

use rondo_engine::{Callback, Error, FromJs, Latin1, PinnedBytes, Result, Scope, Value, binding};
use rondo_reactor::Id;
use rondo_reactor::net::Chunk;

use super::ledger::{Limits, Padding};
use super::link::{Link, ON_EVENT, find};
use super::session::{self, Config, Fields, SESSION_CLOSING, Sequel, Session};
use crate::net;

/// Up to this size, copying a chunk costs less than keeping it.
const SMALL_CHUNK: usize = 1024;

fn submit(id: Id, body: impl FnOnce(&mut Session) -> i32) -> i32 {
    let Some(link) = find(id) else { return SESSION_CLOSING };
    link.schedule();
    link.with(body).unwrap_or(SESSION_CLOSING)
}

fn gather<'s>(scope: &mut Scope<'s, '_>, parts: Vec<Value<'s>>) -> Result<Fields> {
    let mut fields = Fields::with_room_for(parts.len());
    for part in parts {
        fields.push(Latin1::from_js(scope, part, &mut Default::default())?.0);
    }
    Ok(fields)
}

fn sequel(ends: bool, has_trailers: bool) -> Sequel {
    match (ends, has_trailers) {
        (true, _) => Sequel::Nothing,
        (false, false) => Sequel::Body,
        (false, true) => Sequel::BodyAndTrailers,
    }
}

#[binding]
pub fn set_hook(scope: &mut Scope, hook: v8::Local<v8::Function>) {
    ON_EVENT.set(scope, hook);
}

#[binding]
pub fn describe_error(status: i32) -> &'static str {
    session::describe_error(status)
}

/// Starts a session on a connection's handle, and gives its id; 0 if the handle is closed.
#[binding]
pub fn open(handle: u32, is_server: bool, options: &mut [f64]) -> Result<u32> {
    let &mut [
        memory,
        fields,
        invalid,
        rejected,
        padding,
        table,
        reserved,
        block,
        peer,
        settings,
        burst,
        rate,
        whitespace,
    ] = options
    else {
        return Err(Error::wrong_type("a session's options"));
    };
    let config = Config {
        is_server,
        limits: Limits {
            memory: memory as usize,
            fields: fields as usize,
            invalid_frames: invalid as u32,
            rejected_streams: rejected as u32,
        },
        padding: [Padding::None, Padding::Aligned, Padding::Most]
            .get(padding as usize)
            .copied()
            .unwrap_or(Padding::None),
        deflate_table_size: (table as u32) as usize,
        reserved_streams: reserved as u32,
        sent_block_size: (block as u32) as usize,
        peer_streams: peer as u32,
        settings_per_frame: (settings as u16).into(),
        reset_rate: (burst as u64, rate as u64),
        allows_field_whitespace: whitespace != 0.0,
    };
    Ok(Session::new(&config).and_then(|session| Link::open(session, handle, is_server)).unwrap_or(0))
}

/// Gives the session bytes that were read before it began.
#[binding]
pub fn receive(id: u32, bytes: &[u8]) {
    if let Some(link) = find(id) {
        link.receive(bytes, || {});
        link.schedule();
    }
}

/// Ends the session with GOAWAY. Returns whether bytes still wait to be written; then `flushed` is called later.
#[binding]
pub fn destroy(id: u32, code: u32, flushed: Callback) -> bool {
    let Some(link) = find(id) else { return false };
    link.destroy(code);
    let is_waiting = link.transport.queued() > 0;
    if is_waiting {
        link.transport.when_flushed(net::report_to(flushed));
    }
    is_waiting
}

#[binding]
pub fn request<'s>(
    scope: &mut Scope<'s, '_>,
    id: u32,
    fields: Vec<Value<'s>>,
    ends: bool,
    has_trailers: bool,
) -> Result<i32> {
    let fields = gather(scope, fields)?;
    Ok(submit(id, |session| session.request(&fields, sequel(ends, has_trailers))))
}

#[binding]
pub fn respond<'s>(
    scope: &mut Scope<'s, '_>,
    id: u32,
    stream: i32,
    fields: Vec<Value<'s>>,
    ends: bool,
    has_trailers: bool,
) -> Result<i32> {
    let fields = gather(scope, fields)?;
    Ok(submit(id, |session| session.respond(stream, &fields, sequel(ends, has_trailers))))
}

#[binding]
pub fn inform<'s>(scope: &mut Scope<'s, '_>, id: u32, stream: i32, fields: Vec<Value<'s>>) -> Result<i32> {
    let fields = gather(scope, fields)?;
    Ok(submit(id, |session| session.inform(stream, &fields)))
}

#[binding]
pub fn push<'s>(scope: &mut Scope<'s, '_>, id: u32, stream: i32, fields: Vec<Value<'s>>) -> Result<i32> {
    let fields = gather(scope, fields)?;
    Ok(submit(id, |session| session.push(stream, &fields)))
}

#[binding]
pub fn trailers<'s>(scope: &mut Scope<'s, '_>, id: u32, stream: i32, fields: Vec<Value<'s>>) -> Result<i32> {
    let fields = gather(scope, fields)?;
    Ok(submit(id, |session| session.trailers(stream, &fields)))
}

#[binding]
pub fn origin<'s>(scope: &mut Scope<'s, '_>, id: u32, origins: Vec<Value<'s>>) -> Result<i32> {
    let origins = gather(scope, origins)?;
    Ok(submit(id, |session| session.origin(&origins)))
}

/// Adds bytes, or text as UTF-8, to a stream's body. False if the stream has closed.
#[binding(fast)]
pub fn write<'s>(scope: &mut Scope<'s, '_>, id: u32, stream: i32, data: Value<'s>) -> Result<bool> {
    let chunk: Chunk = if data.is_string() {
        Box::new(String::from_js(scope, data, &mut ())?.into_bytes())
    } else {
        match <&[u8]>::from_js(scope, data, &mut Default::default())? {
            bytes if bytes.len() <= SMALL_CHUNK => Box::new(bytes.to_vec()),
            _ => Box::new(PinnedBytes::from_js(scope, data, &mut ())?),
        }
    };
    let queue = |session: &mut Session| {
        let is_open = session.ledger().queue(stream, chunk);
        session.resume(stream);
        is_open.into()
    };
    Ok(submit(id, queue) == 1)
}

/// Ends a stream's body. With `forgoes_trailers` it ends the stream too, whatever was announced.
#[binding(fast)]
pub fn end(id: u32, stream: i32, forgoes_trailers: bool) {
    submit(id, |session| {
        if let Some(body) = session.ledger().body(stream) {
            body.is_ended = true;
            body.wants_trailers &= !forgoes_trailers;
        }
        session.resume(stream)
    });
}

/// Lets the peer send `length` more bytes on a stream.
#[binding(fast)]
pub fn consume(id: u32, stream: i32, length: u32) {
    submit(id, |session| session.consume(stream, length as usize));
}

/// A reset drops the stream's unsent frames, so they are sent first.
#[binding]
pub fn reset(id: u32, stream: i32, code: u32) {
    if let Some(link) = find(id) {
        link.flush();
    }
    submit(id, |session| if session.ledger().body(stream).is_some() { session.reset(stream, code) } else { 0 });
}

#[binding]
pub fn settings(id: u32, packed: &[u8]) -> i32 {
    submit(id, |session| session.settings(packed))
}

#[binding]
pub fn ping(id: u32, payload: &[u8]) -> Result<i32> {
    let payload = payload.try_into().map_err(|_| Error::wrong_type("8 bytes long"))?;
    Ok(submit(id, |session| session.ping(payload)))
}

#[binding]
pub fn goaway(id: u32, code: u32, last_stream: i32, data: Option<&[u8]>) -> i32 {
    if let Some(link) = find(id) {
        link.said_goaway.update(|said| said || code != 0);
    }
    submit(id, |session| session.goaway(code, last_stream, data.unwrap_or_default()))
}

#[binding]
pub fn altsvc(id: u32, stream: i32, origin: Latin1, value: Latin1) -> i32 {
    submit(id, |session| session.altsvc(stream, origin.0, value.0))
}

#[binding]
pub fn set_next_stream_id(id: u32, stream: i32) -> i32 {
    submit(id, |session| session.set_next_stream_id(stream))
}

#[binding]
pub fn set_window_size(id: u32, size: i32) -> i32 {
    submit(id, |session| session.set_window_size(size))
}

#[binding]
pub fn settings_of(id: u32, is_local: bool) -> Option<Vec<u32>> {
    find(id)?.with(|session| session.settings_of(is_local).to_vec())
}

/// The members of `session.state`; then the frames sent and received, the bytes read, and those that the kernel has taken.
#[binding]
pub fn session_state(id: u32) -> Option<Vec<f64>> {
    let link = find(id)?;
    let (read, written) = link.transport.totals();
    let taken = written.saturating_sub(link.transport.queued() as u64);
    link.with(|session| {
        let (sent, received) = session.ledger().frames;
        session.state().into_iter().chain([sent, received, read, taken].map(|count| count as f64)).collect()
    })
}

#[binding]
pub fn stream_state(id: u32, stream: i32) -> Option<Vec<i32>> {
    find(id)?.with(|session| session.stream_state(stream).to_vec())
}
