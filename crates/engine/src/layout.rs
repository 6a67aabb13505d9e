//! Reads the commonest values straight from V8's heap.
//!
//! Each question put to V8's API is a call or two that cannot be inlined, and a binding asks a dozen. The layouts
//! here are those of the pinned V8 on a 64-bit machine without pointer compression, which both supplies are. They
//! come from `include/v8-internal.h` and `src/objects/*.tq`. Whatever is not recognised is left to the API.

use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::slice::from_raw_parts;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use v8::ValueViewData;

use crate::handles::{self, Constant};
use crate::{Scope, Value};

const _: () = assert!(size_of::<usize>() == 8);

pub(crate) const FIRST_NON_STRING_TYPE: u16 = 0x80;
pub(crate) const ODDBALL_TYPE: u16 = 0x83;
/// Functions come after it, and V8's own structures before.
const FIRST_API_OBJECT_TYPE: u16 = 0x422;
/// The flags of a view whose length depends on that of a resizable buffer.
const FOLLOWS_BUFFER: u32 = 0b11;
const UNLEARNT_TYPE: u16 = u16::MAX;

/// The offsets of fields, in bytes.
pub(crate) mod offset {
    pub const MAP_INSTANCE_WORDS: usize = 8;
    pub const MAP_INSTANCE_TYPE: usize = 12;
    pub const MAP_FLAGS: usize = 14;
    /// In the upper six bits.
    pub const MAP_ELEMENTS_KIND: usize = 15;
    pub const ODDBALL_KIND: usize = 40;
    pub const STRING_HASH: usize = 8;
    pub const STRING_LENGTH: usize = 12;
    /// The characters, or the string that holds them or their first part.
    pub const STRING_BODY: usize = 16;
    /// A rope's second part, or where a slice starts.
    pub const STRING_REST: usize = 24;
    pub const TEMPLATE_DATA: usize = 88;
    pub const EXTERNAL_ADDRESS: usize = 24;
    pub const BUFFER_VIEWS: usize = 32;
    pub const BUFFER_LENGTH: usize = 40;
    pub const VIEW_BUFFER: usize = 32;
    pub const VIEW_FLAGS: usize = 40;
    pub const VIEW_START: usize = 48;
    pub const VIEW_LENGTH: usize = 56;
    pub const VIEW_EXTERNAL_POINTER: usize = 72;
    pub const VIEW_BASE_POINTER: usize = 80;
    /// Fields for the embedder and for properties may follow.
    pub const VIEW_SIZE: usize = 88;
}

/// The low bits of a string's type.
mod shape {
    pub const MASK: u16 = 7;
    pub const SEQUENTIAL: u16 = 0;
    pub const ROPE: u16 = 1;
    pub const SLICE: u16 = 3;
    /// Ropes, slices and forwarded strings have this bit.
    pub const INDIRECT: u16 = 1;
    pub const ONE_BYTE: u16 = 8;
}

/// A small integer, or a pointer into the heap. It is good until V8 next runs, which may move objects.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Tagged(pub usize);

impl Tagged {
    #[inline]
    pub fn of(value: Value) -> Self {
        // SAFETY: a handle points at a slot that holds a tagged word.
        unsafe { *std::ptr::from_ref::<v8::Value>(&value).cast() }
    }

    #[inline]
    pub fn small_integer(self) -> Option<i32> {
        (self.0 & 1 == 0).then_some((self.0 >> 32) as i32)
    }

    #[inline]
    pub fn place<T>(self, offset: usize) -> *const T {
        std::ptr::with_exposed_provenance(self.0 - 1 + offset)
    }

    /// # Safety
    /// This is an object with such a field.
    #[inline]
    pub unsafe fn field<T>(self, offset: usize) -> T {
        // SAFETY: the caller's promise.
        unsafe { self.place::<T>(offset).read() }
    }

    /// # Safety
    /// This is a new object with such a field, which V8 has not seen.
    #[inline]
    pub unsafe fn set<T>(self, offset: usize, value: T) {
        // SAFETY: the caller's promise.
        unsafe { self.place::<T>(offset).cast_mut().write(value) }
    }

    #[inline]
    pub fn instance_type(self) -> Option<u16> {
        // SAFETY: every object starts with its map.
        self.small_integer().is_none().then(|| unsafe { self.field::<Self>(0).field(offset::MAP_INSTANCE_TYPE) })
    }

    #[inline]
    pub fn string_type(self) -> Option<u16> {
        self.instance_type().filter(|&found| found < FIRST_NON_STRING_TYPE)
    }

    #[inline(always)]
    pub fn oddball_kind(self) -> Option<i32> {
        self.instance_type().filter(|&found| found == ODDBALL_TYPE)?;
        // SAFETY: it is an oddball.
        unsafe { self.field::<Self>(offset::ODDBALL_KIND) }.small_integer()
    }

    #[inline]
    pub fn rope_parts(self) -> Option<[Self; 2]> {
        // SAFETY: a rope has two parts.
        (self.string_type()? & shape::MASK == shape::ROPE).then(|| unsafe { self.field(offset::STRING_BODY) })
    }

    /// # Safety
    /// This is a string.
    #[inline]
    pub unsafe fn length(self) -> usize {
        // SAFETY: the caller's promise.
        unsafe { self.field::<u32>(offset::STRING_LENGTH) as usize }
    }

    /// # Safety
    /// This is a sequential string of this `kind`, and the range is within it.
    #[inline]
    unsafe fn characters<'a>(self, kind: u16, start: usize, length: usize) -> ValueViewData<'a> {
        // SAFETY: the caller's promise.
        unsafe {
            if kind & shape::ONE_BYTE != 0 {
                ValueViewData::OneByte(from_raw_parts(self.place(offset::STRING_BODY + start), length))
            } else {
                ValueViewData::TwoByte(from_raw_parts(self.place(offset::STRING_BODY + start * 2), length))
            }
        }
    }

    /// The characters of a string that has them in one piece in the heap.
    #[inline]
    pub fn flat_characters<'a>(self) -> Option<ValueViewData<'a>> {
        let (mut holder, mut start, mut kind) = (self, 0, self.string_type()?);
        // SAFETY: each field is read from a string whose type says that it has it.
        unsafe {
            while kind & shape::MASK != shape::SEQUENTIAL {
                let rest = || holder.field::<Self>(offset::STRING_REST);
                // A `match` would jump through a table, which costs more than all the rest.
                if kind & shape::INDIRECT == 0 || (kind & shape::MASK == shape::ROPE && rest().length() != 0) {
                    return None;
                }
                if kind & shape::MASK == shape::SLICE {
                    start += rest().small_integer()? as usize;
                }
                holder = holder.field(offset::STRING_BODY);
                kind = holder.string_type()?;
            }
            Some(holder.characters(kind, start, self.length()))
        }
    }
}

#[inline]
pub fn small_integer(value: Value) -> Option<i32> {
    Tagged::of(value).small_integer()
}

#[inline]
pub fn is_string(value: Value) -> bool {
    Tagged::of(value).string_type().is_some()
}

#[inline]
pub fn is_function(value: Value) -> bool {
    const CALLABLE: u8 = 2;
    let value = Tagged::of(value);
    // SAFETY: every object starts with its map.
    value.small_integer().is_none()
        && unsafe { value.field::<Tagged>(0).field::<u8>(offset::MAP_FLAGS) } & CALLABLE != 0
}

#[inline]
pub fn boolean(value: Value) -> Option<bool> {
    Tagged::of(value).oddball_kind().filter(|kind| matches!(kind, 0 | 1)).map(|kind| kind == 1)
}

#[inline]
pub fn is_null_or_undefined(value: Value) -> bool {
    matches!(Tagged::of(value).oddball_kind(), Some(3 | 4))
}

/// # Safety
/// The characters are not used once V8 has run.
#[inline]
pub unsafe fn flat_characters<'a>(text: v8::Local<v8::String>) -> Option<ValueViewData<'a>> {
    Tagged::of(text.into()).flat_characters()
}

/// How many left halves may wait while a right one is copied. A rope that was made by appending needs one.
const DEEPEST_ROPE: usize = 12;

/// A piece is copied from its end in strides. The last reads into its string's header, and writes over what is to come.
type Stride = [MaybeUninit<u8>; offset::STRING_BODY];
pub const STRIDE: usize = size_of::<Stride>();

/// Copies a one-byte rope to `room`, after a [`STRIDE`] that it may spoil. V8 would allocate a string to join it in.
pub fn join_rope<'a>(
    text: v8::Local<v8::String>,
    room: &'a mut [MaybeUninit<u8>],
    most_pieces: usize,
) -> Option<&'a [u8]> {
    let mut piece = Tagged::of(text.into());
    let mut waiting = [MaybeUninit::uninit(); DEEPEST_ROPE];
    let (mut depth, mut joints) = (0, 0);
    // SAFETY: each field is read from a string whose type says that it has it. The pieces add up to the rope's length,
    // and fill that much of `room`; a stride begins less than its own length before the piece and its place.
    unsafe {
        let length = Some(piece.length()).filter(|&length| STRIDE + length <= room.len())?;
        let mut end = room.as_mut_ptr().cast::<u8>().add(STRIDE + length);
        loop {
            let kind = piece.string_type().unwrap_unchecked();
            let characters = match kind & (shape::MASK | shape::ONE_BYTE) {
                shape::ONE_BYTE => from_raw_parts(piece.place(offset::STRING_BODY), piece.length()),
                _ if kind & shape::MASK == shape::ROPE => {
                    joints = Some(joints + 1).filter(|&joints| joints < most_pieces)?;
                    waiting.get_mut(depth)?.write(piece.field(offset::STRING_BODY));
                    (piece, depth) = (piece.field(offset::STRING_REST), depth + 1);
                    continue;
                }
                _ => match piece.flat_characters()? {
                    ValueViewData::OneByte(characters) => characters,
                    ValueViewData::TwoByte(_) => return None,
                },
            };
            let (source, mut copied) = (characters.as_ptr().expose_provenance() + characters.len(), 0);
            while copied < characters.len() {
                copied += STRIDE;
                end.sub(copied)
                    .cast::<Stride>()
                    .write(std::ptr::with_exposed_provenance::<Stride>(source - copied).read());
            }
            end = end.sub(characters.len());
            if depth == 0 {
                return Some(from_raw_parts(end, length));
            }
            depth -= 1;
            piece = waiting.get_unchecked(depth).assume_init();
        }
    }
}

/// This number depends on V8's build options, so it is learnt from a typed array.
static TYPED_ARRAY_TYPE: AtomicU16 = AtomicU16::new(UNLEARNT_TYPE);

pub struct Contents {
    pub bytes: NonNull<[u8]>,
    /// The bytes are inside V8's heap, and move with it.
    pub is_on_heap: bool,
}

/// # Safety
/// `view` is a typed array.
#[inline]
unsafe fn contents_of(view: Tagged) -> Option<Contents> {
    // SAFETY: the fields of a typed array and of its buffer.
    unsafe {
        let length = view.field::<usize>(offset::VIEW_LENGTH);
        // A detached buffer is empty.
        let room = view.field::<Tagged>(offset::VIEW_BUFFER).field::<usize>(offset::BUFFER_LENGTH);
        if view.field::<u32>(offset::VIEW_FLAGS) & FOLLOWS_BUFFER != 0 || length == 0 || length > room {
            return None;
        }
        let base = view.field::<usize>(offset::VIEW_BASE_POINTER);
        let start = std::ptr::with_exposed_provenance_mut(base + view.field::<usize>(offset::VIEW_EXTERNAL_POINTER));
        Some(Contents { bytes: NonNull::slice_from_raw_parts(NonNull::new(start)?, length), is_on_heap: base != 0 })
    }
}

/// The bytes of a typed array that has a fixed length, above zero.
#[inline]
pub fn typed_array_contents(value: Value) -> Option<Contents> {
    let view = Tagged::of(value);
    view.instance_type().filter(|&found| found == TYPED_ARRAY_TYPE.load(Relaxed))?;
    // SAFETY: it is a typed array.
    unsafe { contents_of(view) }
}

/// Lets [`typed_array_contents`] answer from now on, if it would have found the `bytes` that V8 did.
#[inline]
pub fn learn_typed_arrays(value: Value, bytes: NonNull<[u8]>) {
    if TYPED_ARRAY_TYPE.load(Relaxed) != UNLEARNT_TYPE || !value.is_typed_array() {
        return;
    }
    let view = Tagged::of(value);
    // SAFETY: it is a typed array.
    if unsafe { contents_of(view) }.is_some_and(|contents| std::ptr::eq(contents.bytes.as_ptr(), bytes.as_ptr())) {
        TYPED_ARRAY_TYPE.store(view.instance_type().unwrap_or(UNLEARNT_TYPE), Relaxed);
    }
}

/// Stands for the handle scope that is already open, laid out as the crate's `HandleScope` is. The crate's own way to
/// say so takes two calls and a copy that stalls the processor, which is a third of the cost of a small binding.
#[doc(hidden)]
#[repr(C)]
pub struct CallScope {
    unopened: [MaybeUninit<usize>; size_of::<v8::HandleScope>() / size_of::<usize>() - 2],
    isolate: v8::UnsafeRawIsolatePtr,
    /// The crate looks it up on first use.
    context: usize,
}

impl CallScope {
    #[inline]
    pub fn new(isolate: v8::UnsafeRawIsolatePtr) -> Self {
        Self { unopened: [MaybeUninit::uninit(); _], isolate, context: 0 }
    }

    /// # Safety
    /// The isolate is running a call on this thread, and its innermost handle scope stays open for `'i`.
    #[inline]
    pub unsafe fn pin<'i>(&mut self) -> Scope<'_, 'i> {
        // SAFETY: a `Scope` is a pinned reference to a `HandleScope`, and does not close it.
        unsafe { std::mem::transmute::<&mut Self, Scope>(self) }
    }
}

/// The stack frame of a call to a binding, as `include/v8-function-callback.h` lays it out.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Frame(NonNull<usize>);

impl Frame {
    const ISOLATE: usize = 5;
    const RESULT: usize = 6;
    const TARGET: usize = 8;
    const RECEIVER: usize = 9;
    const FIRST_ARGUMENT: usize = 10;

    /// # Safety
    /// `info` is that of a call under way, and the frame is not used after it.
    #[inline]
    pub unsafe fn new(info: *const v8::FunctionCallbackInfo) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { NonNull::new_unchecked(info.cast_mut().cast()) })
    }

    #[inline]
    pub fn isolate(self) -> v8::UnsafeRawIsolatePtr {
        // SAFETY: that slot holds the isolate's address.
        unsafe { self.0.add(Self::ISOLATE).cast().read() }
    }

    #[inline]
    pub fn argument_count(self) -> usize {
        // SAFETY: the frame starts with it.
        unsafe { self.0.read() as u32 as usize }
    }

    #[inline]
    pub fn receiver<'s>(self, _: &Scope<'s, '_>) -> Value<'s> {
        // SAFETY: a handle is the address of a slot.
        unsafe { std::mem::transmute::<NonNull<usize>, Value>(self.0.add(Self::RECEIVER)) }
    }

    /// The address in the function's data, unless V8 has put the function itself in the frame and not its template.
    ///
    /// # Safety
    /// The function's data is a `v8::External`.
    #[inline]
    pub unsafe fn external_data(self) -> Option<*mut std::ffi::c_void> {
        // SAFETY: a target that is no object of JavaScript's is a template, and the caller's promise.
        unsafe {
            let target = Tagged(self.0.add(Self::TARGET).read());
            target.instance_type().filter(|&found| found < FIRST_API_OBJECT_TYPE)?;
            Some(target.field::<Tagged>(offset::TEMPLATE_DATA).field(offset::EXTERNAL_ADDRESS))
        }
    }

    #[inline]
    pub fn argument<'s>(self, scope: &Scope<'s, '_>, index: usize) -> Value<'s> {
        // SAFETY: a handle is the address of a slot.
        unsafe {
            if index >= self.argument_count() {
                return handles::constant(scope, Constant::Undefined);
            }
            std::mem::transmute::<NonNull<usize>, Value>(self.0.add(Self::FIRST_ARGUMENT + index))
        }
    }

    #[inline]
    pub fn give(self, value: Value) {
        // SAFETY: that slot is for the result.
        unsafe { self.0.add(Self::RESULT).write(Tagged::of(value).0) }
    }

    #[inline]
    pub(crate) fn give_integer(self, value: i32) {
        // SAFETY: as in `give`; any 32 bits are a small integer.
        unsafe { self.0.add(Self::RESULT).write((value as usize) << 32) }
    }
}
