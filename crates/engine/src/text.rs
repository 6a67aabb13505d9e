//! The ways to reach the characters of a string.

use std::mem::MaybeUninit;

use v8::{ValueView, ValueViewData};

use crate::layout::offset;
use crate::{Error, FromJs, IntoJs, Result, Scope, Value, handles, hidden, layout, short, simd, young};

/// A longer rope, or one of more pieces, is better flattened, once and for all, by V8.
const SHORT_ROPE: usize = 256;
const FEW_PIECES: usize = 12;
/// Latin-1 is the text of protocols, such as a head of some thirty fields, which is made to be written once.
const PIECES_OF_A_HEAD: usize = 96;

/// Lends `work` a string's characters. `work` must not use V8, which could move them.
#[inline]
pub fn with_characters<R>(scope: &mut Scope, text: v8::Local<v8::String>, work: impl FnOnce(ValueViewData) -> R) -> R {
    let mut room = [MaybeUninit::uninit(); layout::STRIDE + SHORT_ROPE];
    let view;
    // SAFETY: `work` cannot reach V8 while `scope` is borrowed.
    let characters = match unsafe { layout::flat_characters(text) } {
        Some(characters) => characters,
        None => match layout::join_rope(text, &mut room, FEW_PIECES) {
            Some(joined) => ValueViewData::OneByte(joined),
            None => {
                view = ValueView::new(scope, text);
                view.data()
            }
        },
    };
    work(characters)
}

#[inline]
fn join_if_rope<'a>(
    text: v8::Local<v8::String>,
    room: &'a mut [MaybeUninit<u8>],
    most_pieces: usize,
) -> Option<&'a [u8]> {
    // SAFETY: the characters are not used.
    unsafe { layout::flat_characters(text) }.is_none().then(|| layout::join_rope(text, room, most_pieces))?
}

/// An equal string that is in one piece, if this is a short rope.
#[inline]
pub fn flatten<'s>(scope: &mut Scope<'s, '_>, text: v8::Local<'s, v8::String>) -> v8::Local<'s, v8::String> {
    let mut room = [MaybeUninit::uninit(); layout::STRIDE + SHORT_ROPE];
    let copy = join_if_rope(text, &mut room, FEW_PIECES).and_then(|joined| young::string(scope, joined));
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

/// A one-byte string that `fill` writes in place. V8 may collect first, so `fill` cannot read from V8's heap.
///
/// `fill` returns the room that it was given, all of it written.
#[inline]
pub fn fill_latin1<'s>(
    scope: &mut Scope<'s, '_>,
    length: usize,
    fill: impl FnOnce(&mut [MaybeUninit<u8>]) -> &[u8],
) -> Result<Value<'s>> {
    const YOUNG: u8 = 0;
    if length > v8::String::MAX_LENGTH {
        return Err(Error::string_too_long());
    }
    // V8 keeps one copy of each shorter string.
    if length < 2 {
        return Latin1(fill(&mut [MaybeUninit::uninit()][..length])).into_js(scope);
    }
    // SAFETY: the length is one that V8 allows, and V8 does not run while the characters are lent.
    unsafe {
        let string = young::blank_string(scope, length)
            .unwrap_or_else(|| hidden::new_raw_string(scope.as_raw_isolate_ptr(), length as u32, YOUNG, 0).read());
        let room =
            std::slice::from_raw_parts_mut(string.place::<MaybeUninit<u8>>(offset::STRING_BODY).cast_mut(), length);
        assert_eq!(fill(room).len(), length);
        Ok(handles::hold(scope, string))
    }
}

impl<'s, 'a> FromJs<'s, 'a> for Latin1<'a> {
    type Storage = TextStorage;

    #[inline]
    fn from_js(scope: &mut Scope<'s, '_>, value: Value<'s>, storage: &'a mut TextStorage) -> Result<Self> {
        let string = v8::Local::<v8::String>::from_js(scope, value, &mut ())?;
        if let Some(length) = join_if_rope(string, &mut storage.short, PIECES_OF_A_HEAD).map(<[u8]>::len) {
            // SAFETY: that is where the pieces were written.
            return Ok(Self(unsafe { storage.short[layout::STRIDE..][..length].assume_init_ref() }));
        }
        Ok(Self(with_characters(scope, string, |characters| match characters {
            ValueViewData::OneByte(latin1) => short::copy(latin1, storage.room(latin1.len())),
            ValueViewData::TwoByte(units) => {
                let room = storage.room(units.len());
                room.iter_mut().zip(units).for_each(|(slot, &unit)| _ = slot.write(unit as u8));
                // SAFETY: all of `room` was just written.
                unsafe { room.assume_init_mut() }
            }
        })))
    }
}

/// A string of these units.
#[derive(Clone, Copy)]
pub struct Utf16<'a>(pub &'a [u16]);

impl<'s> IntoJs<'s> for Utf16<'_> {
    fn into_js(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        let fits = self.0.len() <= v8::String::MAX_LENGTH;
        let string = fits.then(|| v8::String::new_from_two_byte(scope, self.0, v8::NewStringType::Normal));
        string.flatten().map(Into::into).ok_or_else(Error::string_too_long)
    }
}

/// A string of the units that these bytes hold. An odd last byte is dropped.
pub fn from_utf16_bytes<'s>(scope: &mut Scope<'s, '_>, bytes: &[u8]) -> Result<Value<'s>> {
    let bytes = &bytes[..bytes.len() & !1];
    match bytemuck::try_cast_slice(bytes) {
        Ok(units) => Utf16(units).into_js(scope),
        Err(_) => Utf16(&bytemuck::pod_collect_to_vec(bytes)).into_js(scope),
    }
}

/// `None` for UTF-8 that is malformed, or empty. V8's own decoder takes one character at a time.
pub fn from_valid_utf8<'s>(scope: &mut Scope<'s, '_>, bytes: &[u8]) -> Option<Result<Value<'s>>> {
    /// How much of a text shows whether all of it is likely to be Latin-1.
    const SAMPLE: usize = 256;
    /// The first byte of the first character beyond Latin-1.
    const FIRST_WIDE_LEAD: u8 = 0xc4;
    if bytes.len() / 3 > v8::String::MAX_LENGTH {
        return Some(Err(Error::string_too_long()));
    }
    if bytes[..bytes.len().min(SAMPLE)].iter().fold(0, |highest, &byte| byte.max(highest)) < FIRST_WIDE_LEAD
        && let Some(text) =
            with_uninit(bytes.len(), |room| Some(Latin1(simd::utf8_to_latin1(bytes, room)?).into_js(scope)))
    {
        return Some(text);
    }
    with_uninit(bytes.len(), |room| Some(Utf16(simd::utf8_to_utf16(bytes, room)?).into_js(scope)))
}

/// UTF-8, with each lone surrogate replaced.
impl<'s, 'a> FromJs<'s, 'a> for &'a str {
    type Storage = TextStorage;

    #[inline]
    fn from_js(scope: &mut Scope<'s, '_>, value: Value<'s>, storage: &'a mut TextStorage) -> Result<Self> {
        let string = v8::Local::<v8::String>::from_js(scope, value, &mut ())?;
        let copied = with_characters(scope, string, |characters| match characters {
            ValueViewData::OneByte(ascii) if simd::is_ascii(ascii) => {
                Some(short::copy(ascii, storage.room(ascii.len())).len())
            }
            _ => None,
        });
        let (size, length) = copied.map_or_else(|| storage.encode(scope, string), |length| (length, length));
        // SAFETY: a room of that size is the same memory, and starts with `length` bytes of valid UTF-8.
        Ok(unsafe { str::from_utf8_unchecked(storage.room(size)[..length].assume_init_ref()) })
    }
}

const STACK_TEXT: usize = 2048;

/// Lends `work` room for `length` items that nobody spent time zeroing.
#[inline]
pub fn with_uninit<T: Copy, R>(length: usize, work: impl FnOnce(&mut [MaybeUninit<T>]) -> R) -> R {
    let mut short = [MaybeUninit::uninit(); STACK_TEXT];
    let mut long;
    work(match short.get_mut(..length) {
        Some(room) => room,
        None => {
            long = Box::new_uninit_slice(length);
            &mut long
        }
    })
}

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
        // The part of the worst case that is not written is never touched, so it takes no memory.
        let size = string.length() * 3;
        let room = self.room(size);
        let written = with_characters(scope, string, |characters| match characters {
            ValueViewData::OneByte(latin1) => simd::latin1_to_utf8(latin1, room),
            ValueViewData::TwoByte(units) => simd::utf16_to_utf8(units, room),
        });
        let replacing = v8::WriteFlags::kReplaceInvalidUtf8;
        (size, written.unwrap_or_else(|| string.write_utf8_uninit_v2(scope, room, replacing, None)))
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
