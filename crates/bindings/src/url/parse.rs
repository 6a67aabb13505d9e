//! The URL Standard's parser and setters, which are ada's.

use std::cell::RefCell;

use ada_url::{Idna, SchemeType, Url};
use rondo_engine::{IntoJs, Latin1, Result, Scope, Value, binding};

use crate::buffer::{Encoding, with_text_bytes};

/// Beyond any string's length, and still a small integer to V8.
const ABSENT: u32 = (1 << 30) - 1;

/// A server resolves every request's path against one base, which need not be parsed each time.
#[derive(Default)]
struct LastBase {
    text: String,
    /// The base up to its path, if it is an HTTP URL; the input is appended here.
    joined: String,
    prefix_length: usize,
}

thread_local! {
    static LAST_BASE: RefCell<LastBase> = RefCell::default();
}

/// Bases and inputs longer than this are not kept.
const LONGEST_KEPT: usize = 4096;

fn resolve(input: &str, base: &str) -> Option<Url> {
    // The parser skips tabs and line ends, so they could hide the second slash that starts a host.
    let is_rooted_path =
        matches!(input.as_bytes(), [b'/', rest @ ..] if !matches!(rest, [b'/' | b'\\' | b'\t' | b'\n' | b'\r', ..]));
    if !is_rooted_path || input.len() + base.len() > LONGEST_KEPT {
        return Url::parse(input, Some(base)).ok();
    }
    LAST_BASE.with_borrow_mut(|last| {
        if last.text != base {
            let url = Url::parse(base, None).ok()?;
            let is_http = matches!(url.scheme_type(), SchemeType::Http | SchemeType::Https);
            let prefix_length = url.components().pathname_start.filter(|_| is_http).unwrap_or(0) as usize;
            *last = LastBase { text: base.to_owned(), joined: url.href().to_owned(), prefix_length };
        }
        if last.prefix_length == 0 {
            return Url::parse(input, Some(base)).ok();
        }
        last.joined.truncate(last.prefix_length);
        last.joined.push_str(input);
        Url::parse(&last.joined, None).ok()
    })
}

/// In the order that `lib/whatwg/url/context.ts` reads.
fn report(url: &Url, places: &mut [u32]) {
    let parts = url.components();
    let [path, search, hash, port] =
        [parts.pathname_start, parts.search_start, parts.hash_start, parts.port].map(|part| part.unwrap_or(ABSENT));
    let scheme = url.scheme_type() as u32;
    if let Some(places) = places.first_chunk_mut() {
        *places = [
            parts.protocol_end,
            parts.username_end,
            parts.host_start,
            parts.host_end,
            path,
            search,
            hash,
            port,
            scheme,
        ];
    }
}

#[binding]
pub fn parse<'s>(
    scope: &mut Scope<'s, '_>,
    given: v8::Local<'s, v8::String>,
    base: Option<&str>,
    places: &mut [u32],
) -> Result<Option<Value<'s>>> {
    let parsed = with_text_bytes(scope, given, Encoding::Utf8, |bytes| {
        let input = str::from_utf8(bytes).ok()?;
        let url = base.map_or_else(|| Url::parse(input, None).ok(), |base| resolve(input, base))?;
        Some((url.href() == input, url))
    });
    let Some((is_unchanged, url)) = parsed else { return Ok(None) };
    report(&url, places);
    // An href is ASCII.
    if is_unchanged { Ok(Some(given.into())) } else { Latin1(url.href().as_bytes()).into_js(scope).map(Some) }
}

#[binding(fast)]
pub fn can_parse(input: &str, base: Option<&str>) -> bool {
    Url::can_parse(input, base)
}

#[binding]
pub fn change(href: &str, field: u32, value: &str, places: &mut [u32]) -> Option<String> {
    let mut url = Url::parse(href, None).ok()?;
    match field {
        0 => url.set_protocol(value).ok()?,
        1 => url.set_username(Some(value)).ok()?,
        2 => url.set_password(Some(value)).ok()?,
        3 => url.set_host(Some(value)).ok()?,
        4 => url.set_hostname(Some(value)).ok()?,
        5 => url.set_port(Some(value)).ok()?,
        6 => url.set_pathname(Some(value)).ok()?,
        7 => url.set_search(Some(value)),
        _ => url.set_hash(Some(value)),
    }
    report(&url, places);
    Some(url.href().to_owned())
}

#[binding]
pub fn domain_to_ascii(domain: &str) -> String {
    Idna::ascii(domain)
}

#[binding]
pub fn domain_to_unicode(domain: &str) -> String {
    Idna::unicode(domain)
}
