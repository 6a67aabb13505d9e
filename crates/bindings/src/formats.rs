//! Dates as text, which V8 writes through `printf`, and the keys by which formatters for locales are kept.

use std::io::Write;
use std::time::{Duration, SystemTime};

use rondo_engine::plain::with_still;
use rondo_engine::{IntoJs, Latin1, Result, Scope, Subsystem, Value, binding, subsystem};
use rondo_reactor::sys::process::environment;

use crate::ipc::plain_json::{LONGEST, Writer};

pub const SUBSYSTEM: Subsystem = subsystem!("formats", [iso_text, options_key, utc_text]);

/// In milliseconds: from 1970 to the end of 9999, which both crates can write.
const TIMES: std::ops::Range<f64> = 0.0..253_402_300_800_000.0;

/// `None` for anything but a date within [`TIMES`].
#[inline]
fn date_text<'s, Text: std::fmt::Display>(
    scope: &mut Scope<'s, '_>,
    date: Value,
    format: impl FnOnce(SystemTime) -> Text,
) -> Result<Option<Value<'s>>> {
    let time = date.try_cast::<v8::Date>().ok().map(|date| date.value_of()).filter(|time| TIMES.contains(time));
    let Some(time) = time else { return Ok(None) };
    let mut room = [0; 32];
    let mut unused = &mut room[..];
    let written = write!(unused, "{}", format(SystemTime::UNIX_EPOCH + Duration::from_millis(time as u64)));
    let unused = unused.len();
    written.ok().map(|()| Latin1(&room[..room.len() - unused]).into_js(scope)).transpose()
}

#[binding]
fn iso_text<'s>(scope: &mut Scope<'s, '_>, date: Value) -> Result<Option<Value<'s>>> {
    date_text(scope, date, humantime::format_rfc3339_millis)
}

#[binding]
fn utc_text<'s>(scope: &mut Scope<'s, '_>, date: Value) -> Result<Option<Value<'s>>> {
    date_text(scope, date, httpdate::HttpDate::from)
}

/// Equal for options of equal plain data, until a change to the environment, which may change the time zone.
#[binding]
fn options_key(options: Value, object_prototype: Value) -> Option<String> {
    with_still([options, object_prototype, object_prototype], |values| {
        let mut room = [0; LONGEST];
        let length = Writer::write(&mut room, values)?;
        // JSON writes this for NaN too.
        let json = str::from_utf8(&room[..length]).ok().filter(|json| !json.contains("null"))?;
        Some([json, itoa::Buffer::new().format(environment::fingerprint().0)].concat())
    })
}
