//! Makes plain objects and arrays in V8's young space, each with the map of an earlier one that V8 made.
//!
//! The API looks up each key of each object, which takes ten times as long. All that is made here belongs to the main
//! context, which must be the current one. The layouts are on the same terms as in `layout.rs`.

use std::borrow::Borrow;
use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;

use crate::handles::{self, Constant};
use crate::layout::Tagged;
use crate::plain::{Shape, offset, with_still};
use crate::young::{WORD, allocate};
use crate::{Scope, Value, door};

/// What a peer's keys can make a thread keep is bounded.
const MOST_MOULDS: usize = 1024;
const LONGEST_SIGNATURE: usize = 4096;
/// A longer list costs its copy.
const MOST_ITEMS: usize = 1024;

/// In a map's third set of bits: V8 has replaced it by one with wider fields.
const IS_DEPRECATED: u32 = 1 << 24;
/// What a field may hold, from its details.
const REPRESENTATION_SHIFT: i32 = 6;
const SMALL_INTEGERS: i32 = 1;
const NUMBERS: i32 = 2;
const POINTERS: i32 = 3;
const ANYTHING: i32 = 4;
/// A field of pointers has this as its type, or a weak reference to the one map that they have.
const ANY_MAP: i32 = 1;
const WEAK_BIT: usize = 2;

thread_local! {
    static RECORDS: RefCell<FxHashMap<Box<[u8]>, Mould>> = RefCell::default();
    static LIST: OnceCell<Mould> = const { OnceCell::new() };
}

struct Mould {
    map: v8::Global<v8::Value>,
    /// These two are among V8's read-only objects, which never move.
    empty_store: Tagged,
    /// Of the store for the fields that the object itself has no room for.
    annex_map: Tagged,
    annex_length: usize,
}

impl Mould {
    /// # Safety
    /// `model` is a new object or array, with no elements and no dictionary.
    unsafe fn of(scope: &Scope, model: Value) -> Self {
        let model = Tagged::of(model);
        // SAFETY: such an object has both stores, and nothing has yet put a hash in one. V8 runs only after the reading.
        unsafe {
            let annex = model.field::<Tagged>(offset::OBJECT_PROPERTIES);
            Self {
                empty_store: model.field(offset::OBJECT_ELEMENTS),
                annex_map: annex.field(0),
                annex_length: annex.field::<usize>(offset::STORE_LENGTH) >> 32,
                map: v8::Global::new(scope, handles::hold(scope, model.field(0))),
            }
        }
    }

    #[inline]
    fn map(&self) -> Tagged {
        let slot: &v8::Value = self.map.borrow();
        // SAFETY: a handle points at a slot that holds a tagged word.
        unsafe { *std::ptr::from_ref(slot).cast() }
    }

    /// `None` if a value is not of the kind that V8 has seen in its field, or there is no room.
    #[inline]
    fn cast<'s>(&self, scope: &Scope<'s, '_>, values: &[Value]) -> Option<Value<'s>> {
        let shape = Shape(self.map());
        let is_current = shape.get::<u32>(offset::MAP_BITS_3) & IS_DEPRECATED == 0;
        shape.property_count().filter(|&count| is_current && count == values.len())?;
        let mut boxes = 0;
        for (index, &value) in values.iter().enumerate() {
            boxes += usize::from(admit(shape, index, value)? == NUMBERS);
        }
        let first = usize::from(shape.get::<u8>(offset::MAP_FIRST_FIELD_IN_WORDS));
        let words = usize::from(shape.get::<u8>(offset::MAP_SIZE_IN_WORDS));
        let annex_size = if self.annex_length == 0 { 0 } else { offset::STORE_ITEMS + self.annex_length * WORD };
        let object = allocate(scope, (words + boxes * 2) * WORD + annex_size)?;
        let annex = Tagged(object.0 + words * WORD);
        let mut next_box = Tagged(annex.0 + annex_size);
        // SAFETY: all of the object, its annex and its boxes are written; what is young needs no write barrier. The
        // model had as many fields, in this order, so each has a place.
        unsafe {
            object.set(0, [shape.0, if annex_size == 0 { self.empty_store } else { annex }, self.empty_store]);
            if annex_size > 0 {
                annex.set(0, [self.annex_map, Tagged(self.annex_length << 32)]);
            }
            for index in 0..words - first + self.annex_length {
                let word = match values.get(index) {
                    None => Tagged::of(handles::constant(scope, Constant::Undefined)),
                    // V8 changes such a number in place, so the field needs a box of its own.
                    Some(&value) if boxes > 0 && representation(shape, index) == NUMBERS => {
                        next_box.set(0, Tagged::of(handles::constant(scope, Constant::NumberMap)));
                        next_box.set(offset::NUMBER_VALUE, number_in(value).unwrap_or_default());
                        next_box.0 += 2 * WORD;
                        Tagged(next_box.0 - 2 * WORD)
                    }
                    Some(&value) => Tagged::of(value),
                };
                match index.checked_sub(words - first) {
                    None => object.set((first + index) * WORD, word),
                    Some(place) => annex.set(offset::STORE_ITEMS + place * WORD, word),
                }
            }
        }
        Some(handles::hold(scope, object))
    }
}

#[inline]
fn number_in(value: Value) -> Option<f64> {
    with_still([value], |[value]| value.number())
}

#[inline]
fn representation(shape: Shape, index: usize) -> i32 {
    shape.descriptor(index)[1].small_integer().map_or(0, |details| details >> REPRESENTATION_SHIFT & 7)
}

/// The field's representation, if optimised code allows for this value in it.
#[inline]
fn admit(shape: Shape, index: usize, value: Value) -> Option<i32> {
    let (word, kind) = (Tagged::of(value), representation(shape, index));
    let field_type = shape.descriptor(index)[2];
    let fits = match kind {
        SMALL_INTEGERS => word.small_integer().is_some(),
        NUMBERS => number_in(value).is_some(),
        POINTERS => Shape::of(word)
            .is_some_and(|its| field_type.small_integer() == Some(ANY_MAP) || field_type.0 == its.0.0 | WEAK_BIT),
        _ => kind == ANYTHING,
    };
    fits.then_some(kind)
}

/// An empty object, and the keys that it is to have.
pub type Beginning<'s> = (v8::Local<'s, v8::Object>, Vec<v8::Local<'s, v8::String>>);

/// An object without a prototype. Made so from the start, it would be a dictionary.
pub fn bare_object<'s>(scope: &Scope<'s, '_>) -> Option<v8::Local<'s, v8::Object>> {
    let object = v8::Object::new(scope);
    object.set_prototype(scope, v8::null(scope).into()).map(|_| object)
}

/// An object with these values. `signature` is any bytes that stand for its keys and its prototype. Where it is new,
/// `begin` gives an empty object with that prototype, and the keys.
#[inline]
pub fn record<'s>(
    scope: &mut Scope<'s, '_>,
    signature: &[u8],
    values: &[Value],
    begin: impl FnOnce(&mut Scope<'s, '_>) -> Option<Beginning<'s>>,
) -> Option<Value<'s>> {
    RECORDS.with_borrow(|moulds| moulds.get(signature)?.cast(scope, values)).or_else(|| {
        let (object, keys) = begin(scope)?;
        make_model(scope, signature, object, &keys, values)
    })
}

/// Whether an object with this signature has been made by [`record`], and is still remembered.
pub fn is_known(signature: &[u8]) -> bool {
    RECORDS.with_borrow(|moulds| moulds.contains_key(signature))
}

#[cold]
fn make_model<'s>(
    scope: &mut Scope<'s, '_>,
    signature: &[u8],
    object: v8::Local<'s, v8::Object>,
    keys: &[v8::Local<v8::String>],
    values: &[Value],
) -> Option<Value<'s>> {
    for (&key, &value) in keys.iter().zip(values) {
        object.define_own_property(scope, key.into(), value, v8::PropertyAttribute::NONE)?;
    }
    // There are fewer fields than values if a key was an index or came twice.
    let field_count = Shape::of(Tagged::of(object.into())).and_then(Shape::property_count);
    if field_count == Some(values.len()) && signature.len() <= LONGEST_SIGNATURE {
        // SAFETY: it is new, and all of its properties are fields.
        let mould = unsafe { Mould::of(scope, object.into()) };
        RECORDS.with_borrow_mut(|moulds| {
            if moulds.len() == MOST_MOULDS {
                moulds.clear();
            }
            moulds.insert(signature.into(), mould);
        });
    }
    Some(object.into())
}

#[inline]
pub fn list<'s>(scope: &Scope<'s, '_>, items: &[Value]) -> Value<'s> {
    let ask = |items| Value::from(v8::Array::new_with_elements(scope, items));
    let cast = |mould: &Mould| {
        let array = allocate(scope, 4 * WORD + offset::STORE_ITEMS + items.len() * WORD)?;
        let (store, length) = (Tagged(array.0 + 4 * WORD), Tagged(items.len() << 32));
        // SAFETY: all of the array and its store are written. Every store has the map of the empty one.
        unsafe {
            array.set(0, [mould.map(), mould.empty_store, store, length]);
            store.set(0, [mould.empty_store.field(0), length]);
            for (index, &item) in items.iter().enumerate() {
                store.set(offset::STORE_ITEMS + index * WORD, Tagged::of(item));
            }
        }
        Some(handles::hold(scope, array))
    };
    // SAFETY: the model is a new array without elements.
    let learn = || unsafe { Mould::of(scope, ask(&[])) };
    let is_suited = (1..=MOST_ITEMS).contains(&items.len());
    let is_in_main = || door::CONTEXT.get().is_some_and(|main| main == scope.get_current_context());
    let cast_if_learnt =
        |mould: &OnceCell<Mould>| cast(mould.get().or_else(|| is_in_main().then(|| mould.get_or_init(learn)))?);
    is_suited.then(|| LIST.with(cast_if_learnt)).flatten().unwrap_or_else(|| ask(items))
}
