//! Statements that a script has let go of, kept for its next `prepare` of the same text.
//!
//! Many programs prepare a statement for each query, which costs several times the query. SQLite compiles a stale
//! statement anew when it runs, so results are right whatever is kept. But `prepare` must also fail, and name columns,
//! as a compilation would; so whatever may have changed the schema or a setting empties the shelf.

use std::rc::Rc;

use rusqlite::ffi;
use rustc_hash::FxHashMap;

use super::statement::Statement;

const LONGEST_TEXT: usize = 4096;
const MOST_TEXTS: usize = 256;
/// In characters of SQL, with [`LEAST_WEIGHT`] more for each statement. That is a few megabytes.
const CAPACITY: usize = 256 << 10;
const LEAST_WEIGHT: usize = 200;
const QUERIES: [&str; 7] = ["select", "insert", "update", "delete", "replace", "with", "values"];
const TRANSACTIONS: [&str; 5] = ["begin", "commit", "end", "savepoint", "release"];

fn starts_with_any(sql: &str, words: &[&str]) -> bool {
    let first = sql.trim_ascii_start().split(|letter: char| !letter.is_ascii_alphabetic()).next().unwrap_or_default();
    words.iter().any(|word| word.eq_ignore_ascii_case(first))
}

/// Whether the first statement of `sql` surely leaves the schema and the settings alone.
pub fn is_harmless(sql: &str) -> bool {
    starts_with_any(sql, &QUERIES) || starts_with_any(sql, &TRANSACTIONS)
}

/// Whether `sql` only begins or commits one transaction.
pub fn is_only_transaction(sql: &str) -> bool {
    starts_with_any(sql, &TRANSACTIONS) && !sql.trim_ascii_end().trim_end_matches(';').contains(';')
}

/// Lets a statement onto the shelf, unless that has been emptied since.
pub struct Ticket {
    sql: Rc<str>,
    emptyings: u64,
}

#[derive(Default)]
pub struct Shelf {
    by_text: FxHashMap<Rc<str>, Vec<Statement>>,
    weight: usize,
    emptyings: u64,
}

impl Shelf {
    /// A text gets a ticket from the second time that it is compiled.
    pub fn ticket_for(&mut self, sql: &str) -> Option<Ticket> {
        if let Some((sql, _)) = self.by_text.get_key_value(sql) {
            return Some(Ticket { sql: sql.clone(), emptyings: self.emptyings });
        }
        if self.by_text.len() == MOST_TEXTS {
            self.empty();
        }
        if sql.len() <= LONGEST_TEXT {
            self.by_text.insert(sql.into(), Vec::new());
        }
        None
    }

    /// The statement must be reset, so that finalizing it calls nothing back.
    pub fn put(&mut self, statement: Statement) {
        let ticket = statement.ticket.as_ref().filter(|it| it.emptyings == self.emptyings && self.weight < CAPACITY);
        match ticket.and_then(|ticket| Some((self.by_text.get_mut(&ticket.sql)?, ticket.sql.len()))) {
            Some((kept, length)) => {
                self.weight += LEAST_WEIGHT + length;
                kept.push(statement);
            }
            None => discard(statement),
        }
    }

    pub fn take(&mut self, sql: &str) -> Option<Statement> {
        let statement = self.by_text.get_mut(sql)?.pop()?;
        self.weight -= LEAST_WEIGHT + sql.len();
        // SAFETY: it is live. SQLite says so after it has rolled back a change of the schema.
        if unsafe { ffi::sqlite3_expired(statement.raw) } != 0 {
            discard(statement);
            return None;
        }
        Some(statement)
    }

    pub fn empty(&mut self) {
        (self.weight, self.emptyings) = (0, self.emptyings + 1);
        self.by_text.drain().flat_map(|(_, kept)| kept).for_each(discard);
    }
}

fn discard(statement: Statement) {
    // SAFETY: it is live, and nothing else can find it.
    unsafe { ffi::sqlite3_finalize(statement.raw) };
}
