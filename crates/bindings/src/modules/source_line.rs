//! Puts the line at fault at the top of an error's stack, where no stack frame points to it.

use rondo_engine::{Error, ErrorClass, IntoJs, Result, Scope, Value, v8};

/// A minified bundle is one line; more of it than this helps nobody.
const LONGEST_UNDERLINE: usize = 1020;

fn mark<'s>(scope: &mut Scope<'s, '_>) -> v8::Local<'s, v8::Private> {
    v8::Private::for_api(scope, v8::String::new(scope, "rondo:showsSourceLine"))
}

fn shows_source_line(scope: &mut Scope, error: Value) -> bool {
    let mark = mark(scope);
    error.try_cast::<v8::Object>().is_ok_and(|error| error.has_private(scope, mark) == Some(true))
}

fn mark_source_line(scope: &mut Scope, error: v8::Local<v8::Object>) -> bool {
    let mark = mark(scope);
    error.set_private(scope, mark, v8::Boolean::new(scope, true).into()) == Some(true)
}

/// `file:line`, the line's text, and carets below the fault.
pub fn describe(scope: &mut Scope, message: v8::Local<v8::Message>) -> Option<String> {
    let file = message.get_script_resource_name(scope).filter(|name| name.is_string())?.to_rust_string_lossy(scope);
    let text = message.get_source_line(scope)?.to_rust_string_lossy(scope);
    // On the first line, columns include the script's own offset, and positions do not.
    let start = message.get_start_column().min(message.get_start_position() as usize);
    let end = start + message.get_end_column().saturating_sub(message.get_start_column());
    let mut described = format!("{file}:{}\n{text}\n", message.get_line_number(scope)? as i32);
    if start <= end && end <= text.encode_utf16().count() {
        let indent = text.encode_utf16().take(start).map(|unit| if unit == u16::from(b'\t') { '\t' } else { ' ' });
        described.extend(indent.chain(std::iter::repeat_n('^', end - start)).take(LONGEST_UNDERLINE));
        described.push('\n');
    }
    Some(described)
}

/// Runs `body`, and shows the source line in what it throws.
pub fn on_failure<'s, T>(scope: &mut Scope<'s, '_>, body: impl FnOnce(&mut Scope<'s, '_>) -> Option<T>) -> Result<T> {
    v8::tc_scope!(scope, scope);
    if let Some(outcome) = body(scope) {
        return Ok(outcome);
    }
    if !scope.has_caught() {
        // The one failure for which V8 throws nothing.
        return Err(Error::plain(ErrorClass::SyntaxError, "A parameter of the function is not an identifier"));
    }
    if !scope.has_terminated()
        && let (Some(error), Some(message)) = (scope.exception(), scope.message())
    {
        v8::tc_scope!(scope, scope);
        prepend(scope, error, message);
    }
    if !scope.has_terminated() {
        scope.rethrow();
    }
    Err(Error::Thrown)
}

fn prepend(scope: &mut Scope, error: Value, message: v8::Local<v8::Message>) -> Option<bool> {
    let object = error.try_cast::<v8::Object>().ok().filter(|_| !shows_source_line(scope, error))?;
    let key = "stack".into_js(scope).ok()?;
    let stack = object.get(scope, key).filter(|stack| stack.is_string())?.to_rust_string_lossy(scope);
    let stack = format!("{}\n{stack}", describe(scope, message)?).into_js(scope).ok()?;
    object.set(scope, key, stack)?;
    Some(mark_source_line(scope, object))
}
