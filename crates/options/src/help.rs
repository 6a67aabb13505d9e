//! The text of `--help`.

use crate::table::{ALIASES, Kind, entries, split_entry};

const USAGE: &str = "\
Usage: rondo [options] [script.js | -e \"script\" | -] [--] [arguments]
       rondo serve [options] script.js

Options:
";

const ENVIRONMENT: &str = "
Node's other options and V8's (see --v8-options) are understood too.

Environment variables:
  NODE_OPTIONS                           options that come before those of the command line
  NODE_PATH                              more folders to search for modules, separated by ':'
  NODE_EXTRA_CA_CERTS                    a file of more trusted certificates
  NODE_DEBUG                             core modules that print what they do, separated by ','
  NODE_NO_WARNINGS                       1 silences all warnings
  UV_THREADPOOL_SIZE                     the number of threads for files, name lookup and CPU work
";

pub fn help() -> String {
    let documented = entries().map(|(entry, group)| (split_entry(entry), group.kind)).filter(|it| !it.0.1.is_empty());
    let mut rows: Vec<_> = documented.collect();
    rows.sort_by_key(|((name, _), _)| *name);
    let lines = rows.into_iter().map(|((name, help), kind)| {
        let short = ALIASES.iter().find(|(alias, long)| alias.len() == 2 && *long == name);
        let short = short.map(|(alias, _)| format!("{alias}, ")).unwrap_or_default();
        let form = match kind {
            Kind::Switch(true) => format!("--no-{}", &name[2..]),
            Kind::Number(_) | Kind::Text(_) | Kind::List => format!("{short}{name}=..."),
            _ => format!("{short}{name}"),
        };
        format!("  {form:<38} {help}\n")
    });
    format!("{USAGE}{}{ENVIRONMENT}", lines.collect::<String>())
}
