//! Percent-encoding, as forms use it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};
use rondo_engine::{FromJs, Result, Scope, Value, binding};

use crate::buffer::{Encoding, bytes_to_text, with_room};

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
    with_room(text.len(), |spaced: &mut [u8]| {
        spaced.iter_mut().zip(text.bytes()).for_each(|(slot, byte)| *slot = if byte == b'+' { b' ' } else { byte });
        with_room(text.len(), |decoded| {
            let length = decoded
                .iter_mut()
                .zip(percent_encoding::percent_decode(spaced))
                .map(|(slot, byte)| *slot = byte)
                .count();
            bytes_to_text(scope, &decoded[..length], Encoding::Utf8)
        })
    })
}

const ESCAPED_IN_FORMS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'*').remove(b'-').remove(b'.').remove(b'_');
const ESCAPED_IN_COMPONENTS: &AsciiSet =
    &ESCAPED_IN_FORMS.remove(b'!').remove(b'\'').remove(b'(').remove(b')').remove(b'~');

/// As a form does, or if `is_legacy` as `encodeURIComponent` does.
#[binding]
pub fn encode_field(text: &str, is_legacy: bool) -> String {
    let mut encoded = String::with_capacity(text.len() * 2);
    let pieces =
        percent_encoding::utf8_percent_encode(text, if is_legacy { ESCAPED_IN_COMPONENTS } else { ESCAPED_IN_FORMS });
    encoded.extend(pieces.map(|piece| if piece == "%20" && !is_legacy { "+" } else { piece }));
    encoded
}
