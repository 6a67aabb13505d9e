//! SQLite's session extension.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::{null, null_mut, without_provenance_mut};

use rondo_engine::{Result, Scope, binding};
use rondo_reactor::Id;
use rusqlite::ffi;

use super::callbacks::consult;
use super::connection::{c_string, check, copy_text, raw, with_connection};
use super::values::Bytes;

/// Records the changes to one table, or to all.
#[binding]
pub fn begin_session(scope: &mut Scope, id: Id, schema: String, table: Option<String>) -> Result<Id> {
    let (connection, schema, table, mut session) =
        (raw(id)?, c_string(schema)?, table.map(c_string).transpose()?, null_mut());
    // SAFETY: the connection is live, and the string valid.
    check(scope, connection, unsafe { ffi::sqlite3session_create(connection, schema.as_ptr(), &mut session) })?;
    let session_id = with_connection(id, |connection| Some(connection.sessions.insert(session)))?;
    // SAFETY: the session is live, and the string valid or null.
    check(scope, connection, unsafe {
        ffi::sqlite3session_attach(session, table.as_ref().map_or(null(), |name| name.as_ptr()))
    })?;
    Ok(session_id)
}

#[binding]
pub fn end_session(id: Id, session: Id) {
    if let Ok(session) = with_connection(id, |connection| connection.sessions.remove(session)) {
        // SAFETY: the session was live, and can no longer be found.
        unsafe { ffi::sqlite3session_delete(session) };
    }
}

#[binding]
pub fn session_changes(scope: &mut Scope, id: Id, session: Id, as_patch: bool) -> Result<Bytes> {
    let (connection, session) =
        with_connection(id, |connection| Some((connection.raw, *connection.sessions.get(session)?)))?;
    let (mut size, mut start) = (0, null_mut());
    let extract = if as_patch { ffi::sqlite3session_patchset } else { ffi::sqlite3session_changeset };
    // SAFETY: the session is live, and gives null or `size` bytes that are ours to free.
    let (code, bytes) = unsafe { (extract(session, &mut size, &mut start), Bytes::take(start, size.into())) };
    check(scope, connection, code).map(|()| bytes)
}

unsafe extern "C" fn filter(slot: *mut c_void, table: *const c_char) -> c_int {
    // SAFETY: SQLite passes a C string.
    consult(slot.addr(), (unsafe { copy_text(table) },)).unwrap_or(0)
}

unsafe extern "C" fn settle_conflict(slot: *mut c_void, kind: c_int, _: *mut ffi::sqlite3_changeset_iter) -> c_int {
    consult(slot.addr(), (kind,)).unwrap_or(ffi::SQLITE_CHANGESET_ABORT)
}

/// The slot is asked about each table, by its name, and each conflict, by its kind. False if it aborts.
#[binding]
pub fn apply_changeset(scope: &mut Scope, id: Id, mut changes: Vec<u8>, slot: usize) -> Result<bool> {
    let (connection, size) = (raw(id)?, c_int::try_from(changes.len()).unwrap_or(c_int::MAX));
    // SAFETY: the connection is live, the bytes are a copy of ours, and the slot is never dereferenced.
    let code = unsafe {
        ffi::sqlite3changeset_apply(
            connection,
            size,
            changes.as_mut_ptr().cast(),
            Some(filter),
            Some(settle_conflict),
            without_provenance_mut(slot),
        )
    };
    if code == ffi::SQLITE_ABORT { Ok(false) } else { check(scope, connection, code).map(|()| true) }
}
