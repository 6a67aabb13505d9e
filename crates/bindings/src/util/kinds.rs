//! The built-in kinds of object, which no change of prototype can hide or fake.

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

/// 0 for an object of none of the kinds.
#[binding(fast)]
pub fn kind_of(value: Value) -> u32 {
    KINDS.iter().position(|is| is(&value)).map_or(0, |place| place as u32 + 1)
}

#[binding(fast)]
pub fn is_kind(value: Value, kind: u32) -> bool {
    KINDS.iter().chain(&TRAITS).nth(kind.wrapping_sub(1) as usize).is_some_and(|is| is(&value))
}
