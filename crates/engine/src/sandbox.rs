//! Makes a context's global object show, and write through to, the object that was contextified.
//! What that object lacks is left to the real global, which holds the language's built-ins.
//!
//! The snapshot holds such a context, so that making one spares V8 building its global object a second time.

use std::cell::Cell;
use std::num::NonZeroI32;
use std::sync::LazyLock;

use v8::Intercepted::{self, kNo, kYes};
use v8::{ExternalReference, MapFnTo, PropertyCallbackArguments as Access, PropertyDescriptor, ReturnValue};

use crate::layout::Tagged;
use crate::lookup::{Found, Name};
use crate::plain::{Shape, Still};
use crate::{Scope, Value};

type Key<'s> = v8::Local<'s, v8::Name>;
type Object<'s> = v8::Local<'s, v8::Object>;

/// Among the snapshot's contexts, it follows the library's.
const PLACE_IN_SNAPSHOT: usize = 1;
/// The field of the global object that holds the sandbox. It is empty while V8 installs its built-ins.
const SANDBOX: usize = 0;

thread_local! {
    /// The hash of the key that `set` has just added. V8 asks next for its descriptor; given one, the static V8 would
    /// let strict code assign an undeclared variable.
    static JUST_ADDED: Cell<Option<NonZeroI32>> = const { Cell::new(None) };
}

/// A new context whose variables are the properties of `sandbox`.
pub fn sandboxed_context<'s>(
    scope: &mut Scope<'s, '_>,
    sandbox: Object<'s>,
    microtask_queue: Option<*mut v8::MicrotaskQueue>,
) -> v8::Local<'s, v8::Context> {
    let options = v8::ContextOptions { microtask_queue, ..Default::default() };
    let restored = crate::platform::setup().library.snapshot().is_some();
    let restored = restored.then(|| v8::Context::from_snapshot(scope, PLACE_IN_SNAPSHOT, options)).flatten();
    let context = restored.unwrap_or_else(|| empty_context(scope, microtask_queue));
    context.global(scope).set_internal_field(SANDBOX, sandbox.into());
    context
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

struct Interceptors {
    named: [ExternalReference; 7],
    indexed: [ExternalReference; 7],
}

// SAFETY: it holds only addresses of functions.
unsafe impl Sync for Interceptors {}
// SAFETY: as above.
unsafe impl Send for Interceptors {}

/// The snapshot knows them by their addresses, and a function may have more than one, so each is taken once.
static INTERCEPTORS: LazyLock<Interceptors> = LazyLock::new(|| {
    let get_at = by_index!(get, access: Access<'s>, result: ReturnValue);
    let set_at = by_index!(set_index, value: Value<'s>, access: Access<'s>, result: ReturnValue<()>);
    let query_at = by_index!(query, access: Access<'s>, result: ReturnValue<v8::Integer>);
    let describe_at = by_index!(describe, access: Access<'s>, result: ReturnValue);
    let define_at = by_index!(define, descriptor: &PropertyDescriptor, access: Access<'s>, result: ReturnValue<()>);
    let delete_at = by_index!(delete, access: Access<'s>, result: ReturnValue<v8::Boolean>);
    Interceptors {
        named: [
            ExternalReference { named_getter: get_quickly },
            ExternalReference { named_setter: set.map_fn_to() },
            ExternalReference { named_query: query.map_fn_to() },
            ExternalReference { named_getter: describe.map_fn_to() },
            ExternalReference { named_definer: define.map_fn_to() },
            ExternalReference { named_deleter: delete.map_fn_to() },
            ExternalReference { enumerator: list::<false>.map_fn_to() },
        ],
        indexed: [
            ExternalReference { indexed_getter: get_at.map_fn_to() },
            ExternalReference { indexed_setter: set_at.map_fn_to() },
            ExternalReference { indexed_query: query_at.map_fn_to() },
            ExternalReference { indexed_getter: describe_at.map_fn_to() },
            ExternalReference { indexed_definer: define_at.map_fn_to() },
            ExternalReference { indexed_deleter: delete_at.map_fn_to() },
            ExternalReference { enumerator: list::<true>.map_fn_to() },
        ],
    }
});

pub(crate) fn external_references() -> impl Iterator<Item = ExternalReference> {
    INTERCEPTORS.named.into_iter().chain(INTERCEPTORS.indexed)
}

/// A context that has the interceptors, and no sandbox yet.
pub(crate) fn empty_context<'s>(
    scope: &v8::PinScope<'s, '_, ()>,
    microtask_queue: Option<*mut v8::MicrotaskQueue>,
) -> v8::Local<'s, v8::Context> {
    let [get, set, query, describe, define, delete, list] = INTERCEPTORS.named;
    // SAFETY: each is read as the type that it was written as.
    let named = unsafe {
        v8::NamedPropertyHandlerConfiguration::new()
            .getter_raw(get.named_getter)
            .setter_raw(set.named_setter)
            .query_raw(query.named_query)
            .descriptor_raw(describe.named_getter)
            .definer_raw(define.named_definer)
            .deleter_raw(delete.named_deleter)
            .enumerator_raw(list.enumerator)
    };
    let [get, set, query, describe, define, delete, list] = INTERCEPTORS.indexed;
    // SAFETY: as above.
    let indexed = unsafe {
        v8::IndexedPropertyHandlerConfiguration::new()
            .getter_raw(get.indexed_getter)
            .setter_raw(set.indexed_setter)
            .query_raw(query.indexed_query)
            .descriptor_raw(describe.indexed_getter)
            .definer_raw(define.indexed_definer)
            .deleter_raw(delete.indexed_deleter)
            .enumerator_raw(list.enumerator)
    };
    let template = v8::ObjectTemplate::new(scope);
    template.set_internal_field_count(SANDBOX + 1);
    template.set_named_property_handler(named.flags(v8::PropertyHandlerFlags::HAS_NO_SIDE_EFFECT));
    template.set_indexed_property_handler(indexed.flags(v8::PropertyHandlerFlags::HAS_NO_SIDE_EFFECT));
    v8::Context::new(
        scope,
        v8::ContextOptions { global_template: Some(template), global_object: None, microtask_queue },
    )
}

/// Runs `body` on the sandbox. `None` leaves the access to the real global, unless something was
/// thrown: V8 requires an interceptor that throws to take the access.
fn intercept<'s>(
    scope: &mut Scope<'s, '_>,
    access: &Access<'s>,
    body: impl FnOnce(&mut Scope<'s, '_>, Object<'s>) -> Option<()>,
) -> Intercepted {
    let field = access.holder().get_internal_field(scope, SANDBOX);
    let Some(sandbox) = field.and_then(|it| it.try_cast().ok()) else { return kNo };
    v8::tc_scope!(scope, scope);
    let is_taken = body(scope, sandbox).is_some();
    let has_thrown = scope.has_caught();
    if has_thrown && !scope.has_terminated() {
        scope.rethrow();
    }
    if is_taken || has_thrown { kYes } else { kNo }
}

/// The sandbox, which is in the last word of a context's global proxy, or else a value that is no object.
#[inline]
fn sandbox_of(global: Still) -> Option<Still> {
    let words = Shape::of(global.0)?.size_in_words();
    // SAFETY: the word is inside the object.
    Some(Still::new(unsafe { global.0.field((words - 1) * size_of::<Tagged>()) }))
}

/// Every use of a global variable comes here, built-ins too. A plain value is found without calling V8.
unsafe extern "C" fn get_quickly(
    key: v8::SealedLocal<v8::Name>,
    info: *const v8::PropertyCallbackInfo<v8::Value>,
) -> Intercepted {
    // As in `PropertyCallbackInfo` of V8's headers.
    const KEY: usize = 0;
    const RESULT: usize = 6;
    const HOLDER: usize = 8;
    // SAFETY: the words are V8's frame for this call, whose holder is a global proxy. Nothing moves meanwhile.
    unsafe {
        let words = info.cast::<Tagged>().cast_mut();
        let global = Still::new(*words.add(HOLDER));
        let find = |name| {
            let sandbox = sandbox_of(global)?;
            let found = sandbox.find(name)?;
            match if let Found::Nothing = found { global.find_global(name)? } else { found } {
                Found::Data { value, .. } if value.identity() == sandbox.identity() => Some(global),
                Found::Data { value, is_in_field: true, .. } if value.is_boxed_number() => None,
                Found::Data { value, .. } => Some(value),
                Found::Nothing => None,
            }
        };
        let Some(value) = Name::of(*words.add(KEY)).and_then(find) else {
            let get_slowly = ExternalReference { named_getter: get.map_fn_to() }.named_getter;
            return get_slowly(key, info);
        };
        *words.add(RESULT) = value.0;
        kYes
    }
}

/// If the sandbox has the variable as a plain value that can be changed: whether the real global has it so too, or
/// not at all.
fn is_declared_too(global: Object, key: Key) -> Option<bool> {
    let (global, name) = (Still::new(Tagged::of(global.into())), Name::of(Tagged::of(key.into()))?);
    let Found::Data { is_writable: true, .. } = sandbox_of(global)?.find_own(name)? else { return None };
    // SAFETY: an interceptor's holder is a global proxy.
    match unsafe { global.find_global(name) }? {
        Found::Data { is_writable, .. } => is_writable.then_some(true),
        Found::Nothing => Some(false),
    }
}

fn get<'s>(scope: &mut Scope<'s, '_>, key: Key<'s>, access: Access<'s>, mut result: ReturnValue) -> Intercepted {
    intercept(scope, &access, |scope, sandbox| {
        let value = sandbox.get_real_named_property(scope, key)?;
        result.set(if value == sandbox { access.holder().into() } else { value });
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
            let global = access.holder();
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

/// A declared variable's value goes to both objects, so that V8 still enforces its rules for declarations.
fn set<'s>(
    scope: &mut Scope<'s, '_>,
    key: Key<'s>,
    value: Value<'s>,
    access: Access<'s>,
    _: ReturnValue<()>,
) -> Intercepted {
    intercept(scope, &access, |scope, sandbox| {
        if let Some(is_declared) = is_declared_too(access.holder(), key) {
            JUST_ADDED.set(None);
            sandbox.set(scope, key.into(), value)?;
            // A function may come from a declaration, which the real global must see.
            return (!is_declared && !value.is_function()).then_some(());
        }
        let mut is_new = !sandbox.is_proxy();
        for object in [access.holder(), sandbox] {
            let attributes = object.get_real_named_property_attributes(scope, key);
            is_new &= attributes.is_none();
            // A proxy's trap can be terminated, and a further call to V8 would undo that.
            if attributes.is_some_and(|it| it.is_read_only()) || scope.is_execution_terminating() {
                return None;
            }
        }
        sandbox.set(scope, key.into(), value)?;
        let descriptor = sandbox.get_own_property_descriptor(scope, key)?.try_cast::<v8::Object>().ok()?;
        JUST_ADDED.set(is_new.then(|| key.get_identity_hash()));
        let is_accessor = descriptor.has_own_property(scope, v8::String::new(scope, "set")?.into())?;
        is_accessor.then_some(())
    })
}

/// An index cannot be declared, so a new one is the sandbox's alone.
fn set_index<'s>(
    scope: &mut Scope<'s, '_>,
    key: Key<'s>,
    value: Value<'s>,
    access: Access<'s>,
    result: ReturnValue<()>,
) -> Intercepted {
    JUST_ADDED.set(None);
    let outcome = set(scope, key, value, access, result);
    JUST_ADDED.take().map_or(outcome, |_| kYes)
}

fn define<'s>(
    scope: &mut Scope<'s, '_>,
    key: Key<'s>,
    descriptor: &PropertyDescriptor,
    access: Access<'s>,
    _: ReturnValue<()>,
) -> Intercepted {
    intercept(scope, &access, |scope, sandbox| {
        let is_constant = |scope: &mut Scope<'s, '_>, object: Object<'s>| {
            let attributes = object.get_real_named_property_attributes(scope, key);
            attributes.is_some_and(|it| it.is_read_only() && it.is_dont_delete())
        };
        // After a refusal, V8 finds the same fault and throws.
        (!is_constant(scope, access.holder()) && sandbox.define_property(scope, key, descriptor)?).then_some(())?;
        // The real global gets a constant too, or the static V8 would misname the fault of assigning to it.
        (sandbox.is_proxy() || !is_constant(scope, sandbox)).then_some(())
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
