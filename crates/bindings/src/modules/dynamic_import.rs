//! `import()`. Code that `node:vm` compiles carries a symbol that tells the library whom to ask;
//! all other code is known by its file name.

use rondo_engine::{Error, Hook, Result, Scope, Value, binding, v8};

static IMPORT: Hook = Hook::new();

pub fn origin<'s>(
    scope: &Scope<'s, '_>,
    name: v8::Local<'s, v8::String>,
    (line, column): (i32, i32),
    is_module: bool,
    tag: Option<v8::Local<v8::Symbol>>,
) -> v8::ScriptOrigin<'s> {
    let options = tag.map(|tag| {
        let options = v8::PrimitiveArray::new(scope, 1);
        options.set(scope, 0, tag.into());
        options.into()
    });
    v8::ScriptOrigin::new(scope, name.into(), line, column, true, -1, None, false, false, is_module, options)
}

/// Keys and values in turn. V8 follows each pair of a static import with its position: `stride` is 3.
pub fn attribute_list<'s>(
    scope: &Scope<'s, '_>,
    attributes: v8::Local<v8::FixedArray>,
    stride: usize,
) -> Vec<Value<'s>> {
    let indices = (0..attributes.length()).filter(|index| index % stride < 2);
    indices.filter_map(|index| attributes.get(scope, index)?.try_cast().ok()).collect()
}

#[binding]
pub fn on_dynamic_import(scope: &mut Scope, import: v8::Local<v8::Function>) {
    IMPORT.set(scope, import);
    scope.set_host_import_module_with_phase_dynamically_callback(import_in_phase);
    scope.set_host_import_module_dynamically_callback(import_for_evaluation);
}

fn import_for_evaluation<'s>(
    scope: &mut Scope<'s, '_>,
    options: v8::Local<'s, v8::Data>,
    referrer: Value<'s>,
    specifier: v8::Local<'s, v8::String>,
    attributes: v8::Local<'s, v8::FixedArray>,
) -> Option<v8::Local<'s, v8::Promise>> {
    import_in_phase(scope, options, referrer, specifier, v8::ModuleImportPhase::kEvaluation, attributes)
}

fn import_in_phase<'s>(
    scope: &mut Scope<'s, '_>,
    options: v8::Local<'s, v8::Data>,
    referrer: Value<'s>,
    specifier: v8::Local<'s, v8::String>,
    phase: v8::ModuleImportPhase,
    attributes: v8::Local<'s, v8::FixedArray>,
) -> Option<v8::Local<'s, v8::Promise>> {
    let tag =
        options.try_cast::<v8::FixedArray>().ok().and_then(|list| list.get(scope, 0)?.try_cast::<v8::Value>().ok());
    let global = scope.get_current_context().global(scope);
    let is_source = matches!(phase, v8::ModuleImportPhase::kSource);
    let arguments = (specifier, attribute_list(scope, attributes, 2), is_source, referrer, tag, global);
    let outcome: Result<_> = IMPORT.call(scope, arguments).and_then(|it| it.try_cast().map_err(|_| Error::Thrown));
    let promise: v8::Local<v8::Promise> = outcome.ok()?;
    // The promise must belong to the importer's context.
    if promise.get_creation_context(scope)? == scope.get_current_context() {
        return Some(promise);
    }
    let resolver = v8::PromiseResolver::new(scope)?;
    resolver.resolve(scope, promise.into())?;
    Some(resolver.get_promise(scope))
}
