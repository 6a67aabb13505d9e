//! `JSON.stringify`, and the first half of `JSON.parse`, which checks a text and lays it out as a tape.

mod escapes;
mod number;
mod output;
mod scan;
mod shapes;
mod unit;
mod write;

use std::cell::RefCell;

use rondo_engine::plain::with_still;
use rondo_engine::{
    IntoJs, Latin1, Result, Scope, Subsystem, Utf16, Value, binding, from_valid_utf8, moulds, subsystem,
    with_characters,
};
use smallvec::SmallVec;
use v8::ValueViewData;

use scan::{Scanner, Spans};
use shapes::Shapes;
use unit::Unit;
pub(crate) use write::{take_written, write};

pub const SUBSYSTEM: Subsystem = subsystem!("json", [keys_of, lay_out, stringify]);

thread_local! {
    static SHAPES: RefCell<Shapes> = RefCell::default();
}

/// The long strings of a text, copied out of V8's heap.
struct Strings<U> {
    units: Vec<U>,
    spans: Spans,
}

impl<U: Unit> Strings<U> {
    fn scan(text: &[U], tape: &mut [i32], numbers: &mut [f64]) -> Option<Self> {
        let spans = SHAPES.with_borrow_mut(|shapes| Scanner::new(text, tape, numbers, shapes).run())?;
        let units = spans.last().map_or_else(Vec::new, |(last, _)| text[..last.end].to_vec());
        Some(Self { units, spans })
    }

    /// `None` for a bad escape.
    fn make<'s>(
        &self,
        scope: &mut Scope<'s, '_>,
        new: impl Fn(&mut Scope<'s, '_>, &[U]) -> Result<Value<'s>>,
    ) -> Result<Option<Value<'s>>> {
        if self.spans.is_empty() {
            return rondo_engine::Null.into_js(scope).map(Some);
        }
        let (mut strings, mut room) = (SmallVec::<[_; 32]>::with_capacity(self.spans.len()), [0; _]);
        for (span, has_escape) in &self.spans {
            let inside = &self.units[span.clone()];
            strings.push(match has_escape.then(|| escapes::unescape(inside, &mut room)) {
                None => new(scope, inside)?,
                Some(Some(units)) => Utf16(units).into_js(scope)?,
                Some(None) => return Ok(None),
            });
        }
        Ok(Some(moulds::list(scope, &strings)))
    }
}

/// Fills `tape` and `numbers`, and returns the long strings, or `null` for none. A slice in their place would keep
/// the whole text alive. Returns `undefined` for a text that is better left to V8, as every invalid one is.
#[binding]
pub fn lay_out<'s>(
    scope: &mut Scope<'s, '_>,
    text: v8::Local<'s, v8::String>,
    tape: &mut [i32],
    numbers: &mut [f64],
) -> Result<Option<Value<'s>>> {
    let strings = with_characters(scope, text, |characters| match characters {
        ValueViewData::OneByte(text) => (Strings::scan(text, tape, numbers), None),
        ValueViewData::TwoByte(text) => (None, Strings::scan(text, tape, numbers)),
    });
    match strings {
        (Some(narrow), _) => narrow.make(scope, |scope, text| Latin1(text).into_js(scope)),
        (_, Some(wide)) => wide.make(scope, |scope, text| Utf16(text).into_js(scope)),
        _ => Ok(None),
    }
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
    SHAPES.with_borrow(|shapes| shapes.keys_of(shape))
}
