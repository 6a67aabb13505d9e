//! Compression: whole buffers in one call, or streams a piece at a time, here or on the pool.

mod brotli;
mod codec;
mod deflate;
mod one_pass;
mod spares;
mod stream;
mod zstd;

use std::cell::RefCell;
use std::mem::take;
use std::sync::{Arc, Mutex, PoisonError};

use codec::{Failure, Progress, Settings, run};
use rondo_engine::{
    Callback, Error, ErrorClass, FromJs, IntoJs, Latin1, PinnedBytes, Result, Scope, Subsystem, Value, binding,
    spawn_blocking, subsystem,
};
use rondo_reactor::Table;
use stream::Stream;

pub const SUBSYSTEM: Subsystem =
    subsystem!("zlib", [convert, convert_later, open, close, reset, set_level, feed, feed_later, crc32, crc32c]);

/// Roughly what a codec holds. V8 is told, so that it collects abandoned streams in time.
const CODEC_SIZE: i64 = 256 << 10;

thread_local! {
    /// Shared with the pool while a job runs, so that closing need not wait for it.
    static STREAMS: RefCell<Table<Arc<Mutex<Stream>>>> = const { RefCell::new(Table::new()) };
}

/// `[mode, isSingle, dictionary, pledgedSize, ...parameters]`.
impl<'s> FromJs<'s, '_> for Settings {
    type Storage = ();

    fn from_js(scope: &mut Scope<'s, '_>, value: Value<'s>, _: &mut ()) -> Result<Self> {
        let fields = Vec::<Value>::from_js(scope, value, &mut ())?;
        let [mode, is_single, dictionary, pledged_size, parameters @ ..] = fields.as_slice() else {
            return Err(Error::wrong_type("a codec's settings"));
        };
        Ok(Self {
            mode: FromJs::from_js(scope, *mode, &mut ())?,
            parameters: parameters.iter().map(|&it| i32::from_js(scope, it, &mut ())).collect::<Result<_>>()?,
            dictionary: Option::from_js(scope, *dictionary, &mut ())?.unwrap_or_default(),
            pledged_size: FromJs::from_js(scope, *pledged_size, &mut ())?,
            is_single: FromJs::from_js(scope, *is_single, &mut ())?,
        })
    }
}

/// `[output, consumed, isCutShort, failure]`.
fn report<'s>(scope: &mut Scope<'s, '_>, output: impl IntoJs<'s>, progress: Progress) -> Result<Value<'s>> {
    let failure = progress.failure.map(|Failure { errno, code, message }| (errno, code, message));
    (output, progress.consumed, progress.is_cut_short, failure).into_js(scope)
}

impl<'s> IntoJs<'s> for Progress {
    fn into_js(mut self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        report(scope, take(&mut self.output), self)
    }
}

/// Up to this length, output crosses as text and ends in Buffer's pool: an `ArrayBuffer` of its own costs more.
const SHORT_OUTPUT: usize = 4096;

struct Whole(Progress);

impl<'s> IntoJs<'s> for Whole {
    fn into_js(mut self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        if self.0.output.len() > SHORT_OUTPUT {
            return self.0.into_js(scope);
        }
        report(scope, Latin1(&take(&mut self.0.output)), self.0)
    }
}

fn convert_whole(settings: Settings, input: &[u8], flush: i32, limit: usize) -> Result<Progress> {
    if let Some(output) = one_pass::convert(&settings, input, flush, limit) {
        return Ok(Progress { output, consumed: input.len(), ..Progress::default() });
    }
    let mut codec = spares::borrow(&settings)?;
    let progress = run(&mut *codec, input, flush, limit);
    spares::give_back(settings, codec);
    Ok(progress)
}

#[binding]
fn convert(settings: Settings, input: &[u8], flush: i32, limit: usize) -> Result<Whole> {
    convert_whole(settings, input, flush, limit).map(Whole)
}

#[binding]
fn convert_later(settings: Settings, input: PinnedBytes, flush: i32, limit: usize, done: Callback) {
    spawn_blocking(done, move || convert_whole(settings, &input, flush, limit).map(Whole));
}

#[binding]
fn open(scope: &mut Scope, settings: Settings) -> Result<u32> {
    let stream = Arc::new(Mutex::new(Stream::open(settings)?));
    scope.adjust_amount_of_external_allocated_memory(CODEC_SIZE);
    Ok(STREAMS.with_borrow_mut(|streams| streams.insert(stream)))
}

#[binding]
fn close(scope: &mut Scope, id: u32) {
    let Some(shared) = STREAMS.with_borrow_mut(|streams| streams.remove(id)) else { return };
    scope.adjust_amount_of_external_allocated_memory(-CODEC_SIZE);
    if let Some(Ok(stream)) = Arc::into_inner(shared).map(Mutex::into_inner) {
        stream.close();
    }
}

fn find(id: u32) -> Result<Arc<Mutex<Stream>>> {
    let found = STREAMS.with_borrow(|streams| streams.get(id).cloned());
    found.ok_or_else(|| Error::new(ErrorClass::Error, "ERR_INVALID_STATE", "zlib binding closed"))
}

fn with_stream<T>(shared: &Mutex<Stream>, action: impl FnOnce(&mut Stream) -> T) -> T {
    action(&mut shared.lock().unwrap_or_else(PoisonError::into_inner))
}

#[binding]
fn reset(id: u32) -> Result {
    find(id).map(|shared| with_stream(&shared, Stream::reset))
}

#[binding]
fn set_level(id: u32, level: i32, strategy: i32) -> Result {
    with_stream(&*find(id)?, |stream| stream.set_level(level, strategy))
}

#[binding]
fn feed(id: u32, input: &[u8], flush: i32, limit: usize) -> Result<Progress> {
    with_stream(&*find(id)?, |stream| stream.feed(input, flush, limit))
}

#[binding]
fn feed_later(id: u32, input: PinnedBytes, flush: i32, limit: usize, done: Callback) -> Result {
    let shared = find(id)?;
    with_stream(&shared, |stream| stream.expect(flush))?;
    spawn_blocking(done, move || with_stream(&shared, |stream| stream.feed(&input, flush, limit)));
    Ok(())
}

#[binding(fast)]
fn crc32(bytes: &[u8], start: u32) -> u32 {
    deflate::crc32(bytes, start)
}

#[binding(fast)]
fn crc32c(bytes: &[u8], start: u32) -> u32 {
    ::crc32c::crc32c_append(start, bytes)
}
