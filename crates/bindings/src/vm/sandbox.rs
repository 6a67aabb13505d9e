//! Makes a context's global object show, and write through to, the object that was contextified.
//! What that object lacks is left to the real global, which holds the language's built-ins.

use std::cell::Cell;
use std::num::NonZeroI32;

use rondo_engine::v8::Intercepted::{self, kNo, kYes};
use rondo_engine::v8::{PropertyCallbackArguments as Access, PropertyDescriptor, ReturnValue};
use rondo_engine::{Scope, Value, v8};

type Key<'s> = v8::Local<'s, v8::Name>;
type Object<'s> = v8::Local<'s, v8::Object>;

thread_local! {
    /// The hash of the key that `set` has just added. V8 asks next for its descriptor; given one, the static V8 would
    /// let strict code assign an undeclared variable.
    static JUST_ADDED: Cell<Option<NonZeroI32>> = const { Cell::new(None) };
    static IS_HIDDEN: Cell<bool> = const { Cell::new(false) };
}

/// V8 must install its built-ins on the real global, not on the sandbox.
pub fn while_hidden<T>(create: impl FnOnce() -> T) -> T {
    IS_HIDDEN.set(true);
    let created = create();
    IS_HIDDEN.set(false);
    created
}

/// Gives an interceptor of names its form for indices.
macro_rules! by_index {
    ($named:ident, $($argument:ident: $type:ty),*) => {{
        fn indexed<'s>(scope: &mut Scope<'s, '_>, index: u32, $($argument: $type),*) -> Intercepted {
            let Some(key) = v8::String::new(scope, &index.to_string()) else { return kNo };
            $named(scope, key.into(), $($argument),*)
        }
        indexed
    }};
}

pub fn global_template<'s>(scope: &mut Scope<'s, '_>, sandbox: Object<'s>) -> v8::Local<'s, v8::ObjectTemplate> {
    let template = v8::ObjectTemplate::new(scope);
    let named = v8::NamedPropertyHandlerConfiguration::new()
        .getter(get)
        .setter(set)
        .query(query)
        .descriptor(describe)
        .definer(define)
        .deleter(delete)
        .enumerator(list::<false>);
    let indexed = v8::IndexedPropertyHandlerConfiguration::new()
        .getter(by_index!(get, access: Access<'s>, result: ReturnValue))
        .setter(by_index!(set, value: Value<'s>, access: Access<'s>, result: ReturnValue<()>))
        .query(by_index!(query, access: Access<'s>, result: ReturnValue<v8::Integer>))
        .descriptor(by_index!(describe, access: Access<'s>, result: ReturnValue))
        .definer(by_index!(define, descriptor: &PropertyDescriptor, access: Access<'s>, result: ReturnValue<()>))
        .deleter(by_index!(delete, access: Access<'s>, result: ReturnValue<v8::Boolean>))
        .enumerator(list::<true>);
    template.set_named_property_handler(named.data(sandbox.into()).flags(v8::PropertyHandlerFlags::HAS_NO_SIDE_EFFECT));
    template
        .set_indexed_property_handler(indexed.data(sandbox.into()).flags(v8::PropertyHandlerFlags::HAS_NO_SIDE_EFFECT));
    template
}

/// Runs `body` on the sandbox. `None` leaves the access to the real global, unless something was
/// thrown: V8 requires an interceptor that throws to take the access.
fn intercept<'s>(
    scope: &mut Scope<'s, '_>,
    access: &Access<'s>,
    body: impl FnOnce(&mut Scope<'s, '_>, Object<'s>) -> Option<()>,
) -> Intercepted {
    let Some(sandbox) = access.data().try_cast().ok().filter(|_| !IS_HIDDEN.get()) else { return kNo };
    v8::tc_scope!(scope, scope);
    let is_taken = body(scope, sandbox).is_some();
    let has_thrown = scope.has_caught();
    if has_thrown && !scope.has_terminated() {
        scope.rethrow();
    }
    if is_taken || has_thrown { kYes } else { kNo }
}

fn global_of<'s>(scope: &mut Scope<'s, '_>, access: &Access<'s>) -> Option<Object<'s>> {
    Some(access.holder().get_creation_context(scope)?.global(scope))
}

fn get<'s>(scope: &mut Scope<'s, '_>, key: Key<'s>, access: Access<'s>, mut result: ReturnValue) -> Intercepted {
    intercept(scope, &access, |scope, sandbox| {
        let value = sandbox.get_real_named_property(scope, key)?;
        result.set(if value == sandbox { global_of(scope, &access)?.into() } else { value });
        Some(())
    })
}

fn query<'s>(
    scope: &mut Scope<'s, '_>,
    key: Key<'s>,
    access: Access<'s>,
    mut result: ReturnValue<v8::Integer>,
) -> Intercepted {
    intercept(scope, &access, |scope, sandbox| {
        let attributes = if sandbox.has_own_property(scope, key)? {
            sandbox.get_property_attributes(scope, key.into())?
        } else {
            // The shared V8 calls `set` for a strict assignment only if this answers for the variable.
            let global = global_of(scope, &access)?;
            global.has_real_named_property(scope, key)?.then_some(())?;
            global.get_real_named_property_attributes(scope, key)?
        };
        result.set_uint32(attributes.as_u32());
        Some(())
    })
}

fn describe<'s>(scope: &mut Scope<'s, '_>, key: Key<'s>, access: Access<'s>, mut result: ReturnValue) -> Intercepted {
    if JUST_ADDED.take() == Some(key.get_identity_hash()) {
        return kNo;
    }
    intercept(scope, &access, |scope, sandbox| {
        result.set(sandbox.get_own_property_descriptor(scope, key).filter(|descriptor| descriptor.is_object())?);
        Some(())
    })
}

/// Plain values go to both objects, so that V8 still enforces its rules for declarations.
fn set<'s>(
    scope: &mut Scope<'s, '_>,
    key: Key<'s>,
    value: Value<'s>,
    access: Access<'s>,
    _: ReturnValue<()>,
) -> Intercepted {
    intercept(scope, &access, |scope, sandbox| {
        let mut is_new = !sandbox.is_proxy();
        for object in [global_of(scope, &access)?, sandbox] {
            let attributes = object.get_real_named_property_attributes(scope, key);
            is_new &= attributes.is_none();
            // A proxy's trap can be terminated, and a further call to V8 would undo that.
            if attributes.is_some_and(|it| it.is_read_only()) || scope.is_execution_terminating() {
                return None;
            }
        }
        sandbox.set(scope, key.into(), value)?;
        JUST_ADDED.set(is_new.then(|| key.get_identity_hash()));
        let descriptor = sandbox.get_own_property_descriptor(scope, key)?.try_cast::<v8::Object>().ok()?;
        let is_accessor = descriptor.has_own_property(scope, v8::String::new(scope, "set")?.into())?;
        is_accessor.then_some(())
    })
}

fn define<'s>(
    scope: &mut Scope<'s, '_>,
    key: Key<'s>,
    descriptor: &PropertyDescriptor,
    access: Access<'s>,
    _: ReturnValue<()>,
) -> Intercepted {
    intercept(scope, &access, |scope, sandbox| {
        let real = global_of(scope, &access)?.get_real_named_property_attributes(scope, key);
        if !real.is_some_and(|it| it.is_read_only() && it.is_dont_delete()) {
            sandbox.define_property(scope, key, descriptor);
        }
        None
    })
}

fn delete<'s>(
    scope: &mut Scope<'s, '_>,
    key: Key<'s>,
    access: Access<'s>,
    mut result: ReturnValue<v8::Boolean>,
) -> Intercepted {
    intercept(scope, &access, |scope, sandbox| (!sandbox.delete(scope, key.into())?).then(|| result.set_bool(false)))
}

fn list<'s, const INDICES: bool>(scope: &mut Scope<'s, '_>, access: Access<'s>, mut result: ReturnValue<v8::Array>) {
    intercept(scope, &access, |scope, sandbox| {
        let wanted = v8::GetPropertyNamesArgs {
            mode: v8::KeyCollectionMode::OwnOnly,
            property_filter: v8::PropertyFilter::ALL_PROPERTIES,
            index_filter: v8::IndexFilter::IncludeIndices,
            key_conversion: v8::KeyConversionMode::KeepNumbers,
        };
        let keys = sandbox.get_property_names(scope, wanted)?;
        let keys = (0..keys.length()).filter_map(|index| keys.get_index(scope, index));
        let keys: Vec<_> = keys.filter(|key| key.is_number() == INDICES).collect();
        result.set(v8::Array::new_with_elements(scope, &keys));
        Some(())
    });
}
