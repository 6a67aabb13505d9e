//! The built-in kinds of object, which no change of prototype can hide or fake.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use rondo_engine::plain::with_still;
use rondo_engine::{Value, binding, v8};

/// A kind's number is its place here plus one, as in `lib/internal/util/kinds.ts`.
const KINDS: [fn(&v8::Value) -> bool; 21] = [
    v8::Value::is_proxy,
    v8::Value::is_map,
    v8::Value::is_set,
    v8::Value::is_date,
    v8::Value::is_native_error,
    v8::Value::is_reg_exp,
    v8::Value::is_promise,
    v8::Value::is_array_buffer,
    v8::Value::is_shared_array_buffer,
    v8::Value::is_weak_map,
    v8::Value::is_weak_set,
    v8::Value::is_map_iterator,
    v8::Value::is_set_iterator,
    v8::Value::is_arguments_object,
    v8::Value::is_module_namespace_object,
    v8::Value::is_external,
    v8::Value::is_number_object,
    v8::Value::is_string_object,
    v8::Value::is_boolean_object,
    v8::Value::is_big_int_object,
    v8::Value::is_symbol_object,
];

/// Traits that `kind_of` does not report. Their numbers follow those of the kinds.
const TRAITS: [fn(&v8::Value) -> bool; 3] =
    [v8::Value::is_async_function, v8::Value::is_generator_function, v8::Value::is_generator_object];

const ARRAY_BUFFERS: std::ops::RangeInclusive<u32> = 8..=9;
const FIRST_BOXED: u32 = 17;

/// The kind of each of V8's instance types that has been met, plus one.
static LEARNT: [AtomicU8; 4096] = [const { AtomicU8::new(0) }; _];

/// 0 for an object of none of the kinds.
#[binding(fast)]
#[inline]
pub fn kind_of(value: Value) -> u32 {
    let Some(instance_type) = with_still([value], |[value]| value.instance_type()) else { return 0 };
    let learnt = LEARNT.get(usize::from(instance_type));
    learnt.and_then(|learnt| learnt.load(Relaxed).checked_sub(1)).map_or_else(|| learn(value, learnt), u32::from)
}

#[cold]
#[inline(never)]
fn learn(value: Value, learnt: Option<&AtomicU8>) -> u32 {
    let kind = KINDS.iter().position(|is| is(&value)).map_or(0, |place| place as u32 + 1);
    // These share an instance type with another kind.
    if let Some(learnt) = learnt.filter(|_| !ARRAY_BUFFERS.contains(&kind) && kind < FIRST_BOXED) {
        learnt.store(kind as u8 + 1, Relaxed);
    }
    kind
}

#[binding(fast)]
pub fn is_kind(value: Value, kind: u32) -> bool {
    match (kind as usize).checked_sub(KINDS.len() + 1) {
        Some(place) => TRAITS.get(place).is_some_and(|is| is(&value)),
        None if ARRAY_BUFFERS.contains(&kind) || kind >= FIRST_BOXED => KINDS[kind as usize - 1](&value),
        None => kind_of(value) == kind,
    }
}
