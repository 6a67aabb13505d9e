//! Bodies that are parsed whole, and query strings.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use rondo_engine::binding;
use rondo_web::{Refusal, form, multipart, xml};

use super::{Verdict, verdict};

pub fn charset(label: Option<&str>) -> Result<&'static Encoding, Refusal> {
    let Some(label) = label else { return Ok(UTF_8) };
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| Refusal {
        status: 415,
        kind: "charset.unsupported",
        message: format!("unsupported charset \"{:.40}\"", label.to_uppercase()),
        limit: None,
    })
}

/// A byte order mark overrules the label, and is removed.
#[binding]
pub fn decode_text<'a>(bytes: &'a [u8], label: Option<&str>) -> Verdict<Cow<'a, str>> {
    verdict(charset(label).map(|charset| charset.decode(bytes).0))
}

#[binding]
pub fn parse_form(bytes: &[u8], label: Option<&str>, fields: usize, depth: usize) -> Verdict<String> {
    verdict(charset(label).and_then(|charset| {
        let limits = form::Limits { fields, depth };
        // In UTF-16 even the separators need decoding.
        match Encoding::for_bom(bytes).map_or(charset, |marked| marked.0) {
            charset if charset.is_ascii_compatible() => form::parse(bytes, charset, limits),
            charset => form::parse(charset.decode(bytes).0.as_bytes(), UTF_8, limits),
        }
    }))
}

/// A part's name, file name and type, whether it is in Base64, and where its content starts and ends.
type FormPart = (String, Option<String>, Option<String>, bool, usize, usize);

#[binding]
pub fn split_form_data(body: &[u8], boundary: &[u8]) -> Verdict<Vec<FormPart>> {
    verdict(multipart::split_form_data(body, boundary).map(|parts| {
        let described = parts.into_iter().map(|(part, place)| {
            let is_base64 = part.transfer_encoding.as_deref() == Some("base64");
            (part.name, part.file_name, part.content_type, is_base64, place.start, place.end)
        });
        described.collect()
    }))
}

#[binding]
pub fn parse_xml(bytes: &[u8], label: Option<&str>, depth: usize) -> Verdict<String> {
    let declared = xml::declared_charset(bytes).map(|name| String::from_utf8_lossy(&name).into_owned());
    // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    let declared = declared.filter(|name| charset(Some(name)).map_or(true, Encoding::is_ascii_compatible));
    verdict(charset(label.or(declared.as_deref())).and_then(|charset| xml::parse(&charset.decode(bytes).0, depth)))
}
