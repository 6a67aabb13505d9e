//! TextDecoder: the encodings of the Encoding Standard.

use std::cell::RefCell;

use encoding_rs::{Decoder, DecoderResult};
use rondo_engine::{Error, IntoJs, Result, Scope, Utf16, Value, binding, simd};

use super::{Encoding, bytes_to_text, with_room};
use crate::owned::Owned;

fn charset(label: &str) -> Option<&'static encoding_rs::Encoding> {
    encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())
}

#[binding]
pub fn charset_name(label: &str) -> Option<String> {
    charset(label).map(|charset| charset.name().to_ascii_lowercase())
}

#[binding]
pub fn decode_utf8<'s>(
    scope: &mut Scope<'s, '_>,
    bytes: &[u8],
    is_fatal: bool,
    keeps_bom: bool,
) -> Result<Option<Value<'s>>> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).filter(|_| !keeps_bom).unwrap_or(bytes);
    if is_fatal && !simd::is_utf8(bytes) {
        return Ok(None);
    }
    bytes_to_text(scope, bytes, Encoding::Utf8).map(Some)
}

#[binding]
pub fn create_decoder(name: &str, keeps_bom: bool) -> Option<Owned<RefCell<Option<Decoder>>>> {
    let charset = charset(name)?;
    let decoder =
        if keeps_bom { charset.new_decoder_without_bom_handling() } else { charset.new_decoder_with_bom_removal() };
    Some(Owned::new(RefCell::new(Some(decoder))))
}

#[binding]
pub fn decode<'s>(
    scope: &mut Scope<'s, '_>,
    state: Owned<RefCell<Option<Decoder>>>,
    bytes: &[u8],
    is_fatal: bool,
    is_last: bool,
) -> Result<Option<Value<'s>>> {
    // A decoder panics if it is used after its last input.
    let mut decoder = state.take().ok_or_else(|| Error::wrong_type("a decoder that has not finished"))?;
    let at_most = decoder.max_utf16_buffer_length(bytes.len()).ok_or_else(Error::string_too_long)?;
    let text = with_room(at_most, |units| {
        let count = if is_fatal {
            match decoder.decode_to_utf16_without_replacement(bytes, units, is_last) {
                (DecoderResult::InputEmpty, _, count) => count,
                _ => return Ok(None),
            }
        } else {
            decoder.decode_to_utf16(bytes, units, is_last).2
        };
        Utf16(&units[..count]).into_js(scope).map(Some)
    });
    state.replace((!is_last).then_some(decoder));
    text
}
