//! The `exports` and `imports` maps of a package.

use ada_url::Url;
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use crate::failure::{Deprecation, Result, fail, imported_from, invalid_specifier};
use crate::{Manifest, Resolver, file_url, path_to_url};

/// Who asks, and under which conditions.
#[derive(Clone, Copy)]
pub(crate) struct Asker<'a> {
    pub importer: Option<&'a str>,
    pub conditions: &'a [&'a str],
}

/// One entry of a map, as matched by a request.
struct Entry<'a> {
    manifest: &'a Manifest,
    asker: Asker<'a>,
    field: &'static str,
    key: &'a str,
    /// What the key's `*` stands for.
    wildcard: Option<&'a str>,
}

enum Outcome {
    Found(Url),
    /// A `null` target.
    Excluded,
    NoCondition,
}

impl Resolver {
    /// `rest` is what follows the package's name in the specifier.
    pub(crate) fn exported(&mut self, manifest: &Manifest, rest: &str, asker: Asker) -> Result<Url> {
        let subpath = format!(".{rest}");
        let exports = manifest.exports.as_ref().unwrap_or(&Value::Null);
        let subpaths = exports.as_object().filter(|map| map.keys().any(|key| key.starts_with('.')));
        let matched = match subpaths {
            Some(map) if !map.keys().all(|key| key.starts_with('.')) => {
                let rule = "\"exports\" cannot contain some keys starting with '.' and some not. The exports object \
                    must either be an object of package subpath keys or an object of main entry condition name keys only.";
                return invalid_config(manifest, asker, rule);
            }
            Some(map) => best_match(map, &subpath),
            None => rest.is_empty().then_some((".", None, exports)),
        };
        let from = || imported_from(asker.importer);
        if let Some((key, wildcard, target)) = matched {
            if subpath.ends_with('/') {
                let message = format!(
                    "Use of deprecated trailing slash pattern mapping \"{subpath}\" in the \"exports\" field module \
                     resolution of the package at {}{}. Mapping specifiers ending in \"/\" is no longer supported.",
                    manifest.path,
                    from()
                );
                self.deprecations.push(Deprecation { code: "DEP0155", message });
            }
            if let Outcome::Found(url) =
                self.follow(&Entry { manifest, asker, field: "exports", key, wildcard }, target)?
            {
                return Ok(url);
            }
        }
        let what = match rest {
            "" => "No \"exports\" main defined".into(),
            _ => format!("Package subpath '{subpath}' is not defined by \"exports\""),
        };
        fail("ERR_PACKAGE_PATH_NOT_EXPORTED", format!("{what} in {}{}", manifest.path, from()))
    }

    /// Resolves a specifier that starts with `#`.
    pub(crate) fn imported(&mut self, specifier: &str, importer: &str, conditions: &[&str]) -> Result<Url> {
        if specifier == "#" || specifier.ends_with('/') {
            return invalid_specifier(specifier, "is not a valid internal imports specifier name", Some(importer));
        }
        let asker = Asker { importer: Some(importer), conditions };
        let scope = self.scope(importer)?;
        if let Some(manifest) = &scope
            && let Some(Value::Object(map)) = &manifest.imports
            && let Some((key, wildcard, target)) = best_match(map, specifier)
            && let Outcome::Found(url) =
                self.follow(&Entry { manifest, asker, field: "imports", key, wildcard }, target)?
        {
            return Ok(url);
        }
        let package = scope.map(|manifest| format!(" in package {}", manifest.path)).unwrap_or_default();
        let message =
            format!("Package import specifier \"{specifier}\" is not defined{package} imported from {importer}");
        fail("ERR_PACKAGE_IMPORT_NOT_DEFINED", message)
    }

    fn follow(&mut self, entry: &Entry, target: &Value) -> Result<Outcome> {
        match target {
            Value::String(text) => self.expand(entry, text).map(Outcome::Found),
            Value::Null => Ok(Outcome::Excluded),
            Value::Array(fallbacks) => {
                let mut last = Ok(if fallbacks.is_empty() { Outcome::Excluded } else { Outcome::NoCondition });
                for fallback in fallbacks {
                    match self.follow(entry, fallback) {
                        Ok(Outcome::NoCondition) => {}
                        Ok(Outcome::Excluded) => last = Ok(Outcome::Excluded),
                        Err(failure) if failure.code == "ERR_INVALID_PACKAGE_TARGET" => last = Err(failure),
                        settled => return settled,
                    }
                }
                last
            }
            Value::Object(branches) => {
                if branches.keys().any(|key| key.parse::<u32>().is_ok_and(|index| index.to_string() == *key)) {
                    return invalid_config(
                        entry.manifest,
                        entry.asker,
                        "\"exports\" cannot contain numeric property keys.",
                    );
                }
                for (_, branch) in branches
                    .iter()
                    .filter(|(key, _)| *key == "default" || entry.asker.conditions.contains(&key.as_str()))
                {
                    match self.follow(entry, branch)? {
                        Outcome::NoCondition => {}
                        settled => return Ok(settled),
                    }
                }
                Ok(Outcome::NoCondition)
            }
            other => entry.invalid_target(&other.to_string()),
        }
    }

    fn expand(&mut self, entry: &Entry, target: &str) -> Result<Url> {
        let fill = |text: &str| entry.wildcard.map_or_else(|| text.to_owned(), |wildcard| text.replace('*', wildcard));
        let Some(inside) = target.strip_prefix("./") else {
            let names_package = !target.starts_with("../") && !target.starts_with('/') && !Url::can_parse(target, None);
            if entry.field == "imports" && names_package {
                return self.package(&fill(target), &entry.manifest.path, entry.asker.conditions);
            }
            return entry.invalid_target(target);
        };
        let package = path_to_url(entry.manifest.path.trim_end_matches("package.json"));
        let url = file_url::parse(target, Some(&package))?;
        if escapes(inside) || !url.href().starts_with(&package) {
            return entry.invalid_target(target);
        }
        let Entry { manifest, field, key, asker, .. } = entry;
        if entry.wildcard.is_some_and(escapes) {
            let reason = format!(
                "request is not a valid match in pattern \"{key}\" for the \"{field}\" resolution of {}",
                manifest.path
            );
            return invalid_specifier(&fill(key), &reason, asker.importer);
        }
        let filled = fill(target);
        let has_gap = |text: &str| text.split(['/', '\\']).any(str::is_empty);
        if has_gap(inside) || entry.wildcard.is_some_and(|it| has_gap(it) && !it.ends_with('/') || it.contains("//")) {
            let request = fill(key);
            let is_double = if has_gap(inside) { target } else { &request }.replace('\\', "/").contains("//");
            let fault = if is_double { "double slash" } else { "leading or trailing slash matching" };
            let matched = if request == *key { String::new() } else { format!("matched to \"{key}\" ") };
            let message = format!(
                "Use of deprecated {fault} resolving \"{filled}\" for module request \"{request}\" {matched}in the \
                 \"{field}\" field module resolution of the package at {}{}.",
                manifest.path,
                imported_from(asker.importer)
            );
            self.deprecations.push(Deprecation { code: "DEP0166", message });
        }
        if entry.wildcard.is_none() {
            return Ok(url);
        }
        // The URL parser drops tabs and line breaks, so a wildcard can still turn into `..` here.
        let url = file_url::parse(&filled, Some(&package))?;
        if url.href().starts_with(&package) { Ok(url) } else { entry.invalid_target(&filled) }
    }
}

impl Entry<'_> {
    fn invalid_target<T>(&self, target: &str) -> Result<T> {
        let Self { field, key, manifest, .. } = self;
        let shown = Value::from(target);
        let what = match *key {
            "." => format!("main target {shown} defined"),
            _ => format!("target {shown} defined for '{key}'"),
        };
        let lacks_dot = *field == "exports" && !target.is_empty() && !target.starts_with("./");
        let hint = if lacks_dot { "; targets must start with \"./\"" } else { "" };
        let from = imported_from(self.asker.importer);
        fail(
            "ERR_INVALID_PACKAGE_TARGET",
            format!("Invalid \"{field}\" {what} in the package config {}{from}{hint}", manifest.path),
        )
    }
}

fn invalid_config<T>(manifest: &Manifest, asker: Asker, rule: &str) -> Result<T> {
    let during = asker.importer.map(|file| format!(" while importing {}", path_to_url(file))).unwrap_or_default();
    fail("ERR_INVALID_PACKAGE_CONFIG", format!("Invalid package config {}{during}. {rule}", manifest.path))
}

/// The exact key, or else the pattern with the longest text before its `*`, and then overall.
fn best_match<'a>(map: &'a Map<String, Value>, request: &'a str) -> Option<(&'a str, Option<&'a str>, &'a Value)> {
    if let Some(target) = map.get(request).filter(|_| !request.contains('*') && !request.ends_with('/')) {
        return Some((request, None, target));
    }
    let matches = map.iter().filter_map(|(key, target)| {
        let (before, after) = key.split_once('*').filter(|(_, after)| !after.contains('*'))?;
        let wildcard = request.strip_prefix(before)?.strip_suffix(after).filter(|it| !it.is_empty())?;
        Some(((before.len(), key.len()), (key.as_str(), Some(wildcard), target)))
    });
    matches.max_by_key(|(rank, _)| *rank).map(|(_, found)| found)
}

/// Whether a path could leave its package, or enter one of the package's dependencies.
fn escapes(path: &str) -> bool {
    path.split(['/', '\\']).any(|segment| {
        let name = percent_decode_str(segment).decode_utf8_lossy();
        name == "." || name == ".." || name.eq_ignore_ascii_case("node_modules")
    })
}
