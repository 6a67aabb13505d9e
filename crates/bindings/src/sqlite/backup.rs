//! Copies a database on the pool, some pages at a time.

use std::cell::RefCell;
use std::sync::Arc;

use rondo_engine::{Callback, Error, Result, Scope, binding, spawn_blocking};
use rondo_reactor::{Id, Table};
use rusqlite::ffi::{self, sqlite3_backup};

use super::connection::{Connection, c_string, check, connect_to, raw};

struct Backup {
    raw: *mut sqlite3_backup,
    _target: Connection,
}

// SAFETY: SQLite is built to lock both connections in each call, and the library runs one step at a time.
unsafe impl Send for Backup {}
// SAFETY: as above.
unsafe impl Sync for Backup {}

impl Drop for Backup {
    fn drop(&mut self) {
        // SAFETY: the backup is live, and is finished before its target closes.
        unsafe { ffi::sqlite3_backup_finish(self.raw) };
    }
}

impl Backup {
    fn step(&self, pages: i32) -> (i32, i32, i32) {
        // SAFETY: the backup is live, and keeps its source so.
        unsafe {
            (
                ffi::sqlite3_backup_step(self.raw, pages),
                ffi::sqlite3_backup_pagecount(self.raw),
                ffi::sqlite3_backup_remaining(self.raw),
            )
        }
    }
}

thread_local! {
    static BACKUPS: RefCell<Table<Arc<Backup>>> = const { RefCell::new(Table::new()) };
}

#[binding]
pub fn begin_backup(scope: &mut Scope, id: Id, schema: String, path: Vec<u8>, target_schema: String) -> Result<Id> {
    let (source, schema, target_schema) = (raw(id)?, c_string(schema)?, c_string(target_schema)?);
    let target = connect_to(scope, path, false)?;
    // SAFETY: both connections are live, and the strings valid.
    let raw = unsafe { ffi::sqlite3_backup_init(target.raw, target_schema.as_ptr(), source, schema.as_ptr()) };
    check(scope, target.raw, if raw.is_null() { ffi::SQLITE_ERROR } else { ffi::SQLITE_OK })?;
    Ok(BACKUPS.with_borrow_mut(|backups| backups.insert(Arc::new(Backup { raw, _target: target }))))
}

/// Gives SQLite's code, and how many pages there are in all and still to copy.
#[binding]
pub fn continue_backup(done: Callback, id: Id, pages: i32) -> Result {
    let backup =
        BACKUPS.with_borrow(|backups| backups.get(id).cloned()).ok_or_else(|| Error::wrong_type("a backup"))?;
    spawn_blocking(done, move || Ok(backup.step(pages)));
    Ok(())
}

#[binding]
pub fn end_backup(id: Id) {
    let _backup = BACKUPS.with_borrow_mut(|backups| backups.remove(id));
}
