//! What a deep comparison can learn from the heap, without running script. Each answer of false means "not known".

use rondo_engine::plain::{Plain, Still, with_still};
use rondo_engine::{Value, binding};
use v8::ValueViewData::{OneByte, TwoByte};

/// This also ends the walk of a cycle.
const MOST_DEPTH: u32 = 16;

/// How many items of shared objects may be walked for each object that is not shared.
const SHARED_PER_DISTINCT: usize = 32;

/// An object that both sides share is walked too, since Node tells apart cycles that close at different steps. The
/// general comparison skips it, so `credit` keeps that walk in proportion to the rest.
fn same(one: Still, other: Still, depth: u32, credit: &mut usize) -> Option<bool> {
    let values = (one.plain()?, other.plain()?);
    let size = match values.0 {
        Plain::List(items) => Some(items.len()),
        Plain::Numbers(items) => Some(items.len()),
        Plain::Record(record) => Some(record.fields().len()),
        _ => None,
    };
    if let Some(size) = size {
        let is_shared = one.identity() == other.identity();
        *credit = if is_shared { credit.checked_sub(size)? } else { *credit + size + SHARED_PER_DISTINCT };
    }
    let is_comparable = || depth < MOST_DEPTH && one.prototype() == other.prototype();
    let mut are_same = |one, other| same(one, other, depth + 1, credit) == Some(true);
    Some(match values {
        (Plain::Text(one), Plain::Text(other)) if one.identity() == other.identity() => true,
        (Plain::Text(one), Plain::Text(other)) => match (one.flat()?, other.flat()?) {
            (OneByte(one), OneByte(other)) => one == other,
            (TwoByte(one), TwoByte(other)) => one == other,
            _ => false,
        },
        (Plain::Date(one), Plain::Date(other)) => is_comparable() && one == other,
        (Plain::List(one), Plain::List(other)) => {
            is_comparable() && one.len() == other.len() && one.iter().zip(other).all(|(&a, &b)| are_same(a, b))
        }
        (Plain::Numbers(one), Plain::Numbers(other)) => {
            is_comparable() && one.iter().map(|it| it.to_bits()).eq(other.iter().map(|it| it.to_bits()))
        }
        (Plain::Record(one), Plain::Record(other)) => {
            let (one, other) = (one.fields(), other.fields());
            let is_alike = is_comparable() && one.len() == other.len();
            is_alike
                && one.zip(other).all(|fields| match fields {
                    (Some((key, a)), Some((other_key, b))) => key.identity() == other_key.identity() && are_same(a, b),
                    _ => false,
                })
        }
        (Plain::Integer(_) | Plain::Number(_), _) => one.number()?.to_bits() == other.number()?.to_bits(),
        _ => one.identity() == other.identity(),
    })
}

/// Whether both are plain data, strictly equal, with their keys in the same order.
#[binding(fast)]
pub fn is_same_plain_data(one: Value, other: Value) -> bool {
    with_still([one, other], |[one, other]| same(one, other, 0, &mut 0) == Some(true))
}

/// Bits, as in `lib/internal/assert/equality.ts`: one prototype, no symbols as keys, and both bare if they are lists.
#[binding(fast)]
pub fn likeness(one: Value, other: Value) -> u32 {
    with_still([one, other], |[one, other]| {
        u32::from(one.prototype().is_some() && one.prototype() == other.prototype())
            | u32::from(one.lacks_symbols() && other.lacks_symbols()) << 1
            | u32::from(one.is_bare_list() && other.is_bare_list()) << 2
    })
}

#[binding(fast)]
pub fn is_bare_list(list: Value) -> bool {
    with_still([list], |[list]| list.is_bare_list())
}

#[binding(fast)]
pub fn lacks_symbols(object: Value) -> bool {
    with_still([object], |[object]| object.lacks_symbols())
}
