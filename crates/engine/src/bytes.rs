//! The one way to reach the bytes of a typed array, right on both supplies of V8.

use std::ptr::NonNull;

use crate::{Error, FromJs, IntoJs, Result, Scope, Value, buffer_memory, layout};

/// The shared V8 keeps typed arrays of up to this size inside its heap, where they move.
const LARGEST_ON_HEAP: usize = 64;

/// Room for a copy of a typed array that lives in V8's heap.
pub struct SmallCopy([u8; LARGEST_ON_HEAP]);

impl Default for SmallCopy {
    #[inline]
    fn default() -> Self {
        Self([0; LARGEST_ON_HEAP])
    }
}

/// Where the bytes of a view or a buffer are; in `copy` if they are in V8's heap.
#[inline(always)]
fn locate(value: Value, copy: &mut SmallCopy) -> Result<NonNull<[u8]>> {
    match layout::typed_array_contents(value) {
        Some(contents) if !contents.is_on_heap => Ok(contents.bytes),
        _ => locate_otherwise(value, copy),
    }
}

fn locate_otherwise(value: Value, copy: &mut SmallCopy) -> Result<NonNull<[u8]>> {
    match layout::typed_array_contents(value) {
        Some(contents) if contents.bytes.len() <= LARGEST_ON_HEAP && contents.is_on_heap => {
            let copy = &mut copy.0[..contents.bytes.len()];
            // SAFETY: V8 has not run since the bytes were found.
            copy.copy_from_slice(unsafe { contents.bytes.as_ref() });
            Ok(copy.into())
        }
        _ => ask_for_bytes(value, copy).inspect(|&bytes| layout::learn_typed_arrays(value, bytes)),
    }
}

fn ask_for_bytes(value: Value, copy: &mut SmallCopy) -> Result<NonNull<[u8]>> {
    let (start, length) = if let Ok(view) = value.try_cast::<v8::ArrayBufferView>() {
        // SAFETY: the storage is as large as any array that either supply keeps in its heap.
        unsafe { view.get_contents_raw_parts(&mut copy.0) }
    } else {
        let store = store_of_buffer(value)?;
        (store.data().map_or(std::ptr::null_mut(), |start| start.as_ptr().cast()), store.byte_length())
    };
    Ok(match NonNull::new(start) {
        Some(start) if length > 0 => NonNull::slice_from_raw_parts(start, length),
        _ => NonNull::slice_from_raw_parts(NonNull::<u64>::dangling().cast(), 0),
    })
}

fn store_of_buffer(value: Value) -> Result<v8::SharedRef<v8::BackingStore>> {
    (value.try_cast::<v8::ArrayBuffer>().map(|buffer| buffer.get_backing_store()))
        .or_else(|_| value.try_cast::<v8::SharedArrayBuffer>().map(|buffer| buffer.get_backing_store()))
        .map_err(|_| Error::wrong_type("an ArrayBuffer, Buffer, TypedArray or DataView"))
}

/// Like [`locate`], but first moves the bytes out of V8's heap, so that writes are not lost.
#[inline]
fn locate_in_place(scope: &Scope, value: Value) -> Result<NonNull<[u8]>> {
    match layout::typed_array_contents(value) {
        Some(contents) if !contents.is_on_heap => Ok(contents.bytes),
        _ => move_off_heap(scope, value),
    }
}

fn move_off_heap(scope: &Scope, value: Value) -> Result<NonNull<[u8]>> {
    if let Ok(view) = value.try_cast::<v8::ArrayBufferView>()
        && !view.has_buffer()
    {
        view.buffer(scope);
    }
    locate(value, &mut SmallCopy::default())
}

/// Valid until the binding calls JavaScript, which could detach the buffer.
impl<'s, 'a> FromJs<'s, 'a> for &'a [u8] {
    type Storage = SmallCopy;

    #[inline]
    fn from_js(_: &mut Scope<'s, '_>, value: Value<'s>, copy: &'a mut SmallCopy) -> Result<Self> {
        // SAFETY: `value` keeps the bytes alive, and they do not move.
        Ok(unsafe { locate(value, copy)?.as_ref() })
    }
}

macro_rules! mutable_slices {
    ($($element:ty),*) => {$(
        /// Valid until the binding calls JavaScript. Two arguments may name the same memory.
        impl<'s, 'a> FromJs<'s, 'a> for &'a mut [$element] {
            type Storage = ();

            #[inline]
            fn from_js(scope: &mut Scope<'s, '_>, value: Value<'s>, _: &'a mut ()) -> Result<Self> {
                // SAFETY: `value` keeps the bytes alive, they do not move, and any bits are a valid number.
                match unsafe { locate_in_place(scope, value)?.as_mut().align_to_mut() } {
                    ([], elements, _) => Ok(elements),
                    _ => Err(Error::wrong_type(concat!("a typed array of ", stringify!($element)))),
                }
            }
        }
    )*};
}

mutable_slices!(u8, u16, i32, u32, i64, u64, f64);

/// The bytes of a JavaScript buffer, kept alive beyond the call and usable on any thread.
///
/// As in Node, a script that touches the buffer meanwhile sees or causes torn contents.
pub struct PinnedBytes {
    bytes: NonNull<[u8]>,
    store: Option<v8::SharedRef<v8::BackingStore>>,
}

// SAFETY: a backing store's count is atomic, and V8 lets any thread use and release it.
unsafe impl Send for PinnedBytes {}

impl<'s> FromJs<'s, '_> for PinnedBytes {
    type Storage = ();

    fn from_js(scope: &mut Scope<'s, '_>, value: Value<'s>, _: &mut ()) -> Result<Self> {
        let bytes = locate_in_place(scope, value)?;
        let store = match value.try_cast::<v8::ArrayBufferView>() {
            Ok(view) => view.get_backing_store(),
            Err(_) => Some(store_of_buffer(value)?),
        };
        // Shrinking unmaps pages, under the feet of whoever is using them.
        if store.as_ref().is_some_and(|store| store.is_resizable_by_user_javascript() && !store.is_shared()) {
            let copy = v8::ArrayBuffer::new_backing_store_from_vec(Vec::from_js(scope, value, &mut ())?).make_shared();
            let start = copy.data().map_or(NonNull::dangling(), NonNull::cast);
            return Ok(Self { bytes: NonNull::slice_from_raw_parts(start, copy.byte_length()), store: Some(copy) });
        }
        Ok(Self { bytes, store })
    }
}

impl PinnedBytes {
    /// Whether writes reach `value`, the buffer that was pinned. A resizable buffer is copied instead.
    pub fn is_view_of(&self, value: Value) -> bool {
        self.store.is_some()
            && locate(value, &mut SmallCopy::default())
                .is_ok_and(|it| std::ptr::addr_eq(it.as_ptr(), self.bytes.as_ptr()))
    }
}

impl std::ops::Deref for PinnedBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: `store` keeps the bytes mapped, even if the buffer is detached.
        unsafe { self.bytes.as_ref() }
    }
}

impl std::ops::DerefMut for PinnedBytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `deref`.
        unsafe { self.bytes.as_mut() }
    }
}

/// A copy of a buffer's bytes.
impl<'s> FromJs<'s, '_> for Vec<u8> {
    type Storage = ();

    fn from_js(scope: &mut Scope<'s, '_>, value: Value<'s>, _: &mut ()) -> Result<Self> {
        Ok(<&[u8]>::from_js(scope, value, &mut SmallCopy::default())?.to_vec())
    }
}

/// Becomes an `ArrayBuffer`, without a copy; JavaScript wraps it in a `Buffer` faster than Rust can.
impl<'s> IntoJs<'s> for Vec<u8> {
    fn into_js(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        if self.is_empty() {
            return Ok(v8::ArrayBuffer::new(scope, 0).into());
        }
        buffer_memory::count_young_memory(self.len());
        let store = v8::ArrayBuffer::new_backing_store_from_boxed_slice(self.into_boxed_slice());
        Ok(v8::ArrayBuffer::with_backing_store(scope, &store.make_shared()).into())
    }
}

/// Becomes an `ArrayBuffer` holding a copy.
impl<'s> IntoJs<'s> for &[u8] {
    fn into_js(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        // SAFETY: the copy fills the new buffer, which is as long as `self`.
        unsafe {
            let buffer = buffer_memory::unzeroed(scope, self.len());
            if let Some(start) = buffer.data() {
                start.cast::<u8>().as_ptr().copy_from_nonoverlapping(self.as_ptr(), self.len());
            }
            Ok(buffer.into())
        }
    }
}
