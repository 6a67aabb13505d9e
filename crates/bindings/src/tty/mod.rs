//! Terminal modes and sizes.

use std::io;

use rondo_engine::{Error, IntoJs, Result, Scope, Subsystem, Value, binding, subsystem};
use rondo_reactor::net::{Descriptor, Kind};
use rondo_reactor::sys::net::terminal;

use crate::net::status;

pub const SUBSYSTEM: Subsystem = subsystem!("tty", [set_raw_mode, window_size]);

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

fn open(fd: i32) -> io::Result<Descriptor> {
    Ok(Descriptor::borrow(fd, Kind::of(fd)?))
}
