//! `node:sqlite`, as a thin wrapper of SQLite's C interface.
//!
//! A script's callbacks run inside SQLite's calls. The library refuses whatever would then free or
//! re-enter something that is in use.

#![allow(unsafe_code)]

mod backup;
mod callbacks;
mod changesets;
mod connection;
mod preparing;
mod rows;
mod shelf;
mod statement;
mod values;

use rondo_engine::{Subsystem, subsystem};
use rondo_sqlite as _;

pub const SUBSYSTEM: Subsystem = subsystem!(
    "sqlite",
    [
        backup::begin_backup,
        backup::continue_backup,
        backup::end_backup,
        callbacks::connect,
        callbacks::define_function,
        callbacks::set_authorizer,
        changesets::apply_changeset,
        changesets::begin_session,
        changesets::end_session,
        changesets::session_changes,
        connection::close,
        connection::configure,
        connection::deserialize,
        connection::error_for,
        connection::execute,
        connection::is_in_transaction,
        connection::limit,
        connection::load_extension,
        connection::location,
        connection::open,
        connection::serialize,
        rows::step_of,
        statement::changes,
        statement::columns,
        statement::counter,
        statement::fetch,
        preparing::finalize,
        preparing::prepare,
        statement::reset,
        statement::run,
        statement::text,
    ]
);
