//! `process.env`: an object whose properties are the thread's environment variables.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rondo_engine::{Error, ErrorClass, Hook, IntoJs, Result, Scope, Value, binding, v8};
use rondo_reactor::sys::process::environment as sys;
use rustc_hash::{FxHashMap, FxHashSet};
use v8::{Intercepted, Local, Name, PropertyCallbackArguments as Access, ReturnValue};

/// The process's variables, or a copy that some workers have to themselves.
#[derive(Clone, Default)]
pub struct Environment(Option<Arc<Mutex<Variables>>>);

type Variables = BTreeMap<String, String>;

const MOST_REMEMBERED: usize = 1024;

static ON_ODD_VALUE: Hook = Hook::new();

thread_local! {
    static CURRENT: RefCell<Environment> = RefCell::default();
    static OBJECT: RefCell<Option<v8::Global<v8::Object>>> = const { RefCell::new(None) };
    static REMEMBERED: RefCell<Remembered> = RefCell::default();
}

impl Environment {
    pub fn current() -> Self {
        CURRENT.with_borrow(Self::clone)
    }

    pub fn private(variables: Variables) -> Self {
        Self(Some(Arc::new(Mutex::new(variables))))
    }

    pub fn make_current(self) {
        CURRENT.set(self);
    }

    fn copy(&self) -> Option<MutexGuard<'_, Variables>> {
        self.0.as_ref().map(|copy| copy.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn get(&self, name: &str) -> Option<String> {
        self.copy().map_or_else(|| sys::get(name), |copy| copy.get(name).cloned())
    }

    fn all(&self) -> Vec<(String, String)> {
        self.copy().map_or_else(sys::all, |copy| copy.clone().into_iter().collect())
    }

    fn set(&self, scope: &mut Scope, name: String, value: Option<String>) {
        match (self.copy(), value) {
            (Some(mut copy), Some(value)) if !name.is_empty() => drop(copy.insert(name, value)),
            (Some(mut copy), _) => drop(copy.remove(&name)),
            (None, value) => {
                sys::set(&name, value.as_deref());
                if name == "TZ" {
                    scope.date_time_configuration_change_notification(v8::TimeZoneDetection::Redetect);
                }
            }
        }
    }
}

/// What the process's variables were when last read. Servers read the same few on every request.
#[derive(Default)]
struct Remembered {
    fingerprint: (u64, u64),
    by_hash: FxHashMap<i32, (v8::Global<v8::String>, Option<v8::Global<v8::String>>)>,
}

fn look_up<'s>(scope: &Scope<'s, '_>, key: Local<v8::String>) -> Option<Local<'s, v8::String>> {
    let value = CURRENT.with_borrow(|environment| environment.get(&key.to_rust_string_lossy(scope)))?;
    v8::String::new(scope, &value)
}

fn find<'s>(scope: &Scope<'s, '_>, key: Local<Name>) -> Option<Local<'s, v8::String>> {
    let (hash, key) = (key.get_identity_hash().get(), key.try_cast::<v8::String>().ok()?);
    if CURRENT.with_borrow(|environment| environment.0.is_some()) {
        return look_up(scope, key);
    }
    REMEMBERED.with_borrow_mut(|Remembered { fingerprint, by_hash }| {
        let now = sys::fingerprint();
        if std::mem::replace(fingerprint, now) != now || by_hash.len() > MOST_REMEMBERED {
            by_hash.clear();
        }
        if let Some((_, value)) = by_hash.get(&hash).filter(|(name, _)| Local::new(scope, name) == key) {
            return value.as_ref().map(|value| Local::new(scope, value));
        }
        let value = look_up(scope, key);
        by_hash.insert(hash, (v8::Global::new(scope, key), value.map(|value| v8::Global::new(scope, value))));
        value
    })
}

fn get(scope: &mut Scope, key: Local<Name>, _: Access, mut result: ReturnValue) -> Intercepted {
    let Some(value) = find(scope, key) else { return Intercepted::kNo };
    result.set(value.into());
    Intercepted::kYes
}

fn query(scope: &mut Scope, key: Local<Name>, _: Access, mut result: ReturnValue<v8::Integer>) -> Intercepted {
    if find(scope, key).is_none() {
        return Intercepted::kNo;
    }
    result.set_uint32(v8::PropertyAttribute::NONE.as_u32());
    Intercepted::kYes
}

fn assign(scope: &mut Scope, key: Local<Name>, value: Value) -> Option<()> {
    if !(value.is_string() || value.is_number() || value.is_boolean()) {
        ON_ODD_VALUE.call(scope, ()).ok()?;
    }
    let name = key.to_string(scope)?.to_rust_string_lossy(scope);
    let value = value.to_string(scope)?.to_rust_string_lossy(scope);
    Environment::current().set(scope, name, Some(value));
    Some(())
}

fn set(scope: &mut Scope, key: Local<Name>, value: Value, _: Access, _: ReturnValue<()>) -> Intercepted {
    assign(scope, key, value);
    Intercepted::kYes
}

fn define(
    scope: &mut Scope,
    key: Local<Name>,
    wanted: &v8::PropertyDescriptor,
    _: Access,
    _: ReturnValue<()>,
) -> Intercepted {
    let is_ordinary = wanted.has_value()
        && (wanted.has_writable() && wanted.writable())
        && (wanted.has_enumerable() && wanted.enumerable())
        && (wanted.has_configurable() && wanted.configurable());
    if is_ordinary {
        assign(scope, key, wanted.value());
        return Intercepted::kYes;
    }
    let message = match wanted.has_get() || wanted.has_set() {
        true => "'process.env' does not accept an accessor(getter/setter) descriptor",
        false => "'process.env' only accepts a configurable, writable, and enumerable data descriptor",
    };
    Error::new(ErrorClass::TypeError, "ERR_INVALID_OBJECT_DEFINE_PROPERTY", message).throw(scope);
    Intercepted::kYes
}

fn delete(scope: &mut Scope, key: Local<Name>, _: Access, mut result: ReturnValue<v8::Boolean>) -> Intercepted {
    if let Ok(name) = key.try_cast::<v8::String>() {
        let name = name.to_rust_string_lossy(scope);
        Environment::current().set(scope, name, None);
    }
    result.set_bool(true);
    Intercepted::kYes
}

fn list(scope: &mut Scope, _: Access, mut result: ReturnValue<v8::Array>) {
    let names: Vec<_> = Environment::current().all().into_iter().map(|(name, _)| name).collect();
    if let Ok(names) = names.into_js(scope) {
        result.set(names.cast());
    }
}

/// V8 hands a name such as `1` to a second set of interceptors.
macro_rules! by_index {
    ($interceptor:ident($($parameter:ident: $type:ty),*)) => {
        |scope: &mut Scope, index: u32, $($parameter: $type),*| match v8::String::new(scope, &index.to_string()) {
            Some(key) => $interceptor(scope, key.into(), $($parameter),*),
            None => Intercepted::kNo,
        }
    };
}

#[binding]
pub fn create_environment<'s>(
    scope: &mut Scope<'s, '_>,
    on_odd_value: Local<v8::Function>,
) -> Result<Local<'s, v8::Object>> {
    ON_ODD_VALUE.set(scope, on_odd_value);
    let template = v8::ObjectTemplate::new(scope);
    let named = v8::NamedPropertyHandlerConfiguration::new().getter(get).setter(set).query(query);
    template.set_named_property_handler(named.definer(define).deleter(delete).enumerator(list));
    template.set_indexed_property_handler(
        v8::IndexedPropertyHandlerConfiguration::new()
            .getter(by_index!(get(access: Access, result: ReturnValue)))
            .setter(by_index!(set(value: Value, access: Access, result: ReturnValue<()>)))
            .query(by_index!(query(access: Access, result: ReturnValue<v8::Integer>)))
            .definer(by_index!(define(wanted: &v8::PropertyDescriptor, access: Access, result: ReturnValue<()>)))
            .deleter(by_index!(delete(access: Access, result: ReturnValue<v8::Boolean>))),
    );
    let object = template.new_instance(scope).ok_or(Error::Thrown)?;
    OBJECT.set(Some(v8::Global::new(scope, object)));
    Ok(object)
}

/// `NAME=value` for each variable, if `object` is the true `process.env`. Of two with one name the first counts.
#[binding]
pub fn environment_pairs<'s>(scope: &mut Scope<'s, '_>, object: Value<'s>) -> Option<Vec<String>> {
    OBJECT.with_borrow(|own| own.as_ref().filter(|own| Local::new(scope, *own) == object).map(drop))?;
    let (variables, mut seen) = (Environment::current().all(), FxHashSet::default());
    let distinct = variables.iter().filter(|(name, _)| !name.contains('=') && seen.insert(name));
    Some(distinct.map(|(name, value)| [name, "=", value].concat()).collect())
}

#[binding]
pub fn parse_env(bytes: &[u8]) -> Vec<(String, String)> {
    rondo_options::dotenv::parse(bytes).into_iter().collect()
}
