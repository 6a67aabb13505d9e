//! Values on their way between SQLite and JavaScript.

use std::ffi::c_void;

use rondo_engine::plain::with_still;
use rondo_engine::{Error, FromJs, IntoJs, Null, Result, Scope, Value};
use rusqlite::ffi::{self, sqlite3_value};

use crate::buffer::{Encoding, bytes_to_text};

/// Becomes a `Uint8Array`.
pub struct Bytes(pub Vec<u8>);

/// # Safety
/// `start` is null, or has `size` bytes that stay unchanged for `'a`.
unsafe fn slice<'a>(start: *const c_void, size: i64) -> &'a [u8] {
    // SAFETY: by the contract above.
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start.cast(), size.max(0) as usize) } }
}

impl Bytes {
    /// # Safety
    /// `start` is null, or has `size` bytes from SQLite's allocator that nobody else uses.
    pub unsafe fn take(start: *mut c_void, size: i64) -> Self {
        // SAFETY: by the contract above.
        unsafe {
            let bytes = slice(start, size).to_vec();
            ffi::sqlite3_free(start);
            Self(bytes)
        }
    }
}

impl<'s> IntoJs<'s> for Bytes {
    fn into_js(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        let length = self.0.len();
        let buffer = self.0.into_js(scope)?.cast();
        v8::Uint8Array::new(scope, buffer, 0, length).map(Into::into).ok_or(Error::Thrown)
    }
}

/// An integer that a double cannot hold becomes a bigint even without `as_bigint`.
pub fn integer<'s>(scope: &mut Scope<'s, '_>, value: i64, as_bigint: bool) -> Result<Value<'s>> {
    if as_bigint || value.unsigned_abs() >= 1 << 53 {
        Ok(v8::BigInt::new_from_i64(scope, value).into())
    } else {
        value.into_js(scope)
    }
}

/// # Safety
/// `value` is a live argument or column, and no other thread changes it meanwhile.
pub unsafe fn from_sqlite<'s>(
    scope: &mut Scope<'s, '_>,
    value: *mut sqlite3_value,
    as_bigint: bool,
) -> Result<Value<'s>> {
    // SAFETY: by the contract above. Sizes are asked for after the bytes, as SQLite requires.
    unsafe {
        match ffi::sqlite3_value_type(value) {
            ffi::SQLITE_INTEGER => integer(scope, ffi::sqlite3_value_int64(value), as_bigint),
            ffi::SQLITE_FLOAT => ffi::sqlite3_value_double(value).into_js(scope),
            ffi::SQLITE_TEXT => {
                let text = slice(ffi::sqlite3_value_text(value).cast(), ffi::sqlite3_value_bytes(value).into());
                bytes_to_text(scope, text, Encoding::Utf8)
            }
            ffi::SQLITE_BLOB => {
                Bytes(slice(ffi::sqlite3_value_blob(value), ffi::sqlite3_value_bytes(value).into()).into())
                    .into_js(scope)
            }
            _ => Null.into_js(scope),
        }
    }
}

pub enum Datum<'a> {
    Null,
    Integer(i64),
    Real(f64),
    Text(&'a str),
    Blob(&'a [u8]),
}

/// The library has checked that `value` is one that SQLite can store.
#[inline]
pub fn with_datum<'s, T>(scope: &mut Scope<'s, '_>, value: Value<'s>, take: impl FnOnce(Datum) -> T) -> Result<T> {
    Ok(if let Some(number) = with_still([value], |[value]| value.number()) {
        take(Datum::Real(number))
    } else if value.is_string() {
        take(Datum::Text(<&str>::from_js(scope, value, &mut Default::default())?))
    } else if let Ok(big) = value.try_cast::<v8::BigInt>() {
        take(Datum::Integer(big.i64_value().0))
    } else if value.is_null_or_undefined() {
        take(Datum::Null)
    } else {
        take(Datum::Blob(<&[u8]>::from_js(scope, value, &mut Default::default())?))
    })
}
