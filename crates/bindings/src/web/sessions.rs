//! Sessions in SQLite. Each change is one statement, so it is whole or absent after any crash.

use std::cell::RefCell;
use std::io::ErrorKind;
use std::path::Path;
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rondo_engine::{Error, ErrorClass, Result, binding};
use rondo_reactor::sys::fs as sys;
use rondo_reactor::{Id, Table};
use rusqlite::{Connection, ErrorCode, ToSql};

use crate::fs::dispatch::{Done, Reply, perform};
use crate::fs::values::{Blame, FilePath};

/// "Rond", in the file's header.
const APPLICATION_ID: i32 = 0x526f_6e64;
const FORMAT_VERSION: i32 = 1;
const PATIENCE: Duration = Duration::from_secs(5);

/// `id` is the SHA-256 of the session's id, so the file holds nothing that logs anyone in.
const SCHEMA: &str = "
    CREATE TABLE sessions (id BLOB PRIMARY KEY, expires INTEGER NOT NULL, data TEXT NOT NULL) WITHOUT ROWID;";

/// ?1 is the id, ?2 a time in milliseconds, ?3 the data and ?4 the data that is expected to be there.
fn statement(name: &str) -> Option<&'static str> {
    Some(match name {
        "load" => "SELECT expires, data FROM sessions WHERE id = ?1 AND expires > ?2",
        "store" => "INSERT OR REPLACE INTO sessions VALUES (?1, ?2, ?3)",
        "swap" => "UPDATE sessions SET expires = ?2, data = ?3 WHERE id = ?1 AND data = ?4",
        "extend" => "UPDATE sessions SET expires = max(expires, ?2) WHERE id = ?1",
        "remove" => "DELETE FROM sessions WHERE id = ?1",
        "sweep" => "DELETE FROM sessions WHERE expires <= ?2",
        // The first copies the bulk of the log and holds up nobody; the second lets it start afresh.
        "copyLog" => "PRAGMA wal_checkpoint(PASSIVE)",
        "restartLog" => "PRAGMA wal_checkpoint(RESTART)",
        _ => return None,
    })
}

struct Store {
    /// For the loop's thread. It never waits for a lock, and never for the disk to flush a checkpoint.
    quick: Connection,
    patient: Arc<Mutex<Connection>>,
}

thread_local! {
    static STORES: RefCell<Table<Rc<Store>>> = const { RefCell::new(Table::new()) };
}

fn failure(error: rusqlite::Error) -> Error {
    let is_busy = error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy);
    Error::new(
        ErrorClass::Error,
        if is_busy { "ERR_SESSION_STORE_BUSY" } else { "ERR_SESSION_STORE" },
        format!("session store: {error}"),
    )
}

/// Gives the application id and format version that the file has in the end.
fn prepare(connection: &Connection) -> rusqlite::Result<(i32, i32)> {
    let number = |sql: &str| connection.query_row(sql, [], |row| row.get::<_, i32>(0));
    let transaction = rusqlite::Transaction::new_unchecked(connection, rusqlite::TransactionBehavior::Immediate)?;
    if number("SELECT count(*) FROM sqlite_schema")? == 0 {
        let marks = format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};");
        connection.execute_batch(&(marks + SCHEMA))?;
    }
    transaction.commit()?;
    let format = (number("PRAGMA application_id")?, number("PRAGMA user_version")?);
    if format == (APPLICATION_ID, FORMAT_VERSION) {
        connection.execute_batch("PRAGMA journal_mode = WAL")?;
    }
    Ok(format)
}

fn connect(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path).map_err(failure)?;
    connection.busy_timeout(PATIENCE).map_err(failure)?;
    // Changing the journal's mode does not wait for other workers that are starting too.
    let deadline = Instant::now() + PATIENCE;
    let format = loop {
        match prepare(&connection) {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && Instant::now() < deadline => {
                std::thread::sleep(Duration::from_millis(5));
            }
            outcome => break outcome.map_err(failure)?,
        }
    };
    let problem = match format {
        (APPLICATION_ID, FORMAT_VERSION) => {
            let settings =
                "PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0; PRAGMA journal_size_limit = 16777216";
            return connection.execute_batch(settings).map(|()| connection).map_err(failure);
        }
        (APPLICATION_ID, version) => format!("has format version {version}, and this Rondo reads {FORMAT_VERSION}"),
        _ => "is a database of something else".into(),
    };
    Err(Error::new(ErrorClass::Error, "ERR_SESSION_STORE", format!("session store: the file {problem}")))
}

#[binding]
pub fn open_sessions(path: FilePath) -> Result<Id> {
    // SQLite gives its other files the same mode. An existing file is not opened here, since closing
    // it would drop the locks that this process holds on it.
    match sys::open(&path, libc::O_WRONLY | libc::O_CREAT | libc::O_EXCL, 0o600) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
        outcome => drop(outcome.at("open", &path)?),
    }
    let store = Store { quick: connect(&path)?, patient: Arc::new(Mutex::new(connect(&path)?)) };
    store.quick.busy_timeout(Duration::ZERO).map_err(failure)?;
    Ok(STORES.with_borrow_mut(|stores| stores.insert(Rc::new(store))))
}

/// Gives the first row's number and text, or else the count of changed rows.
#[binding]
pub fn query_sessions(
    done: Done,
    store: Id,
    name: &str,
    id: &str,
    time: i64,
    data: Option<String>,
    expected: Option<String>,
) -> Reply<(i64, Option<String>)> {
    let closed = || Error::new(ErrorClass::Error, "ERR_SESSION_STORE", "session store: it is closed");
    let store = STORES.with_borrow(|stores| stores.get(store).cloned()).ok_or_else(closed)?;
    let sql = statement(name).ok_or_else(|| Error::wrong_type("the name of a statement"))?;
    let mut hasher = openssl::sha::Sha256::new();
    hasher.update(id.as_bytes());
    let key = hasher.finish();
    let run = move |connection: &Connection| {
        let mut statement = connection.prepare_cached(sql)?;
        let values: [&dyn ToSql; 4] = [&key, &time, &data, &expected];
        let values = &values[..statement.parameter_count()];
        if statement.column_count() == 0 {
            return Ok((statement.execute(values)? as i64, None));
        }
        statement.query(values)?.next()?.map_or(Ok((0, None)), |row| Ok((row.get(0)?, row.get(1).ok())))
    };
    if done.is_none() {
        return run(&store.quick).map(Some).map_err(failure);
    }
    let patient = store.patient.clone();
    perform(done, move || run(&patient.lock().unwrap_or_else(PoisonError::into_inner)).map_err(failure))
}
