//! Memory for the length of one conversion: on the stack unless it is long.

use std::mem::MaybeUninit;

use rondo_engine::{Error, IntoJs, Latin1, Result, Scope, Value, with_uninit};

/// Lends `work` zeroed room for `length` items.
#[inline]
#[allow(unsafe_code)]
pub fn with_room<T: Copy + Default, R>(length: usize, work: impl FnOnce(&mut [T]) -> R) -> R {
    // Zeroing a fixed length takes no call.
    const SHORT: usize = 64;
    with_uninit(length.max(SHORT), |room| {
        let (start, rest) = room.split_at_mut(SHORT);
        start.fill(MaybeUninit::new(T::default()));
        if !rest.is_empty() {
            rest.fill(MaybeUninit::new(T::default()));
        }
        // SAFETY: it was just filled.
        work(unsafe { room[..length].assume_init_mut() })
    })
}

pub fn check_length(characters: usize) -> Result {
    if characters > v8::String::MAX_LENGTH { Err(Error::string_too_long()) } else { Ok(()) }
}

/// A one-byte string of the characters that `fill` puts in a room of `length`, and returns.
#[inline]
pub fn build_latin1<'s>(
    scope: &mut Scope<'s, '_>,
    length: usize,
    fill: impl for<'a> FnOnce(&mut Scope, &'a mut [MaybeUninit<u8>]) -> Option<&'a [u8]>,
) -> Result<Option<Value<'s>>> {
    check_length(length)?;
    with_uninit(length, |room| fill(scope, room).map(|text| Latin1(text).into_js(scope)).transpose())
}
