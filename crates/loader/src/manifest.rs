//! The fields of package.json that resolution reads.

use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::failure::{Result, fail_at};
use crate::{Resolver, path, read_text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleType {
    CommonJs,
    Module,
}

#[derive(Debug)]
pub struct Manifest {
    pub path: String,
    pub name: Option<String>,
    pub main: Option<String>,
    pub module_type: Option<ModuleType>,
    pub exports: Option<Value>,
    pub imports: Option<Value>,
}

impl Manifest {
    pub fn folder(&self) -> &str {
        path::folder_of(&self.path)
    }

    fn parse(path: String, text: &str) -> serde_json::Result<Self> {
        let fields: FxHashMap<Cow<str>, &RawValue> = serde_json::from_str(text)?;
        let string = |name| fields.get(name).map(|raw| serde_json::from_str::<String>(raw.get())).transpose();
        let map = |name| {
            let value = fields.get(name).map(|raw| serde_json::from_str::<Value>(raw.get())).transpose();
            value.map(|value| value.filter(|it| it.is_string() || it.is_array() || it.is_object()))
        };
        let module_type = match string("type")?.as_deref() {
            Some("commonjs") => Some(ModuleType::CommonJs),
            Some("module") => Some(ModuleType::Module),
            _ => None,
        };
        let main = string("main").ok().flatten().filter(|main| !main.is_empty());
        Ok(Self { name: string("name")?, main, module_type, exports: map("exports")?, imports: map("imports")?, path })
    }
}

#[derive(Default)]
pub struct Manifests {
    by_folder: FxHashMap<String, Rc<Manifest>>,
    scopes: FxHashMap<String, Option<Rc<Manifest>>>,
}

impl Manifests {
    pub fn forget_scopes(&mut self) {
        self.scopes.clear();
    }
}

impl Resolver {
    /// The package.json directly in `folder`.
    pub fn manifest(&mut self, folder: &str) -> Result<Option<Rc<Manifest>>> {
        if let Some(known) = self.manifests.by_folder.get(folder) {
            return Ok(Some(known.clone()));
        }
        let file = path::join(folder, "package.json");
        let Ok(text) = read_text(&file) else { return Ok(None) };
        let manifest = Manifest::parse(file.clone(), &text).map(Rc::new).or_else(|cause| {
            fail_at("ERR_INVALID_PACKAGE_CONFIG", format!("Invalid package config {file}."), &cause.to_string())
        })?;
        self.manifests.by_folder.insert(folder.into(), manifest.clone());
        Ok(Some(manifest))
    }

    /// The nearest package.json above `file`, short of a `node_modules` folder.
    pub fn scope(&mut self, file: &str) -> Result<Option<Rc<Manifest>>> {
        let mut found = None;
        let mut visited = Vec::new();
        for folder in path::ancestors(path::folder_of(file)).take_while(|it| path::name_of(it) != "node_modules") {
            if let Some(known) = self.manifests.scopes.get(folder) {
                found = known.clone();
                break;
            }
            visited.push(folder);
            found = self.manifest(folder)?;
            if found.is_some() {
                break;
            }
        }
        self.manifests.scopes.extend(visited.into_iter().map(|folder| (folder.into(), found.clone())));
        Ok(found)
    }
}
