//! Compiling and running code in any context.

#![allow(unsafe_code)]

use rondo_engine::v8::script_compiler::{self, CachedData, CompileOptions, NoCacheReason, Source};
use rondo_engine::{Error, FromJs, Result, Scope, Value, binding, v8};

use super::context::drain_own_queue;
use super::watchdog::guard;
use crate::modules::dynamic_import::origin;
use crate::modules::records::{self, Record, within};
use crate::modules::source_line;

type Object<'s> = v8::Local<'s, v8::Object>;
type Text<'s> = v8::Local<'s, v8::String>;

/// `[text, filename, line, column, tag, cachedData]`.
pub struct Code<'s> {
    text: Text<'s>,
    origin: v8::ScriptOrigin<'s>,
    cache: Option<Vec<u8>>,
}

impl<'s> FromJs<'s, '_> for Code<'s> {
    type Storage = ();

    fn from_js(scope: &mut Scope<'s, '_>, value: Value<'s>, _: &mut ()) -> Result<Self> {
        let [text, filename, line, column, tag, cache] = Vec::<Value>::from_js(scope, value, &mut ())?[..] else {
            return Err(Error::wrong_type("a description of code"));
        };
        let filename = Text::from_js(scope, filename, &mut ())?;
        let offset = (i32::from_js(scope, line, &mut ())?, i32::from_js(scope, column, &mut ())?);
        Ok(Self {
            text: Text::from_js(scope, text, &mut ())?,
            origin: origin(scope, filename, offset, false, tag.try_cast().ok()),
            cache: FromJs::from_js(scope, cache, &mut ())?,
        })
    }
}

impl<'s> Code<'s> {
    /// Also says whether V8 rejected the cached data, if there was any.
    fn compile<T>(
        &self,
        scope: &mut Scope<'s, '_>,
        compile: impl FnOnce(&mut Scope<'s, '_>, &mut Source, CompileOptions) -> Option<T>,
    ) -> Result<(T, Option<bool>)> {
        let (mut source, options) = match &self.cache {
            Some(cache) => (
                Source::new_with_cached_data(self.text, Some(&self.origin), CachedData::new(cache)),
                CompileOptions::ConsumeCodeCache,
            ),
            None => (Source::new(self.text, Some(&self.origin)), CompileOptions::NoCompileOptions),
        };
        let compiled = source_line::on_failure(scope, |scope| compile(scope, &mut source, options))?;
        Ok((compiled, source.get_cached_data().map(CachedData::rejected)))
    }
}

/// A compiled script is not a JavaScript value, so it travels in an object's internal field.
pub struct Script<'s>(v8::Local<'s, v8::UnboundScript>);

impl<'s> FromJs<'s, '_> for Script<'s> {
    type Storage = ();

    fn from_js(scope: &mut Scope<'s, '_>, value: Value<'s>, _: &mut ()) -> Result<Self> {
        let field = Object::from_js(scope, value, &mut ())?.get_internal_field(scope, 0);
        let field = field.ok_or_else(|| Error::wrong_type("a script"))?;
        // SAFETY: the library passes only the handles of `compile_script`, which no script can reach.
        Ok(Self(unsafe { std::mem::transmute::<v8::Local<v8::Data>, v8::Local<v8::UnboundScript>>(field) }))
    }
}

/// `[handle, isCacheRejected, sourceMapURL, sourceURL]`.
#[binding]
pub fn compile_script<'s>(
    scope: &mut Scope<'s, '_>,
    code: Code<'s>,
    global: Option<Object<'s>>,
) -> Result<(Object<'s>, Option<bool>, Value<'s>, Value<'s>)> {
    let (script, is_rejected) = within(scope, global, |scope| {
        code.compile(scope, |scope, source, options| {
            script_compiler::compile_unbound_script(scope, source, options, NoCacheReason::NoReason)
        })
    })?;
    // SAFETY: V8's `UnboundScript` is a `Data`, though the crate does not say so.
    let data = unsafe { std::mem::transmute::<v8::Local<v8::UnboundScript>, v8::Local<v8::Data>>(script) };
    Ok((
        records::holder_of(scope, data)?,
        is_rejected,
        script.get_source_mapping_url(scope),
        script.get_source_url(scope),
    ))
}

#[binding]
pub fn compile_function<'s>(
    scope: &mut Scope<'s, '_>,
    code: Code<'s>,
    global: Option<Object<'s>>,
    parameters: Vec<Value<'s>>,
    extensions: Vec<Value<'s>>,
) -> Result<(v8::Local<'s, v8::Function>, Option<bool>)> {
    let parameters = parameters.into_iter().map(|it| Text::from_js(scope, it, &mut ())).collect::<Result<Vec<_>>>()?;
    let extensions =
        extensions.into_iter().map(|it| Object::from_js(scope, it, &mut ())).collect::<Result<Vec<_>>>()?;
    within(scope, global, |scope| {
        code.compile(scope, |scope, source, options| {
            script_compiler::compile_function(scope, source, &parameters, &extensions, options, NoCacheReason::NoReason)
        })
    })
}

fn run_guarded<'s>(
    scope: &mut Scope<'s, '_>,
    global: Option<Object<'s>>,
    timeout: Option<u32>,
    breaks_on_sigint: bool,
    run: impl FnOnce(&mut Scope<'s, '_>) -> Result<Value<'s>>,
) -> Result<Value<'s>> {
    guard(scope, timeout, breaks_on_sigint, |scope| {
        within(scope, global, |scope| run(scope).inspect(|_| drain_own_queue(scope)))
    })
}

#[binding]
pub fn run_script<'s>(
    scope: &mut Scope<'s, '_>,
    script: Script<'s>,
    global: Option<Object<'s>>,
    timeout: Option<u32>,
    breaks_on_sigint: bool,
    shows_source_line: bool,
) -> Result<Value<'s>> {
    run_guarded(scope, global, timeout, breaks_on_sigint, |scope| {
        let script = script.0.bind_to_current_context(scope);
        match shows_source_line {
            true => source_line::on_failure(scope, |scope| script.run(scope)),
            false => script.run(scope).ok_or(Error::Thrown),
        }
    })
}

#[binding]
pub fn evaluate_module<'s>(
    scope: &mut Scope<'s, '_>,
    record: Record<'s>,
    global: Option<Object<'s>>,
    timeout: Option<u32>,
    breaks_on_sigint: bool,
) -> Result<Value<'s>> {
    let outer = scope.get_current_context();
    run_guarded(scope, global, timeout, breaks_on_sigint, |scope| {
        let promise = records::evaluate(scope, record)?.try_cast::<v8::Promise>().map_err(|_| Error::Thrown)?;
        drain_own_queue(scope);
        if scope.is_execution_terminating() {
            return Err(Error::Thrown);
        }
        if std::ptr::eq(outer.get_microtask_queue(), scope.get_current_context().get_microtask_queue()) {
            return Ok(promise.into());
        }
        // Awaiting the inner promise would queue a job that nothing runs, so an outer one stands in.
        let scope = &mut v8::ContextScope::new(scope, outer);
        let resolver = v8::PromiseResolver::new(scope).ok_or(Error::Thrown)?;
        resolver.resolve(scope, promise.into()).ok_or(Error::Thrown)?;
        Ok(resolver.get_promise(scope).into())
    })
}

#[binding]
pub fn script_cache(script: Script) -> Option<Vec<u8>> {
    script.0.create_code_cache().map(|cache| cache.to_vec())
}

#[binding]
pub fn function_cache(function: v8::Local<v8::Function>) -> Option<Vec<u8>> {
    function.create_code_cache().map(|cache| cache.to_vec())
}

#[binding]
pub fn module_cache<'s>(scope: &mut Scope<'s, '_>, record: Record<'s>) -> Option<Vec<u8>> {
    let script = record.0.is_source_text_module().then(|| record.0.get_unbound_module_script(scope))?;
    script.create_code_cache().map(|cache| cache.to_vec())
}
