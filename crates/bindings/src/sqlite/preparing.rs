//! Where a statement comes from and where it goes: SQLite's compiler, or the shelf.

use std::ptr::null_mut;

use rondo_engine::{Result, Scope, binding, count_young_memory};
use rondo_reactor::Id;
use rusqlite::ffi::{self, sqlite3};

use super::connection::{check, copy_text, raw, raw_harmlessly, with_connection};
use super::shelf;
use super::statement::{Locked, Statement};

/// A statement's blocks are small and scattered, so a dead one does the caches as much harm as a buffer of this size.
const WEIGHT: usize = 32 << 10;
/// Those that a new statement has at zero.
const COUNTERS: std::ops::RangeInclusive<i32> =
    ffi::SQLITE_STMTSTATUS_FULLSCAN_STEP..=ffi::SQLITE_STMTSTATUS_FILTER_HIT;

/// How many pages the connection has asked for. A compilation asks for none, unless it reads the schema anew.
fn pages_asked(connection: *mut sqlite3) -> [i32; 2] {
    [ffi::SQLITE_DBSTATUS_CACHE_HIT, ffi::SQLITE_DBSTATUS_CACHE_MISS].map(|counter| {
        let (mut count, mut highest) = (0, 0);
        // SAFETY: the connection is live.
        unsafe { ffi::sqlite3_db_status(connection, counter, &mut count, &mut highest, 0) };
        count
    })
}

fn compile(scope: &mut Scope, id: Id, sql: &str, may_reuse: bool) -> Result<Option<Statement>> {
    let (connection, mut statement) = (raw_harmlessly(id)?, null_mut());
    let _locked = Locked::new(connection);
    let (length, pages) = (i32::try_from(sql.len()).unwrap_or(i32::MAX), pages_asked(connection));
    // SAFETY: the connection is live, and `sql` has at least `length` bytes.
    let code = unsafe { ffi::sqlite3_prepare_v2(connection, sql.as_ptr().cast(), length, &mut statement, null_mut()) };
    let outcome = check(scope, connection, code);
    // A pragma may act as it is compiled.
    let is_harmless = shelf::is_harmless(sql);
    if !is_harmless || pages_asked(connection) != pages {
        empty_shelf(id);
    }
    outcome?;
    with_connection(id, |connection| {
        let ticket = (may_reuse && is_harmless).then(|| connection.shelf.ticket_for(sql)).flatten();
        let statement = Statement { raw: statement, signature: None, is_harmless, recompilations: 0, ticket };
        Some((!statement.raw.is_null()).then_some(statement))
    })
}

fn empty_shelf(id: Id) {
    let _ = raw(id);
}

/// The statement's id and its parameters' names, or nothing if `sql` holds no statement. Unless it `may_reuse`, the
/// statement neither comes from the shelf nor goes there.
#[binding]
pub fn prepare(scope: &mut Scope, id: Id, sql: &str, may_reuse: bool) -> Result<Option<(Id, Vec<Option<String>>)>> {
    count_young_memory(WEIGHT);
    let kept = with_connection(id, |connection| Some(may_reuse.then(|| connection.shelf.take(sql)).flatten()))?;
    let Some(statement) = kept.map_or_else(|| compile(scope, id, sql, may_reuse), |kept| Ok(Some(kept)))? else {
        return Ok(None);
    };
    // SAFETY: the statement is live, and each name is a C string or null.
    let names = unsafe {
        (1..=ffi::sqlite3_bind_parameter_count(statement.raw))
            .map(|index| copy_text(ffi::sqlite3_bind_parameter_name(statement.raw, index)))
            .collect()
    };
    with_connection(id, |connection| Some(Some((connection.statements.insert(statement), names))))
}

#[binding]
pub fn finalize(id: Id, statement: Id) {
    let Ok(statement) = with_connection(id, |connection| connection.statements.remove(statement)) else { return };
    // SAFETY: the statement is live, and can no longer be found. A reset may call back.
    unsafe {
        if statement.ticket.is_none() {
            ffi::sqlite3_finalize(statement.raw);
            return;
        }
        let _locked = Locked::new(ffi::sqlite3_db_handle(statement.raw));
        ffi::sqlite3_reset(statement.raw);
        ffi::sqlite3_clear_bindings(statement.raw);
        for counter in COUNTERS {
            ffi::sqlite3_stmt_status(statement.raw, counter, 1);
        }
    }
    let _ = with_connection(id, |connection| {
        connection.shelf.put(statement);
        Some(())
    });
}

/// Call this after some steps, with the `code` that they ended in.
pub fn note_changes(id: Id, statement: Id, code: i32) {
    let _ = with_connection(id, |connection| {
        let Statement { raw, is_harmless, recompilations, .. } = connection.statements.get_mut(statement)?;
        // SAFETY: the statement is live.
        let count = unsafe { ffi::sqlite3_stmt_status(*raw, ffi::SQLITE_STMTSTATUS_REPREPARE, 0) };
        // Either of the last two may mean that another connection has changed the schema.
        if !*is_harmless || std::mem::replace(recompilations, count) != count || code == ffi::SQLITE_ERROR {
            connection.shelf.empty();
        }
        Some(())
    });
}
