//! The first half of `JSON.parse`: checks a text and lays it out as a tape, from which JavaScript builds the value.

mod number;
mod scan;
mod shapes;
mod unit;

use std::cell::RefCell;

use rondo_engine::{Error, IntoJs, Result, Scope, Subsystem, Value, binding, subsystem, with_characters};
use v8::NewStringType::Normal;
use v8::ValueViewData;

use scan::{Scanner, Spans};
use shapes::Shapes;
use unit::Unit;

pub const SUBSYSTEM: Subsystem = subsystem!("json", [keys_of, lay_out]);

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
        let units = spans.last().map_or_else(Vec::new, |last| text[..last.end].to_vec());
        Some(Self { units, spans })
    }

    fn make<'s>(
        &self,
        scope: &mut Scope<'s, '_>,
        new: impl Fn(&Scope<'s, '_>, &[U]) -> Option<v8::Local<'s, v8::String>>,
    ) -> Result<Value<'s>> {
        if self.spans.is_empty() {
            return rondo_engine::Null.into_js(scope);
        }
        let make = |span: &std::ops::Range<usize>| new(scope, &self.units[span.clone()]).map(Value::from);
        let strings: Option<smallvec::SmallVec<[_; 32]>> = self.spans.iter().map(make).collect();
        Ok(v8::Array::new_with_elements(scope, &strings.ok_or_else(Error::string_too_long)?).into())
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
        (Some(narrow), _) => {
            narrow.make(scope, |scope, text| v8::String::new_from_one_byte(scope, text, Normal)).map(Some)
        }
        (_, wide) => wide
            .map(|wide| wide.make(scope, |scope, text| v8::String::new_from_two_byte(scope, text, Normal)))
            .transpose(),
    }
}

/// The keys of a shape that a tape has named.
#[binding]
pub fn keys_of(shape: u32) -> Vec<String> {
    SHAPES.with_borrow(|shapes| shapes.keys_of(shape))
}
