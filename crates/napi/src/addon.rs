//! Loading an addon: `process.dlopen`.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_char, c_uint};
use std::sync::Mutex;

use rondo_engine::{Error, ErrorClass, Hook, Result, Scope, Value, binding, v8};

use crate::abi::{Data, Handle};
use crate::env::Env;
use crate::lifecycle::{self, NEWEST_VERSION};
use crate::symbols::unmet_need;
use crate::threadsafe::lock;

/// What an addon that does not state its version is taken to use.
const DEFAULT_VERSION: i32 = 8;
const EXPERIMENTAL_VERSION: i32 = i32::MAX;

pub static UNCAUGHT: Hook = Hook::new();
pub static WRAP_BUFFER: Hook = Hook::new();

type Initialize = for<'s> extern "C" fn(&Env, Value<'s>) -> Handle<'s>;

/// The start of a `napi_module`.
#[repr(C)]
struct Registration {
    version: i32,
    flags: c_uint,
    file: *const c_char,
    initialize: Option<Initialize>,
}

thread_local! {
    static JUST_REGISTERED: Cell<Option<Initialize>> = const { Cell::new(None) };
}

/// An older addon registers itself only the first time that it is opened, on whichever thread.
static REGISTERED: Mutex<Vec<(usize, Initialize)>> = Mutex::new(Vec::new());

exported! {
    fn napi_module_register(registration: Option<&Registration>) {
        JUST_REGISTERED.set(registration.and_then(|it| it.initialize));
    }
}

#[binding]
pub fn connect(
    scope: &mut Scope,
    uncaught: v8::Local<v8::Function>,
    wrap_buffer: v8::Local<v8::Function>,
    major: u32,
    minor: u32,
    patch: u32,
) {
    UNCAUGHT.set(scope, uncaught);
    WRAP_BUFFER.set(scope, wrap_buffer);
    lifecycle::begin([major, minor, patch]);
}

fn failure(message: String) -> Error {
    Error::new(ErrorClass::Error, "ERR_DLOPEN_FAILED", message)
}

/// The addon's entry, and the version of Node-API that it was built for.
fn open(path: &str, flags: i32) -> Result<(Initialize, i32)> {
    if let Some(need) = unmet_need(path) {
        return Err(failure(format!("The addon {path} needs {need}. Rondo loads addons that use only Node-API.")));
    }
    let name = CString::new(path).map_err(|_| failure("The path of an addon cannot contain a null byte".into()))?;
    rondo_reactor::sys::process::environment::expect_foreign_changes();
    let mut registered = lock(&REGISTERED);
    // SAFETY: the names end in NUL, `dlerror` has a message after a failure, and Node-API fixes the
    // types of the two symbols. Loading runs the addon's code, which the program has chosen to trust.
    let (library, exported, version) = unsafe {
        let library = libc::dlopen(name.as_ptr(), flags);
        if library.is_null() {
            return Err(failure(CStr::from_ptr(libc::dlerror()).to_string_lossy().into_owned()));
        }
        let find = |name: &CStr| libc::dlsym(library, name.as_ptr());
        (
            library.addr(),
            std::mem::transmute::<Data, Option<Initialize>>(find(c"napi_register_module_v1")),
            std::mem::transmute::<Data, Option<extern "C" fn() -> i32>>(find(c"node_api_module_get_api_version_v1")),
        )
    };
    registered.extend(JUST_REGISTERED.take().map(|initialize| (library, initialize)));
    let initialize = exported.or_else(|| registered.iter().find(|(known, _)| *known == library).map(|entry| entry.1));
    let initialize = initialize.ok_or_else(|| failure(format!("Module did not self-register: '{path}'.")))?;
    match version.map_or(DEFAULT_VERSION, |version| version()) {
        version @ (..=NEWEST_VERSION | EXPERIMENTAL_VERSION) => Ok((initialize, version)),
        version => Err(failure(format!(
            "{path} requires Node-API version {version}, but Rondo supports up to {NEWEST_VERSION}."
        ))),
    }
}

/// Gives what the addon wants in place of `exports`, if anything.
#[binding]
pub fn load<'s>(
    scope: &mut Scope<'s, '_>,
    path: &str,
    url: String,
    flags: i32,
    exports: Value<'s>,
) -> Result<Handle<'s>> {
    let (initialize, version) = open(path, flags)?;
    let env = Env::new(scope, version, CString::new(url).unwrap_or_default());
    lifecycle::adopt(env);
    env.call_addon(|| initialize(env, exports))
}
