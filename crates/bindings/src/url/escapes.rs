//! Percent-encoding, as forms use it.

use rondo_engine::{FromJs, Result, Scope, Value, binding};

#[binding]
pub fn percent_decode<'s>(scope: &mut Scope<'s, '_>, input: Value<'s>) -> Result<Vec<u8>> {
    let bytes = if input.is_string() {
        String::from_js(scope, input, &mut ())?.into_bytes()
    } else {
        Vec::from_js(scope, input, &mut ())?
    };
    Ok(percent_encoding::percent_decode(&bytes).collect())
}

#[binding]
pub fn decode_field<'s>(scope: &mut Scope<'s, '_>, text: &str) -> Result<Value<'s>> {
    let mut decoded = Vec::with_capacity(text.len());
    for word in text.as_bytes().split(|&byte| byte == b'+') {
        decoded.extend(percent_encoding::percent_decode(word));
        decoded.push(b' ');
    }
    decoded.pop();
    crate::buffer::bytes_to_text(scope, &decoded, crate::buffer::Encoding::Utf8)
}

const ESCAPED_IN_FORMS: &percent_encoding::AsciiSet =
    &percent_encoding::NON_ALPHANUMERIC.remove(b'*').remove(b'-').remove(b'.').remove(b'_');

#[binding]
pub fn encode_field(text: &str) -> String {
    let mut encoded = String::with_capacity(text.len() * 2);
    let pieces = percent_encoding::utf8_percent_encode(text, ESCAPED_IN_FORMS);
    encoded.extend(pieces.map(|piece| if piece == "%20" { "+" } else { piece }));
    encoded
}
