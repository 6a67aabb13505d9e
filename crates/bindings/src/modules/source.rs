//! The text of a module.

use std::io;

use rondo_engine::{Error, FromJs, IntoJs, Result, Scope, Value, binding, v8};
use rondo_typescript::ErrorKind;

use super::records::Record;

#[binding]
pub fn read_bytes(path: &str) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|error| match error.kind() {
        io::ErrorKind::IsADirectory => Error::system(error, "read"),
        _ => Error::system(error, "open").with_path(path),
    })
}

#[binding]
pub fn read_source<'s>(scope: &mut Scope<'s, '_>, path: &str) -> Result<Value<'s>> {
    let bytes = read_bytes(path)?;
    if bytes.len() > v8::String::MAX_LENGTH {
        return Err(Error::string_too_long());
    }
    // Source text lives as long as its code, and outside the heap the collector never copies it.
    let text = match !bytes.is_empty() && bytes.is_ascii() {
        true => v8::String::new_external_onebyte(scope, bytes.into_boxed_slice()),
        false => return encoding_rs::UTF_8.decode(&bytes).0.into_js(scope),
    };
    text.map(Into::into).ok_or_else(Error::string_too_long)
}

/// The JavaScript, or `[isUnsupported, message, text before the fault]`.
#[binding]
pub fn strip_types<'s>(scope: &mut Scope<'s, '_>, source: &str) -> Result<Value<'s>> {
    match rondo_typescript::strip(source) {
        Ok(stripped) => stripped.into_js(scope),
        Err(error) => (error.kind == ErrorKind::Unsupported, error.message, source.get(..error.offset)).into_js(scope),
    }
}

#[binding]
pub fn decode_mappings(text: &str) -> Vec<u8> {
    rondo_loader::decode_mappings(text).into_iter().flatten().flat_map(i32::to_ne_bytes).collect()
}

/// What the `sourceMappingURL` comment of a CommonJS function or of a module says.
#[binding]
pub fn source_map_url<'s>(scope: &mut Scope<'s, '_>, code: Value<'s>) -> Result<Option<Value<'s>>> {
    Ok(match code.try_cast::<v8::Function>() {
        Ok(function) => function.get_script_origin().source_map_url().map(|url| v8::Local::new(scope, url)),
        Err(_) => Some(
            Record::from_js(scope, code, &mut ())?.0.get_unbound_module_script(scope).get_source_mapping_url(scope),
        ),
    })
}
