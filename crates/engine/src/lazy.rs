//! Properties that get their value when first read, and look like plain values all along.
//!
//! A getter would not do: mocking libraries find a method by its descriptor.

use v8::MapFnTo;

use crate::{Scope, binding, call};

/// `v8::Maybe<bool>`
#[repr(C)]
struct Maybe {
    has_value: bool,
    value: bool,
}

// The `v8` crate lacks this.
unsafe extern "C" {
    #[link_name = "_ZN2v86Object28HasRealNamedCallbackPropertyENS_5LocalINS_7ContextEEENS1_INS_4NameEEE"]
    fn has_callback_property(
        target: v8::Local<v8::Object>,
        context: v8::Local<v8::Context>,
        name: v8::Local<v8::Name>,
    ) -> Maybe;
}

pub(crate) fn getter() -> v8::AccessorNameGetterCallback {
    read.map_fn_to()
}

fn read<'s>(
    scope: &mut Scope<'s, '_>,
    name: v8::Local<'s, v8::Name>,
    property: v8::PropertyCallbackArguments<'s>,
    mut result: v8::ReturnValue,
) {
    let make = makers_of(scope, property.holder()).and_then(|makers| makers.get(scope, name.into())?.try_cast().ok());
    if let Some(value) = make.and_then(|make| call(scope, make, ()).ok()) {
        result.set(value);
    }
}

/// The functions that make an object's values, by name. A snapshot cannot hold them as the properties' own data.
fn makers_of<'s>(scope: &mut Scope<'s, '_>, target: v8::Local<v8::Object>) -> Option<v8::Local<'s, v8::Object>> {
    let key = v8::Private::for_api(scope, v8::String::new(scope, "rondo:makers"));
    target.get_private(scope, key)?.try_cast().ok().or_else(|| {
        let makers = v8::Object::with_prototype_and_properties(scope, v8::null(scope).into(), &[], &[]);
        target.set_private(scope, key, makers.into()).map(|_| makers)
    })
}

/// `make` runs at each read. A write, its own too, leaves an ordinary property.
#[binding]
pub(crate) fn define_lazy(
    scope: &mut Scope,
    target: v8::Local<v8::Object>,
    name: v8::Local<v8::String>,
    make: v8::Local<v8::Function>,
    is_enumerable: bool,
) {
    let attributes = if is_enumerable { v8::PropertyAttribute::NONE } else { v8::PropertyAttribute::DONT_ENUM };
    makers_of(scope, target).and_then(|makers| makers.set(scope, name.into(), make.into()));
    let accessor = v8::AccessorConfiguration::new(read).property_attribute(attributes);
    target.set_accessor_with_configuration(scope, name.into(), accessor);
}

/// Whether reading this own property would run code.
#[binding]
pub(crate) fn is_computed(scope: &mut Scope, target: v8::Local<v8::Object>, name: v8::Local<v8::String>) -> bool {
    // SAFETY: the arguments are live handles, as v8-object.h declares them.
    let found = unsafe { has_callback_property(target, scope.get_current_context(), name.into()) };
    found.has_value && found.value
}
