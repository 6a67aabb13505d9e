//! The properties of an ordinary object as `Object.entries` sees them, read as `plain.rs` reads. V8 keeps them in
//! fields that the object's map describes, or in a dictionary.

use v8::ValueViewData;

use crate::layout::Tagged;
use crate::plain::{OBJECT_TYPE, Record, Shape, Still, Text, offset};

/// Of a map: one of its keys may be `toJSON`, or another that V8 looks for on every object.
const MAY_HAVE_HOOKS: u32 = 1 << 28;

pub(crate) const ACCESSOR: i32 = 1;
const HIDDEN: i32 = 1 << 3;
/// In a dictionary, the rest of a property's details tell when it was added.
const ORDER_SHIFT: u32 = 8;
/// The words before a dictionary's entries.
const DICTIONARY_HEAD: usize = 6;
/// A prototype may be searched again for each of its objects.
const MOST_SEARCHED: usize = 256;

/// A key, a value and their details. A free entry's key is no string.
pub(crate) type Entry<'a> = [Still<'a>; 3];

/// An object of no special kind, with no keys that are indexes.
#[derive(Clone, Copy)]
pub struct Ordinary<'a>(Still<'a>, Shape);

impl<'a> Still<'a> {
    #[inline(always)]
    pub fn ordinary(self) -> Option<Ordinary<'a>> {
        let is_ordinary = self.instance_type() == Some(OBJECT_TYPE) && self.lacks_elements();
        Shape::of(self.0).filter(|_| is_ordinary).map(|shape| Ordinary(self, shape))
    }

    /// True only if asking this object for `toJSON` would find none, and run no script. `clear` is a prototype of
    /// which that is known, and becomes this object's.
    #[inline(always)]
    pub fn lacks_to_json(self, clear: &mut usize) -> bool {
        let Some(shape) = Shape::of(self.0).filter(|shape| !self.owns_to_json(*shape)) else { return false };
        let prototype = shape.prototype();
        let is_clear = prototype.0 == *clear || Still::new(prototype).passes_on_no_to_json();
        *clear = if is_clear { prototype.0 } else { *clear };
        is_clear
    }

    #[inline]
    fn passes_on_no_to_json(mut self) -> bool {
        while !self.is_primitive() {
            let is_small = |shape: Shape| {
                shape.property_count().is_some() || self.dictionary().is_some_and(|all| all.len() <= MOST_SEARCHED)
            };
            let is_clear = |shape: &Shape| self.is_usual(*shape) && is_small(*shape) && !self.owns_to_json(*shape);
            let Some(shape) = Shape::of(self.0).filter(is_clear) else { return false };
            self = Still::new(shape.prototype());
        }
        true
    }

    /// Whether it has all its named properties in fields or in a dictionary of names, as a proxy has not.
    #[inline(always)]
    fn is_usual(self, shape: Shape) -> bool {
        self.instance_type() == Some(OBJECT_TYPE) || shape.is_of_the_root() || self.is_array()
    }

    #[inline(always)]
    fn owns_to_json(self, shape: Shape) -> bool {
        shape.get::<u32>(offset::MAP_BITS_3) & MAY_HAVE_HOOKS != 0 && self.search_for_to_json(shape)
    }

    #[inline(never)]
    fn search_for_to_json(self, shape: Shape) -> bool {
        // V8's one copy of this key is in its heap, and is Latin-1.
        let is_it = |key: Tagged| matches!(key.flat_characters(), Some(ValueViewData::OneByte(b"toJSON")));
        match shape.property_count() {
            Some(count) => (0..count).any(|index| is_it(shape.descriptor(index)[0])),
            None => self.dictionary().is_none_or(|entries| entries.iter().any(|[key, ..]| is_it(key.0))),
        }
    }

    /// For an object whose map does not describe its properties.
    pub(crate) fn dictionary(self) -> Option<&'a [Entry<'a>]> {
        // SAFETY: the usual kinds then have a dictionary of names, which is a store of tagged words.
        let words = self
            .is_usual(Shape::of(self.0)?)
            .then(|| unsafe { Self::items_of(self.0.field(offset::OBJECT_PROPERTIES)) })?;
        Some(words.get(DICTIONARY_HEAD..)?.as_chunks().0)
    }

    /// # Safety
    /// It is a store of tagged words.
    #[inline]
    pub(crate) unsafe fn items_of(store: Tagged) -> &'a [Self] {
        // SAFETY: the caller's promise.
        unsafe {
            let length = store.field::<Tagged>(offset::STORE_LENGTH).small_integer().unwrap_or(0);
            std::slice::from_raw_parts(store.place(offset::STORE_ITEMS), length as usize)
        }
    }
}

impl<'a> Ordinary<'a> {
    /// Folds the enumerable properties whose keys are strings, in order. Gives up at an accessor.
    #[inline(always)]
    pub fn fold<T>(self, mut state: T, mut step: impl FnMut(T, Text<'a>, Still<'a>) -> Option<T>) -> Option<T> {
        let Self(object, shape) = self;
        let Some(count) = shape.property_count() else {
            for (_, [key, value, _]) in self.listed_entries()? {
                state = step(state, Text(*key), *value)?;
            }
            return Some(state);
        };
        let record = Record { object, shape, count };
        for index in 0..count {
            match record.field(index) {
                Some((key, value)) => state = step(state, key, value)?,
                None => {
                    let [key, details, _] = shape.descriptor(index);
                    (!is_listed(key, details.small_integer()?)).then_some(())?;
                }
            }
        }
        Some(state)
    }

    #[inline(never)]
    fn listed_entries(self) -> Option<Vec<(u32, &'a Entry<'a>)>> {
        let entries = self.0.dictionary()?;
        let mut listed = Vec::with_capacity(entries.len());
        for entry @ [key, _, details] in entries {
            if let Some(details) = details.0.small_integer().filter(|details| is_listed(key.0, *details)) {
                listed.push(((details & ACCESSOR == 0).then_some(details as u32 >> ORDER_SHIFT)?, entry));
            }
        }
        listed.sort_unstable_by_key(|(order, _)| *order);
        Some(listed)
    }
}

#[inline]
fn is_listed(key: Tagged, details: i32) -> bool {
    details & HIDDEN == 0 && key.string_type().is_some()
}
