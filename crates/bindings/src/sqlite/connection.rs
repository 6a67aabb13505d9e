//! Connections, with all that belongs to each.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_int};
use std::ptr::null_mut;

use rondo_engine::{Error, ErrorClass, IntoJs, Result, Scope, Value, binding};
use rondo_reactor::{Id, Table};
use rusqlite::ffi::{self, SQLITE_OK, sqlite3, sqlite3_session};

use super::callbacks::HAS_OVERFLOWED;
use super::shelf::{Shelf, is_only_transaction};
use super::values::Bytes;

// rusqlite does not declare this one.
unsafe extern "C" {
    fn sqlite3_close_v2(connection: *mut sqlite3) -> c_int;
}

pub struct Connection {
    pub raw: *mut sqlite3,
    pub statements: Table<super::statement::Statement>,
    pub shelf: Shelf,
    pub sessions: Table<*mut sqlite3_session>,
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.shelf.empty();
        // SAFETY: each is live and ours. A connection that a backup still uses is freed after that.
        unsafe {
            self.statements.iter().for_each(|(_, statement)| _ = ffi::sqlite3_finalize(statement.raw));
            self.sessions.iter().for_each(|(_, session)| ffi::sqlite3session_delete(*session));
            sqlite3_close_v2(self.raw);
        }
    }
}

thread_local! {
    static CONNECTIONS: RefCell<Table<Connection>> = const { RefCell::new(Table::new()) };
}

/// `body` must not make SQLite call JavaScript.
#[inline]
pub fn with_connection<T>(id: Id, body: impl FnOnce(&mut Connection) -> Option<T>) -> Result<T> {
    let found = CONNECTIONS.with_borrow_mut(|connections| body(connections.get_mut(id)?));
    found.ok_or_else(|| Error::new(ErrorClass::Error, "ERR_INVALID_STATE", "database is not open"))
}

/// Live until the binding that asked for it returns. That may change anything, so the shelf is emptied.
pub fn raw(id: Id) -> Result<*mut sqlite3> {
    with_connection(id, |connection| {
        connection.shelf.empty();
        Some(connection.raw)
    })
}

/// As [`raw`], for a binding that changes neither the schema nor a setting.
pub fn raw_harmlessly(id: Id) -> Result<*mut sqlite3> {
    with_connection(id, |connection| Some(connection.raw))
}

pub fn c_string(text: impl Into<Vec<u8>>) -> Result<CString> {
    CString::new(text).map_err(|_| {
        Error::new(ErrorClass::TypeError, "ERR_INVALID_ARG_VALUE", "The text must not contain null bytes.")
    })
}

/// # Safety
/// `text` is null or a C string.
pub unsafe fn copy_text(text: *const c_char) -> Option<String> {
    // SAFETY: by the contract above.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

/// Without a `message`, SQLite's name for the code serves.
#[binding]
pub fn error_for<'s>(scope: &mut Scope<'s, '_>, code: i32, message: Option<String>) -> Result<Value<'s>> {
    // SAFETY: SQLite gives a static string for any code.
    let name = unsafe { copy_text(ffi::sqlite3_errstr(code)) }.unwrap_or_default();
    let error =
        Error::new(ErrorClass::Error, "ERR_SQLITE_ERROR", message.unwrap_or_else(|| name.clone())).into_js(scope)?;
    for (key, value) in [("errcode", code.into_js(scope)?), ("errstr", name.into_js(scope)?)] {
        let key = key.into_js(scope)?;
        error.cast::<v8::Object>().create_data_property(scope, key.cast(), value);
    }
    Ok(error)
}

/// Throws for a call on `connection` that gave `code`, unless that means success.
#[inline]
pub fn check(scope: &mut Scope, connection: *mut sqlite3, code: c_int) -> Result {
    let is_success = matches!(code, SQLITE_OK | ffi::SQLITE_ROW | ffi::SQLITE_DONE);
    if is_success && !HAS_OVERFLOWED.get() { Ok(()) } else { fail(scope, connection, code) }
}

#[cold]
fn fail(scope: &mut Scope, connection: *mut sqlite3, code: c_int) -> Result {
    if HAS_OVERFLOWED.take() {
        return Err(Error::plain(ErrorClass::RangeError, "Maximum call stack size exceeded"));
    }
    // SAFETY: the connection is live or null, which these allow.
    let (latest, message) =
        unsafe { (ffi::sqlite3_extended_errcode(connection), copy_text(ffi::sqlite3_errmsg(connection))) };
    // Some calls leave no word of their failure with the connection.
    let error =
        if latest & 0xff == code & 0xff { error_for(scope, latest, message)? } else { error_for(scope, code, None)? };
    scope.throw_exception(error);
    Err(Error::Thrown)
}

pub fn connect_to(scope: &mut Scope, path: Vec<u8>, is_read_only: bool) -> Result<Connection> {
    let path = c_string(path)?;
    let access =
        if is_read_only { ffi::SQLITE_OPEN_READONLY } else { ffi::SQLITE_OPEN_READWRITE | ffi::SQLITE_OPEN_CREATE };
    let mut connection =
        Connection { raw: null_mut(), statements: Table::new(), shelf: Shelf::default(), sessions: Table::new() };
    // SAFETY: the pointers are valid. A failure too leaves a connection to close, which dropping does.
    let code = unsafe {
        ffi::sqlite3_open_v2(path.as_ptr(), &mut connection.raw, access | ffi::SQLITE_OPEN_URI, std::ptr::null())
    };
    check(scope, connection.raw, code).map(|()| connection)
}

#[binding]
pub fn open(scope: &mut Scope, path: Vec<u8>, is_read_only: bool, timeout: i32) -> Result<Id> {
    let connection = connect_to(scope, path, is_read_only)?;
    // SAFETY: the connection is live.
    unsafe { ffi::sqlite3_busy_timeout(connection.raw, timeout) };
    Ok(CONNECTIONS.with_borrow_mut(|connections| connections.insert(connection)))
}

#[binding]
pub fn close(id: Id) {
    let _connection = CONNECTIONS.with_borrow_mut(|connections| connections.remove(id));
}

#[binding]
pub fn configure(scope: &mut Scope, id: Id, name: &str, is_on: bool) -> Result {
    let option = match name {
        "foreignKeys" => ffi::SQLITE_DBCONFIG_ENABLE_FKEY,
        "quotedStringsInQueries" => ffi::SQLITE_DBCONFIG_DQS_DML,
        "quotedStringsInSchema" => ffi::SQLITE_DBCONFIG_DQS_DDL,
        "extensions" => ffi::SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION,
        _ => ffi::SQLITE_DBCONFIG_DEFENSIVE,
    };
    let connection = raw(id)?;
    // SAFETY: each of these options takes an int and a pointer, which may be null.
    check(scope, connection, unsafe {
        ffi::sqlite3_db_config(connection, option, c_int::from(is_on), null_mut::<c_int>())
    })
}

/// Gives the limit as it was. A negative `value` changes nothing.
#[binding]
pub fn limit(id: Id, which: i32, value: i32) -> Result<i32> {
    // SAFETY: the connection is live.
    Ok(unsafe { ffi::sqlite3_limit(raw(id)?, which, value) })
}

#[binding]
pub fn execute(scope: &mut Scope, id: Id, sql: String) -> Result {
    let connection = if is_only_transaction(&sql) { raw_harmlessly(id) } else { raw(id) }?;
    let sql = c_string(sql)?;
    // SAFETY: the connection is live, and the rest is optional.
    check(scope, connection, unsafe { ffi::sqlite3_exec(connection, sql.as_ptr(), None, null_mut(), null_mut()) })
}

#[binding]
pub fn is_in_transaction(id: Id) -> Result<bool> {
    // SAFETY: the connection is live.
    Ok(unsafe { ffi::sqlite3_get_autocommit(raw_harmlessly(id)?) } == 0)
}

#[binding]
pub fn location(id: Id, schema: String) -> Result<Option<String>> {
    let schema = c_string(schema)?;
    // SAFETY: the connection is live, and gives a C string or null.
    Ok(unsafe { copy_text(ffi::sqlite3_db_filename(raw(id)?, schema.as_ptr())) })
}

#[binding]
pub fn load_extension(id: Id, path: String, entry: Option<String>) -> Result {
    let (connection, path, entry) = (raw(id)?, c_string(path)?, entry.map(c_string).transpose()?);
    rondo_reactor::sys::process::environment::expect_foreign_changes();
    let mut complaint = null_mut();
    // SAFETY: the strings are valid, and SQLite's message is freed after it is copied.
    let (code, message) = unsafe {
        let code = ffi::sqlite3_load_extension(
            connection,
            path.as_ptr(),
            entry.as_ref().map_or(std::ptr::null(), |it| it.as_ptr()),
            &mut complaint,
        );
        let message = copy_text(complaint);
        ffi::sqlite3_free(complaint.cast());
        (code, message)
    };
    if code == SQLITE_OK {
        Ok(())
    } else {
        Err(Error::new(ErrorClass::Error, "ERR_LOAD_SQLITE_EXTENSION", message.unwrap_or_default()))
    }
}

#[binding]
pub fn serialize(scope: &mut Scope, id: Id, schema: String) -> Result<Bytes> {
    let (connection, schema, mut size) = (raw(id)?, c_string(schema)?, 0);
    // SAFETY: the connection is live, and gives null or `size` bytes that are ours to free.
    let bytes = unsafe { Bytes::take(ffi::sqlite3_serialize(connection, schema.as_ptr(), &mut size, 0).cast(), size) };
    check(scope, connection, if bytes.0.len() as i64 == size { SQLITE_OK } else { ffi::SQLITE_ERROR }).map(|()| bytes)
}

#[binding]
pub fn deserialize(scope: &mut Scope, id: Id, schema: String, bytes: &[u8]) -> Result {
    let (connection, schema, size) = (raw(id)?, c_string(schema)?, bytes.len() as i64);
    let flags = ffi::SQLITE_DESERIALIZE_FREEONCLOSE | ffi::SQLITE_DESERIALIZE_RESIZEABLE;
    // SAFETY: the copy has room for `bytes`, and SQLite frees it, also if it fails.
    let code = unsafe {
        match ffi::sqlite3_malloc64(size.max(1) as u64).cast::<u8>() {
            copy if copy.is_null() => ffi::SQLITE_NOMEM,
            copy => {
                copy.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
                ffi::sqlite3_deserialize(connection, schema.as_ptr(), copy, size, size, flags)
            }
        }
    };
    check(scope, connection, code)
}
