//! Memory for the length of one conversion: on the stack unless it is long.

use std::mem::MaybeUninit;

use rondo_engine::{Error, IntoJs, Latin1, Result, Scope, Value};

const SHORT: usize = 2048;
/// V8 maps fresh pages for each string this long, so it is cheaper to give it memory than to have it copy.
const WORTH_ADOPTING: usize = 256 << 10;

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

pub fn check_length(characters: usize) -> Result {
    if characters > v8::String::MAX_LENGTH { Err(Error::string_too_long()) } else { Ok(()) }
}

/// A one-byte string of the characters that `fill` puts at the start of a room of `length`, and returns.
#[inline]
#[allow(unsafe_code)]
pub fn build_latin1<'s>(
    scope: &mut Scope<'s, '_>,
    length: usize,
    fill: impl for<'a> FnOnce(&mut Scope, &'a mut [MaybeUninit<u8>]) -> Option<&'a [u8]>,
) -> Result<Option<Value<'s>>> {
    check_length(length)?;
    if length < WORTH_ADOPTING {
        return with_uninit(length, |room| fill(scope, room).map(|text| Latin1(text).into_js(scope)).transpose());
    }
    let mut room = Vec::with_capacity(length);
    let Some(filled) = fill(scope, &mut room.spare_capacity_mut()[..length]).map(std::ptr::from_ref) else {
        return Ok(None);
    };
    assert!(std::ptr::addr_eq(filled, room.as_ptr()));
    // SAFETY: `fill` has shown that much of it as bytes.
    unsafe { room.set_len(filled.len()) };
    let text = v8::String::new_external_onebyte(scope, room.into_boxed_slice());
    text.map(|text| Some(text.into())).ok_or_else(Error::string_too_long)
}
