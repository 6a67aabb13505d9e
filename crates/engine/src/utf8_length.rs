//! The size of a string in UTF-8.
//!
//! Programs ask for that of a growing text after each addition. V8 would copy all of it each time, to join its parts.

use std::cell::Cell;

use v8::ValueViewData;

use crate::layout::Tagged;
use crate::{Scope, after_collections, handles, simd, with_characters};

/// A shorter string is measured anew.
const SHORTEST_KEPT: usize = 512;
/// How many additions may have come between two measurements.
const MOST_ADDITIONS: usize = 4;

#[derive(Clone, Copy)]
struct Measure {
    bytes: usize,
    /// Whether it begins with a low surrogate, which might complete a pair.
    begins_low: bool,
}

thread_local! {
    /// The address and size of the last long string, until a collection may have moved it.
    static LAST: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
    static IS_WATCHING: Cell<bool> = const { Cell::new(false) };
}

#[inline]
pub fn utf8_length(scope: &mut Scope, text: v8::Local<v8::String>) -> usize {
    // SAFETY: it is a string.
    let is_short = unsafe { Tagged::of(text.into()).length() } < SHORTEST_KEPT;
    if is_short { measure(scope, text).bytes } else { measure_long(scope, text) }
}

#[inline]
fn measure(scope: &mut Scope, text: v8::Local<v8::String>) -> Measure {
    with_characters(scope, text, |characters| match characters {
        ValueViewData::OneByte(latin1) => Measure { bytes: simd::utf8_length_of_latin1(latin1), begins_low: false },
        ValueViewData::TwoByte(units) => {
            Measure { bytes: simd::utf8_length_of_utf16(units), begins_low: matches!(units, [0xdc00..0xe000, ..]) }
        }
    })
}

fn measure_long(scope: &mut Scope, text: v8::Local<v8::String>) -> usize {
    if !IS_WATCHING.replace(true) {
        after_collections(scope, || LAST.set((0, 0)));
    }
    let bytes = add_to_last(scope, text, MOST_ADDITIONS).unwrap_or_else(|| measure(scope, text).bytes);
    LAST.set((Tagged::of(text.into()).0, bytes));
    bytes
}

fn add_to_last(scope: &mut Scope, text: v8::Local<v8::String>, additions: usize) -> Option<usize> {
    let (text, (last, bytes)) = (Tagged::of(text.into()), LAST.get());
    if text.0 == last {
        return Some(bytes);
    }
    // SAFETY: the parts of a rope are strings.
    let [first, second] =
        text.rope_parts()?.map(|part| unsafe { v8::Local::cast_unchecked(handles::hold(scope, part)) });
    let before = add_to_last(scope, first, additions.checked_sub(1)?)?;
    Some(measure(scope, second)).filter(|added| !added.begins_low).map(|added| before + added.bytes)
}
