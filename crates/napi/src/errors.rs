//! Errors, the pending exception and the status of the last call.

use std::ffi::CStr;

use rondo_engine::{Scope, Value, v8};

use crate::abi::{Handle, Items, Out, Outcome, Require, Status, UNTIL_NUL, expect};
use crate::env::{Env, LastError};
use crate::strings::utf8;

/// By status, from the first failure on.
const MESSAGES: [&CStr; 23] = [
    c"Invalid argument",
    c"An object was expected",
    c"A string was expected",
    c"A string or symbol was expected",
    c"A function was expected",
    c"A number was expected",
    c"A boolean was expected",
    c"An array was expected",
    c"Unknown failure",
    c"An exception is pending",
    c"The async work item was cancelled",
    c"napi_escape_handle already called on scope",
    c"Invalid handle scope usage",
    c"Invalid callback scope usage",
    c"Thread-safe function queue is full",
    c"Thread-safe function handle is closing",
    c"A bigint was expected",
    c"A date was expected",
    c"An arraybuffer was expected",
    c"A detachable arraybuffer was expected",
    c"Main thread would deadlock",
    c"External buffers are not allowed",
    c"Cannot run JavaScript",
];

type Class = for<'s> fn(&Scope<'s, '_>, v8::Local<v8::String>) -> Value<'s>;

fn make<'s>(scope: &mut Scope<'s, '_>, class: Class, code: Handle<'s>, message: Handle<'s>) -> Outcome<Value<'s>> {
    let error = class(scope, expect(message, Status::StringExpected)?);
    if code.is_some() {
        let code = expect::<v8::String>(code, Status::StringExpected)?;
        let key = v8::String::new(scope, "code").made()?;
        error.cast::<v8::Object>().create_data_property(scope, key.into(), code.into()).made()?;
    }
    Ok(error)
}

fn throw(env: &Env, scope: &mut Scope, class: Class, code: Items<u8>, message: Items<u8>) -> Outcome {
    let code = if code.is_null() { None } else { Some(utf8(scope, code, UNTIL_NUL)?.into()) };
    let message = utf8(scope, message, UNTIL_NUL)?;
    let error = make(scope, class, code, Some(message.into()))?;
    env.exception.replace(Some(v8::Global::new(scope, error)));
    Ok(())
}

macro_rules! error_classes {
    ($($class:ident: $create:ident, $throw:ident;)*) => {$(api! {
        plain fn $create(_, scope, code: Handle<'s>, message: Handle<'s>, result: Out<Handle<'s>>) {
            result.give(make(scope, |scope, text| v8::Exception::$class(scope, text), code, message)?)
        }

        js fn $throw(env, scope, code: Items<u8>, message: Items<u8>) {
            throw(env, scope, |scope, text| v8::Exception::$class(scope, text), code, message)
        }
    })*};
}

error_classes! {
    error: napi_create_error, napi_throw_error;
    type_error: napi_create_type_error, napi_throw_type_error;
    range_error: napi_create_range_error, napi_throw_range_error;
    syntax_error: node_api_create_syntax_error, node_api_throw_syntax_error;
}

api! {
    js fn napi_throw(env, scope, error: Handle<'s>) {
        env.exception.replace(Some(v8::Global::new(scope, error.given()?)));
        Ok(())
    }

    plain fn napi_is_exception_pending(env, _, result: Out<bool>) {
        result.set(env.exception.borrow().is_some())
    }

    plain fn napi_get_and_clear_last_exception(env, scope, result: Out<Handle<'s>>) {
        result.give(env.exception.take().map_or(v8::undefined(scope).into(), |error| v8::Local::new(scope, error)))
    }

    js fn napi_fatal_exception(_, scope, error: Handle<'s>) {
        crate::addon::UNCAUGHT.call(scope, (error.given()?,)).map(drop).ok().made()
    }
}

exported! {
    fn napi_get_last_error_info(env: Option<&Env>, result: Out<*const LastError>) -> Status {
        let Some(Env { last_error, .. }) = env else { return Status::InvalidArg };
        let text = (last_error.get().status as usize).checked_sub(1).and_then(|index| MESSAGES.get(index));
        last_error.set(LastError { message: text.map_or(std::ptr::null(), |text| text.as_ptr()), ..last_error.get() });
        result.set(last_error.as_ptr()).err().unwrap_or(Status::Success)
    }

    fn napi_fatal_error(place: Items<u8>, place_length: usize, message: Items<u8>, message_length: usize) -> ! {
        let show = |text: Items<u8>, length| String::from_utf8_lossy(text.text(length).unwrap_or_default()).into_owned();
        eprintln!("FATAL ERROR: {} {}", show(place, place_length), show(message, message_length));
        std::process::abort()
    }
}
