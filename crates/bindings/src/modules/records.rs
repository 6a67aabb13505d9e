//! V8's module records, for the loader and for `node:vm`.
//!
//! A record is not a JavaScript value, so it travels in a handle: an object that also holds the
//! record's owner. V8's questions about a record become calls of its owner's methods.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::num::NonZeroI32;

use rondo_engine::v8::script_compiler::{CachedData, CompileOptions, NoCacheReason, Source, compile_module2};
use rondo_engine::{Arguments, Error, ErrorClass, FromJs, IntoJs, Result, Scope, Value, binding, v8};
use rustc_hash::FxHashMap;

use super::code_cache::{self, Compiled};
use super::dynamic_import::{attribute_list, origin};
use super::source_line;

const RECORD_FIELD: usize = 0;
const OWNER_FIELD: usize = 1;

type Object<'s> = v8::Local<'s, v8::Object>;

#[derive(Default)]
struct Handles {
    template: Option<v8::Global<v8::ObjectTemplate>>,
    by_hash: FxHashMap<NonZeroI32, Vec<v8::Weak<v8::Object>>>,
    sweep_at: usize,
}

thread_local! {
    static HANDLES: RefCell<Handles> = RefCell::default();
}

pub struct Record<'s>(pub v8::Local<'s, v8::Module>);

impl<'s> FromJs<'s, '_> for Record<'s> {
    type Storage = ();

    fn from_js(scope: &mut Scope<'s, '_>, value: Value<'s>, _: &mut ()) -> Result<Self> {
        let field = Object::from_js(scope, value, &mut ())?.get_internal_field(scope, RECORD_FIELD);
        field.and_then(|field| field.try_cast().ok()).map(Self).ok_or_else(|| Error::wrong_type("a module"))
    }
}

/// An object that keeps what is not a JavaScript value in its first internal field.
pub fn holder_of<'s>(scope: &mut Scope<'s, '_>, data: v8::Local<v8::Data>) -> Result<Object<'s>> {
    let template = HANDLES.with_borrow_mut(|handles| {
        let template = handles.template.get_or_insert_with(|| {
            scope.set_host_initialize_import_meta_object_callback(fill_import_meta);
            let template = v8::ObjectTemplate::new(scope);
            template.set_internal_field_count(2);
            v8::Global::new(scope, template)
        });
        v8::Local::new(scope, &*template)
    });
    let holder = template.new_instance(scope).ok_or(Error::Thrown)?;
    holder.set_internal_field(RECORD_FIELD, data);
    Ok(holder)
}

fn make_handle<'s>(scope: &mut Scope<'s, '_>, record: v8::Local<v8::Module>, owner: Object) -> Result<Object<'s>> {
    let handle = holder_of(scope, record.into())?;
    handle.set_internal_field(OWNER_FIELD, owner.into());
    HANDLES.with_borrow_mut(|handles| {
        if handles.by_hash.len() > handles.sweep_at {
            handles.by_hash.retain(|_, bucket| bucket.iter().any(|weak| !weak.is_empty()));
            handles.sweep_at = handles.by_hash.len() * 2;
        }
        handles.by_hash.entry(record.get_identity_hash()).or_default().push(v8::Weak::new(scope, handle));
        Ok(handle)
    })
}

fn ask_owner<'s>(
    scope: &mut Scope<'s, '_>,
    record: v8::Local<v8::Module>,
    method: &str,
    arguments: impl Arguments<'s>,
) -> Option<Value<'s>> {
    let owner: Object = HANDLES.with_borrow(|handles| {
        let mut alive = handles.by_hash.get(&record.get_identity_hash())?.iter().filter_map(|it| it.to_local(scope));
        let handle =
            alive.find(|it| it.get_internal_field(scope, RECORD_FIELD).is_some_and(|field| record == field))?;
        handle.get_internal_field(scope, OWNER_FIELD)?.try_cast().ok()
    })?;
    let (method, arguments) = (method.into_js(scope).ok()?, arguments.into_values(scope).ok()?);
    owner.get(scope, method)?.try_cast::<v8::Function>().ok()?.call(scope, owner.into(), arguments.as_ref())
}

/// Runs `body` in the context whose global object this is, or else in the current one.
pub fn within<'s, T>(
    scope: &mut Scope<'s, '_>,
    global: Option<Object>,
    body: impl FnOnce(&mut Scope<'s, '_>) -> T,
) -> T {
    match global.and_then(|global| global.get_creation_context(scope)) {
        Some(context) => body(&mut v8::ContextScope::new(scope, context)),
        None => body(scope),
    }
}

#[binding]
pub fn compile_module<'s>(
    scope: &mut Scope<'s, '_>,
    owner: Object<'s>,
    text: v8::Local<'s, v8::String>,
    url: v8::Local<'s, v8::String>,
    line: Option<i32>,
    column: Option<i32>,
    tag: Option<v8::Local<'s, v8::Symbol>>,
    global: Option<Object<'s>>,
    cache: Option<Vec<u8>>,
) -> Result<Object<'s>> {
    let origin = origin(scope, url, (line.unwrap_or(0), column.unwrap_or(0)), true, tag);
    // Only `node:vm` gives a tag, and it has its own way to cache code.
    if tag.is_none() {
        let record = code_cache::compile(
            scope,
            "module",
            (url, text),
            &origin,
            |scope, source, options| compile_module2(scope, source, options, NoCacheReason::NoReason),
            |scope, record| Compiled::Module(v8::Global::new(scope, record.get_unbound_module_script(scope))),
        )?;
        return make_handle(scope, record, owner);
    }
    let (mut source, options) = match &cache {
        Some(cache) => (
            Source::new_with_cached_data(text, Some(&origin), CachedData::new(cache)),
            CompileOptions::ConsumeCodeCache,
        ),
        None => (Source::new(text, Some(&origin)), CompileOptions::NoCompileOptions),
    };
    let record = within(scope, global, |scope| {
        source_line::on_failure(scope, |scope| compile_module2(scope, &mut source, options, NoCacheReason::NoReason))
    })?;
    if source.get_cached_data().is_some_and(CachedData::rejected) {
        return Err(Error::new(
            ErrorClass::Error,
            "ERR_VM_MODULE_CACHED_DATA_REJECTED",
            "cachedData buffer was rejected",
        ));
    }
    make_handle(scope, record, owner)
}

/// `names` must be distinct.
#[binding]
pub fn create_synthetic_module<'s>(
    scope: &mut Scope<'s, '_>,
    owner: Object<'s>,
    url: v8::Local<'s, v8::String>,
    names: Vec<Value<'s>>,
) -> Result<Object<'s>> {
    let names = names.into_iter().map(|name| FromJs::from_js(scope, name, &mut ())).collect::<Result<Vec<_>>>()?;
    let record = v8::Module::create_synthetic_module(scope, url, &names, fill_exports);
    make_handle(scope, record, owner)
}

#[binding]
pub fn set_export<'s>(
    scope: &mut Scope<'s, '_>,
    record: Record<'s>,
    name: v8::Local<'s, v8::String>,
    value: Value<'s>,
) -> Result {
    if !record.0.is_synthetic_module() {
        return Err(Error::wrong_type("a synthetic module"));
    }
    record.0.set_synthetic_module_export(scope, name, value).map(drop).ok_or(Error::Thrown)
}

#[binding]
pub fn requests_of<'s>(
    scope: &mut Scope<'s, '_>,
    record: Record<'s>,
) -> Vec<(v8::Local<'s, v8::String>, Vec<Value<'s>>, bool)> {
    let requests = record.0.get_module_requests();
    (0..requests.length())
        .filter_map(|index| requests.get(scope, index)?.try_cast::<v8::ModuleRequest>().ok())
        .map(|request| {
            let is_source = matches!(request.get_phase(), v8::ModuleImportPhase::kSource);
            (request.get_specifier(), attribute_list(scope, request.get_import_attributes(), 3), is_source)
        })
        .collect()
}

#[binding]
pub fn instantiate<'s>(scope: &mut Scope<'s, '_>, record: Record<'s>, global: Option<Object<'s>>) -> Result {
    if record.0.get_status() != v8::ModuleStatus::Uninstantiated {
        return Ok(());
    }
    within(scope, global, |scope| {
        source_line::on_failure(scope, |scope| record.0.instantiate_module2(scope, find_record, find_source)).map(drop)
    })
}

/// V8 aborts if it is asked about a record that is not yet linked.
fn linked(record: Record) -> Result<v8::Local<v8::Module>> {
    match record.0.get_status() {
        v8::ModuleStatus::Uninstantiated | v8::ModuleStatus::Instantiating => {
            Err(Error::new(ErrorClass::Error, "ERR_MODULE_NOT_INSTANTIATED", "Module is not instantiated"))
        }
        _ => Ok(record.0),
    }
}

#[binding]
pub fn evaluate<'s>(scope: &mut Scope<'s, '_>, record: Record<'s>) -> Result<Value<'s>> {
    let record = linked(record)?;
    if record.get_status() == v8::ModuleStatus::Evaluating {
        return Err(Error::new(ErrorClass::Error, "ERR_VM_MODULE_STATUS", "Module status must not be evaluating"));
    }
    record.evaluate(scope).ok_or(Error::Thrown)
}

/// Throws the reason of a rejected promise, as if at the place where it was first thrown.
#[binding]
pub fn settle_now(scope: &mut Scope, promise: v8::Local<v8::Promise>) -> Result {
    if promise.state() != v8::PromiseState::Rejected {
        return Ok(());
    }
    let ignore = v8::Function::new(scope, |_: &mut Scope, _: v8::FunctionCallbackArguments, _: v8::ReturnValue| {});
    promise.catch(scope, ignore.ok_or(Error::Thrown)?);
    let reason = promise.result(scope);
    scope.throw_exception(reason);
    Err(Error::Thrown)
}

#[binding]
pub fn status_of(record: Record) -> i32 {
    record.0.get_status() as i32
}

#[binding]
pub fn namespace_of<'s>(record: Record<'s>) -> Result<Value<'s>> {
    Ok(linked(record)?.get_module_namespace())
}

#[binding]
pub fn exception_of<'s>(record: Record<'s>) -> Option<Value<'s>> {
    (record.0.get_status() == v8::ModuleStatus::Errored).then(|| record.0.get_exception())
}

#[binding]
pub fn is_graph_async(record: Record) -> Result<bool> {
    Ok(linked(record)?.is_graph_async())
}

unsafe extern "C" {
    /// `v8::Module::HasTopLevelAwait() const`, which the crate does not wrap.
    #[link_name = "_ZNK2v86Module16HasTopLevelAwaitEv"]
    safe fn module_has_top_level_await(record: &v8::Module) -> bool;
}

#[binding]
pub fn has_top_level_await(record: Record) -> bool {
    module_has_top_level_await(&record.0)
}

/// The source line of each top-level `await` that the graph still waits on.
#[binding]
pub fn stalled_awaits<'s>(scope: &mut Scope<'s, '_>, record: Record<'s>) -> Vec<String> {
    if !record.0.is_source_text_module() {
        return Vec::new();
    }
    let stalled = record.0.get_stalled_top_level_await_message(scope);
    stalled.into_iter().filter_map(|(_, message)| source_line::describe(scope, message)).collect()
}

fn find_record<'s>(
    context: v8::Local<'s, v8::Context>,
    specifier: v8::Local<'s, v8::String>,
    attributes: v8::Local<'s, v8::FixedArray>,
    importer: v8::Local<'s, v8::Module>,
) -> Option<v8::Local<'s, v8::Module>> {
    v8::callback_scope!(unsafe scope, context);
    let attributes = attribute_list(scope, attributes, 3);
    let handle = ask_owner(scope, importer, "dependency", (specifier, attributes, false))?;
    Record::from_js(scope, handle, &mut ()).map_err(|error| error.throw(scope)).ok().map(|record| record.0)
}

fn find_source<'s>(
    context: v8::Local<'s, v8::Context>,
    specifier: v8::Local<'s, v8::String>,
    attributes: v8::Local<'s, v8::FixedArray>,
    importer: v8::Local<'s, v8::Module>,
) -> Option<Object<'s>> {
    v8::callback_scope!(unsafe scope, context);
    let attributes = attribute_list(scope, attributes, 3);
    let source = ask_owner(scope, importer, "dependency", (specifier, attributes, true))?;
    Object::from_js(scope, source, &mut ()).map_err(|error| error.throw(scope)).ok()
}

fn fill_exports<'s>(context: v8::Local<'s, v8::Context>, record: v8::Local<'s, v8::Module>) -> Option<Value<'s>> {
    v8::callback_scope!(unsafe scope, context);
    ask_owner(scope, record, "fillExports", ())?;
    let resolver = v8::PromiseResolver::new(scope)?;
    resolver.resolve(scope, v8::undefined(scope).into())?;
    Some(resolver.get_promise(scope).into())
}

extern "C" fn fill_import_meta(context: v8::Local<v8::Context>, record: v8::Local<v8::Module>, meta: Object) {
    v8::callback_scope!(unsafe scope, context);
    let meta = v8::Local::new(scope, meta);
    ask_owner(scope, record, "fillMeta", (meta,));
}
