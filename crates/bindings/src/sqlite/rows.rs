//! The objects that stand for rows, and for the steps of an iterator over them. Neither has a prototype.

use rondo_engine::{Error, IntoJs, Result, Scope, Value, binding, moulds};

/// A NUL, with which no message's signature starts, and one after each name.
pub fn signature_of(names: impl Iterator<Item = String>) -> String {
    names.fold("\0".into(), |all, name| all + &name + "\0")
}

#[inline]
pub fn record<'s>(scope: &mut Scope<'s, '_>, signature: &str, values: &[Value]) -> Result<Value<'s>> {
    let record = moulds::record(scope, signature.as_bytes(), values, |scope| {
        Some((
            moulds::bare_object(scope)?,
            signature.split_terminator('\0').skip(1).map(|name| v8::String::new(scope, name)).collect::<Option<_>>()?,
        ))
    });
    record.ok_or(Error::Thrown)
}

/// `null` for the end.
#[binding]
pub fn step_of<'s>(scope: &mut Scope<'s, '_>, row: Value<'s>) -> Result<Value<'s>> {
    let is_done = row.is_null().into_js(scope)?;
    record(scope, "\0done\0value\0", &[is_done, row])
}
