//! Functions, aggregates and the authorizer. The library keeps them, and is told a slot's number.

use std::cell::Cell;
use std::ffi::{c_char, c_int, c_void};
use std::ptr::without_provenance_mut;

use rondo_engine::{Hook, IntoJs, Result, Scope, binding, enter};
use rondo_reactor::Id;
use rusqlite::ffi::{self, SQLITE_TRANSIENT, sqlite3_context, sqlite3_value};

use super::connection::{c_string, check, copy_text, raw};
use super::values::{Datum, from_sqlite, with_datum};

/// Called with a slot, a phase, a number that names the group of rows, and the arguments. It gives a
/// symbol if the script's callback failed.
static ON_CALL: Hook = Hook::new();

thread_local! {
    /// The library catches what a callback throws, so its hook fails only when the stack has no room for it.
    pub static HAS_OVERFLOWED: Cell<bool> = const { Cell::new(false) };
}

const CALL: u32 = 0;
const STEP: u32 = 1;
const INVERSE: u32 = 2;
const VALUE: u32 = 3;
const FINAL: u32 = 4;

#[binding]
pub fn connect(scope: &mut Scope, on_call: v8::Local<v8::Function>) {
    ON_CALL.set(scope, on_call);
}

/// Asks a slot for a number.
pub fn consult(slot: usize, arguments: impl for<'s> IntoJs<'s>) -> Option<c_int> {
    enter(|scope| {
        Ok(ON_CALL.call(scope, (slot, CALL, 0, arguments))?.try_cast::<v8::Int32>().ok().map(|code| code.value()))
    })?
}

unsafe extern "C" fn with_arguments<const PHASE: u32>(
    context: *mut sqlite3_context,
    count: c_int,
    arguments: *mut *mut sqlite3_value,
) {
    // SAFETY: SQLite passes a live context and `count` live arguments, and copies the result's bytes.
    unsafe {
        let tag = ffi::sqlite3_user_data(context).addr();
        let group = if PHASE == CALL { 0 } else { ffi::sqlite3_aggregate_context(context, 1).addr() };
        let has_answered = enter(|scope| {
            let arguments: Result<Vec<_>> =
                (0..count as usize).map(|index| from_sqlite(scope, *arguments.add(index), tag & 1 == 1)).collect();
            let Ok(arguments) = arguments else { return Ok(false) };
            let result =
                ON_CALL.call(scope, (tag >> 1, PHASE, group, arguments)).inspect_err(|_| HAS_OVERFLOWED.set(true))?;
            if result.is_symbol() || PHASE == STEP || PHASE == INVERSE {
                return Ok(!result.is_symbol());
            }
            with_datum(scope, result, |datum| match datum {
                Datum::Null => ffi::sqlite3_result_null(context),
                Datum::Integer(value) => ffi::sqlite3_result_int64(context, value),
                Datum::Real(value) => ffi::sqlite3_result_double(context, value),
                Datum::Text(text) => ffi::sqlite3_result_text64(
                    context,
                    text.as_ptr().cast(),
                    text.len() as u64,
                    SQLITE_TRANSIENT(),
                    ffi::SQLITE_UTF8 as u8,
                ),
                Datum::Blob(bytes) => {
                    ffi::sqlite3_result_blob64(context, bytes.as_ptr().cast(), bytes.len() as u64, SQLITE_TRANSIENT())
                }
            })?;
            Ok(true)
        });
        if has_answered != Some(true) {
            ffi::sqlite3_result_error(context, c"a function of the script could not be called".as_ptr(), -1);
        }
    }
}

unsafe extern "C" fn without_arguments<const PHASE: u32>(context: *mut sqlite3_context) {
    // SAFETY: SQLite passes a live context, and no argument is read.
    unsafe { with_arguments::<PHASE>(context, 0, std::ptr::null_mut()) }
}

/// `kind` is `scalar`, `aggregate` or `window`. An `arity` of -1 takes any number of arguments.
#[binding]
pub fn define_function(
    scope: &mut Scope,
    id: Id,
    name: String,
    kind: &str,
    slot: usize,
    arity: i32,
    is_deterministic: bool,
    is_direct_only: bool,
    takes_bigints: bool,
) -> Result {
    let (connection, name) = (raw(id)?, c_string(name)?);
    let flag = |is_set: bool, flag: c_int| if is_set { flag } else { 0 };
    let flags = ffi::SQLITE_UTF8
        | flag(is_deterministic, ffi::SQLITE_DETERMINISTIC)
        | flag(is_direct_only, ffi::SQLITE_DIRECTONLY);
    let tag = without_provenance_mut(slot << 1 | usize::from(takes_bigints));
    let is_window = kind == "window";
    // SAFETY: the connection is live, and the tag is a number that is never dereferenced.
    let code = unsafe {
        if kind == "scalar" {
            ffi::sqlite3_create_function_v2(
                connection,
                name.as_ptr(),
                arity,
                flags,
                tag,
                Some(with_arguments::<CALL>),
                None,
                None,
                None,
            )
        } else {
            let (value, inverse) = (
                is_window.then_some(without_arguments::<VALUE> as _),
                is_window.then_some(with_arguments::<INVERSE> as _),
            );
            let (step, last) = (with_arguments::<STEP>, without_arguments::<FINAL>);
            ffi::sqlite3_create_window_function(
                connection,
                name.as_ptr(),
                arity,
                flags,
                tag,
                Some(step),
                Some(last),
                value,
                inverse,
                None,
            )
        }
    };
    check(scope, connection, code)
}

unsafe extern "C" fn authorize(
    slot: *mut c_void,
    action: c_int,
    first: *const c_char,
    second: *const c_char,
    schema: *const c_char,
    trigger: *const c_char,
) -> c_int {
    // SAFETY: SQLite passes C strings or null.
    let [first, second, schema, trigger] = [first, second, schema, trigger].map(|text| unsafe { copy_text(text) });
    consult(slot.addr(), (action, first, second, schema, trigger)).unwrap_or(ffi::SQLITE_DENY)
}

#[binding]
pub fn set_authorizer(scope: &mut Scope, id: Id, slot: Option<usize>) -> Result {
    let connection = raw(id)?;
    // SAFETY: the connection is live, and the slot is a number that is never dereferenced.
    check(scope, connection, unsafe {
        ffi::sqlite3_set_authorizer(connection, slot.map(|_| authorize as _), without_provenance_mut(slot.unwrap_or(0)))
    })
}
