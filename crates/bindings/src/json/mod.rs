//! The first half of `JSON.parse`: checks a text and lays it out as a tape, from which JavaScript builds the value.

mod escapes;
mod number;
mod scan;
mod shapes;
mod unit;

use std::cell::RefCell;

use rondo_engine::{
    IntoJs, Latin1, Result, Scope, Subsystem, Utf16, Value, binding, moulds, subsystem, with_characters,
};
use smallvec::SmallVec;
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

/// The keys of a shape that a tape has named.
#[binding]
pub fn keys_of(shape: u32) -> Vec<String> {
    SHAPES.with_borrow(|shapes| shapes.keys_of(shape))
}
