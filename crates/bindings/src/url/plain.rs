//! HTTP URLs that the parser would leave as they are, which most are, or would only tidy. Any doubt goes to the parser.

use std::net::Ipv4Addr;

use ada_url::SchemeType;
use percent_encoding::percent_encode_byte;
use wide::u8x16;

/// Beyond any string's length, and still a small integer to V8.
pub const ABSENT: u32 = (1 << 30) - 1;

/// ada's components, in the order that `lib/whatwg/url/context.ts` reads.
pub type Places = [u32; 9];

pub const PATH: usize = 4;
pub const SEARCH: usize = 5;
pub const HASH: usize = 6;

const BLOCK: usize = size_of::<u8x16>();

/// Apart from dots and hyphens.
const IN_HOST: u8 = 1;
const IN_PATH: u8 = 2;
const IN_SEARCH: u8 = 4;
const IN_HASH: u8 = 8;

/// The parts in which each byte stands for itself.
static PLAIN: [u8; 256] = {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte as usize] = match byte {
            b'a'..=b'z' | b'0'..=b'9' | b'_' => IN_HOST | IN_PATH | IN_SEARCH | IN_HASH,
            0..=b' ' | b'"' | b'<' | b'>' | 0x7f => 0,
            b'#' => IN_HASH,
            b'`' => IN_SEARCH,
            b'\'' => IN_PATH | IN_HASH,
            b'/' | b'?' | b'\\' | b'^' | b'{' | b'|' | b'}' => IN_SEARCH | IN_HASH,
            _ => IN_PATH | IN_SEARCH | IN_HASH,
        };
        byte += 1;
    }
    table
};

#[inline]
fn skip(href: &[u8], mut at: usize, part: u8) -> usize {
    while href.get(at).is_some_and(|&byte| PLAIN[usize::from(byte)] & part != 0) {
        at += 1;
    }
    at
}

#[inline]
fn may_be_dots(segment: &[u8]) -> bool {
    matches!(segment, [b'.'] | [b'.', b'.'] | [b'.', b'%', ..] | [b'%', b'2', b'e' | b'E', ..])
}

/// Appends `text`, escaping the bytes that all parts escape. `None` if any other is not plain in `part`.
fn push_escaped(href: &mut Vec<u8>, text: &[u8], part: u8) -> Option<()> {
    for &byte in text {
        match byte {
            _ if PLAIN[usize::from(byte)] & part != 0 => href.push(byte),
            b' ' | b'"' | b'<' | b'>' | 0x80.. => href.extend_from_slice(percent_encode_byte(byte).as_bytes()),
            _ => return None,
        }
    }
    Some(())
}

/// Appends a path from the root, a query and a fragment to `href`, with escapes added and `.` and `..` resolved.
pub fn tidy(href: &mut Vec<u8>, tail: &[u8], places: Places) -> Option<Places> {
    let root = href.len();
    let (path, rest) = tail.split_at(tail.iter().position(|byte| b"?#".contains(byte)).unwrap_or(tail.len()));
    let mut segments =
        path.strip_prefix(b"/").or(path.is_empty().then_some(path))?.split(|&byte| byte == b'/').peekable();
    while let Some(segment) = segments.next() {
        if segment == b".." {
            href.truncate(root + href[root..].iter().rposition(|&byte| byte == b'/').unwrap_or(0));
        }
        let is_dots = matches!(segment, b"." | b"..");
        if !is_dots || segments.peek().is_none() {
            href.push(b'/');
        }
        if !is_dots {
            push_escaped(href, (!may_be_dots(segment)).then_some(segment)?, IN_PATH)?;
        }
    }
    push_escaped(href, rest, IN_SEARCH | IN_HASH)?;
    // The parser trims spaces from the end.
    from_path(href, places).filter(|_| !tail.ends_with(b" "))
}

/// A bit for each of the 16 bytes from `start` that may not be plain, or may begin a segment of dots.
#[inline(always)]
fn doubts(href: &[u8], start: usize) -> u32 {
    // The last block overlaps the one before it.
    let from = start.min(href.len().saturating_sub(BLOCK));
    let Some(&block) = href[from..].first_chunk() else { return (1 << (href.len() - start)) - 1 };
    let is_within = |bytes: u8x16, first: u8, last: u8| {
        let offsets = bytes - u8x16::splat(first);
        offsets.min(u8x16::splat(last - first)).simd_eq(offsets)
    };
    let bytes = u8x16::from_array(block);
    let is = |mark: u8| bytes.simd_eq(u8x16::splat(mark));
    let letters = is_within(bytes | u8x16::splat(0x20), b'a', b'z');
    let usual = letters | is_within(bytes, b'%', b';') & !is(b'\'') | is(b'=') | is(b'_');
    let segment_starts = is(b'/').to_bitmask() << 1 | 1;
    ((!usual).to_bitmask() | (is(b'.') | is(b'%')).to_bitmask() & segment_starts) >> (start - from)
}

/// Adds the places of the query and the fragment to those of an `href` whose path is at `places[PATH]`.
#[inline(always)]
pub fn from_path(href: &[u8], mut places: Places) -> Option<Places> {
    let (mut start, mut part) = (places[PATH] as usize, IN_PATH);
    href.get(start).filter(|&&byte| byte == b'/')?;
    (places[SEARCH], places[HASH]) = (ABSENT, ABSENT);
    while start < href.len() {
        let mut marks = doubts(href, start);
        while marks != 0 {
            let at = start + marks.trailing_zeros() as usize;
            marks &= marks - 1;
            let byte = href[at];
            if PLAIN[usize::from(byte)] & part != 0 {
                if part == IN_PATH && href[at - 1] == b'/' && may_be_dots(&href[at..skip(href, at, IN_PATH)]) {
                    return None;
                }
            } else if byte == b'?' {
                (places[SEARCH], part) = (at as u32, IN_SEARCH);
            } else if byte == b'#' {
                (places[HASH], part) = (at as u32, IN_HASH);
            } else if byte != b'/' {
                return None;
            }
        }
        start += BLOCK;
    }
    Some(places)
}

/// What the setter of the path, the query or the fragment makes of `href`, if both it and `value` are plain.
pub fn replace(href: &str, place: usize, value: &str) -> Option<(String, Places)> {
    let places = from_path(href.as_bytes(), origin(href.as_bytes())?)?;
    let start_of = |place: usize| places[place..=HASH].iter().fold(href.len(), |start, &at| start.min(at as usize));
    let (mark, later_marks) = "/?#"[place - PATH..].split_at(1);
    if value.bytes().any(|byte| later_marks.as_bytes().contains(&byte)) {
        return None;
    }
    let needs_mark = !value.starts_with(mark) && (place == PATH || !value.is_empty());
    let end = if place == HASH { href.len() } else { start_of(place + 1) };
    let changed = [&href[..start_of(place)], if needs_mark { mark } else { "" }, value, &href[end..]].concat();
    from_path(changed.as_bytes(), places).map(|places| (changed, places))
}

/// The length of the host that `text` starts with, if it is a name that needs no IDNA, or four decimal bytes.
#[inline]
fn host_length(text: &[u8]) -> Option<usize> {
    let (mut length, mut last_label) = (0, 0);
    loop {
        length = skip(text, length, IN_HOST);
        match text.get(length) {
            Some(b'.') => last_label = length + 1,
            Some(b'-') if text.get(length + 1) == Some(&b'-') => return None,
            Some(b'-') => {}
            _ => break,
        }
        length += 1;
    }
    (text.get(last_label).is_some_and(u8::is_ascii_lowercase) || is_plain_address(&text[..length])).then_some(length)
}

/// Rust's parser refuses all that the standard would rewrite: leading zeros, hexadecimal and fewer parts.
fn is_plain_address(host: &[u8]) -> bool {
    str::from_utf8(host).is_ok_and(|host| host.parse::<Ipv4Addr>().is_ok())
}

/// The places of what comes before the path.
#[inline(always)]
pub fn origin(href: &[u8]) -> Option<Places> {
    let (host_start, scheme, usual_port) = match href {
        [b'h', b't', b't', b'p', b's', b':', b'/', b'/', ..] => (8, SchemeType::Https, 443),
        [b'h', b't', b't', b'p', b':', b'/', b'/', ..] => (7, SchemeType::Http, 80),
        _ => return None,
    };
    let host_end = host_start + host_length(&href[host_start..])?;
    let (mut port, mut path) = (ABSENT, host_end);
    if let [b':', digits @ ..] = &href[host_end..] {
        let digits = &digits[..digits.iter().take_while(|digit| digit.is_ascii_digit()).count()];
        let number = str::from_utf8(digits).ok()?.parse::<u16>().ok();
        port = number.filter(|&number| digits[0] != b'0' && number != usual_port)?.into();
        path += 1 + digits.len();
    }
    let (start, end) = (host_start as u32, host_end as u32);
    Some([start - 2, start, start, end, path as u32, ABSENT, ABSENT, port, scheme as u32])
}
