//! `JSON.stringify`, and the first half of `JSON.parse`, which checks a text and lays it out as a tape.

mod escapes;
mod number;
mod output;
mod scan;
mod shapes;
mod strings;
mod unit;
mod write;

use std::cell::RefCell;

use rondo_engine::plain::with_still;
use rondo_engine::{
    IntoJs, Latin1, Result, Scope, Subsystem, Value, binding, from_valid_utf8, subsystem, with_characters,
};
use v8::ValueViewData;

use scan::Scanner;
use shapes::Shapes;
use strings::Strings;
pub(crate) use write::{take_written, write};

pub const SUBSYSTEM: Subsystem = subsystem!("json", [keys_of, lay_out, stringify]);

thread_local! {
    static PARSER: RefCell<(Shapes, Strings)> = RefCell::default();
}

/// Fills `tape` and `numbers`, and returns the long strings, or `null` for none. Returns `undefined` for a text that
/// is better left to V8, as every invalid one is.
#[binding]
pub fn lay_out<'s>(
    scope: &mut Scope<'s, '_>,
    text: v8::Local<'s, v8::String>,
    tape: &mut [i32],
    numbers: &mut [f64],
) -> Result<Option<Value<'s>>> {
    PARSER.with_borrow_mut(|(shapes, strings)| {
        let scanned = with_characters(scope, text, |characters| {
            match characters {
                ValueViewData::OneByte(text) => Scanner::new(text, tape, numbers, shapes, &mut strings.spans).run(),
                ValueViewData::TwoByte(text) => Scanner::new(text, tape, numbers, shapes, &mut strings.spans).run(),
            }?;
            strings.gather(characters)
        });
        let made = scanned.map(|()| strings.make(scope));
        strings.clear();
        made.transpose()
    })
}

/// `undefined` for a value that is left to V8.
#[binding]
pub fn stringify<'s>(
    scope: &mut Scope<'s, '_>,
    value: Value,
    space: Value,
    date_prototype: Value,
) -> Result<Option<Value<'s>>> {
    let values = [value, space, date_prototype];
    let written = with_still(values, |[value, space, dates]| write(value, write::indent_of(space)?, dates.identity()));
    let to_string = |json: &output::Output| match json.is_ascii {
        true => Some(Latin1(json.bytes()).into_js(scope)),
        false => from_valid_utf8(scope, json.bytes()),
    };
    written.and_then(|()| take_written(to_string)).transpose()
}

/// The keys of a shape that a tape has named.
#[binding]
pub fn keys_of(shape: u32) -> Vec<String> {
    PARSER.with_borrow(|(shapes, _)| shapes.keys_of(shape))
}
