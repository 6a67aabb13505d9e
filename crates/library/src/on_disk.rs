//! The library as it stands in `lib/`.

use std::borrow::Cow;
use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::Path;

use rondo_engine::Library;
use serde_json::json;

use crate::constants;

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../lib");
/// The one module that has no file: the system's constants and the names of the public modules.
pub const GENERATED: &str = "binding:constants";

pub struct OnDisk;

impl Library for OnDisk {
    fn source(&self, id: &str) -> Result<Cow<'static, str>, String> {
        if id == GENERATED {
            let mut exports = constants::all();
            exports["builtinModules"] = json!(module_ids(&Path::new(FOLDER).join("node")));
            (exports["platform"], exports["arch"]) = (json!(node_name(OS)), json!(node_name(ARCH)));
            return Ok(format!("return {exports};").into());
        }
        let source =
            fs::read_to_string(format!("{FOLDER}/{id}.ts")).map_err(|error| format!("lib/{id}.ts: {error}"))?;
        let body = rondo_typescript::module_to_function_body(&source, |specifier| resolve(id, specifier));
        body.map(Cow::Owned).map_err(|error| {
            format!("lib/{id}.ts:{}: {}", source[..error.offset].matches('\n').count() + 1, error.message)
        })
    }
}

/// Node's name for an operating system or an architecture.
fn node_name(rust_name: &str) -> &str {
    match rust_name {
        "macos" => "darwin",
        "x86_64" => "x64",
        "aarch64" => "arm64",
        same => same,
    }
}

fn resolve(importer: &str, specifier: &str) -> String {
    if !specifier.starts_with('.') {
        return specifier.into();
    }
    let mut path: Vec<&str> = importer.split('/').collect();
    path.pop();
    for segment in specifier.trim_end_matches(".ts").split('/') {
        match segment {
            "." => {}
            ".." => drop(path.pop()),
            name => path.push(name),
        }
    }
    path.join("/")
}

/// The modules below `folder`, relative to it and sorted.
pub fn module_ids(folder: &Path) -> Vec<String> {
    let mut ids = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        match name.strip_suffix(".ts") {
            Some(stem) => ids.extend((!stem.ends_with(".d")).then(|| stem.to_owned())),
            None => ids.extend(module_ids(&entry.path()).iter().map(|id| format!("{name}/{id}"))),
        }
    }
    ids.sort();
    ids
}
