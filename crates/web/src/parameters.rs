//! Header values of the form `value; name=token; name="quoted"`, and lists of them.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

/// Splits at each `separator` that is outside quotes, and trims the parts.
pub fn split_unquoted(text: &str, separator: char) -> impl Iterator<Item = &str> {
    split(text, separator, true)
}

fn split(text: &str, separator: char, has_escapes: bool) -> impl Iterator<Item = &str> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let is_boundary = move |character| {
        is_quoted ^= character == '"' && !is_escaped;
        is_escaped = has_escapes && is_quoted && character == '\\' && !is_escaped;
        character == separator && !is_quoted
    };
    text.split(is_boundary).map(str::trim_ascii)
}

#[derive(Clone, Copy)]
pub struct Parameterized<'a> {
    pub value: &'a str,
    rest: &'a str,
    has_escapes: bool,
}

impl<'a> Parameterized<'a> {
    pub fn parse(text: &'a str) -> Self {
        let (value, rest) = text.split_once(';').unwrap_or((text, ""));
        Self { value: value.trim_ascii(), rest, has_escapes: true }
    }

    /// As HTML forms write them: a backslash is a character like any other.
    pub fn parse_literally(text: &'a str) -> Self {
        Self { has_escapes: false, ..Self::parse(text) }
    }

    pub fn parameters(self) -> impl Iterator<Item = (&'a str, Cow<'a, str>)> {
        let pairs = split(self.rest, ';', self.has_escapes).filter_map(|part| part.split_once('='));
        pairs.map(move |(name, value)| (name.trim_ascii(), unquote(value.trim_ascii(), self.has_escapes)))
    }

    pub fn get(self, wanted: &str) -> Option<Cow<'a, str>> {
        self.parameters().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value)
    }

    /// A parameter in the form of RFC 8187: `UTF-8''na%C3%AFve`.
    pub fn get_extended(self, wanted: &str) -> Option<String> {
        let value = self.get(wanted)?;
        let (charset, rest) = value.split_once('\'')?;
        let bytes: Cow<[u8]> = percent_decode_str(rest.split_once('\'')?.1).into();
        Some(encoding_rs::Encoding::for_label(charset.as_bytes())?.decode(&bytes).0.into_owned())
    }
}

/// Any other backslash stays, since browsers send those in file names unescaped.
fn unquote(value: &str, has_escapes: bool) -> Cow<'_, str> {
    let Some(inner) = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else { return value.into() };
    if !has_escapes || !inner.contains('\\') {
        return inner.into();
    }
    inner.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\").into()
}
