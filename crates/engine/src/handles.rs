//! Makes handles as V8's headers do inline, which through the crate takes two or three calls each.
//!
//! The offsets are those of `include/v8-internal.h`, on the same terms as in `layout.rs`.

use std::ptr::NonNull;

use crate::layout::Tagged;
use crate::{Scope, Value, young};

/// The offsets in an isolate, in bytes.
mod offset {
    /// Where the next handle goes, and then the end of its block.
    pub const HANDLE_SCOPE: usize = 560;
    pub const ROOTS: usize = 688;
}

/// A place among the isolate's roots.
#[derive(Clone, Copy)]
pub enum Constant {
    Undefined = 0,
    Null = 2,
    True = 3,
    False = 4,
    // These are no values of JavaScript's.
    OneByteStringMap = 15,
    NumberMap = 20,
}

#[inline]
pub fn field<T>(scope: &Scope, offset: usize) -> NonNull<T> {
    // SAFETY: the type wraps the address of a live isolate, and callers name fields of it.
    unsafe { std::mem::transmute::<v8::UnsafeRawIsolatePtr, NonNull<T>>(scope.as_raw_isolate_ptr()).byte_add(offset) }
}

#[inline]
pub fn constant<'s>(scope: &Scope<'s, '_>, which: Constant) -> Value<'s> {
    let root = field::<Tagged>(scope, offset::ROOTS + which as usize * size_of::<Tagged>());
    // SAFETY: a handle is the address of a tagged word, and a root lasts as long as its isolate.
    unsafe { std::mem::transmute::<NonNull<Tagged>, Value>(root) }
}

/// A new handle in the innermost scope. V8 must not have run since `word` was read.
#[inline]
pub fn hold<'s>(scope: &Scope<'s, '_>, word: Tagged) -> Value<'s> {
    let room = field::<[*mut Tagged; 2]>(scope, offset::HANDLE_SCOPE);
    // SAFETY: this is `HandleScope::CreateHandle`. V8 copies a handle without running, and adds a block if it must.
    unsafe {
        let [next, limit] = room.read();
        if next == limit {
            return v8::Local::new(scope, std::mem::transmute::<&Tagged, Value>(&word));
        }
        room.cast::<*mut Tagged>().write(next.add(1));
        next.write(word);
        std::mem::transmute::<*mut Tagged, Value>(next)
    }
}

#[inline]
pub fn integer<'s>(scope: &Scope<'s, '_>, value: i32) -> Value<'s> {
    hold(scope, Tagged((value as usize) << 32))
}

#[inline]
pub fn number<'s>(scope: &Scope<'s, '_>, value: f64) -> Value<'s> {
    // Bits tell -0 from 0.
    let is_small = f64::from(value as i32).to_bits() == value.to_bits();
    if is_small {
        return integer(scope, value as i32);
    }
    young::number(scope, value).unwrap_or_else(|| v8::Number::new(scope, value).into())
}
