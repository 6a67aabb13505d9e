//! Makes numbers, short strings and views of buffers in V8's young space, as its compiled code does: by moving a pointer.
//!
//! The API takes a dozen calls to do that. Where V8 must see an allocation (to collect, to mark or for a profiler) it
//! leaves no room, and the API or JavaScript makes the object. The layouts are on the same terms as in `layout.rs`.

use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::slice::from_raw_parts_mut;

use crate::handles::{self, Constant};
use crate::layout::{self, Tagged, offset};
use crate::{Scope, Value, short};

/// Where in an isolate the next young object goes, and then the end of the room for such.
const YOUNG_ROOM: usize = 208;
pub(crate) const WORD: usize = size_of::<usize>();
/// V8 has shorter strings ready, and a longer one costs its copy.
const STRING_LENGTHS: std::ops::Range<usize> = 2..8192;
const HASH_NOT_COMPUTED: u32 = 3;
const WEAK_TAG: usize = 3;
const UINT8_ELEMENTS: u8 = 18;

/// `size` is of whole words. The object must be complete before V8 runs.
#[inline]
pub(crate) fn allocate(scope: &Scope, size: usize) -> Option<Tagged> {
    let room = handles::field::<[usize; 2]>(scope, YOUNG_ROOM);
    // SAFETY: this is `LinearAllocationArea::IncrementTop`, on the isolate's own thread.
    unsafe {
        let [top, limit] = room.read();
        (size <= limit - top).then(|| {
            room.cast::<usize>().write(top + size);
            Tagged(top + 1)
        })
    }
}

#[inline]
pub(crate) fn number<'s>(scope: &Scope<'s, '_>, value: f64) -> Option<Value<'s>> {
    let number = allocate(scope, 2 * WORD)?;
    // SAFETY: all of the new object is written. One pattern of NaN means a hole to V8, so each becomes the usual one.
    unsafe {
        number.set(0, Tagged::of(handles::constant(scope, Constant::NumberMap)));
        number.set(WORD, if value.is_nan() { f64::NAN } else { value });
    }
    Some(handles::hold(scope, number))
}

#[inline]
pub(crate) fn string<'s>(scope: &mut Scope<'s, '_>, latin1: &[u8]) -> Option<Value<'s>> {
    let string = blank_string(scope, latin1.len())?;
    // SAFETY: the string is that long.
    let room =
        unsafe { from_raw_parts_mut(string.place::<MaybeUninit<u8>>(offset::STRING_BODY).cast_mut(), latin1.len()) };
    short::copy(latin1, room);
    Some(handles::hold(scope, string))
}

/// A one-byte string whose characters are left to the caller.
#[inline]
pub(crate) fn blank_string(scope: &Scope, length: usize) -> Option<Tagged> {
    let size = (offset::STRING_BODY + length).next_multiple_of(WORD);
    let string = STRING_LENGTHS.contains(&length).then(|| allocate(scope, size))??;
    // SAFETY: this is what `NewRawOneByteString` writes; the padding must be zeros.
    unsafe {
        string.set(0, Tagged::of(handles::constant(scope, Constant::OneByteStringMap)));
        string.set(offset::STRING_HASH, [HASH_NOT_COMPUTED, length as u32]);
        string.set(size - WORD, 0usize);
    }
    Some(string)
}

/// The bytes of a typed array, if they are outside the heap and of a fixed length.
#[inline]
fn fixed_bytes(view: Value) -> Option<NonNull<[u8]>> {
    layout::typed_array_contents(view).filter(|contents| !contents.is_on_heap).map(|contents| contents.bytes)
}

/// A view of some of the bytes of `source`, in all else a copy of `model`, a `Uint8Array` without properties.
/// `None` for what is left to JavaScript: an array that is empty, resizable or in the heap.
#[inline(always)]
pub fn view<'s>(
    scope: &mut Scope<'s, '_>,
    model: Value,
    source: Value,
    start: usize,
    length: usize,
) -> Option<Value<'s>> {
    fixed_bytes(model)?;
    let bytes = fixed_bytes(source).filter(|bytes| start <= bytes.len() && length <= bytes.len() - start)?;
    // SAFETY: both are typed arrays, and they are read from their handles again after V8 has run. What is written is
    // as in `AllocateTypedArray`; a young object needs no write barrier.
    unsafe {
        let map = Tagged::of(model).field::<Tagged>(0);
        // Under a flag, a buffer refers weakly to its only view, and must hear of a second.
        let views = Tagged::of(source).field::<Tagged>(offset::VIEW_BUFFER).field::<usize>(offset::BUFFER_VIEWS);
        if views & WEAK_TAG == WEAK_TAG || map.field::<u8>(offset::MAP_ELEMENTS_KIND) >> 2 != UINT8_ELEMENTS {
            return None;
        }
        let size = usize::from(map.field::<u8>(offset::MAP_INSTANCE_WORDS)) * WORD;
        let view = allocate(scope, size).or_else(|| allocate_in_new_room(scope, size))?;
        let (model, source) = (Tagged::of(model), Tagged::of(source));
        view.set(0, model.field::<[usize; offset::VIEW_SIZE / WORD]>(0));
        // Volatile, or these few words would be copied by a call of memcpy.
        (offset::VIEW_SIZE..size).step_by(WORD).for_each(|at| view.set(at, model.place::<usize>(at).read_volatile()));
        view.set(offset::VIEW_BUFFER, source.field::<Tagged>(offset::VIEW_BUFFER));
        view.set(offset::VIEW_START, source.field::<usize>(offset::VIEW_START) + start);
        // In bytes, and then in elements.
        view.set(offset::VIEW_LENGTH, [length; 2]);
        view.set(offset::VIEW_EXTERNAL_POINTER, bytes.cast::<u8>().add(start));
        Some(handles::hold(scope, view))
    }
}

/// V8 finds new room when it is asked for an object that does not fit.
#[cold]
fn allocate_in_new_room(scope: &mut Scope, size: usize) -> Option<Tagged> {
    // The new room may end just after that object. Giving up would send JavaScript down a way that it has not compiled.
    (0..3).find_map(|_| {
        v8::String::new_from_one_byte(scope, &vec![0; size], v8::NewStringType::Normal)?;
        allocate(scope, size)
    })
}
