//! Objects, arrays and their properties.

use rondo_engine::{Error, ErrorClass, Scope, Value, lookup, v8};

use crate::abi::{Data, Handle, Items, Out, Outcome, Require, Status, expect};
use crate::env::Env;
use crate::functions::{Callback, function_of};
use crate::keys::key;

const WRITABLE: i32 = 1;
const ENUMERABLE: i32 = 2;
const CONFIGURABLE: i32 = 4;
const STATIC: i32 = 1 << 10;

/// `napi_property_descriptor`.
#[repr(C)]
pub struct Property<'s> {
    utf8_name: Items<u8>,
    name: Handle<'s>,
    method: Option<Callback>,
    getter: Option<Callback>,
    setter: Option<Callback>,
    value: Handle<'s>,
    attributes: i32,
    data: Data,
}

impl<'s> Property<'s> {
    pub fn is_static(&self) -> bool {
        self.attributes & STATIC != 0
    }

    /// A method refuses receivers that are not instances of `class`.
    pub fn define(
        &self,
        env: &'static Env,
        scope: &mut Scope<'s, '_>,
        target: v8::Local<v8::Object>,
        class: Option<v8::Local<'s, v8::Signature>>,
    ) -> Outcome {
        let name = if self.utf8_name.is_null() { self.name } else { Some(key(scope, self.utf8_name)?) };
        let name: v8::Local<v8::Name> = expect(name, Status::NameExpected)?;
        let mut function = |callback: Option<Callback>, class| match callback {
            Some(callback) => function_of(env, scope, callback, self.data, class).map(Into::into),
            None => Ok(v8::undefined(scope).into()),
        };
        let is_writable = self.attributes & WRITABLE != 0;
        let mut descriptor = if self.getter.is_some() || self.setter.is_some() {
            v8::PropertyDescriptor::new_from_get_set(function(self.getter, None)?, function(self.setter, None)?)
        } else if let Some(value) = self.value.filter(|_| self.method.is_none()) {
            v8::PropertyDescriptor::new_from_value_writable(value, is_writable)
        } else {
            let method: v8::Local<v8::Value> = function(self.method, class)?;
            if let (Some(_), Ok(method), Ok(name)) = (class, method.try_cast::<v8::Function>(), name.try_cast()) {
                method.set_name(name);
            }
            v8::PropertyDescriptor::new_from_value_writable(method, is_writable)
        };
        descriptor.set_enumerable(self.attributes & ENUMERABLE != 0);
        descriptor.set_configurable(self.attributes & CONFIGURABLE != 0);
        target.define_property(scope, name, &descriptor).made()?.then_some(()).given()
    }
}

pub fn to_object<'s>(scope: &Scope<'s, '_>, value: Handle<'s>) -> Outcome<v8::Local<'s, v8::Object>> {
    let value = value.given()?;
    value.try_cast().ok().or_else(|| value.to_object(scope)).ok_or(Status::ObjectExpected)
}

#[inline]
fn get<'s>(
    env: &Env,
    scope: &mut Scope<'s, '_>,
    object: Handle<'s>,
    key: Value<'s>,
    result: Out<Handle<'s>>,
) -> Outcome {
    match lookup::property(scope, object.given()?, key) {
        Some(value) => result.give(value),
        None => env.catching(scope, |scope| result.give(to_object(scope, object)?.get(scope, key).made()?)),
    }
}

fn filter_of(bits: i32) -> v8::PropertyFilter {
    use v8::PropertyFilter as Filter;
    let filters = [
        Filter::ONLY_WRITABLE,
        Filter::ONLY_ENUMERABLE,
        Filter::ONLY_CONFIGURABLE,
        Filter::SKIP_STRINGS,
        Filter::SKIP_SYMBOLS,
    ];
    let chosen = filters.into_iter().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1);
    chosen.fold(Filter::ALL_PROPERTIES, |all, (_, filter)| all | filter)
}

fn names<'s>(
    scope: &Scope<'s, '_>,
    object: Handle<'s>,
    mode: i32,
    filter: i32,
    conversion: i32,
) -> Outcome<v8::Local<'s, v8::Array>> {
    let modes = [v8::KeyCollectionMode::IncludePrototypes, v8::KeyCollectionMode::OwnOnly];
    let conversions = [v8::KeyConversionMode::KeepNumbers, v8::KeyConversionMode::ConvertToString];
    let wanted = v8::GetPropertyNamesArgs {
        mode: *modes.get(mode as usize).given()?,
        property_filter: filter_of(filter),
        index_filter: v8::IndexFilter::IncludeIndices,
        key_conversion: *conversions.get(conversion as usize).given()?,
    };
    to_object(scope, object)?.get_property_names(scope, wanted).made()
}

api! {
    plain fn napi_create_object(_, scope, result: Out<Handle<'s>>) {
        result.give(v8::Object::new(scope))
    }

    js fn node_api_create_object_with_properties(_, scope, prototype: Handle<'s>, names: Items<Handle<'s>>, values: Items<Handle<'s>>, count: usize, result: Out<Handle<'s>>) {
        let object = v8::Object::new(scope);
        object.set_prototype(scope, prototype.unwrap_or(v8::null(scope).into())).made()?;
        for (name, value) in names.take(count)?.iter().zip(values.take(count)?) {
            object.create_data_property(scope, expect(*name, Status::NameExpected)?, value.given()?).made()?;
        }
        result.give(object)
    }

    plain fn napi_create_array(_, scope, result: Out<Handle<'s>>) {
        result.give(v8::Array::new(scope, 0))
    }

    plain fn napi_create_array_with_length(_, scope, length: usize, result: Out<Handle<'s>>) {
        result.give(v8::Array::new(scope, length as i32))
    }

    guarded fn napi_get_array_length(_, _, array: Handle<'s>, result: Out<u32>) {
        result.set(expect::<v8::Array>(array, Status::ArrayExpected)?.length())
    }

    js fn napi_get_prototype(_, scope, object: Handle<'s>, result: Out<Handle<'s>>) {
        result.give(to_object(scope, object)?.get_prototype(scope).made()?)
    }

    js fn node_api_set_prototype(_, scope, object: Handle<'s>, prototype: Handle<'s>) {
        to_object(scope, object)?.set_prototype(scope, prototype.given()?).map(drop).made()
    }

    js fn napi_get_property_names(_, scope, object: Handle<'s>, result: Out<Handle<'s>>) {
        const ENUMERABLE_STRINGS: i32 = 2 | 16;
        result.give(names(scope, object, 0, ENUMERABLE_STRINGS, 1)?)
    }

    js fn napi_get_all_property_names(_, scope, object: Handle<'s>, mode: i32, filter: i32, conversion: i32, result: Out<Handle<'s>>) {
        result.give(names(scope, object, mode, filter, conversion)?)
    }

    js fn napi_set_property(_, scope, object: Handle<'s>, key: Handle<'s>, value: Handle<'s>) {
        to_object(scope, object)?.set(scope, key.given()?, value.given()?).map(drop).made()
    }

    guarded fn napi_get_property(env, scope, object: Handle<'s>, key: Handle<'s>, result: Out<Handle<'s>>) {
        get(env, scope, object, key.given()?, result)
    }

    js fn napi_has_property(_, scope, object: Handle<'s>, key: Handle<'s>, result: Out<bool>) {
        result.set(to_object(scope, object)?.has(scope, key.given()?).made()?)
    }

    js fn napi_has_own_property(_, scope, object: Handle<'s>, key: Handle<'s>, result: Out<bool>) {
        result.set(to_object(scope, object)?.has_own_property(scope, expect(key, Status::NameExpected)?).made()?)
    }

    js fn napi_delete_property(_, scope, object: Handle<'s>, key: Handle<'s>, result: Out<bool>) {
        to_object(scope, object)?.delete(scope, key.given()?).made().map(|is_deleted| result.offer(is_deleted))
    }

    js fn napi_set_named_property(_, scope, object: Handle<'s>, name: Items<u8>, value: Handle<'s>) {
        to_object(scope, object)?.set(scope, key(scope, name)?, value.given()?).map(drop).made()
    }

    guarded fn napi_get_named_property(env, scope, object: Handle<'s>, name: Items<u8>, result: Out<Handle<'s>>) {
        let key = key(scope, name)?;
        get(env, scope, object, key, result)
    }

    js fn napi_has_named_property(_, scope, object: Handle<'s>, name: Items<u8>, result: Out<bool>) {
        result.set(to_object(scope, object)?.has(scope, key(scope, name)?).made()?)
    }

    js fn napi_set_element(_, scope, object: Handle<'s>, index: u32, value: Handle<'s>) {
        to_object(scope, object)?.set_index(scope, index, value.given()?).map(drop).made()
    }

    js fn napi_get_element(_, scope, object: Handle<'s>, index: u32, result: Out<Handle<'s>>) {
        result.give(to_object(scope, object)?.get_index(scope, index).made()?)
    }

    js fn napi_has_element(_, scope, object: Handle<'s>, index: u32, result: Out<bool>) {
        result.set(to_object(scope, object)?.has_index(scope, index).made()?)
    }

    js fn napi_delete_element(_, scope, object: Handle<'s>, index: u32, result: Out<bool>) {
        to_object(scope, object)?.delete_index(scope, index).made().map(|is_deleted| result.offer(is_deleted))
    }

    js fn napi_define_properties(env, scope, object: Handle<'s>, count: usize, properties: Items<Property<'s>>) {
        let object = to_object(scope, object)?;
        properties.take(count)?.iter().try_for_each(|property| property.define(env, scope, object, None))
    }

    js fn napi_object_freeze(_, scope, object: Handle<'s>) {
        to_object(scope, object)?.set_integrity_level(scope, v8::IntegrityLevel::Frozen).map(drop).made()
    }

    js fn napi_object_seal(_, scope, object: Handle<'s>) {
        to_object(scope, object)?.set_integrity_level(scope, v8::IntegrityLevel::Sealed).map(drop).made()
    }

    js fn napi_instanceof(_, scope, value: Handle<'s>, class: Handle<'s>, result: Out<bool>) {
        let class = to_object(scope, class)?;
        if !class.is_function() {
            Error::new(ErrorClass::TypeError, "ERR_NAPI_CONS_FUNCTION", "Constructor must be a function").throw(scope);
            return Err(Status::FunctionExpected);
        }
        result.set(value.given()?.instance_of(scope, class).made()?)
    }
}
