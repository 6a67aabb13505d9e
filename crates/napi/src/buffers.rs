//! Array buffers, their views, and `Buffer`.

use std::cell::OnceCell;
use std::num::NonZeroUsize;
use std::ptr::{self, NonNull};

use rondo_engine::{Error, ErrorClass, FromJs, Scope, Value, v8};
use rondo_reactor::{Mailbox, Remote};

use crate::abi::{Data, Finalize, Handle, Items, Out, Outcome, Require, Status, expect};
use crate::addon::WRAP_BUFFER;
use crate::references::{Finalizer, finalize_soon, hold};

type ArrayBuffer<'s> = v8::Local<'s, v8::ArrayBuffer>;

thread_local! {
    /// V8 releases memory on any thread; finalizers run on the addon's own.
    static RELEASED: OnceCell<Mailbox<NonZeroUsize>> = const { OnceCell::new() };
}

fn start_of(store: &v8::BackingStore) -> Data {
    store.data().map_or(ptr::null_mut(), NonNull::as_ptr)
}

fn throw_range<T>(scope: &mut Scope, code: &'static str, message: String) -> Outcome<T> {
    Error::new(ErrorClass::RangeError, code, message).throw(scope);
    Err(Status::GenericFailure)
}

/// Memory that V8 uses as it is, calling `release` when it is done.
fn lend<F: FnOnce() + Send>(start: Data, length: usize, release: F) -> v8::SharedRef<v8::BackingStore> {
    extern "C" fn delete<F: FnOnce()>(_: Data, _: usize, release: Data) {
        // SAFETY: this is the box made below, and V8 calls a deleter once.
        unsafe { Box::from_raw(release.cast::<F>())() };
    }
    // SAFETY: the addon keeps the memory until `release`.
    unsafe {
        v8::ArrayBuffer::new_backing_store_from_ptr(start, length, delete::<F>, Box::into_raw(Box::new(release)).cast())
    }
    .make_shared()
}

fn external<'s>(scope: &mut Scope<'s, '_>, length: usize, finalizer: Finalizer) -> ArrayBuffer<'s> {
    let id = hold(finalizer);
    let home: Remote<_> = RELEASED.with(|mailbox| mailbox.get_or_init(|| Mailbox::new(finalize_soon)).remote());
    v8::ArrayBuffer::with_backing_store(scope, &lend(finalizer.data, length, move || home.send(id)))
}

/// V8's own allocation ends the process when memory is short.
fn allocate<'s>(scope: &mut Scope<'s, '_>, length: usize, start: Out<Data>) -> Outcome<ArrayBuffer<'s>> {
    let memory = if length <= v8::TypedArray::MAX_BYTE_LENGTH {
        // SAFETY: `calloc` takes any size.
        unsafe { libc::calloc(length.max(1), 1) }
    } else {
        ptr::null_mut()
    };
    if memory.is_null() {
        return throw_range(scope, "ERR_MEMORY_ALLOCATION_FAILED", "Array buffer allocation failed".into());
    }
    start.offer(memory);
    let address = memory.expose_provenance();
    // SAFETY: the memory came from `calloc`, and is released once.
    let free = move || unsafe { libc::free(ptr::with_exposed_provenance_mut(address)) };
    Ok(v8::ArrayBuffer::with_backing_store(scope, &lend(memory, length, free)))
}

fn buffer_over<'s>(
    scope: &mut Scope<'s, '_>,
    memory: ArrayBuffer<'s>,
    offset: usize,
    length: usize,
) -> Outcome<Value<'s>> {
    WRAP_BUFFER.call(scope, (memory, offset, length)).ok().made()
}

/// A view may lie over either kind of buffer, and V8's constructors treat both alike.
fn any_buffer(value: Handle<'_>) -> Outcome<ArrayBuffer<'_>> {
    let value = value.filter(|value| value.is_array_buffer() || value.is_shared_array_buffer()).given()?;
    // SAFETY: both are a `JSArrayBuffer` to V8.
    Ok(unsafe { std::mem::transmute::<Value, ArrayBuffer>(value) })
}

fn fits(memory: ArrayBuffer, offset: usize, length: Option<usize>) -> bool {
    length.and_then(|length| length.checked_add(offset)).is_some_and(|end| end <= memory.byte_length())
}

fn describe_view<'s>(
    scope: &Scope<'s, '_>,
    view: v8::Local<v8::ArrayBufferView>,
    start: Out<Data>,
    memory: Out<Handle<'s>>,
    offset: Out<usize>,
) -> Outcome {
    if start.is_wanted() || memory.is_wanted() {
        // This also moves a small array out of V8's heap, so that its address holds.
        let buffer = view.buffer(scope).made()?;
        start.offer(buffer.data().map_or(ptr::null_mut(), |base| base.as_ptr().wrapping_byte_add(view.byte_offset())));
        memory.offer(Some(buffer.into()));
    }
    offset.offer(view.byte_offset());
    Ok(())
}

/// The crate lacks this conversion for `Float16Array`.
fn as_value<T>(array: v8::Local<'_, T>) -> Value<'_> {
    // SAFETY: `T` is a class of typed arrays, and every local handle has one form.
    unsafe { std::mem::transmute::<v8::Local<T>, Value>(array) }
}

macro_rules! typed_arrays {
    ($($code:literal $class:ident $test:ident $size:literal),*) => {
        fn typed_array<'s>(scope: &mut Scope<'s, '_>, kind: i32, memory: ArrayBuffer<'s>, offset: usize, length: usize) -> Outcome<Value<'s>> {
            let (name, size): (_, usize) = match kind {
                $($code => (stringify!($class), $size),)*
                _ => return Err(Status::InvalidArg),
            };
            if !offset.is_multiple_of(size) {
                let message = format!("start offset of {name} should be a multiple of {size}");
                return throw_range(scope, "ERR_NAPI_INVALID_TYPEDARRAY_ALIGNMENT", message);
            }
            if !fits(memory, offset, length.checked_mul(size)) {
                return throw_range(scope, "ERR_NAPI_INVALID_TYPEDARRAY_LENGTH", "Invalid typed array length".into());
            }
            match kind {
                $($code => v8::$class::new(scope, memory, offset, length).map(as_value).made(),)*
                _ => Err(Status::InvalidArg),
            }
        }

        fn kind_of(array: Value) -> Outcome<i32> {
            $(if array.$test() { return Ok($code); })*
            Err(Status::InvalidArg)
        }
    };
}

typed_arrays!(
    1 Uint8Array is_uint8_array 1, 0 Int8Array is_int8_array 1, 2 Uint8ClampedArray is_uint8_clamped_array 1,
    3 Int16Array is_int16_array 2, 4 Uint16Array is_uint16_array 2, 5 Int32Array is_int32_array 4,
    6 Uint32Array is_uint32_array 4, 7 Float32Array is_float32_array 4, 8 Float64Array is_float64_array 8,
    9 BigInt64Array is_big_int64_array 8, 10 BigUint64Array is_big_uint64_array 8, 11 Float16Array is_float16_array 2
);

api! {
    js fn napi_create_arraybuffer(_, scope, length: usize, start: Out<Data>, result: Out<Handle<'s>>) {
        result.give(allocate(scope, length, start)?)
    }

    js fn napi_create_external_arraybuffer(env, scope, data: Data, length: usize, callback: Option<Finalize>, hint: Data, result: Out<Handle<'s>>) {
        result.give(external(scope, length, Finalizer { env, callback, data, hint }))
    }

    js fn node_api_create_sharedarraybuffer(_, scope, length: usize, start: Out<Data>, result: Out<Handle<'s>>) {
        let memory = v8::SharedArrayBuffer::new(scope, length).made()?;
        start.offer(start_of(&memory.get_backing_store()));
        result.give(memory)
    }

    js fn node_api_create_external_sharedarraybuffer(_, _, _data: Data, _length: usize, _callback: Data, _hint: Data, _result: Data) {
        // The crate can make shared memory only of what Rust owns. Node-API has a status for this.
        Err(Status::NoExternalBuffersAllowed)
    }

    plain fn napi_get_arraybuffer_info(_, _, value: Handle<'s>, start: Out<Data>, length: Out<usize>) {
        let memory = any_buffer(value)?;
        start.offer(memory.data().map_or(ptr::null_mut(), NonNull::as_ptr));
        length.offer(memory.byte_length());
        Ok(())
    }

    plain fn napi_detach_arraybuffer(_, _, value: Handle<'s>) {
        let memory = expect::<v8::ArrayBuffer>(value, Status::ArraybufferExpected)?;
        memory.is_detachable().then(|| memory.detach(None)).flatten().map(drop).ok_or(Status::DetachableArraybufferExpected)
    }

    plain fn napi_is_detached_arraybuffer(_, _, value: Handle<'s>, result: Out<bool>) {
        result.set(value.given()?.try_cast::<v8::ArrayBuffer>().is_ok_and(|memory| memory.was_detached()))
    }

    js fn napi_create_typedarray(_, scope, kind: i32, length: usize, memory: Handle<'s>, offset: usize, result: Out<Handle<'s>>) {
        result.give(typed_array(scope, kind, any_buffer(memory)?, offset, length)?)
    }

    plain fn napi_get_typedarray_info(_, scope, value: Handle<'s>, kind: Out<i32>, length: Out<usize>, start: Out<Data>, memory: Out<Handle<'s>>, offset: Out<usize>) {
        let array = expect::<v8::TypedArray>(value, Status::InvalidArg)?;
        kind.offer(kind_of(array.into())?);
        length.offer(array.length());
        describe_view(scope, array.into(), start, memory, offset)
    }

    js fn napi_create_dataview(_, scope, length: usize, memory: Handle<'s>, offset: usize, result: Out<Handle<'s>>) {
        let memory = any_buffer(memory)?;
        if !fits(memory, offset, Some(length)) {
            let message = "byte_offset + byte_length should be less than or equal to the size in bytes of the array passed in";
            return throw_range(scope, "ERR_NAPI_INVALID_DATAVIEW_ARGS", message.into());
        }
        result.give(v8::DataView::new(scope, memory, offset, length))
    }

    plain fn napi_get_dataview_info(_, scope, value: Handle<'s>, length: Out<usize>, start: Out<Data>, memory: Out<Handle<'s>>, offset: Out<usize>) {
        let view = expect::<v8::DataView>(value, Status::InvalidArg)?;
        length.offer(view.byte_length());
        describe_view(scope, view.into(), start, memory, offset)
    }

    js fn napi_create_buffer(_, scope, length: usize, start: Out<Data>, result: Out<Handle<'s>>) {
        let memory = allocate(scope, length, start)?;
        result.give(buffer_over(scope, memory, 0, length)?)
    }

    js fn napi_create_buffer_copy(_, scope, length: usize, bytes: Items<u8>, start: Out<Data>, result: Out<Handle<'s>>) {
        let (bytes, memory) = (bytes.take(length)?, allocate(scope, length, start)?);
        memory.get_backing_store().iter().zip(bytes).for_each(|(cell, byte)| cell.set(*byte));
        result.give(buffer_over(scope, memory, 0, length)?)
    }

    js fn napi_create_external_buffer(env, scope, length: usize, data: Data, callback: Option<Finalize>, hint: Data, result: Out<Handle<'s>>) {
        let memory = external(scope, length, Finalizer { env, callback, data, hint });
        result.give(buffer_over(scope, memory, 0, length)?)
    }

    js fn node_api_create_buffer_from_arraybuffer(_, scope, memory: Handle<'s>, offset: usize, length: usize, result: Out<Handle<'s>>) {
        let memory = expect(memory, Status::InvalidArg)?;
        if !fits(memory, offset, Some(length)) {
            return throw_range(scope, "ERR_OUT_OF_RANGE", "The byte offset + length is out of range".into());
        }
        result.give(buffer_over(scope, memory, offset, length)?)
    }

    plain fn napi_get_buffer_info(_, scope, value: Handle<'s>, start: Out<Data>, length: Out<usize>) {
        let view = expect::<v8::ArrayBufferView>(value, Status::InvalidArg)?;
        if let Ok(bytes @ [_, ..]) = <&mut [u8]>::from_js(scope, view.into(), &mut ()) {
            length.offer(bytes.len());
            start.offer(bytes.as_mut_ptr().cast());
            return Ok(());
        }
        length.offer(0);
        describe_view(scope, view, start, Out::UNWANTED, Out::UNWANTED)
    }
}
