//! Header values.

use rondo_engine::{FromJs, IntoJs, Latin1, Result, Scope, Value, binding};
use rondo_web::conditional::{self, Validators};
use rondo_web::negotiation::{self, Subject};
use rondo_web::parameters::Parameterized;
use rondo_web::ranges::{self, Ranges};
use rondo_web::{cookies, disposition};

fn subject(code: u32) -> Subject {
    [Subject::MediaType, Subject::Charset, Subject::Encoding, Subject::Language][code as usize % 4]
}

#[binding]
pub fn accepted(about: u32, header: &str) -> Vec<&str> {
    negotiation::accepted(subject(about), header)
}

#[binding]
pub fn choose(about: u32, header: &str, offers: Vec<String>, server_breaks_ties: bool) -> Option<usize> {
    negotiation::choose(subject(about), header, &offers, server_breaks_ties)
}

#[binding]
pub fn attachment(name: &str) -> String {
    disposition::attachment(name)
}

#[binding]
pub fn parameter(header: &str, name: &str) -> Option<String> {
    Parameterized::parse(header).get(name).map(Into::into)
}

#[binding]
pub fn media_type_of(extension: &str) -> Option<&'static str> {
    mime_guess::from_ext(extension).first_raw()
}

/// Names and values, in turn.
#[binding]
pub fn parse_cookies(header: &str) -> Vec<std::borrow::Cow<'_, str>> {
    cookies::parse(header).flat_map(|(name, value)| [name.into(), value]).collect()
}

/// Express's code (0, -1 if unsatisfiable, -2 if malformed), the unit and the ranges.
#[binding]
pub fn parse_ranges(header: &str, size: u64, combine: bool) -> (i32, &str, Vec<(u64, u64)>) {
    match ranges::parse(header, size, combine) {
        Ranges::Wanted(unit, found) => (0, unit, found.into_iter().map(|range| range.into_inner()).collect()),
        Ranges::Unsatisfiable => (-1, "", Vec::new()),
        Ranges::Malformed => (-2, "", Vec::new()),
    }
}

/// Of a string, as UTF-8, or of bytes. It also gives the length, which the caller needs next.
#[binding]
pub fn entity_tag<'s>(
    scope: &mut Scope<'s, '_>,
    body: Value<'s>,
    is_weak: bool,
    length: &mut [f64],
) -> Result<Value<'s>> {
    let (mut text_storage, mut bytes_storage) = Default::default();
    let bytes = match body.is_string() {
        true => <&str>::from_js(scope, body, &mut text_storage)?.as_bytes(),
        false => <&[u8]>::from_js(scope, body, &mut bytes_storage)?,
    };
    length.fill(bytes.len() as f64);
    let mut tag = [b'/'; 36];
    tag[0] = b'W';
    tag[2..].copy_from_slice(&conditional::entity_tag(bytes));
    Latin1(&tag[if is_weak { 0 } else { 2 }..]).into_js(scope)
}

#[binding]
pub fn is_fresh(tag: Option<&str>, modified: Option<&str>, none_match: Option<&str>, since: Option<&str>) -> bool {
    Validators { tag, modified }.is_fresh(none_match, since)
}

#[binding]
pub fn meets_preconditions(
    tag: Option<&str>,
    modified: Option<&str>,
    must_match: Option<&str>,
    since: Option<&str>,
) -> bool {
    Validators { tag, modified }.meets(must_match, since)
}

#[binding]
pub fn allows_range(tag: Option<&str>, modified: Option<&str>, if_range: &str) -> bool {
    Validators { tag, modified }.allows_range(if_range)
}
