//! Gathers options from `.env` files, `NODE_OPTIONS` and the arguments, in rising order of weight.

use std::collections::BTreeMap;
use std::{fs, io};

use rondo_bindings::process::Launch;
use rondo_options::{Options, Origin, dotenv, split_node_options};
use rondo_reactor::sys::process::{environment, write_standard};

/// Variables that, set to 1, stand for an option.
const SWITCHES: [(&str, &str); 5] = [
    ("NODE_PENDING_DEPRECATION", "--pending-deprecation"),
    ("NODE_PRESERVE_SYMLINKS", "--preserve-symlinks"),
    ("NODE_PRESERVE_SYMLINKS_MAIN", "--preserve-symlinks-main"),
    ("NODE_USE_ENV_PROXY", "--use-env-proxy"),
    ("NODE_USE_SYSTEM_CA", "--use-system-ca"),
];

pub fn read(arguments: &[String]) -> Result<Launch, String> {
    let mut options = Options::default();
    let (exec_argv, argv) = options.read(arguments, Origin::CommandLine)?;
    load_env_files(&options, exec_argv)?;
    let is_on = |variable| environment::get(variable).is_some_and(|value| value == "1");
    let mut inherited: Vec<_> = SWITCHES.iter().filter(|(name, _)| is_on(name)).map(|(_, it)| it.to_string()).collect();
    inherited.extend(split_node_options(&environment::get("NODE_OPTIONS").unwrap_or_default())?);
    if !inherited.is_empty() {
        options = Options::default();
        options.read(&inherited, Origin::NodeOptions)?;
        options.read(arguments, Origin::CommandLine)?;
    }
    Ok(Launch { options, exec_argv: exec_argv.to_vec(), argv: argv.to_vec(), thread_id: 0 })
}

/// A later file overrides an earlier one, and none overrides the real environment.
fn load_env_files(options: &Options, exec_argv: &[String]) -> Result<(), String> {
    let (mut required, mut optional) = (options.list("--env-file").iter(), options.list("--env-file-if-exists").iter());
    let mut variables = BTreeMap::new();
    for word in exec_argv.iter().map(|word| word.replace('_', "-")).filter(|word| word.starts_with("--env-file")) {
        let is_optional = word.starts_with("--env-file-if-exists");
        let Some(path) = (if is_optional { optional.next() } else { required.next() }) else { continue };
        match fs::read(path) {
            Ok(bytes) => variables.extend(dotenv::parse(bytes)),
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(format!("{path}: {error}")),
            Err(_) if !is_optional => return Err(format!("{path}: not found")),
            Err(_) => drop(write_standard(true, format!("{path} not found. Continuing without it.\n").as_bytes())),
        }
    }
    for (name, value) in variables.iter().filter(|(name, _)| environment::get(name).is_none()) {
        environment::set(name, Some(value));
    }
    Ok(())
}
