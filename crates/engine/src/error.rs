//! What a binding throws.

use std::borrow::Cow;
use std::io;

use v8::fast_api::FastApiCallbackOptions;

use crate::door::SYSTEM_ERROR;
use crate::{IntoJs, Scope, Value};

pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Can be made on any thread; it becomes a JavaScript error only when thrown or converted.
///
/// It is one pointer, so that a binding's `Result` is two words.
#[derive(Debug)]
pub enum Error {
    /// An exception is already on its way, as after any V8 call that gave `None`.
    Thrown,
    Described(Box<Description>),
}

#[derive(Debug)]
pub enum Description {
    Message(Message),
    System(SystemError),
}

#[derive(Debug)]
pub struct Message {
    class: ErrorClass,
    code: Option<&'static str>,
    text: Cow<'static, str>,
}

#[derive(Clone, Copy, Debug)]
pub enum ErrorClass {
    Error,
    TypeError,
    RangeError,
    SyntaxError,
}

/// A failed system call, shown as `ENOENT: no such file or directory, open 'path'`.
#[derive(Debug)]
pub struct SystemError {
    /// Negative, as JavaScript sees it.
    pub errno: i32,
    pub syscall: &'static str,
    pub path: Option<String>,
    pub dest: Option<String>,
}

const EINVAL: i32 = 22;
const EIO: i32 = 5;

impl Error {
    pub fn new(class: ErrorClass, code: &'static str, message: impl Into<Cow<'static, str>>) -> Self {
        Self::Described(Box::new(Description::Message(Message { class, code: Some(code), text: message.into() })))
    }

    /// An error without a `code`.
    pub fn plain(class: ErrorClass, message: impl Into<Cow<'static, str>>) -> Self {
        Self::Described(Box::new(Description::Message(Message { class, code: None, text: message.into() })))
    }

    #[cold]
    pub fn wrong_type(expected: &str) -> Self {
        Self::new(ErrorClass::TypeError, "ERR_INVALID_ARG_TYPE", format!("The argument must be {expected}"))
    }

    pub fn out_of_range(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ErrorClass::RangeError, "ERR_OUT_OF_RANGE", message)
    }

    #[cold]
    pub fn string_too_long() -> Self {
        let message = format!("Cannot create a string longer than {:#x} characters", v8::String::MAX_LENGTH);
        Self::new(ErrorClass::Error, "ERR_STRING_TOO_LONG", message)
    }

    /// The negative number by which JavaScript knows an I/O error.
    pub fn errno(error: &io::Error) -> i32 {
        -error.raw_os_error().unwrap_or(if error.kind() == io::ErrorKind::InvalidInput { EINVAL } else { EIO })
    }

    pub fn system(error: impl Into<io::Error>, syscall: &'static str) -> Self {
        let system = SystemError { errno: Self::errno(&error.into()), syscall, path: None, dest: None };
        Self::Described(Box::new(Description::System(system)))
    }

    fn as_system(&mut self) -> Option<&mut SystemError> {
        let Self::Described(description) = self else { return None };
        if let Description::System(system) = &mut **description { Some(system) } else { None }
    }

    pub fn with_path(mut self, path: impl Into<String>) -> Self {
        if let Some(system) = self.as_system() {
            system.path = Some(path.into());
        }
        self
    }

    pub fn with_dest(mut self, dest: impl Into<String>) -> Self {
        if let Some(system) = self.as_system() {
            system.dest = Some(dest.into());
        }
        self
    }

    /// For an error that the loop reports, with no script on the stack to trace.
    pub fn into_js_from_loop<'s>(mut self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        let Some(error) = self.as_system() else { return self.into_js(scope) };
        SYSTEM_ERROR.call(scope, (error.errno, error.syscall, error.path.take(), error.dest.take(), true))
    }

    #[cold]
    pub fn throw(self, scope: &mut Scope) {
        if let Ok(exception) = self.into_js(scope) {
            scope.throw_exception(exception);
        }
    }
}

impl<'s> IntoJs<'s> for Error {
    fn into_js(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        let Self::Described(description) = self else { return Err(Self::Thrown) };
        match *description {
            Description::System(error) => {
                SYSTEM_ERROR.call(scope, (error.errno, error.syscall, error.path, error.dest))
            }
            Description::Message(Message { class, code, text }) => {
                let message = v8::String::new(scope, &text).unwrap_or_else(|| v8::String::empty(scope));
                let exception = match class {
                    ErrorClass::Error => v8::Exception::error(scope, message),
                    ErrorClass::TypeError => v8::Exception::type_error(scope, message),
                    ErrorClass::RangeError => v8::Exception::range_error(scope, message),
                    ErrorClass::SyntaxError => v8::Exception::syntax_error(scope, message),
                };
                if let (Some(code), Ok(object)) = (code, exception.try_cast::<v8::Object>()) {
                    let (key, code) = ("code".into_js(scope)?, code.into_js(scope)?);
                    object.create_data_property(scope, key.cast(), code);
                }
                Ok(exception)
            }
        }
    }
}

#[doc(hidden)]
#[cold]
pub fn throw_from_fast_call<'s>(options: &'s FastApiCallbackOptions<'s>, error: Error) {
    v8::callback_scope!(unsafe scope, options);
    error.throw(scope);
}
