//! Running a prepared statement, and asking about it.

use std::rc::Rc;

use rondo_engine::{Error, Result, Scope, Value, binding, moulds, plain};
use rondo_reactor::Id;
use rusqlite::ffi::{self, SQLITE_ROW, SQLITE_TRANSIENT, sqlite3, sqlite3_stmt};
use smallvec::SmallVec;
use v8::{Array, Local};

use super::connection::{check, copy_text, raw_harmlessly, with_connection};
use super::preparing::note_changes;
use super::rows;
use super::shelf::Ticket;
use super::values::{Datum, from_sqlite, integer, with_datum};

pub struct Statement {
    pub raw: *mut sqlite3_stmt,
    /// That of its rows, and how often SQLite had compiled it anew when that was taken.
    pub signature: Option<(Rc<str>, i32)>,
    pub is_harmless: bool,
    /// How often SQLite had compiled it anew after its last step.
    pub recompilations: i32,
    pub ticket: Option<Ticket>,
}

/// Both are live until the binding that asked for them returns.
#[inline]
fn find(id: Id, statement: Id) -> Result<(*mut sqlite3, *mut sqlite3_stmt)> {
    with_connection(id, |connection| Some((connection.raw, connection.statements.get(statement)?.raw)))
}

/// Holds a connection's lock, so that each of SQLite's calls meanwhile takes it without an atomic operation.
pub struct Locked(*mut ffi::sqlite3_mutex);

impl Locked {
    pub fn new(connection: *mut sqlite3) -> Self {
        // SAFETY: the connection is live, and outlasts the binding that holds this.
        unsafe {
            let mutex = ffi::sqlite3_db_mutex(connection);
            ffi::sqlite3_mutex_enter(mutex);
            Self(mutex)
        }
    }
}

impl Drop for Locked {
    fn drop(&mut self) {
        // SAFETY: this thread entered it.
        unsafe { ffi::sqlite3_mutex_leave(self.0) }
    }
}

#[binding]
pub fn reset(scope: &mut Scope, id: Id, statement: Id) -> Result {
    let (connection, statement) = find(id, statement)?;
    // SAFETY: the statement is live.
    check(scope, connection, unsafe { ffi::sqlite3_reset(statement) })
}

/// Starts the statement afresh. There is a value for each parameter, so none keeps an old one.
fn bind<'s>(
    scope: &mut Scope<'s, '_>,
    (connection, statement): (*mut sqlite3, *mut sqlite3_stmt),
    values: Local<'s, Array>,
) -> Result {
    // SAFETY: the statement is live. An error that this repeats has been reported.
    unsafe {
        if ffi::sqlite3_stmt_busy(statement) != 0 {
            ffi::sqlite3_reset(statement);
        }
    }
    for (index, place) in (1..).zip(0..values.length()) {
        let value = plain::item(scope, values.into(), place).or_else(|| values.get_index(scope, place));
        let value = value.ok_or(Error::Thrown)?;
        // SAFETY: the statement is live, and SQLite copies the bytes.
        let code = with_datum(scope, value, |datum| unsafe {
            match datum {
                Datum::Null => ffi::sqlite3_bind_null(statement, index),
                Datum::Integer(value) => ffi::sqlite3_bind_int64(statement, index, value),
                Datum::Real(value) => ffi::sqlite3_bind_double(statement, index, value),
                Datum::Text(text) => ffi::sqlite3_bind_text64(
                    statement,
                    index,
                    text.as_ptr().cast(),
                    text.len() as u64,
                    SQLITE_TRANSIENT(),
                    ffi::SQLITE_UTF8 as u8,
                ),
                Datum::Blob(bytes) => ffi::sqlite3_bind_blob64(
                    statement,
                    index,
                    bytes.as_ptr().cast(),
                    bytes.len() as u64,
                    SQLITE_TRANSIENT(),
                ),
            }
        })?;
        check(scope, connection, code)?;
    }
    Ok(())
}

/// Runs the statement to its end, and gives the last inserted row's id.
#[binding]
pub fn run<'s>(
    scope: &mut Scope<'s, '_>,
    id: Id,
    statement_id: Id,
    values: Local<'s, Array>,
    as_bigint: bool,
) -> Result<Value<'s>> {
    let (connection, statement) = find(id, statement_id)?;
    let _locked = Locked::new(connection);
    bind(scope, (connection, statement), values)?;
    // SAFETY: both are live. A statement that changes rows does so in its first step.
    let (code, row) = unsafe {
        ffi::sqlite3_step(statement);
        (ffi::sqlite3_reset(statement), ffi::sqlite3_last_insert_rowid(connection))
    };
    let outcome = check(scope, connection, code);
    note_changes(id, statement_id, code);
    outcome?;
    integer(scope, row, as_bigint)
}

/// How many rows the latest statement changed. A second call costs less than returning a pair from `run`.
#[binding(fast)]
pub fn changes(id: Id) -> f64 {
    // SAFETY: the connection is live.
    raw_harmlessly(id).map_or(0.0, |connection| unsafe { ffi::sqlite3_changes64(connection) } as f64)
}

/// Ask after a step, as that is when SQLite compiles a statement anew, perhaps with other columns.
fn signature(id: Id, statement: Id) -> Result<Rc<str>> {
    with_connection(id, |connection| {
        let Statement { raw, signature, .. } = connection.statements.get_mut(statement)?;
        // SAFETY: the statement is live, and each name is a C string or null.
        unsafe {
            let revision = ffi::sqlite3_stmt_status(*raw, ffi::SQLITE_STMTSTATUS_REPREPARE, 0);
            signature.take_if(|(_, known)| *known != revision);
            let name = |column| copy_text(ffi::sqlite3_column_name(*raw, column)).unwrap_or_default();
            let take = || (rows::signature_of((0..ffi::sqlite3_column_count(*raw)).map(name)).into(), revision);
            Some(signature.get_or_insert_with(take).0.clone())
        }
    })
}

/// Up to `most` rows; or, unless `as_bigint`, the first integer that a number cannot hold. With `values` it starts
/// afresh. The statement is reset when it ends or fails, or if this `is_last`.
#[binding]
pub fn fetch<'s>(
    scope: &mut Scope<'s, '_>,
    id: Id,
    statement_id: Id,
    values: Option<Local<'s, Array>>,
    most: u32,
    as_bigint: bool,
    as_arrays: bool,
    is_last: bool,
) -> Result<Value<'s>> {
    let (connection, statement) = find(id, statement_id)?;
    let _locked = Locked::new(connection);
    values.map(|values| bind(scope, (connection, statement), values)).transpose()?;
    let (mut rows, mut cells) = (SmallVec::<[_; 16]>::new(), SmallVec::<[_; 32]>::new());
    let mut names = None;
    // SAFETY: the statement is live, and its columns are read before it steps again.
    let code = unsafe {
        while rows.len() < most as usize && ffi::sqlite3_step(statement) == SQLITE_ROW {
            cells.clear();
            for column in 0..ffi::sqlite3_column_count(statement) {
                let cell = from_sqlite(scope, ffi::sqlite3_column_value(statement, column), as_bigint)?;
                if !as_bigint && plain::with_still([cell], |[cell]| cell.is_bigint()) {
                    ffi::sqlite3_reset(statement);
                    return Ok(cell);
                }
                cells.push(cell);
            }
            // As in Node, `get` finds nothing in a pragma that steps without columns.
            if is_last && cells.is_empty() {
                break;
            }
            rows.push(match &names {
                _ if as_arrays => moulds::list(scope, &cells),
                Some(names) => rows::record(scope, Rc::as_ref(names), &cells)?,
                None => rows::record(scope, names.insert(signature(id, statement_id)?), &cells)?,
            });
        }
        if rows.len() < most as usize || is_last { ffi::sqlite3_reset(statement) } else { ffi::SQLITE_OK }
    };
    let outcome = check(scope, connection, code);
    note_changes(id, statement_id, code);
    outcome.map(|()| moulds::list(scope, &rows))
}

/// For each: its name, the column, table and schema that it comes from, and its declared type.
#[binding]
pub fn columns(id: Id, statement: Id) -> Result<Vec<Vec<Option<String>>>> {
    let (_, statement) = find(id, statement)?;
    let facts = [
        ffi::sqlite3_column_name,
        ffi::sqlite3_column_origin_name,
        ffi::sqlite3_column_table_name,
        ffi::sqlite3_column_database_name,
        ffi::sqlite3_column_decltype,
    ];
    // SAFETY: the statement is live, and each fact is a C string or null.
    Ok(unsafe {
        (0..ffi::sqlite3_column_count(statement))
            .map(|column| facts.map(|fact| copy_text(fact(statement, column))).into())
            .collect()
    })
}

#[binding]
pub fn text(id: Id, statement: Id, with_values: bool) -> Result<Option<String>> {
    let (_, statement) = find(id, statement)?;
    // SAFETY: the statement is live. The expanded text is ours to free.
    unsafe {
        if !with_values {
            return Ok(copy_text(ffi::sqlite3_sql(statement)));
        }
        let expanded = ffi::sqlite3_expanded_sql(statement);
        let text = copy_text(expanded);
        ffi::sqlite3_free(expanded.cast());
        Ok(text)
    }
}

#[binding]
pub fn counter(id: Id, statement: Id, which: i32, clears: bool) -> Result<i32> {
    // One of the counters dates the signature.
    with_connection(id, |connection| connection.statements.get_mut(statement).map(|it| it.signature = None))?;
    // SAFETY: the statement is live, and this build of SQLite checks `which`.
    Ok(unsafe { ffi::sqlite3_stmt_status(find(id, statement)?.1, which, clears.into()) })
}
