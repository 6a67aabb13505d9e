//! OpenSSL's errors as Node shows them, and the running of work now or on the thread pool.

use std::ffi::c_ulong;

use openssl::error::ErrorStack;
use rondo_engine::{Callback, Error, ErrorClass, IntoJs, Result, Scope, Value, enter};

use super::ffi::errors;

pub type Outcome<T = ()> = Result<T, Failure>;

/// Can be made on any thread. As a JavaScript value it is the error, with `code`, `library` and `reason`.
pub enum Failure {
    /// Packed error codes; the first gives the message.
    OpenSsl(Vec<c_ulong>),
    Other(Error),
}

impl From<ErrorStack> for Failure {
    fn from(stack: ErrorStack) -> Self {
        Self::OpenSsl(stack.errors().iter().map(openssl::error::Error::code).collect())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

/// The parts of OpenSSL that Node names in a `code`, by their numbers in `err.h`.
const LIBRARIES: &[(i32, &str)] = &[
    (2, "SYS"),
    (3, "BN"),
    (4, "RSA"),
    (5, "DH"),
    (6, "EVP"),
    (7, "BUF"),
    (8, "OBJ"),
    (9, "PEM"),
    (10, "DSA"),
    (11, "X509"),
    (13, "ASN1"),
    (14, "CONF"),
    (15, "CRYPTO"),
    (16, "EC"),
    (32, "BIO"),
    (33, "PKCS7"),
    (34, "X509V3"),
    (35, "PKCS12"),
    (36, "RAND"),
    (39, "OCSP"),
    (40, "UI"),
    (44, "OSSL_STORE"),
    (48, "HMAC"),
    (52, "KDF"),
];

fn code_name(code: c_ulong, reason: &str) -> String {
    let reason = reason.to_ascii_uppercase().replace(' ', "_");
    let library = openssl_sys::ERR_GET_LIB(code);
    match LIBRARIES.iter().find(|(number, _)| *number == library) {
        Some((_, name)) => format!("ERR_OSSL_{name}_{reason}"),
        None if library == errors::LIBRARY_SSL => format!("ERR_SSL_{reason}"),
        None => format!("ERR_OSSL_{reason}"),
    }
}

impl Failure {
    /// Takes what this thread's error queue holds.
    pub fn queued() -> Self {
        ErrorStack::get().into()
    }

    pub fn coded(class: ErrorClass, code: &'static str, message: &'static str) -> Self {
        Error::new(class, code, message).into()
    }

    /// An error of OpenSSL's own that we can foresee, by the numbers of its library and reason.
    pub fn foreseen(library: i32, reason: i32) -> Self {
        Self::OpenSsl(vec![openssl_sys::ERR_PACK(library, 0, reason)])
    }

    /// For `map_err` in a binding.
    pub fn throw(self, scope: &mut Scope) -> Error {
        if let Ok(exception) = self.into_js(scope) {
            scope.throw_exception(exception);
        }
        Error::Thrown
    }
}

impl<'s> IntoJs<'s> for Failure {
    fn into_js(self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        let codes = match self {
            Self::Other(error) => return error.into_js(scope),
            Self::OpenSsl(codes) => codes,
        };
        let Some((&first, rest)) = codes.split_first() else {
            return Error::new(ErrorClass::Error, "ERR_CRYPTO_OPERATION_FAILED", "Operation failed").into_js(scope);
        };
        let exception = Error::plain(ErrorClass::Error, errors::describe(first)).into_js(scope)?;
        let reason = errors::reason(first);
        let stack = (!rest.is_empty()).then(|| rest.iter().rev().copied().map(errors::describe).collect::<Vec<_>>());
        let properties = [
            ("opensslErrorStack", stack.into_js(scope)?),
            ("library", errors::library(first).into_js(scope)?),
            ("reason", reason.into_js(scope)?),
            ("code", reason.map(|reason| code_name(first, reason)).into_js(scope)?),
        ];
        for (name, value) in properties.into_iter().filter(|(_, value)| !value.is_undefined()) {
            let name = name.into_js(scope)?;
            exception.cast::<v8::Object>().create_data_property(scope, name.cast(), value);
        }
        Ok(exception)
    }
}

/// Does `work` and throws its failure.
#[inline]
pub fn now<T>(scope: &mut Scope, work: impl FnOnce() -> Outcome<T>) -> Result<T> {
    work().map_err(|failure| failure.throw(scope))
}

/// Like [`run`], for work on bytes, which are copied only if the pool is to have them.
pub fn run_on<T>(
    scope: &mut Scope,
    done: Option<Callback>,
    data: &[u8],
    work: impl FnOnce(&[u8]) -> Outcome<T> + Send + 'static,
) -> Result<Option<T>>
where
    T: for<'s> IntoJs<'s> + Send + 'static,
{
    if done.is_none() {
        errors::clear();
        return now(scope, || work(data)).map(Some);
    }
    let data = data.to_vec();
    run(scope, done, move || work(&data))
}

/// Like [`now`] without a callback; with one, does `work` on the thread pool.
pub fn run<T>(
    scope: &mut Scope,
    done: Option<Callback>,
    work: impl FnOnce() -> Outcome<T> + Send + 'static,
) -> Result<Option<T>>
where
    T: for<'s> IntoJs<'s> + Send + 'static,
{
    // What an earlier call left in the queue would be taken for this one's error.
    let work = || {
        errors::clear();
        work()
    };
    let Some(done) = done else { return now(scope, work).map(Some) };
    rondo_reactor::current().spawn_blocking(work, move |outcome| match outcome {
        Ok(value) => done.complete(Ok(value)),
        Err(failure) => drop(enter(|scope| done.call(scope, (failure,)).map(drop))),
    });
    Ok(None)
}
