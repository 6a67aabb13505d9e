//! Reading or writing all of a file as one job.

use std::cell::Cell;
use std::io;
use std::os::fd::IntoRawFd;
use std::path::Path;

use rondo_engine::{Error, ErrorClass, IntoJs, Result, Scope, Value, binding};
use rondo_reactor::sys::fs::{self as sys, Descriptor, cached};

use super::dispatch::{Done, LARGEST_INLINE_READ, Reply, Subject, change, count_inline_read, look_up};
use super::values::{Blame, Contents, Data, PathOrFd};
use super::{burst, spare_buffers};

const LARGEST_FILE: u64 = i32::MAX as u64;
/// Room for the first read of a pipe, or of a file in /proc, which have no size.
const FIRST_GUESS: usize = 8 << 10;

fn with_file<T>(file: &PathOrFd, flags: i32, mode: u32, work: impl FnOnce(Descriptor) -> Result<T>) -> Result<T> {
    match file {
        PathOrFd::Fd(file) => work(*file),
        PathOrFd::Path(path) => {
            let opened = sys::open(path, flags, mode).at("open", path)?;
            let file = Descriptor::of(&opened);
            let outcome = work(file)?;
            // NFS reports a failed write only now, and dropping would hide that.
            let _ = opened.into_raw_fd();
            file.close().during("close").map(|()| outcome)
        }
    }
}

fn read_to_end(file: Descriptor, spare: Vec<u8>) -> Result<Vec<u8>> {
    let size = file.size().during("fstat")?;
    let mut room = if size > 0 { size as usize } else { FIRST_GUESS };
    let mut bytes = if spare.capacity() >= room { spare } else { Vec::new() };
    bytes.clear();
    loop {
        let known = size.max(bytes.len() as u64);
        if known > LARGEST_FILE {
            let message = format!("File size ({known}) is greater than 2 GiB");
            return Err(Error::new(ErrorClass::RangeError, "ERR_FS_FILE_TOO_LARGE", message));
        }
        if bytes.len() == bytes.capacity() {
            bytes.try_reserve_exact(room).map_err(|_| io::Error::from_raw_os_error(libc::ENOMEM)).during("read")?;
            room = bytes.capacity();
        }
        if file.read_more(&mut bytes).during("read")? == 0 || (size > 0 && bytes.len() as u64 >= size) {
            return Ok(bytes);
        }
    }
}

struct Reading {
    file: PathOrFd,
    room: Cell<Vec<u8>>,
    pipe: cached::StrayPipe,
}

impl Subject for Reading {
    fn path(&self) -> Option<&Path> {
        if let PathOrFd::Path(path) = &self.file { Some(path) } else { None }
    }
}

#[binding]
pub fn read_file(done: Done, file: PathOrFd, flags: i32, as_text: bool) -> Reply<Contents> {
    let from_cache = move |reading: &Reading| {
        let path = reading.path().filter(|_| flags == libc::O_RDONLY)?;
        let outcome = cached::read_file(path, LARGEST_INLINE_READ, reading.room.take(), &reading.pipe)?;
        let outcome = outcome.inspect(|bytes| count_inline_read(bytes.len()));
        Some(outcome.map(|bytes| Contents::new(bytes, as_text).in_spare_buffer()))
    };
    let reading = Reading { file, room: spare_buffers::take().into(), pipe: Default::default() };
    look_up(done, "open", reading, from_cache, move |reading| {
        let read = |file| read_to_end(file, reading.room.take());
        let bytes = match reading.pipe.finish_opening() {
            Some(pipe) => read(Descriptor::of(&pipe.during("open")?))?,
            None => with_file(&reading.file, flags, 0o666, read)?,
        };
        Ok(Contents::new(bytes, as_text).in_spare_buffer())
    })
}

/// A blocking [`read_file`] of bytes. What fits in `tray` goes there, with its length for a result.
#[binding]
pub fn read_to_tray<'s>(scope: &mut Scope<'s, '_>, file: PathOrFd, flags: i32, tray: &mut [u8]) -> Result<Value<'s>> {
    burst::settle();
    let bytes = with_file(&file, flags, 0o666, |file| read_to_end(file, spare_buffers::take()))?;
    let length = bytes.len();
    let Some(room) = tray.get_mut(..length) else { return bytes.into_js(scope) };
    room.copy_from_slice(&bytes);
    spare_buffers::keep(bytes);
    length.into_js(scope)
}

#[binding]
pub fn write_file(done: Done, file: PathOrFd, data: Data, flags: i32, mode: u32) -> Reply<()> {
    change(done, move || with_file(&file, flags, mode, |file| file.write_all(&data).during("write")))
}
