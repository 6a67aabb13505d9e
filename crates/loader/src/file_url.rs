//! Between paths and `file:` URLs.

use ada_url::Url;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::failure::{Result, fail, invalid_specifier};

const ESCAPED: &AsciiSet = &{
    let (mut set, mut rest) = (CONTROLS.union(AsciiSet::EMPTY), b" \"#%<>?[\\]^`{|}~".as_slice());
    while let [byte, others @ ..] = rest {
        (set, rest) = (set.add(*byte), others);
    }
    set
};

pub fn path_to_url(path: &str) -> String {
    format!("file://{}", utf8_percent_encode(path, ESCAPED))
}

pub fn url_to_path(url: &str) -> Result<String> {
    path_of(&parse(url, None)?, None)
}

pub(crate) fn parse(text: &str, base: Option<&str>) -> Result<Url> {
    Url::parse(text, base).or_else(|_| fail("ERR_INVALID_URL", "Invalid URL".into()))
}

pub(crate) fn path_of(url: &Url, importer: Option<&str>) -> Result<String> {
    if url.protocol() != "file:" {
        return fail("ERR_INVALID_URL_SCHEME", "The URL must be of scheme file".into());
    }
    if !url.hostname().is_empty() {
        let message = format!("File URL host must be \"localhost\" or empty on {}", std::env::consts::OS);
        return fail("ERR_INVALID_FILE_URL_HOST", message);
    }
    let escaped = url.pathname();
    let is_separator = |code: &str| code.eq_ignore_ascii_case("2f") || code.eq_ignore_ascii_case("5c");
    if escaped.split('%').skip(1).any(|rest| rest.get(..2).is_some_and(is_separator)) {
        return invalid_specifier(escaped, r#"must not include encoded "/" or "\" characters"#, importer);
    }
    Ok(percent_decode_str(escaped).decode_utf8_lossy().into_owned())
}
