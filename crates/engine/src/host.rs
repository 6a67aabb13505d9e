//! The native functions that the library starts with. Two compile a module and install a subsystem.

use std::borrow::Cow;
use std::ffi::c_void;
use std::sync::LazyLock;

use v8::script_compiler::{CachedData, CompileOptions, NoCacheReason, Source, compile_function};

use crate::layout::Tagged;
use crate::platform::setup;
use crate::{Binding, Error, ErrorClass, FromJs, IntoJs, Result, Scope, binding, call, door, lazy};

const LOADER: &str = "internal/bootstrap/loader";
/// They replace functions of V8's own.
const BUILT_INS: [&str; 3] = ["internal/formats/methods", "internal/json/parse", "internal/json/stringify"];
/// The loader's `bootstrap` is given these.
const NATIVES: [Binding; 4] =
    [compile::BINDING, install::BINDING, lazy::define_lazy::BINDING, lazy::is_computed::BINDING];

/// The core library's modules, each the body of a function that takes `__import` and `__defer`.
pub trait Library: Sync {
    /// `id` is the module's path in `lib/`, without its extension.
    fn source(&self, id: &str) -> Result<Cow<'static, str>, String>;

    /// Every source that [`source`](Self::source) lends, in the same order at each start, and in ASCII.
    /// The snapshot points to these instead of holding copies.
    fn lent_sources(&self) -> Vec<&'static str> {
        Vec::new()
    }

    fn code_cache(&self, _id: &str) -> Option<&'static [u8]> {
        None
    }

    fn snapshot(&self) -> Option<&'static [u8]> {
        None
    }
}

static LENT_SOURCES: LazyLock<&[v8::OneByteConst]> = LazyLock::new(|| {
    // SAFETY: the library promises ASCII; a check would read every page of it.
    let resource = |text: &'static str| unsafe { v8::String::create_external_onebyte_const_unchecked(text.as_bytes()) };
    setup().library.lent_sources().into_iter().map(resource).collect::<Vec<_>>().leak()
});

/// The snapshot refers to these by position.
pub(crate) fn external_references() -> Cow<'static, [v8::ExternalReference]> {
    let callbacks = NATIVES.iter().map(|it| it.slow as *const c_void).chain([lazy::getter() as *const c_void]);
    let sources = LENT_SOURCES.iter().map(|it| std::ptr::from_ref(it).cast());
    let pointers = callbacks.chain(sources).chain([std::ptr::null()]);
    let pointers = pointers.map(|it| v8::ExternalReference { pointer: it.cast_mut() });
    crate::sandbox::external_references().chain(pointers).collect()
}

/// Evaluates the modules that belong in the snapshot, and returns the function that starts a program.
pub(crate) fn bootstrap<'s>(scope: &mut Scope<'s, '_>) -> Result<v8::Local<'s, v8::Function>> {
    give_debug_id(scope);
    let loader = compile(scope, LOADER)?;
    let exports = call(scope, loader, ())?.cast::<v8::Object>();
    let key = "bootstrap".into_js(scope)?;
    let bootstrap = exports.get(scope, key).ok_or(Error::Thrown)?.cast();
    let [compile, install, define_lazy, is_computed] = NATIVES.map(|it| v8::Function::new_raw(scope, it.slow));
    let extras = scope.get_current_context().get_extras_binding_object(scope);
    let start = call(scope, bootstrap, (compile, install, extras, define_lazy, is_computed))?;
    FromJs::from_js(scope, start, &mut ())
}

/// V8 shows a debugger only the scripts that were compiled in a context with an id, and only an inspector
/// gives one. The id outlives this inspector, also in the snapshot, and the next gives the same again.
fn give_debug_id(scope: &mut Scope) {
    use v8::inspector::{StringView, V8Inspector, V8InspectorClient, V8InspectorClientImpl};
    struct Silent;
    impl V8InspectorClientImpl for Silent {}

    let context = scope.get_current_context();
    // The inspector would add native functions to V8's console, which no snapshot can hold.
    v8::String::new(scope, "console").and_then(|name| context.global(scope).delete(scope, name.into()));
    let inspector = V8Inspector::create(scope, V8InspectorClient::new(Box::new(Silent)));
    inspector.context_created(context, 1, StringView::empty(), StringView::empty());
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
    let text = library.source(id).map_err(|cause| Error::plain(ErrorClass::Error, cause))?;
    let text = match LENT_SOURCES.iter().find(|lent| std::ptr::eq(lent.as_str(), &*text)) {
        Some(lent) => v8::String::new_from_onebyte_const(scope, lent),
        None => v8::String::new(scope, &text),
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
    let module = compile_function(scope, &mut source, &parameters, &[], options, NoCacheReason::NoReason);
    module.filter(|_| BUILT_INS.contains(&id)).into_iter().for_each(pass_for_native);
    module.ok_or(Error::Thrown)
}

/// Gives a function's script the type that V8 gives to extensions, whose functions show no source and no frames.
fn pass_for_native(function: v8::Local<v8::Function>) {
    const FUNCTION_SHARED: usize = 32;
    const SHARED_SCRIPT: usize = 40;
    const SCRIPT_TYPE: usize = 48;
    const SCRIPT_ID: usize = 64;
    const EXTENSION: usize = 1 << 32;
    let id = function.script_id();
    // SAFETY: the fields are those of V8's `.tq` files, and a small integer needs no write barrier.
    unsafe {
        let script = Tagged::of(function.into()).field::<Tagged>(FUNCTION_SHARED).field::<Tagged>(SHARED_SCRIPT);
        assert_eq!(script.field::<Tagged>(SCRIPT_ID).small_integer(), Some(id), "V8's scripts have this layout");
        script.place::<usize>(SCRIPT_TYPE).cast_mut().write(EXTENSION);
    }
}

#[binding]
fn install<'s>(scope: &mut Scope<'s, '_>, name: &str) -> Result<v8::Local<'s, v8::Object>> {
    let subsystem = [door::TASKS].iter().chain(setup().subsystems).find(|it| it.name == name).copied();
    subsystem.ok_or_else(|| Error::plain(ErrorClass::Error, format!("No such binding: {name}")))?.instantiate(scope)
}
