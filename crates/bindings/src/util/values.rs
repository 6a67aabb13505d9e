//! The hidden parts of objects.

use rondo_engine::{Error, Result, Scope, Value, binding, v8};

#[binding]
pub fn promise_state<'s>(scope: &mut Scope<'s, '_>, promise: v8::Local<'s, v8::Promise>) -> (u32, Option<Value<'s>>) {
    match promise.state() {
        v8::PromiseState::Pending => (0, None),
        v8::PromiseState::Fulfilled => (1, Some(promise.result(scope))),
        v8::PromiseState::Rejected => (2, Some(promise.result(scope))),
    }
}

#[binding]
pub fn mark_as_handled(promise: v8::Local<v8::Promise>) {
    promise.mark_as_handled();
}

/// Target and handler; both are `null` once the proxy is revoked.
#[binding]
pub fn proxy_parts<'s>(scope: &mut Scope<'s, '_>, proxy: v8::Local<'s, v8::Proxy>) -> (Value<'s>, Value<'s>) {
    (proxy.get_target(scope), proxy.get_handler(scope))
}

/// What a weak collection holds or an iterator has left, and whether keys and values alternate in it.
#[binding]
pub fn preview_entries<'s>(
    scope: &mut Scope<'s, '_>,
    object: v8::Local<'s, v8::Object>,
) -> (Option<v8::Local<'s, v8::Array>>, bool) {
    object.preview_entries(scope)
}

/// Own keys without the indices, which an array may have by the million.
#[binding]
pub fn named_keys<'s>(
    scope: &mut Scope<'s, '_>,
    object: v8::Local<'s, v8::Object>,
    with_hidden: bool,
) -> Result<v8::Local<'s, v8::Array>> {
    let choice = v8::GetPropertyNamesArgs {
        mode: v8::KeyCollectionMode::OwnOnly,
        property_filter: if with_hidden {
            v8::PropertyFilter::ALL_PROPERTIES
        } else {
            v8::PropertyFilter::ONLY_ENUMERABLE
        },
        index_filter: v8::IndexFilter::SkipIndices,
        key_conversion: v8::KeyConversionMode::ConvertToString,
    };
    object.get_property_names(scope, choice).ok_or(Error::Thrown)
}

#[binding]
pub fn constructor_name<'s>(scope: &mut Scope<'s, '_>, object: v8::Local<'s, v8::Object>) -> v8::Local<'s, v8::String> {
    v8::Local::new(scope, object.get_constructor_name())
}

#[binding]
pub fn external_address(value: Value) -> Option<String> {
    value.try_cast::<v8::External>().ok().map(|external| format!("{:x}", external.value().addr()))
}

#[binding(fast)]
pub fn same_bytes(one: &[u8], other: &[u8]) -> bool {
    one == other
}
