//! CommonJS sources as functions.

use rondo_engine::v8::script_compiler::{NoCacheReason, compile_function};
use rondo_engine::{Error, Result, Scope, Value, binding, v8};

use super::code_cache::{self, Compiled};
use super::dynamic_import::origin;
use super::source_line;

const PARAMETERS: [&str; 5] = ["exports", "require", "module", "__filename", "__dirname"];

#[binding]
pub fn compile_commonjs<'s>(
    scope: &mut Scope<'s, '_>,
    text: v8::Local<'s, v8::String>,
    filename: v8::Local<'s, v8::String>,
) -> Result<v8::Local<'s, v8::Function>> {
    let name = |name: &&str| v8::String::new_from_one_byte(scope, name.as_bytes(), v8::NewStringType::Internalized);
    let parameters = PARAMETERS.iter().map(name).collect::<Option<Vec<_>>>().ok_or(Error::Thrown)?;
    let origin = origin(scope, filename, (0, 0), false, None);
    code_cache::compile(
        scope,
        "commonjs",
        (filename, text),
        &origin,
        |scope, source, options| compile_function(scope, source, &parameters, &[], options, NoCacheReason::NoReason),
        |scope, function| Compiled::Function(v8::Global::new(scope, function)),
    )
}

#[binding]
pub fn lex_exports(source: &str) -> (Vec<String>, Vec<String>) {
    rondo_loader::lexed_exports(source)
}

fn compile_script<'s>(
    scope: &mut Scope<'s, '_>,
    text: v8::Local<'s, v8::String>,
    filename: v8::Local<'s, v8::String>,
) -> Result<v8::Local<'s, v8::Script>> {
    let origin = origin(scope, filename, (0, 0), false, None);
    source_line::on_failure(scope, |scope| v8::Script::compile(scope, text, Some(&origin)))
}

#[binding]
pub fn check_script<'s>(
    scope: &mut Scope<'s, '_>,
    text: v8::Local<'s, v8::String>,
    filename: v8::Local<'s, v8::String>,
) -> Result {
    compile_script(scope, text, filename).map(drop)
}

#[binding]
pub fn run_script<'s>(
    scope: &mut Scope<'s, '_>,
    text: v8::Local<'s, v8::String>,
    filename: v8::Local<'s, v8::String>,
) -> Result<Value<'s>> {
    compile_script(scope, text, filename)?.run(scope).ok_or(Error::Thrown)
}
