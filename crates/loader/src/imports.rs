//! Resolution for `import`.

use ada_url::Url;

use crate::failure::{Deprecation, Result, fail, fail_at, invalid_specifier};
use crate::targets::Asker;
use crate::{Kind, Manifest, ModuleType, Resolver, file_url, path, path_to_url};

const LEGACY_EXTENSIONS: [&str; 3] = [".js", ".json", ".node"];

#[derive(Clone, Copy)]
pub struct ImportOptions<'a> {
    pub conditions: &'a [&'a str],
    pub preserve_symlinks: bool,
}

impl Resolver {
    /// The URL of the module that `specifier` names in the module at the URL `parent`.
    pub fn resolve(&mut self, specifier: &str, parent: &str, options: ImportOptions) -> Result<String> {
        let unsupported = || -> Result<String> {
            let message = format!(
                "Failed to resolve module specifier \"{specifier}\" from \"{parent}\": Invalid relative URL or base \
                 scheme is not hierarchical."
            );
            fail("ERR_UNSUPPORTED_RESOLVE_REQUEST", message)
        };
        let importer = file_url::url_to_path(parent).ok();
        let url = if specifier.starts_with('/') || path::is_relative(specifier) {
            let Ok(url) = Url::parse(specifier, Some(parent)) else { return unsupported() };
            url
        } else if let Ok(url) = Url::parse(specifier, None) {
            url
        } else {
            match &importer {
                Some(importer) if specifier.starts_with('#') => {
                    self.imported(specifier, importer, options.conditions)?
                }
                Some(importer) => self.package(specifier, importer, options.conditions)?,
                None => match self.builtin(specifier) {
                    Some(url) => url,
                    None if Url::can_parse(".", Some(parent)) => return file_url::url_to_path(parent),
                    None => return unsupported(),
                },
            }
        };
        if url.protocol() != "file:" {
            return Ok(url.href().into());
        }
        let importer = importer.as_deref().unwrap_or(parent);
        let file = file_url::path_of(&url, Some(importer))?;
        let kind = if file.ends_with('/') { Some(Kind::Folder) } else { self.files.kind(&file) };
        let real = match kind {
            Some(Kind::Folder) => {
                let message =
                    format!("Directory import '{file}' is not supported resolving ES modules imported from {importer}");
                return fail_at("ERR_UNSUPPORTED_DIR_IMPORT", message, url.href());
            }
            Some(Kind::File) if options.preserve_symlinks => return Ok(url.href().into()),
            Some(Kind::File) => self.files.real_path(&file),
            None => None,
        };
        let Some(real) = real else {
            let message = format!("Cannot find module '{file}' imported from {importer}");
            return fail_at("ERR_MODULE_NOT_FOUND", message, url.href());
        };
        Ok(path_to_url(&real) + url.search() + url.hash())
    }

    /// The folder of the package `name`, as seen from the file `importer`.
    pub fn package_folder(&mut self, name: &str, importer: &str) -> Option<String> {
        let inside = format!("node_modules/{name}");
        let mut folders = path::ancestors(path::folder_of(importer)).map(|above| path::join(above, &inside));
        folders.find(|folder| self.files.is_folder(folder))
    }

    fn builtin(&self, name: &str) -> Option<Url> {
        self.builtins.iter().find(|it| *it == name).and_then(|_| Url::parse(format!("node:{name}"), None).ok())
    }

    pub(crate) fn package(&mut self, specifier: &str, importer: &str, conditions: &[&str]) -> Result<Url> {
        if let Some(url) = self.builtin(specifier) {
            return Ok(url);
        }
        let Some((name, rest)) = path::split_package(specifier) else {
            return invalid_specifier(specifier, "is not a valid package name", Some(importer));
        };
        let asker = Asker { importer: Some(importer), conditions };
        if let Some(own) = self.scope(importer)?.filter(|it| it.exports.is_some() && it.name.as_deref() == Some(name)) {
            return self.exported(&own, rest, asker);
        }
        let Some(folder) = self.package_folder(name, importer) else {
            return fail("ERR_MODULE_NOT_FOUND", format!("Cannot find package '{name}' imported from {importer}"));
        };
        let manifest = self.manifest(&folder).map_err(|mut failure| {
            failure.message.pop();
            failure.message += &format!(" while importing \"{specifier}\" from {importer}.");
            failure
        })?;
        match manifest {
            Some(manifest) if manifest.exports.is_some() => self.exported(&manifest, rest, asker),
            _ if rest.is_empty() => self.legacy_main(&folder, manifest.as_deref(), importer),
            _ => file_url::parse(&(path_to_url(&folder) + rest), None),
        }
    }

    fn legacy_main(&mut self, folder: &str, manifest: Option<&Manifest>, importer: &str) -> Result<Url> {
        let main = manifest.and_then(|it| it.main.as_deref());
        let named = main.map(|main| path::join(folder, main));
        let found = named.clone().and_then(|named| self.main_file(named, &LEGACY_EXTENSIONS));
        let Some(file) = found.or_else(|| self.with_extension(&path::join(folder, "index"), &LEGACY_EXTENSIONS)) else {
            let wanted = named.unwrap_or_else(|| path::join(folder, "index.js"));
            return fail("ERR_MODULE_NOT_FOUND", format!("Cannot find package '{wanted}' imported from {importer}"));
        };
        let is_module = manifest.is_some_and(|it| it.module_type == Some(ModuleType::Module)) && file.ends_with(".js");
        if is_module && named.as_ref() != Some(&file) {
            let inside = file.strip_prefix(folder).unwrap_or(&file).trim_start_matches('/');
            let message = match main {
                None => format!(
                    "No \"main\" or \"exports\" field defined in the package.json for {folder}/ resolving the main \
                     entry point \"{inside}\", imported from {importer}.\nDefault \"index\" lookups for the main are \
                     deprecated for ES modules."
                ),
                Some(main) => format!(
                    "Package {folder}/ has a \"main\" field set to \"{main}\", excluding the full filename and \
                     extension to the resolved file at \"{inside}\", imported from {importer}.\n Automatic extension \
                     resolution of the \"main\" field is deprecated for ES modules."
                ),
            };
            self.deprecations.push(Deprecation { code: "DEP0151", message });
        }
        file_url::parse(&path_to_url(&file), None)
    }
}
