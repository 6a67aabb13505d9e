//! What kind a value is, coercions, promises and scripts.

use std::mem::ManuallyDrop;

use rondo_engine::plain::{Plain, with_still};
use rondo_engine::{Null, Value, v8};

use crate::abi::{Handle, Out, Require, Status, expect};

type Deferred = Box<v8::Global<v8::PromiseResolver>>;

/// `napi_valuetype`.
fn type_of(value: Value) -> i32 {
    let common = with_still([value], |[value]| match value.is_primitive().then(|| value.plain())?? {
        Plain::Undefined => Some(0),
        Plain::Null => Some(1),
        Plain::Boolean(_) => Some(2),
        Plain::Text(_) => Some(4),
        _ => Some(3),
    });
    common.unwrap_or_else(|| match value {
        _ if rondo_engine::is_function(value) => 7,
        _ if value.is_external() => 8,
        _ if value.is_object() => 6,
        _ if value.is_symbol() => 5,
        _ => 9,
    })
}

macro_rules! questions {
    ($($name:ident: $test:ident;)*) => {$(api! {
        plain fn $name(_, _, value: Handle<'s>, result: Out<bool>) {
            result.set(value.given()?.$test())
        }
    })*};
}

questions! {
    napi_is_array: is_array;
    napi_is_arraybuffer: is_array_buffer;
    napi_is_buffer: is_array_buffer_view;
    napi_is_dataview: is_data_view;
    napi_is_date: is_date;
    napi_is_error: is_native_error;
    napi_is_promise: is_promise;
    napi_is_typedarray: is_typed_array;
    node_api_is_sharedarraybuffer: is_shared_array_buffer;
}

api! {
    plain fn napi_get_undefined(_, scope, result: Out<Handle<'s>>) {
        result.make(scope, ())
    }

    plain fn napi_get_null(_, scope, result: Out<Handle<'s>>) {
        result.make(scope, Null)
    }

    plain fn napi_get_global(_, scope, result: Out<Handle<'s>>) {
        result.give(scope.get_current_context().global(scope))
    }

    plain fn napi_get_boolean(_, scope, value: bool, result: Out<Handle<'s>>) {
        result.make(scope, value)
    }

    plain fn napi_get_value_bool(_, _, value: Handle<'s>, result: Out<bool>) {
        let flag = with_still([value.given()?], |[value]| match value.is_primitive().then(|| value.plain())?? {
            Plain::Boolean(flag) => Some(flag),
            _ => None,
        });
        result.set(flag.ok_or(Status::BooleanExpected)?)
    }

    plain fn napi_typeof(_, _, value: Handle<'s>, result: Out<i32>) {
        result.set(type_of(value.given()?))
    }

    js fn napi_strict_equals(_, _, one: Handle<'s>, other: Handle<'s>, result: Out<bool>) {
        result.set(one.given()?.strict_equals(other.given()?))
    }

    js fn napi_coerce_to_bool(_, scope, value: Handle<'s>, result: Out<Handle<'s>>) {
        result.give(value.given()?.to_boolean(scope))
    }

    js fn napi_coerce_to_number(_, scope, value: Handle<'s>, result: Out<Handle<'s>>) {
        result.give(value.given()?.to_number(scope).ok_or(Status::NumberExpected)?)
    }

    js fn napi_coerce_to_object(_, scope, value: Handle<'s>, result: Out<Handle<'s>>) {
        result.give(value.given()?.to_object(scope).ok_or(Status::ObjectExpected)?)
    }

    js fn napi_coerce_to_string(_, scope, value: Handle<'s>, result: Out<Handle<'s>>) {
        result.give(value.given()?.to_string(scope).ok_or(Status::StringExpected)?)
    }

    js fn napi_create_promise(_, scope, deferred: Out<Deferred>, result: Out<Handle<'s>>) {
        let resolver = v8::PromiseResolver::new(scope).made()?;
        result.give(resolver.get_promise(scope))?;
        deferred.set(Box::new(v8::Global::new(scope, resolver)))
    }

    js fn napi_resolve_deferred(_, scope, deferred: ManuallyDrop<Option<Deferred>>, value: Handle<'s>) {
        v8::Local::new(scope, *ManuallyDrop::into_inner(deferred).given()?).resolve(scope, value.given()?).map(drop).made()
    }

    js fn napi_reject_deferred(_, scope, deferred: ManuallyDrop<Option<Deferred>>, reason: Handle<'s>) {
        v8::Local::new(scope, *ManuallyDrop::into_inner(deferred).given()?).reject(scope, reason.given()?).map(drop).made()
    }

    js fn napi_run_script(_, scope, source: Handle<'s>, result: Out<Handle<'s>>) {
        let script = v8::Script::compile(scope, expect(source, Status::StringExpected)?, None).made()?;
        result.give(script.run(scope).made()?)
    }

    plain fn napi_adjust_external_memory(_, scope, change: i64, result: Out<i64>) {
        result.set(scope.adjust_amount_of_external_allocated_memory(change))
    }
}
