//! Strings and symbols.

use rondo_engine::v8::NewStringType::{Internalized, Normal};
use rondo_engine::v8::ValueViewData::OneByte;
use rondo_engine::{FromJs, Scope, simd, v8, with_characters, with_uninit};

use crate::abi::{Data, Finalize, Handle, Items, Out, Outcome, Require, Status, expect};

pub fn utf8<'s>(scope: &Scope<'s, '_>, text: Items<u8>, length: usize) -> Outcome<v8::Local<'s, v8::String>> {
    from_utf8(scope, text.text(length)?, Normal).made()
}

#[inline]
fn from_utf8<'s>(scope: &Scope<'s, '_>, text: &[u8], kind: v8::NewStringType) -> Option<v8::Local<'s, v8::String>> {
    if simd::is_ascii(text) {
        return v8::String::new_from_one_byte(scope, text, kind);
    }
    // V8's decoder takes one character at a time, so it gets only what is malformed.
    with_uninit(text.len(), |room| match simd::utf8_to_utf16(text, room) {
        Some(units) => v8::String::new_from_two_byte(scope, units, kind),
        None => v8::String::new_from_utf8(scope, text, kind),
    })
}

#[inline]
fn string_of<'s>(scope: &mut Scope<'s, '_>, value: Handle<'s>) -> Outcome<v8::Local<'s, v8::String>> {
    FromJs::from_js(scope, value.given()?, &mut ()).map_err(|_| Status::StringExpected)
}

macro_rules! makers {
    ($($name:ident: $unit:ty, $make:path, $kind:ident;)*) => {$(api! {
        plain fn $name(_, scope, text: Items<$unit>, length: usize, result: Out<Handle<'s>>) {
            result.give($make(scope, text.text(length)?, $kind).made()?)
        }
    })*};
}

makers! {
    napi_create_string_latin1: u8, v8::String::new_from_one_byte, Normal;
    napi_create_string_utf8: u8, from_utf8, Normal;
    napi_create_string_utf16: u16, v8::String::new_from_two_byte, Normal;
    node_api_create_property_key_latin1: u8, v8::String::new_from_one_byte, Internalized;
    node_api_create_property_key_utf8: u8, from_utf8, Internalized;
    node_api_create_property_key_utf16: u16, v8::String::new_from_two_byte, Internalized;
}

// Node-API lets an external string be copied, if the addon is told so and its finalizer runs at once.
macro_rules! external_makers {
    ($($name:ident: $unit:ty, $make:ident;)*) => {$(api! {
        plain fn $name(env, scope, text: Items<$unit>, length: usize, finalize: Option<Finalize>, hint: Data, result: Out<Handle<'s>>, is_copied: Out<bool>) {
            result.give(v8::String::$make(scope, text.text(length)?, Normal).made()?)?;
            is_copied.offer(true);
            finalize.inspect(|finalize| finalize(env, text.address(), hint));
            Ok(())
        }
    })*};
}

external_makers! {
    node_api_create_external_string_latin1: u8, new_from_one_byte;
    node_api_create_external_string_utf16: u16, new_from_two_byte;
}

/// Without a buffer, gives the text's `length`. With one, `write`s what fits before a NUL.
#[inline]
fn read<T: Default>(
    buffer: &mut Out<T>,
    size: usize,
    result: &Out<usize>,
    length: impl FnOnce() -> usize,
    write: impl FnOnce(&mut [T]) -> usize,
) -> Outcome {
    if !buffer.is_wanted() {
        return result.set(length());
    }
    let written = size.checked_sub(1).map(|room| write(buffer.room(room)));
    written.inspect(|end| buffer.offer_at(*end, T::default()));
    result.offer(written.unwrap_or(0));
    Ok(())
}

api! {
    plain fn napi_get_value_string_utf8(_, scope, value: Handle<'s>, buffer: Out<u8>, size: usize, result: Out<usize>) {
        let (text, mut buffer) = (string_of(scope, value)?, buffer);
        // Only what fits is looked at, so that reading the start of a long text stays cheap.
        let wanted = if buffer.is_wanted() { size.saturating_sub(1) } else { usize::MAX };
        let copied = with_characters(scope, text, |characters| {
            let OneByte(units) = characters else { return None };
            let ascii = Some(&units[..wanted.min(units.len())]).filter(|start| simd::is_ascii(start))?;
            Some(read(&mut buffer, size, &result, || ascii.len(), |room| {
                room[..ascii.len()].copy_from_slice(ascii);
                ascii.len()
            }))
        });
        copied.unwrap_or_else(|| read(&mut buffer, size, &result, || text.utf8_length(scope), |room| {
            text.write_utf8_v2(scope, room, v8::WriteFlags::kReplaceInvalidUtf8, None)
        }))
    }

    plain fn napi_get_value_string_latin1(_, scope, value: Handle<'s>, buffer: Out<u8>, size: usize, result: Out<usize>) {
        let text = string_of(scope, value)?;
        read(&mut { buffer }, size, &result, || text.length(), |room| {
            let length = room.len().min(text.length());
            text.write_one_byte_v2(scope, 0, &mut room[..length], v8::WriteFlags::empty());
            length
        })
    }

    plain fn napi_get_value_string_utf16(_, scope, value: Handle<'s>, buffer: Out<u16>, size: usize, result: Out<usize>) {
        let text = string_of(scope, value)?;
        read(&mut { buffer }, size, &result, || text.length(), |room| {
            let length = room.len().min(text.length());
            text.write_v2(scope, 0, &mut room[..length], v8::WriteFlags::empty());
            length
        })
    }

    plain fn napi_create_symbol(_, scope, description: Handle<'s>, result: Out<Handle<'s>>) {
        let description = description.map(|_| expect(description, Status::StringExpected)).transpose()?;
        result.give(v8::Symbol::new(scope, description))
    }

    plain fn node_api_symbol_for(_, scope, text: Items<u8>, length: usize, result: Out<Handle<'s>>) {
        result.give(v8::Symbol::for_key(scope, utf8(scope, text, length)?))
    }
}
