//! One property by its name, read as `plain.rs` reads.

use crate::layout::{self, Tagged};
use crate::members::{ACCESSOR, Entry};
use crate::plain::{OBJECT_TYPE, Record, Shape, Still, offset};
use crate::{Scope, Value, handles};

/// Among more fields than this, V8's own search is quicker.
const MOST_SEARCHED: usize = 32;
/// Of a string's type: it is not V8's one copy of its text.
const NOT_INTERNALIZED: u16 = 1 << 5;
/// The low bits of a string's hash field when the rest is a hash, and the text is no number.
const IS_HASH: u32 = 0b10;
const READ_ONLY: i32 = 1 << 2;
/// The words before the cells of a global object's dictionary.
const GLOBALS_HEAD: usize = 5;
/// Where a cell has its key, its details and its value.
const CELL_FIELDS: usize = 8;
const CELL_WORDS: usize = 5;

/// A string that can be compared with keys by its address.
#[derive(Clone, Copy)]
pub(crate) struct Name {
    word: usize,
    hash: usize,
}

impl Name {
    #[inline]
    pub fn of(key: Tagged) -> Option<Self> {
        key.string_type().filter(|kind| kind & NOT_INTERNALIZED == 0)?;
        // SAFETY: it is a string.
        let field: u32 = unsafe { key.field(layout::offset::STRING_HASH) };
        (field & 3 == IS_HASH).then_some(Self { word: key.0, hash: field as usize >> 2 })
    }

    /// V8's order of search in a table, which is never full and whose length is a power of two.
    #[inline]
    fn probe<T>(self, table: &[T]) -> impl Iterator<Item = &T> {
        (0..table.len()).map(move |step| &table[(self.hash + step * (step + 1) / 2) & (table.len() - 1)])
    }
}

/// Where a search gives `None` instead, V8 must be asked.
#[derive(Clone, Copy)]
pub(crate) enum Found<'a> {
    Nothing,
    Data {
        value: Still<'a>,
        is_writable: bool,
        /// V8 changes a number in a field's box in place, so the box must not be handed out.
        is_in_field: bool,
    },
}

impl<'a> Found<'a> {
    #[inline]
    fn data(value: Still<'a>, details: Tagged, is_in_field: bool) -> Option<Self> {
        let details = details.small_integer().filter(|details| details & ACCESSOR == 0)?;
        Some(Self::Data { value, is_writable: details & READ_ONLY == 0, is_in_field })
    }
}

impl<'a> Still<'a> {
    #[inline]
    pub(crate) fn find_own(self, name: Name) -> Option<Found<'a>> {
        let is_usual = |shape: &Shape| self.instance_type() == Some(OBJECT_TYPE) || shape.is_of_the_root();
        let shape = Shape::of(self.0).filter(|_| !self.is_primitive()).filter(is_usual)?;
        let Some(count) = shape.property_count() else {
            let mut entries = name.probe(self.dictionary()?).take_while(|[key, ..]| !key.is_undefined());
            let entry = entries.find(|[key, ..]: &&Entry| key.identity() == name.word);
            return entry.map_or(Some(Found::Nothing), |[_, value, details]| Found::data(*value, details.0, false));
        };
        (count <= MOST_SEARCHED).then_some(())?;
        match (0..count).find(|&index| shape.descriptor(index)[0].0 == name.word) {
            None => Some(Found::Nothing),
            Some(index) => {
                let (_, value) = Record { object: self, shape, count }.field(index)?;
                Found::data(value, shape.descriptor(index)[1], true)
            }
        }
    }

    /// In the object or its prototypes.
    #[inline]
    pub(crate) fn find(mut self, name: Name) -> Option<Found<'a>> {
        loop {
            let found = self.find_own(name)?;
            self = Still::new(Shape::of(self.0)?.prototype());
            if self.is_primitive() || matches!(found, Found::Data { .. }) {
                return Some(found);
            }
        }
    }

    /// An own variable of the global object that stands behind this proxy.
    ///
    /// # Safety
    /// This is a context's global proxy, and is not detached.
    #[inline]
    pub(crate) unsafe fn find_global(self, name: Name) -> Option<Found<'a>> {
        // A hole stands for a deleted cell, and only its first word can be read.
        let is_cell = |it: &&Still| Shape::of(it.0).is_some_and(|shape| shape.size_in_words() == CELL_WORDS);
        // SAFETY: the proxy's prototype is the global object, whose dictionary holds cells.
        let cell = unsafe {
            let store = Shape::of(self.0)?.prototype().field::<Tagged>(offset::OBJECT_PROPERTIES);
            let cells = name.probe(Still::items_of(store).get(GLOBALS_HEAD..)?).take_while(|it| !it.is_undefined());
            let mut entries = cells.filter(is_cell).map(|cell| cell.0.field::<Entry>(CELL_FIELDS));
            entries.find(|[key, ..]| key.identity() == name.word)
        };
        let Some([_, details, value]) = cell else { return Some(Found::Nothing) };
        // A cell may hold a hole too. Holes come between primitives and ordinary objects.
        let is_value = value.is_primitive() || value.instance_type() >= Some(OBJECT_TYPE);
        Found::data(value, details.0, false).filter(|_| is_value)
    }
}

/// The value of an ordinary object's own property. A `key` that is not V8's one copy of its text finds nothing.
#[inline]
pub fn property<'s>(scope: &Scope<'s, '_>, object: Value, key: Value) -> Option<Value<'s>> {
    let Found::Data { value, .. } = Still::new(Tagged::of(object)).find_own(Name::of(Tagged::of(key))?)? else {
        return None;
    };
    Some(value.number().map_or_else(|| handles::hold(scope, value.0), |number| handles::number(scope, number)))
}
