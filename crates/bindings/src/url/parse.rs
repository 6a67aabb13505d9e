//! The URL Standard's parser and setters, which are ada's.

use std::cell::RefCell;

use ada_url::{Idna, SchemeType, Url};
use rondo_engine::{FromJs, IntoJs, Latin1, Result, Scope, Value, binding, flatten, with_characters};
use v8::ValueViewData;

use super::plain::{self, ABSENT, HASH, PATH, Places, SEARCH};

/// A server resolves every request's path against one base, which need not be parsed each time.
#[derive(Default)]
struct LastBase {
    text: String,
    /// The base's, if it is an HTTP URL.
    places: Option<Places>,
    /// The base up to its path; the input is appended here.
    joined: Vec<u8>,
}

thread_local! {
    /// Setters come in runs, and each starts from what the last one made.
    static LAST_CHANGED: RefCell<Option<Url>> = const { RefCell::new(None) };
    static LAST_BASE: RefCell<LastBase> = RefCell::default();
}

/// Bases and inputs longer than this are not kept.
const LONGEST_KEPT: usize = 4096;

impl LastBase {
    /// The href and its places, for a plain path from the root of an HTTP URL.
    fn resolve(&mut self, input: &str, base: &str) -> Option<(&[u8], Places)> {
        if !input.starts_with('/') || input.starts_with("//") || input.len() + base.len() > LONGEST_KEPT {
            return None;
        }
        if self.text != base {
            let url = Url::parse(base, None).ok()?;
            let places = matches!(url.scheme_type(), SchemeType::Http | SchemeType::Https).then(|| places_of(&url));
            *self = Self { text: base.to_owned(), places, joined: url.href().into() };
        }
        let places = self.places?;
        self.joined.truncate(places[PATH] as usize);
        self.joined.extend_from_slice(input.as_bytes());
        let found = plain::from_path(&self.joined, places).or_else(|| {
            self.joined.truncate(places[PATH] as usize);
            plain::tidy(&mut self.joined, input.as_bytes(), places)
        });
        Some((&self.joined, found?))
    }
}

fn places_of(url: &Url) -> Places {
    let parts = url.components();
    let [path, search, hash, port] =
        [parts.pathname_start, parts.search_start, parts.hash_start, parts.port].map(|part| part.unwrap_or(ABSENT));
    let scheme = url.scheme_type() as u32;
    [parts.protocol_end, parts.username_end, parts.host_start, parts.host_end, path, search, hash, port, scheme]
}

/// An href is ASCII.
#[inline]
fn report<'s>(scope: &mut Scope<'s, '_>, href: &[u8], found: Places, places: &mut Places) -> Result<Value<'s>> {
    *places = found;
    Latin1(href).into_js(scope)
}

#[binding]
pub fn parse<'s>(
    scope: &mut Scope<'s, '_>,
    given: v8::Local<'s, v8::String>,
    base: Option<v8::Local<'s, v8::String>>,
    places: &mut [u32],
) -> Result<Option<Value<'s>>> {
    let Some(places) = places.first_chunk_mut() else { return Ok(None) };
    if base.is_some() {
        return rewrite(scope, given, base, places);
    }
    let given = flatten(scope, given);
    let found = with_characters(scope, given, |characters| match characters {
        ValueViewData::OneByte(href) => plain::from_path(href, plain::origin(href)?),
        ValueViewData::TwoByte(_) => None,
    });
    let Some(found) = found else { return rewrite(scope, given, None, places) };
    *places = found;
    Ok(Some(given.into()))
}

/// For an input that may not be its own href.
#[inline(never)]
fn rewrite<'s>(
    scope: &mut Scope<'s, '_>,
    given: v8::Local<'s, v8::String>,
    base: Option<v8::Local<'s, v8::String>>,
    places: &mut Places,
) -> Result<Option<Value<'s>>> {
    let (mut storage, mut base_storage) = Default::default();
    let input = <&str>::from_js(scope, given.into(), &mut storage)?;
    let base = base.map(|base| <&str>::from_js(scope, base.into(), &mut base_storage)).transpose()?;
    let quickly = match base {
        Some(base) => LAST_BASE
            .with_borrow_mut(|last| last.resolve(input, base).map(|(href, found)| report(scope, href, found, places))),
        None => plain::origin(input.as_bytes()).and_then(|origin| {
            let (start, tail) = input.as_bytes().split_at(origin[PATH] as usize);
            let mut href = Vec::with_capacity(input.len() + 1);
            href.extend_from_slice(start);
            plain::tidy(&mut href, tail, origin).map(|found| report(scope, &href, found, places))
        }),
    };
    quickly
        .or_else(|| {
            Url::parse(input, base).ok().map(|url| report(scope, url.href().as_bytes(), places_of(&url), places))
        })
        .transpose()
}

#[binding(fast)]
pub fn can_parse(input: &str, base: Option<&str>) -> bool {
    let is_plain = |href| plain::origin(href).and_then(|origin| plain::from_path(href, origin)).is_some();
    (base.is_none() && is_plain(input.as_bytes())) || Url::can_parse(input, base)
}

#[binding]
pub fn change(href: &str, field: u32, value: &str, places: &mut [u32]) -> Option<String> {
    let place = field.checked_sub(6).and_then(|part| [PATH, SEARCH, HASH].get(part as usize));
    if let Some((changed, found)) = place.and_then(|&place| plain::replace(href, place, value)) {
        *places.first_chunk_mut()? = found;
        return Some(changed);
    }
    let mut url = LAST_CHANGED.take().filter(|url| url.href() == href).or_else(|| Url::parse(href, None).ok())?;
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
    *places.first_chunk_mut()? = places_of(&url);
    let changed = url.href().to_owned();
    LAST_CHANGED.set(Some(url));
    Some(changed)
}

#[binding]
pub fn domain_to_ascii(domain: &str) -> String {
    Idna::ascii(domain)
}

#[binding]
pub fn domain_to_unicode(domain: &str) -> String {
    Idna::unicode(domain)
}
