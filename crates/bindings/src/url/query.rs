//! The object that `querystring.parse` gives, made in one step if its names are few and recur, as a server's do.

use std::cell::Cell;
use std::hash::BuildHasher;

use rondo_engine::{IntoJs, Latin1, Result, Scope, Value, binding, copy_what_fits, moulds};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::escapes::with_form;

const MOST_NAMES: usize = 16;
/// The signature has a byte for the length of each name, and then the name.
const LONGEST_SIGNATURE: usize = 128;
/// It starts a signature, as in no other kind of record's.
const MARK: u8 = b'&';
/// Making a mould costs as much as it saves on this many queries.
const WORTH_A_MOULD: u32 = 12;

thread_local! {
    /// The hashes of signatures that had no mould, and how often each came.
    static RECENT: [Cell<(u32, u32)>; 64] = const { [const { Cell::new((0, 0)) }; 64] };
}

/// The object, or else what `decode_form` gives.
#[binding]
pub fn decode_query<'s>(
    scope: &mut Scope<'s, '_>,
    query: v8::Local<v8::String>,
    most_pairs: u32,
    places: &mut [u32],
) -> Result<Value<'s>> {
    with_form(scope, query, most_pairs, places, |scope, fields, ends| {
        record(scope, fields, ends.as_chunks().0).map_or_else(|| Latin1(fields).into_js(scope), Ok)
    })
}

#[inline]
fn record<'s>(scope: &mut Scope<'s, '_>, fields: &[u8], ends: &[[u32; 2]]) -> Option<Value<'s>> {
    if ends.len() > MOST_NAMES {
        return None;
    }
    let (mut signature, mut length) = ([MARK; LONGEST_SIGNATURE], 1);
    let (mut values, mut start) = (SmallVec::<[Value; MOST_NAMES]>::new(), 0);
    let (mut previous, mut repeats) = (None, 0);
    for &[name_end, value_end] in ends {
        let (name, value) = fields.get(start..value_end as usize)?.split_at_checked(name_end as usize - start)?;
        start = value_end as usize;
        if previous.replace(name) == Some(name) {
            repeats += 1;
        } else {
            fold_repeats(scope, &mut values, std::mem::take(&mut repeats));
            let (size, room) = signature.get_mut(length..=length + name.len())?.split_first_mut()?;
            *size = copy_what_fits(name, room) as u8;
            length += 1 + name.len();
        }
        values.push(Latin1(value).into_js(scope).ok()?);
    }
    fold_repeats(scope, &mut values, repeats);
    moulds::record(scope, &signature[..length], &values, |scope| begin(scope, &signature[..length]))
}

/// The values of a name that came several times in a row become an array.
#[inline]
fn fold_repeats<'s>(scope: &Scope<'s, '_>, values: &mut SmallVec<[Value<'s>; MOST_NAMES]>, repeats: usize) {
    if repeats > 0 {
        let first = values.len() - repeats - 1;
        values[first] = moulds::list(scope, &values[first..]);
        values.truncate(first + 1);
    }
}

fn is_frequent(signature: &[u8]) -> bool {
    let hash = FxBuildHasher.hash_one(signature) as u32;
    RECENT.with(|recent| {
        let slot = &recent[hash as usize % recent.len()];
        let (known, earlier) = slot.get();
        let count = if known == hash { earlier + 1 } else { 1 };
        slot.set((hash, count % WORTH_A_MOULD));
        count == WORTH_A_MOULD
    })
}

#[cold]
fn begin<'s>(scope: &mut Scope<'s, '_>, signature: &[u8]) -> Option<moulds::Beginning<'s>> {
    // A mould that only lacked room must still give its map, or the caller's optimised code would be thrown away.
    (moulds::is_known(signature) || is_frequent(signature)).then_some(())?;
    let (mut names, mut rest) = (SmallVec::<[&[u8]; MOST_NAMES]>::new(), &signature[1..]);
    while let Some(&size) = rest.split_off_first() {
        let name = rest.split_off(..usize::from(size))?;
        // A repeat after other names is left to JavaScript, and an index is no field.
        if names.contains(&name) || name.first().is_some_and(u8::is_ascii_digit) {
            return None;
        }
        names.push(name);
    }
    let key = |name| v8::String::new_from_one_byte(scope, name, v8::NewStringType::Internalized);
    let keys = names.into_iter().map(key).collect::<Option<_>>()?;
    Some((moulds::bare_object(scope)?, keys))
}
