//! Single calls on a descriptor.

use std::io::{IoSlice, IoSliceMut};
use std::ops::Range;

use rondo_engine::{Error, FromJs, IntoJs, PinnedBytes, Result, Scope, Value, binding, enter};
use rondo_reactor::sys::fs::cached::{self, Progress};
use rondo_reactor::sys::fs::{self as sys, Descriptor, Timestamp};

use super::dispatch::{self, Done, LARGEST_INLINE_READ, Reply, Request, change, look_up, perform};
use super::values::{Blame, Data, Fd, FilePath, Opened, Position};

#[binding]
pub fn open(done: Done, path: FilePath, flags: i32, mode: u32) -> Reply<Opened> {
    let work = move |path: &FilePath| sys::open(path, flags, mode).map(Opened).at("open", path);
    match flags {
        libc::O_RDONLY => look_up(done, "open", path, |path| Some(cached::open_for_reading(path)?.map(Opened)), work),
        _ if flags & libc::O_CREAT != 0 => change(done, move || work(&path)),
        _ => perform(done, move || work(&path)),
    }
}

#[binding]
pub fn close(done: Done, file: Fd) -> Reply<()> {
    crate::worker::take_back(file.0.number());
    let work = |file: &Descriptor| file.close().during("close");
    // A worker may be stopped before a burst is run, but the pool always does its job.
    if crate::worker::is_tracking() {
        return perform(done, move || work(&file.0));
    }
    look_up(done, "close", file.0, |file| cached::closes_at_once(*file).then(|| file.close()), work)
}

fn outside_buffer() -> Error {
    Error::out_of_range("The range is outside the buffer")
}

#[binding]
pub fn read<'s>(
    scope: &mut Scope<'s, '_>,
    done: Done,
    file: Fd,
    buffer: Value<'s>,
    offset: usize,
    length: usize,
    position: Position,
) -> Reply<usize> {
    let storage = &mut ();
    let room =
        <&mut [u8]>::from_js(scope, buffer, storage)?.get_mut(offset..offset + length).ok_or_else(outside_buffer)?;
    let Some(callback) = done else { return file.0.read(room, position.0).map(Some).during("read") };
    let is_worth_trying = length <= LARGEST_INLINE_READ && dispatch::may_skip_pool();
    match if is_worth_trying { cached::read(file.0, room, position.0) } else { Progress::Partial(0) } {
        Progress::Complete(count) => {
            dispatch::count_inline_read(count);
            dispatch::complete_later(callback, Ok(count));
        }
        Progress::Partial(count) => {
            let position = position.0.map(|position| position + count as u64);
            read_on_pool(
                scope,
                callback,
                file.0,
                vec![(buffer, Some(offset + count..offset + length))],
                position,
                count,
            )?;
        }
    }
    Ok(None)
}

#[binding]
pub fn readv<'s>(
    scope: &mut Scope<'s, '_>,
    done: Done,
    file: Fd,
    buffers: Vec<Value<'s>>,
    position: Position,
) -> Reply<usize> {
    if let Some(callback) = done {
        let targets = buffers.into_iter().map(|buffer| (buffer, None)).collect();
        return read_on_pool(scope, callback, file.0, targets, position.0, 0).map(|()| None);
    }
    let mut storage = vec![(); buffers.len()];
    let rooms = buffers.into_iter().zip(&mut storage).map(|(buffer, storage)| FromJs::from_js(scope, buffer, storage));
    let mut slices = rooms.map(|room| room.map(IoSliceMut::new)).collect::<Result<Vec<_>>>()?;
    file.0.read_slices(&mut slices, position.0).map(Some).during("read")
}

/// Fills each buffer, or the given part of it, and reports the count plus `already_read`.
fn read_on_pool<'s>(
    scope: &mut Scope<'s, '_>,
    callback: Request,
    file: Descriptor,
    targets: Vec<(Value<'s>, Option<Range<usize>>)>,
    position: Option<u64>,
    already_read: usize,
) -> Result {
    let (mut pinned, mut resizable) = (Vec::new(), Vec::new());
    for (buffer, range) in targets {
        let bytes = PinnedBytes::from_js(scope, buffer, &mut ())?;
        resizable.push((!bytes.is_view_of(buffer)).then(|| v8::Global::new(scope, buffer)));
        pinned.push((range.unwrap_or(0..bytes.len()), bytes));
    }
    let work = move || {
        let rooms = pinned.iter_mut().filter_map(|(range, bytes)| bytes.get_mut(range.clone()));
        let outcome = file.read_slices(&mut rooms.map(IoSliceMut::new).collect::<Vec<_>>(), position);
        (outcome.or_else(|error| if already_read > 0 { Ok(0) } else { Err(error) }), pinned)
    };
    rondo_reactor::current().spawn_blocking(work, move |(outcome, pinned)| {
        enter(|scope| {
            // A resizable buffer was read into a copy.
            let mut left = *outcome.as_ref().unwrap_or(&0);
            for ((range, copy), original) in pinned.into_iter().zip(resizable) {
                let filled = range.start..range.start + left.min(range.len());
                left -= filled.len();
                let Some(original) = original.map(|original| v8::Local::new(scope, original)) else { continue };
                if let Some(room) = <&mut [u8]>::from_js(scope, original, &mut ())?.get_mut(filled.clone()) {
                    room.copy_from_slice(&copy[filled]);
                }
            }
            let outcome = outcome.map(|count| count + already_read).during("read").into_js(scope);
            dispatch::call_back(scope, &callback, outcome)
        });
    });
    Ok(())
}

/// A string is written whole, whatever `offset` and `length` say.
#[binding]
pub fn write(done: Done, file: Fd, data: Data, offset: usize, length: usize, position: Position) -> Reply<usize> {
    perform(done, move || {
        let bytes = if let Data::Text(_) = data { Some(&*data) } else { data.get(offset..offset + length) };
        file.0.write_slices(&mut [IoSlice::new(bytes.ok_or_else(outside_buffer)?)], position.0).during("write")
    })
}

#[binding]
pub fn writev(done: Done, file: Fd, buffers: Vec<PinnedBytes>, position: Position) -> Reply<usize> {
    perform(done, move || {
        let mut slices: Vec<_> = buffers.iter().map(|bytes| IoSlice::new(bytes)).collect();
        file.0.write_slices(&mut slices, position.0).during("write")
    })
}

#[binding]
pub fn ftruncate(done: Done, file: Fd, length: u64) -> Reply<()> {
    perform(done, move || file.0.set_length(length).during("ftruncate"))
}

#[binding]
pub fn flush(done: Done, file: Fd, with_metadata: bool) -> Reply<()> {
    perform(done, move || file.0.flush(with_metadata).during(if with_metadata { "fsync" } else { "fdatasync" }))
}

#[binding]
pub fn fchmod(done: Done, file: Fd, mode: u32) -> Reply<()> {
    perform(done, move || file.0.set_mode(mode).during("fchmod"))
}

#[binding]
pub fn fchown(done: Done, file: Fd, user: u32, group: u32) -> Reply<()> {
    perform(done, move || file.0.set_owner(user, group).during("fchown"))
}

#[binding]
pub fn futimes(done: Done, file: Fd, accessed: f64, modified: f64) -> Reply<()> {
    let [accessed, modified] = [accessed, modified].map(Timestamp::from_seconds);
    perform(done, move || file.0.set_times(accessed, modified).during("futime"))
}
