//! Entity tags and conditional requests (RFC 9110, sections 8.8 and 13).

use std::time::SystemTime;

use httpdate::parse_http_date;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

/// A strong tag, which depends on nothing but the bytes.
pub fn entity_tag(bytes: &[u8]) -> [u8; 34] {
    spell(xxh3_128(bytes))
}

/// Makes the same tag from bytes that come in pieces.
#[derive(Default)]
pub struct TagMaker(Xxh3Default);

impl TagMaker {
    pub fn add(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    pub fn finish(&self) -> [u8; 34] {
        spell(self.0.digest128())
    }
}

fn spell(hash: u128) -> [u8; 34] {
    let mut tag = [b'"'; 34];
    for (digits, byte) in tag[1..].chunks_exact_mut(2).zip(hash.to_be_bytes()) {
        digits.copy_from_slice(&[byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
    }
    tag
}

/// What a response says of its version, as in its ETag and Last-Modified.
#[derive(Clone, Copy, Default)]
pub struct Validators<'a> {
    pub tag: Option<&'a str>,
    pub modified: Option<&'a str>,
}

fn date(text: Option<&str>) -> Option<SystemTime> {
    parse_http_date(text?.trim_ascii()).ok()
}

fn tags(list: &str) -> impl Iterator<Item = &str> {
    crate::parameters::split_unquoted(list, ',')
}

impl Validators<'_> {
    fn matches_strongly(self, tag: &str) -> bool {
        !tag.starts_with("W/") && self.tag == Some(tag)
    }

    /// Whether the client's copy is current, given If-None-Match and If-Modified-Since.
    pub fn is_fresh(self, none_match: Option<&str>, modified_since: Option<&str>) -> bool {
        let own = self.tag.map(|tag| tag.trim_start_matches("W/"));
        match none_match {
            Some(list) => tags(list).any(|tag| tag == "*" || Some(tag.trim_start_matches("W/")) == own),
            None => date(self.modified).zip(date(modified_since)).is_some_and(|(modified, since)| modified <= since),
        }
    }

    /// Whether If-Match and If-Unmodified-Since let the request go on.
    pub fn meets(self, must_match: Option<&str>, unmodified_since: Option<&str>) -> bool {
        match must_match {
            Some(list) => tags(list).any(|tag| tag == "*" || self.matches_strongly(tag)),
            None => date(self.modified).zip(date(unmodified_since)).is_none_or(|(modified, since)| modified <= since),
        }
    }

    /// Whether If-Range names this very version.
    pub fn allows_range(self, if_range: &str) -> bool {
        self.matches_strongly(if_range) || date(Some(if_range)).is_some_and(|given| Some(given) == date(self.modified))
    }
}
