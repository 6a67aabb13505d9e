//! Terminal modes and sizes, and writing to the standard descriptors without a stream.

use std::cell::Cell;
use std::io::{self, IoSlice};

use rondo_engine::{Error, IntoJs, Result, Scope, Subsystem, Value, binding, subsystem};
use rondo_reactor::net::{Descriptor, Kind};
use rondo_reactor::sys::net::terminal;

use crate::net::status;

pub const SUBSYSTEM: Subsystem = subsystem!("tty", [set_raw_mode, window_size, write_standard]);

#[binding]
fn set_raw_mode(fd: i32, raw: bool) -> i32 {
    status(open(fd).and_then(|descriptor| terminal::set_raw_mode(&descriptor, raw)))
}

/// `[columns, rows]`, or a negative errno.
#[binding]
fn window_size<'s>(scope: &mut Scope<'s, '_>, fd: i32) -> Result<Value<'s>> {
    match open(fd).and_then(|descriptor| terminal::window_size(&descriptor)) {
        Ok(size) => size.into_js(scope),
        Err(error) => Error::errno(&error).into_js(scope),
    }
}

/// Returns what could not be written without waiting for the reader. After an error the text is dropped.
#[binding]
fn write_standard(fd: i32, text: &str) -> Option<Vec<u8>> {
    thread_local! {
        static KNOWN: Cell<[Option<Kind>; 3]> = const { Cell::new([None; 3]) };
    }
    let mut known = KNOWN.take();
    let kind = known.get_mut(fd as usize)?;
    let descriptor = Descriptor::borrow(fd, *kind.insert(kind.or_else(|| Kind::of(fd).ok())?));
    let mut left = text.as_bytes();
    while !left.is_empty() {
        match descriptor.write(&[IoSlice::new(left)]).ok()? {
            0 => return Some(left.to_vec()),
            written => left = &left[written..],
        }
    }
    KNOWN.set(known);
    None
}

fn open(fd: i32) -> io::Result<Descriptor> {
    Ok(Descriptor::borrow(fd, Kind::of(fd)?))
}
