//! Finds the source of a dependency, for the build scripts that compile a part of one.

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn crate_folder(name: &str) -> Result<PathBuf, Box<dyn Error>> {
    let arguments = ["metadata", "--format-version", "1", "--filter-platform", &env::var("TARGET")?];
    let output = Command::new(env::var("CARGO")?).args(arguments).output()?;
    let metadata: serde_json::Value =
        serde_json::from_slice(&output.stdout).map_err(|_| String::from_utf8_lossy(&output.stderr))?;
    let package = metadata["packages"].as_array().into_iter().flatten().find(|package| package["name"] == name);
    let manifest = package.and_then(|package| package["manifest_path"].as_str()).ok_or(format!("{name} is missing"))?;
    Ok(Path::new(manifest).with_file_name(""))
}
