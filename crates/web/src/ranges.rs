//! The Range header (RFC 9110, section 14).

use std::ops::RangeInclusive;

#[derive(Debug, PartialEq, Eq)]
pub enum Ranges<'a> {
    Malformed,
    Unsatisfiable,
    /// The unit, and the ranges cut to the size.
    Wanted(&'a str, Vec<RangeInclusive<u64>>),
}

/// A number beyond 64 bits is as good as the largest.
fn number(digits: &str) -> Option<u64> {
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then(|| digits.parse().unwrap_or(u64::MAX))
}

/// The first byte and the one after the last.
fn bounds(range: &str, size: u64) -> Option<(u64, u64)> {
    match range.split_once('-')? {
        ("", suffix) => Some((size.saturating_sub(number(suffix)?), size)),
        (first, "") => Some((number(first)?, size)),
        (first, last) => Some((number(first)?, number(last)?.saturating_add(1).min(size))),
    }
}

/// With `combine`, ranges that overlap or touch become one, and all are sorted.
pub fn parse(header: &str, size: u64, combine: bool) -> Ranges<'_> {
    let Some((unit, list)) = header.split_once('=') else { return Ranges::Malformed };
    let parts = list.split(',').map(str::trim_ascii).filter(|part| !part.is_empty());
    let found = parts.map(|part| bounds(part, size)).collect::<Option<Vec<_>>>();
    let Some(mut found) = found.filter(|found| !found.is_empty()) else { return Ranges::Malformed };
    found.retain(|(start, end)| start < end);
    if combine {
        found.sort_unstable();
        found.dedup_by(|later, earlier| {
            let touches = later.0 <= earlier.1;
            if touches {
                earlier.1 = earlier.1.max(later.1);
            }
            touches
        });
    }
    if found.is_empty() {
        return Ranges::Unsatisfiable;
    }
    Ranges::Wanted(unit.trim_ascii(), found.into_iter().map(|(start, end)| start..=end - 1).collect())
}
