//! The two native functions that the library starts with: compile a module, and install a subsystem.

use std::borrow::Cow;

use v8::script_compiler::{CachedData, CompileOptions, NoCacheReason, Source, compile_function};

use crate::platform::setup;
use crate::{Error, ErrorClass, FromJs, IntoJs, Result, Scope, binding, call, door};

const LOADER: &str = "internal/bootstrap/loader";

/// The core library's modules, each the body of a function that takes `__import` and `__defer`.
pub trait Library: Sync {
    /// `id` is the module's path in `lib/`, without its extension.
    fn source(&self, id: &str) -> Result<Cow<'static, str>, String>;

    fn code_cache(&self, _id: &str) -> Option<&'static [u8]> {
        None
    }

    fn snapshot(&self) -> Option<&'static [u8]> {
        None
    }
}

/// The snapshot refers to these by position.
pub(crate) fn external_references() -> Cow<'static, [v8::ExternalReference]> {
    let functions = [compile::BINDING.slow, install::BINDING.slow].map(|function| v8::ExternalReference { function });
    functions.into_iter().chain([v8::ExternalReference { pointer: std::ptr::null_mut() }]).collect()
}

/// Evaluates the modules that belong in the snapshot, and returns the function that starts a program.
pub(crate) fn bootstrap<'s>(scope: &mut Scope<'s, '_>) -> Result<v8::Local<'s, v8::Function>> {
    let loader = compile(scope, LOADER)?;
    let exports = call(scope, loader, ())?.cast::<v8::Object>();
    let key = "bootstrap".into_js(scope)?;
    let bootstrap = exports.get(scope, key).ok_or(Error::Thrown)?.cast();
    let [compile, install] = [compile::BINDING, install::BINDING].map(|it| v8::Function::new_raw(scope, it.slow));
    let extras = scope.get_current_context().get_extras_binding_object(scope);
    let start = call(scope, bootstrap, (compile, install, extras))?;
    FromJs::from_js(scope, start, &mut ())
}

#[binding]
fn compile<'s>(scope: &mut Scope<'s, '_>, id: &str) -> Result<v8::Local<'s, v8::Function>> {
    // A function that is in the snapshot uncompiled would be parsed again at every start.
    let is_for_snapshot = door::CONTEXT.get().is_none();
    compile_module(
        scope,
        id,
        if is_for_snapshot { CompileOptions::EagerCompile } else { CompileOptions::NoCompileOptions },
    )
}

pub(crate) fn compile_module<'s>(
    scope: &mut Scope<'s, '_>,
    id: &str,
    uncached: CompileOptions,
) -> Result<v8::Local<'s, v8::Function>> {
    let library = setup().library;
    let text = match library.source(id).map_err(|cause| Error::plain(ErrorClass::Error, cause))? {
        Cow::Borrowed(text) if text.is_ascii() => v8::String::new_external_onebyte_static(scope, text.as_bytes()),
        text => v8::String::new(scope, &text),
    };
    let text = text.ok_or_else(Error::string_too_long)?;
    // Packages tell the runtime's frames from their own by these prefixes.
    let name = match id.strip_prefix("node/") {
        Some(public) => format!("node:{public}"),
        None => format!("node:internal/{}", id.trim_start_matches("internal/")),
    };
    let name = name.into_js(scope)?;
    let origin = v8::ScriptOrigin::new(scope, name, 0, 0, false, -1, None, false, false, false, None);
    let (mut source, options) = match library.code_cache(id) {
        Some(cache) => (
            Source::new_with_cached_data(text, Some(&origin), CachedData::new(cache)),
            CompileOptions::ConsumeCodeCache,
        ),
        None => (Source::new(text, Some(&origin)), uncached),
    };
    let parameters = ["__import".into_js(scope)?.cast(), "__defer".into_js(scope)?.cast()];
    compile_function(scope, &mut source, &parameters, &[], options, NoCacheReason::NoReason).ok_or(Error::Thrown)
}

#[binding]
fn install<'s>(scope: &mut Scope<'s, '_>, name: &str) -> Result<v8::Local<'s, v8::Object>> {
    let subsystem = [door::TASKS].iter().chain(setup().subsystems).find(|it| it.name == name).copied();
    subsystem.ok_or_else(|| Error::plain(ErrorClass::Error, format!("No such binding: {name}")))?.instantiate(scope)
}
