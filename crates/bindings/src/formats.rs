//! Dates as text, which V8 writes through `printf`, and the keys by which formatters for locales are kept.

use std::io::Write;
use std::time::{Duration, SystemTime};

use rondo_engine::plain::{Plain, with_still};
use rondo_engine::{IntoJs, Latin1, Result, Scope, Subsystem, Value, binding, subsystem};
use rondo_reactor::sys::process::environment;

use crate::json;

pub const SUBSYSTEM: Subsystem = subsystem!("formats", [iso_text, options_key, utc_text]);

/// In milliseconds: from 1970 to the end of 9999, which both crates can write.
const TIMES: std::ops::Range<f64> = 0.0..253_402_300_800_000.0;
const LONGEST_KEY: usize = 2048;

pub fn instant_of(time: f64) -> Option<SystemTime> {
    TIMES.contains(&time).then(|| SystemTime::UNIX_EPOCH + Duration::from_millis(time as u64))
}

/// `None` for anything but a date within [`TIMES`].
#[inline]
fn date_text<'s, Text: std::fmt::Display>(
    scope: &mut Scope<'s, '_>,
    date: Value,
    format: impl FnOnce(SystemTime) -> Text,
) -> Result<Option<Value<'s>>> {
    let time = date.try_cast::<v8::Date>().ok().and_then(|date| instant_of(date.value_of()));
    let Some(time) = time else { return Ok(None) };
    let mut room = [0; 32];
    let mut unused = &mut room[..];
    let written = write!(unused, "{}", format(time));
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
    with_still([options, object_prototype], |[options, object_prototype]| {
        let Plain::Record(record) = options.plain()? else { return None };
        let is_flat = record.fields().all(|field| field.is_some_and(|(_, value)| value.is_primitive()));
        (is_flat && options.prototype() == Some(object_prototype.identity())).then_some(())?;
        json::write(options, &[], 0)
    })?;
    json::take_written(|json| {
        // JSON writes this for NaN too.
        let json =
            str::from_utf8(json.bytes()).ok().filter(|json| json.len() <= LONGEST_KEY && !json.contains("null"))?;
        Some([json, itoa::Buffer::new().format(environment::fingerprint().0)].concat())
    })
}
