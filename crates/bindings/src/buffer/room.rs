//! Memory for the length of one conversion: on the stack unless it is long.

use std::mem::MaybeUninit;

use rondo_engine::{Error, IntoJs, Latin1, Result, Scope, Value};

const SHORT: usize = 2048;

/// Lends `work` room for `length` items that nobody spent time zeroing.
#[inline]
pub fn with_uninit<T: Copy, R>(length: usize, work: impl FnOnce(&mut [MaybeUninit<T>]) -> R) -> R {
    let mut short = [MaybeUninit::uninit(); SHORT];
    let mut long;
    work(match short.get_mut(..length) {
        Some(room) => room,
        None => {
            long = Box::new_uninit_slice(length);
            &mut long
        }
    })
}

/// Lends `work` zeroed room for `length` items.
#[inline]
#[allow(unsafe_code)]
pub fn with_room<T: Copy + Default, R>(length: usize, work: impl FnOnce(&mut [T]) -> R) -> R {
    with_uninit(length, |room| {
        room.fill(MaybeUninit::new(T::default()));
        // SAFETY: it was just filled.
        work(unsafe { room.assume_init_mut() })
    })
}

/// Puts in `room` what `convert` makes of each item, as far as both go.
#[inline]
#[allow(unsafe_code)]
pub fn fill_from<'a, From: Copy, To>(
    room: &'a mut [MaybeUninit<To>],
    items: &[From],
    convert: impl Fn(From) -> To,
) -> &'a [To] {
    let count = room.len().min(items.len());
    room.iter_mut().zip(items).for_each(|(place, &item)| _ = place.write(convert(item)));
    // SAFETY: that many were just written.
    unsafe { room[..count].assume_init_ref() }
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
