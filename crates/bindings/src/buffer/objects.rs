//! What Buffer needs of V8 that JavaScript cannot do.

use rondo_engine::{Scope, binding};

fn pool_mark<'s>(scope: &Scope<'s, '_>) -> v8::Local<'s, v8::Private> {
    v8::Private::for_api(scope, v8::String::new(scope, "rondo:pool"))
}

/// Transferring the pool would empty every Buffer cut from it.
#[binding]
pub fn forbid_detaching(scope: &mut Scope, memory: v8::Local<v8::ArrayBuffer>) {
    let key = v8::Boolean::new(scope, true).into();
    memory.set_detach_key(key);
    memory.set_private(scope, pool_mark(scope), key);
}

#[binding]
pub fn is_detaching_forbidden(scope: &mut Scope, memory: v8::Local<v8::ArrayBuffer>) -> bool {
    memory.has_private(scope, pool_mark(scope)) == Some(true)
}

#[binding]
pub fn named_keys<'s>(
    scope: &mut Scope<'s, '_>,
    object: v8::Local<v8::Object>,
    only_enumerable: bool,
) -> Option<v8::Local<'s, v8::Array>> {
    let filter = if only_enumerable { v8::PropertyFilter::ONLY_ENUMERABLE } else { v8::PropertyFilter::ALL_PROPERTIES };
    let mut wanted = v8::GetPropertyNamesArgsBuilder::new();
    wanted.mode(v8::KeyCollectionMode::OwnOnly).property_filter(filter).index_filter(v8::IndexFilter::SkipIndices);
    object.get_property_names(scope, wanted.build())
}

/// How far up the stack to look for a user's code.
const FRAMES: usize = 10;

#[binding]
pub fn caller_file(scope: &mut Scope) -> String {
    let Some(stack) = v8::StackTrace::current_stack_trace(scope, FRAMES) else { return String::new() };
    (0..stack.get_frame_count())
        .filter_map(|index| Some(stack.get_frame(scope, index)?.get_script_name(scope)?.to_rust_string_lossy(scope)))
        .find(|file| !file.starts_with("node:"))
        .unwrap_or_default()
}
