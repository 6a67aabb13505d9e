//! The Cookie header.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

/// Names and decoded values, in order. A value that does not decode stays as it is.
pub fn parse(header: &str) -> impl Iterator<Item = (&str, Cow<'_, str>)> {
    header.split(';').filter_map(|pair| {
        let (name, value) = pair.split_once('=').map(|(name, value)| (name.trim_ascii(), value.trim_ascii()))?;
        let value = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(value);
        let is_usable = !name.is_empty() && !crate::reaches_prototype("", name);
        is_usable.then(|| (name, percent_decode_str(value).decode_utf8().unwrap_or(value.into())))
    })
}
