//! Compiles the source of SQLite that `libsqlite3-sys` carries.

#[path = "../engine/build/crate_folder.rs"]
mod crate_folder;

use std::error::Error;

use crate_folder::crate_folder;

const EXTENSIONS: &str = "API_ARMOR COLUMN_METADATA DBSTAT_VTAB FTS3 FTS3_PARENTHESIS FTS5 GEOPOLY MATH_FUNCTIONS \
                          PERCENTILE PREUPDATE_HOOK RBU RTREE SESSION STAT4";
const SETTINGS: &str = "SQLITE_DEFAULT_FOREIGN_KEYS=1 SQLITE_DEFAULT_MEMSTATUS=0 SQLITE_SOUNDEX SQLITE_THREADSAFE=1 \
                        SQLITE_USE_URI HAVE_ISNAN HAVE_LOCALTIME_R HAVE_USLEEP";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let extensions = EXTENSIONS.split(' ').map(|name| format!("-DSQLITE_ENABLE_{name}"));
    let settings = SETTINGS.split(' ').map(|setting| format!("-D{setting}"));
    let source = crate_folder("libsqlite3-sys")?.join("sqlite3/sqlite3.c");
    Ok(cc::Build::new().file(source).flags(extensions.chain(settings)).warnings(false).try_compile("sqlite3")?)
}
