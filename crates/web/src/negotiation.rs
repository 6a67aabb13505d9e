//! Accept, Accept-Charset, Accept-Encoding and Accept-Language (RFC 9110, section 12).

use std::cmp::Reverse;

use crate::parameters::{Parameterized, split_unquoted};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    MediaType,
    Charset,
    Encoding,
    Language,
}

struct Wish<'a> {
    range: Parameterized<'a>,
    /// In thousandths.
    quality: u16,
}

fn wishes(subject: Subject, header: &str) -> Vec<Wish<'_>> {
    let weigh = |range: Parameterized| range.get("q").map_or(1.0, |q| q.parse::<f32>().unwrap_or(0.0).clamp(0.0, 1.0));
    let ranges = split_unquoted(header, ',').map(Parameterized::parse).filter(|range| !range.value.is_empty());
    let mut wishes: Vec<_> =
        ranges.map(|range| Wish { range, quality: (weigh(range) * 1000.0).round() as u16 }).collect();
    // No coding at all is acceptable unless it is refused.
    let identity = Parameterized::parse("identity");
    if subject == Subject::Encoding && wishes.iter().all(|wish| closeness(subject, wish.range, identity).is_none()) {
        let quality = wishes.iter().map(|wish| wish.quality).filter(|&quality| quality > 0).min().unwrap_or(1000);
        wishes.push(Wish { range: identity, quality });
    }
    wishes
}

/// How specifically `range` names `offer`, if it does.
fn closeness(subject: Subject, range: Parameterized, offer: Parameterized) -> Option<u8> {
    let compare = |wanted: &str, offered: &str| {
        wanted.eq_ignore_ascii_case(offered).then_some(4).or((wanted == "*").then_some(0))
    };
    let extends = |long: &str, short: &str| {
        long.split_at_checked(short.len())
            .is_some_and(|(start, rest)| start.eq_ignore_ascii_case(short) && rest.starts_with('-'))
    };
    match subject {
        Subject::Charset | Subject::Encoding => compare(range.value, offer.value),
        Subject::Language => compare(range.value, offer.value)
            .or(extends(range.value, offer.value).then_some(2))
            .or(extends(offer.value, range.value).then_some(1)),
        Subject::MediaType => {
            let (wanted, offered) = (range.value.split_once('/')?, offer.value.split_once('/')?);
            let mut conditions = range.parameters().take_while(|(name, _)| !name.eq_ignore_ascii_case("q")).peekable();
            let score =
                compare(wanted.0, offered.0)? + compare(wanted.1, offered.1)? + u8::from(conditions.peek().is_some());
            let is_met = |name, value: &str| offer.get(name).is_some_and(|has| has.eq_ignore_ascii_case(value));
            conditions.all(|(name, value)| is_met(name, &value)).then_some(score)
        }
    }
}

/// All that the header accepts, best first.
pub fn accepted(subject: Subject, header: &str) -> Vec<&str> {
    let mut wishes = wishes(subject, header);
    wishes.sort_by_key(|wish| Reverse(wish.quality));
    wishes.iter().filter(|wish| wish.quality > 0).map(|wish| wish.range.value).collect()
}

/// The index of the best offer. Of two that are as good, the one that the client names first wins,
/// or the one offered first if `server_breaks_ties`.
pub fn choose(subject: Subject, header: &str, offers: &[impl AsRef<str>], server_breaks_ties: bool) -> Option<usize> {
    let wishes = wishes(subject, header);
    let rank = |(index, offer): (usize, &str)| {
        let offer = Parameterized::parse(offer);
        let fitting = wishes
            .iter()
            .enumerate()
            .filter_map(|(order, wish)| Some((closeness(subject, wish.range, offer)?, wish.quality, Reverse(order))));
        let (closeness, quality, order) = fitting.max().filter(|best| best.1 > 0)?;
        Some((quality, (!server_breaks_ties).then_some((closeness, order)), Reverse(index)))
    };
    offers.iter().map(AsRef::as_ref).enumerate().filter_map(rank).max().map(|best| best.2.0)
}
