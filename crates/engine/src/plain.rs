//! Plain data, read straight from V8's heap: primitives, dates, and arrays and objects that hold only values.
//!
//! Reading it runs no script and moves nothing. So a walk may give up at any point, unobserved, and leave the whole
//! job to V8's API, which costs ten times as much. The layouts are the pinned V8's, as in `layout.rs`.

use std::marker::PhantomData;

use v8::ValueViewData;

use crate::layout::{self, Tagged};
use crate::{Scope, Value, handles};

const SYMBOL_TYPE: u16 = 0x80;
const BIGINT_TYPE: u16 = 0x81;
const HEAP_NUMBER_TYPE: u16 = 0x82;
pub(crate) const OBJECT_TYPE: u16 = 0x421;

/// The offsets of fields, in bytes.
pub(crate) mod offset {
    pub const NUMBER_VALUE: usize = 8;
    pub const OBJECT_PROPERTIES: usize = 8;
    pub const OBJECT_ELEMENTS: usize = 16;
    pub const DATE_VALUE: usize = 24;
    pub const ARRAY_LENGTH: usize = 24;
    pub const STORE_LENGTH: usize = 8;
    pub const STORE_ITEMS: usize = 16;
    pub const MAP_SIZE_IN_WORDS: usize = 8;
    pub const MAP_FIRST_FIELD_IN_WORDS: usize = 9;
    pub const MAP_BITS_2: usize = 15;
    pub const MAP_BITS_3: usize = 16;
    pub const MAP_PROTOTYPE: usize = 24;
    pub const MAP_DESCRIPTORS: usize = 40;
    /// Each is a key, its details and the type of its field.
    pub const DESCRIPTOR_ENTRIES: usize = 32;
}

/// The bits of a property's details that say: an accessor, not enumerable, or not in a field.
const UNUSUAL_PROPERTY: i32 = 1 | 1 << 3 | 1 << 5;
const FIELD_INDEX_SHIFT: u32 = 19;
const TEN_BITS: u32 = 1023;

/// A value that stays where it is for `'a`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Still<'a>(pub(crate) Tagged, PhantomData<&'a ()>);

pub enum Plain<'a> {
    Undefined,
    Null,
    Boolean(bool),
    Integer(i32),
    Number(f64),
    Text(Text<'a>),
    Date(f64),
    List(&'a [Still<'a>]),
    Numbers(&'a [f64]),
    Record(Record<'a>),
}

/// `work` can borrow nothing, and so has no way to run V8.
#[inline]
pub fn with_still<const N: usize, T>(values: [Value; N], work: fn([Still; N]) -> T) -> T {
    work(values.map(|value| Still::new(Tagged::of(value))))
}

/// An item of a plain array, if it is a primitive that has a word of its own.
#[inline]
pub fn item<'s>(scope: &Scope<'s, '_>, array: Value, index: u32) -> Option<Value<'s>> {
    let array = Still::new(Tagged::of(array));
    let Plain::List(items) = array.list(false)? else { return None };
    items.get(index as usize).filter(|item| item.is_primitive()).map(|item| handles::hold(scope, item.0))
}

/// An object's map, which V8 shares among objects of one shape.
#[derive(Clone, Copy)]
pub(crate) struct Shape(pub Tagged);

impl Shape {
    #[inline]
    pub fn of(value: Tagged) -> Option<Self> {
        // SAFETY: every object starts with its map.
        value.small_integer().is_none().then(|| Self(unsafe { value.field(0) }))
    }

    #[inline]
    pub fn get<T>(self, offset: usize) -> T {
        // SAFETY: callers name fields that every map has, with their types.
        unsafe { self.0.field(offset) }
    }

    /// How many named properties there are, unless they are in a dictionary, as a proxy's count as being.
    #[inline]
    pub fn property_count(self) -> Option<usize> {
        let bits: u32 = self.get(offset::MAP_BITS_3);
        (bits >> 21 & 1 == 0).then_some((bits >> 10 & TEN_BITS) as usize)
    }

    /// 0 where objects vary in size.
    #[inline]
    pub fn size_in_words(self) -> usize {
        self.get::<u8>(offset::MAP_SIZE_IN_WORDS).into()
    }

    #[inline]
    pub fn prototype(self) -> Tagged {
        self.get(offset::MAP_PROTOTYPE)
    }

    #[inline]
    pub fn descriptor(self, index: usize) -> [Tagged; 3] {
        // SAFETY: callers stay below the count of properties.
        unsafe { self.get::<Tagged>(offset::MAP_DESCRIPTORS).field(offset::DESCRIPTOR_ENTRIES + index * 24) }
    }

    /// Of all objects, only each realm's `Object.prototype` has a prototype that is null for good.
    #[inline]
    pub fn is_of_the_root(self) -> bool {
        self.get::<u8>(offset::MAP_BITS_2) & 2 != 0 && self.prototype().oddball_kind().is_some()
    }

    /// It is by inherited symbols that a class says that its instances are more than their fields.
    #[inline]
    fn inherits_no_symbols(mut self) -> Option<bool> {
        loop {
            let prototype = self.prototype();
            self = Self::of(prototype)?;
            if self.is_of_the_root() {
                return Some(true);
            }
            let has_symbols = match self.property_count() {
                _ if prototype.instance_type() != Some(OBJECT_TYPE) => return None,
                Some(count) => (0..count).any(|index| self.descriptor(index)[0].string_type().is_none()),
                None => {
                    Still::new(prototype).dictionary()?.iter().any(|[key, ..]| key.instance_type() == Some(SYMBOL_TYPE))
                }
            };
            if has_symbols {
                return Some(false);
            }
        }
    }
}

impl<'a> Still<'a> {
    #[inline]
    pub(crate) fn new(value: Tagged) -> Self {
        Self(value, PhantomData)
    }

    /// Equal for the same object or small integer, and for no other two values.
    #[inline]
    pub fn identity(self) -> usize {
        self.0.0
    }

    /// V8's number for the class of a value, which a small integer lacks.
    #[inline]
    pub fn instance_type(self) -> Option<u16> {
        self.0.instance_type()
    }

    #[inline]
    pub fn is_primitive(self) -> bool {
        self.0.instance_type().is_none_or(|kind| kind <= layout::ODDBALL_TYPE)
    }

    #[inline]
    pub fn is_undefined(self) -> bool {
        self.0.oddball_kind() == Some(4)
    }

    #[inline]
    pub(crate) fn is_boxed_number(self) -> bool {
        self.0.instance_type() == Some(HEAP_NUMBER_TYPE)
    }

    #[inline]
    pub fn is_bigint(self) -> bool {
        self.0.instance_type() == Some(BIGINT_TYPE)
    }

    /// The identity of an object's prototype, unless the object may be a proxy.
    #[inline]
    pub fn prototype(self) -> Option<usize> {
        Shape::of(self.0).filter(|shape| shape.property_count().is_some()).map(|shape| shape.prototype().0)
    }

    #[inline(always)]
    pub fn number(self) -> Option<f64> {
        match self.0.instance_type() {
            None => self.0.small_integer().map(f64::from),
            // SAFETY: it is a boxed number.
            Some(HEAP_NUMBER_TYPE) => Some(unsafe { self.0.field(offset::NUMBER_VALUE) }),
            Some(_) => None,
        }
    }

    /// `None` for all else, such as a map, a proxy, or a hole in an array.
    #[inline(always)]
    pub fn plain(self) -> Option<Plain<'a>> {
        match self.0.instance_type() {
            Some(OBJECT_TYPE) => self.record().map(Plain::Record),
            _ if self.is_primitive() => self.primitive(),
            _ => self.list(true).or_else(|| self.date()),
        }
    }

    /// `None` for a symbol, a big integer or a hole too.
    #[inline(always)]
    pub fn primitive(self) -> Option<Plain<'a>> {
        let Some(kind) = self.0.instance_type() else { return self.0.small_integer().map(Plain::Integer) };
        match kind {
            ..layout::FIRST_NON_STRING_TYPE => Some(Plain::Text(Text(self))),
            HEAP_NUMBER_TYPE => self.number().map(Plain::Number),
            layout::ODDBALL_TYPE => match self.0.oddball_kind()? {
                kind @ (0 | 1) => Some(Plain::Boolean(kind == 1)),
                3 => Some(Plain::Null),
                4 => Some(Plain::Undefined),
                _ => None,
            },
            _ => None,
        }
    }

    #[inline(always)]
    fn record(self) -> Option<Record<'a>> {
        let shape = Shape::of(self.0).filter(|shape| shape.inherits_no_symbols() == Some(true))?;
        shape.property_count().filter(|_| self.lacks_elements()).map(|count| Record { object: self, shape, count })
    }

    /// For a record or a date.
    #[inline]
    pub(crate) fn lacks_elements(self) -> bool {
        // SAFETY: such an object has a store for its elements, and each kind of store starts with its length.
        unsafe { self.0.field::<Tagged>(offset::OBJECT_ELEMENTS).field::<usize>(offset::STORE_LENGTH) == 0 }
    }

    fn date(self) -> Option<Plain<'a>> {
        let is_bare =
            Shape::of(self.0)?.property_count() == Some(0) && self.ask(v8::Value::is_date) && self.lacks_elements();
        // SAFETY: it is a date.
        is_bare.then(|| Plain::Date(unsafe { self.0.field(offset::DATE_VALUE) }))
    }

    /// For questions that allocate nothing.
    #[inline]
    fn ask(self, question: fn(&v8::Value) -> bool) -> bool {
        // SAFETY: a handle is the address of a tagged word.
        question(unsafe { &*std::ptr::from_ref(&self.0).cast() })
    }

    #[inline]
    pub(crate) fn is_array(self) -> bool {
        self.ask(v8::Value::is_array)
    }

    #[inline(always)]
    fn list(self, takes_numbers: bool) -> Option<Plain<'a>> {
        // Its one property is `length`.
        let shape = Shape::of(self.0).filter(|shape| shape.property_count() == Some(1) && self.is_array())?;
        // SAFETY: an array has these fields. With the kinds of element below, its store has room for its length.
        unsafe {
            let length = self.0.field::<Tagged>(offset::ARRAY_LENGTH).small_integer()? as usize;
            let store = self.0.field::<Tagged>(offset::OBJECT_ELEMENTS);
            match shape.get::<u8>(offset::MAP_BITS_2) >> 2 {
                0..=3 => Some(Plain::List(std::slice::from_raw_parts(store.place(offset::STORE_ITEMS), length))),
                4 | 5 if takes_numbers => {
                    let numbers: &[f64] = std::slice::from_raw_parts(store.place(offset::STORE_ITEMS), length);
                    // A hole among numbers is one of the NaNs.
                    (!numbers.iter().any(|number| number.is_nan())).then_some(Plain::Numbers(numbers))
                }
                _ => None,
            }
        }
    }

    /// For an array or a typed array: true only if it has no properties but its items and its length.
    #[inline]
    pub fn is_bare_list(self) -> bool {
        Shape::of(self.0).and_then(Shape::property_count).is_some_and(|count| count == usize::from(self.is_array()))
    }

    /// True only if no key is a symbol. V8 knows once it has listed the keys of an object of this shape.
    #[inline]
    pub fn lacks_symbols(self) -> bool {
        let listed = |shape: Shape| (shape.get::<u32>(offset::MAP_BITS_3) & TEN_BITS) as usize;
        Shape::of(self.0).is_some_and(|shape| shape.property_count() == Some(listed(shape)))
    }
}

#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub(crate) object: Still<'a>,
    pub(crate) shape: Shape,
    pub(crate) count: usize,
}

impl<'a> Record<'a> {
    /// Keys and values, in order. `None` stands for an accessor, a hidden property, or one whose key is a symbol.
    #[inline]
    pub fn fields(self) -> impl ExactSizeIterator<Item = Option<(Text<'a>, Still<'a>)>> {
        (0..self.count).map(move |index| self.field(index))
    }

    #[inline(always)]
    pub(crate) fn field(self, index: usize) -> Option<(Text<'a>, Still<'a>)> {
        let first = usize::from(self.shape.get::<u8>(offset::MAP_FIRST_FIELD_IN_WORDS));
        let inside = self.shape.size_in_words() - first;
        // SAFETY: each field is where its details say.
        unsafe {
            let [key, details, _] = self.shape.descriptor(index);
            let details = details.small_integer().filter(|bits| bits & UNUSUAL_PROPERTY == 0)?;
            key.string_type()?;
            let place = (details as u32 >> FIELD_INDEX_SHIFT & TEN_BITS) as usize;
            let object = self.object.0;
            let value = match place.checked_sub(inside) {
                None => object.field((first + place) * 8),
                Some(at) => object.field::<Tagged>(offset::OBJECT_PROPERTIES).field(offset::STORE_ITEMS + at * 8),
            };
            Some((Text(Still::new(key)), Still::new(value)))
        }
    }
}

#[derive(Clone, Copy)]
pub struct Text<'a>(pub(crate) Still<'a>);

/// A string's header is this long, so as many bytes before any of its characters can be read.
pub const MARGIN: usize = layout::offset::STRING_BODY;

impl<'a> Text<'a> {
    /// Keys that are equal are the same object.
    #[inline]
    pub fn identity(self) -> usize {
        self.0.identity()
    }

    /// The characters, if they are in one piece in the heap.
    #[inline]
    pub fn flat(self) -> Option<ValueViewData<'a>> {
        self.0.0.flat_characters()
    }

    /// [`MARGIN`] bytes that mean nothing, and then the characters, if they are Latin-1 and in one piece.
    #[inline(always)]
    pub fn after_margin(self) -> Option<&'a [u8]> {
        let ValueViewData::OneByte(bytes) = self.flat()? else { return None };
        let start = std::ptr::with_exposed_provenance(bytes.as_ptr().addr() - MARGIN);
        // SAFETY: the margin lies within the string that holds the characters.
        Some(unsafe { std::slice::from_raw_parts(start, MARGIN + bytes.len()) })
    }

    /// The two parts of a string that was made by joining them.
    #[inline]
    pub fn halves(self) -> Option<[Self; 2]> {
        self.0.0.rope_parts().map(|parts| parts.map(|part| Self(Still::new(part))))
    }
}
