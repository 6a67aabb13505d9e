//! The ways to reach the characters of a string.

use std::mem::MaybeUninit;

use v8::{ValueView, ValueViewData};

use crate::{Error, FromJs, IntoJs, Result, Scope, Value, layout, simd, young};

/// Lends `work` a string's characters. `work` must not use V8, which could move them.
#[inline]
pub fn with_characters<R>(scope: &mut Scope, text: v8::Local<v8::String>, work: impl FnOnce(ValueViewData) -> R) -> R {
    let mut room = MaybeUninit::uninit();
    let view;
    // SAFETY: `work` cannot reach V8 while `scope` is borrowed.
    let characters = match unsafe { layout::flat_characters(text) } {
        Some(characters) => characters,
        None => match layout::join_rope(text, &mut room) {
            Some(joined) => ValueViewData::OneByte(joined),
            None => {
                view = ValueView::new(scope, text);
                view.data()
            }
        },
    };
    work(characters)
}

/// An equal string that is in one piece, if this is a short rope.
#[inline]
pub fn flatten<'s>(scope: &mut Scope<'s, '_>, text: v8::Local<'s, v8::String>) -> v8::Local<'s, v8::String> {
    let mut room = MaybeUninit::uninit();
    // SAFETY: the characters are not used.
    let joined = unsafe { layout::flat_characters(text) }.is_none().then(|| layout::join_rope(text, &mut room));
    let copy = joined.flatten().and_then(|joined| young::string(scope, joined));
    // SAFETY: it is a string.
    copy.map_or(text, |copy| unsafe { v8::Local::cast_unchecked(copy) })
}

/// A string with one byte for each character. From JavaScript, higher bits are dropped.
#[derive(Clone, Copy)]
pub struct Latin1<'a>(pub &'a [u8]);

impl<'s> IntoJs<'s> for Latin1<'_> {
    #[inline]
    fn into_js(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        young::string(scope, self.0).map_or_else(|| self.ask_for_string(scope), Ok)
    }
}

impl Latin1<'_> {
    fn ask_for_string<'s>(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        let fits = self.0.len() <= v8::String::MAX_LENGTH;
        let string = fits.then(|| v8::String::new_from_one_byte(scope, self.0, v8::NewStringType::Normal));
        string.flatten().map(Into::into).ok_or_else(Error::string_too_long)
    }
}

impl<'s, 'a> FromJs<'s, 'a> for Latin1<'a> {
    type Storage = TextStorage;

    #[inline]
    fn from_js(scope: &mut Scope<'s, '_>, value: Value<'s>, storage: &'a mut TextStorage) -> Result<Self> {
        let string = v8::Local::<v8::String>::from_js(scope, value, &mut ())?;
        Ok(Self(with_characters(scope, string, |characters| match characters {
            ValueViewData::OneByte(latin1) => storage.room(latin1.len()).write_copy_of_slice(latin1),
            ValueViewData::TwoByte(units) => {
                let room = storage.room(units.len());
                room.iter_mut().zip(units).for_each(|(slot, &unit)| _ = slot.write(unit as u8));
                // SAFETY: all of `room` was just written.
                unsafe { room.assume_init_mut() }
            }
        })))
    }
}

/// UTF-8, with each lone surrogate replaced.
impl<'s, 'a> FromJs<'s, 'a> for &'a str {
    type Storage = TextStorage;

    #[inline]
    fn from_js(scope: &mut Scope<'s, '_>, value: Value<'s>, storage: &'a mut TextStorage) -> Result<Self> {
        let string = v8::Local::<v8::String>::from_js(scope, value, &mut ())?;
        let copied = with_characters(scope, string, |characters| match characters {
            ValueViewData::OneByte(ascii) if simd::is_ascii(ascii) => {
                Some(storage.room(ascii.len()).write_copy_of_slice(ascii).len())
            }
            _ => None,
        });
        let (size, length) = copied.map_or_else(|| storage.encode(scope, string), |length| (length, length));
        // SAFETY: a room of that size is the same memory, and starts with `length` bytes of valid UTF-8.
        Ok(unsafe { str::from_utf8_unchecked(storage.room(size)[..length].assume_init_ref()) })
    }
}

const STACK_TEXT: usize = 2048;

/// Room for a string argument: on the stack unless it is long.
pub struct TextStorage {
    short: [MaybeUninit<u8>; STACK_TEXT],
    long: Vec<u8>,
}

impl Default for TextStorage {
    #[inline]
    fn default() -> Self {
        Self { short: [MaybeUninit::uninit(); STACK_TEXT], long: Vec::new() }
    }
}

impl TextStorage {
    /// The size of the room that was used, and how much of it.
    fn encode(&mut self, scope: &mut Scope, string: v8::Local<v8::String>) -> (usize, usize) {
        let at_most = string.length() * 3;
        let size = if at_most <= STACK_TEXT { at_most } else { string.utf8_length(scope) };
        (size, string.write_utf8_uninit_v2(scope, self.room(size), v8::WriteFlags::kReplaceInvalidUtf8, None))
    }

    #[inline]
    fn room(&mut self, length: usize) -> &mut [MaybeUninit<u8>] {
        if length <= STACK_TEXT {
            return &mut self.short[..length];
        }
        self.long.reserve_exact(length);
        &mut self.long.spare_capacity_mut()[..length]
    }
}
