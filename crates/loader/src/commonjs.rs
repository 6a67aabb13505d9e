//! Resolution for `require`.

use std::collections::HashSet;

use ada_url::Url;

use crate::failure::{Deprecation, Result, fail_at};
use crate::targets::Asker;
use crate::{Kind, Manifest, Resolver, file_url, path};

const DEEPEST_LEXED: usize = 2000;
const LEXER_PADDING: &str = "                                ";

#[derive(Clone, Copy)]
pub struct RequireOptions<'a> {
    /// Tried in order after a name that lacks one.
    pub extensions: &'a [&'a str],
    pub conditions: &'a [&'a str],
    pub preserve_symlinks: bool,
}

impl Resolver {
    /// Looks for `request` in each of the absolute `folders`, or by itself if it is absolute.
    pub fn find(&mut self, request: &str, folders: &[&str], options: RequireOptions) -> Result<Option<String>> {
        if request.starts_with('/') {
            return self.find_in("/", request, options);
        }
        // The folder need not exist for `../x` to.
        let leaves_folder = path::is_relative(request) && request.contains("..");
        for folder in folders {
            if (leaves_folder || self.files.is_folder(folder))
                && let Some(found) = self.find_in(folder, request, options)?
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Resolves a `#name`, or the package's own name, through the package.json that governs `parent`.
    /// The result is a path, or `node:name` where `imports` leads to a builtin.
    pub fn find_in_own_package(
        &mut self,
        request: &str,
        parent: &str,
        options: RequireOptions,
    ) -> Result<Option<String>> {
        let Some(manifest) = self.scope(parent)? else { return Ok(None) };
        let url = if request.starts_with('#') && manifest.imports.is_some() {
            match self.imported(request, parent, options.conditions) {
                Err(failure) if failure.code == "ERR_MODULE_NOT_FOUND" => return not_found(request, &manifest),
                outcome => outcome?,
            }
        } else if let Some(rest) = manifest.name.as_deref().and_then(|name| request.strip_prefix(name))
            && (rest.is_empty() || rest.starts_with('/'))
            && manifest.exports.is_some()
        {
            self.exported(&manifest, rest, Asker { importer: Some(parent), conditions: options.conditions })?
        } else {
            return Ok(None);
        };
        if url.protocol() == "node:" {
            return Ok(Some(url.href().into()));
        }
        self.mapped_file(&url, &manifest, Some(parent), options)
    }

    fn find_in(&mut self, folder: &str, request: &str, options: RequireOptions) -> Result<Option<String>> {
        if let Some((name, rest)) = path::split_package(request).filter(|(name, _)| !name.is_empty())
            && let Some(manifest) = self.manifest(&path::join(folder, name))?.filter(|it| it.exports.is_some())
        {
            let url = self.exported(&manifest, rest, Asker { importer: None, conditions: options.conditions })?;
            return self.mapped_file(&url, &manifest, None, options);
        }
        let base = path::join(folder, request);
        let kind = self.files.kind(&base);
        let mut found = match (path::name_of(request), kind) {
            ("" | "." | "..", _) => None,
            (_, Some(Kind::File)) => Some(base.clone()),
            _ => self.with_extension(&base, options.extensions),
        };
        if found.is_none() && kind == Some(Kind::Folder) {
            found = self.folder_entry(&base, options.extensions)?;
        }
        Ok(found.and_then(|file| self.settle(file, options)))
    }

    fn settle(&mut self, file: String, options: RequireOptions) -> Option<String> {
        if options.preserve_symlinks { Some(file) } else { self.files.real_path(&file) }
    }

    fn mapped_file(
        &mut self,
        url: &Url,
        manifest: &Manifest,
        parent: Option<&str>,
        options: RequireOptions,
    ) -> Result<Option<String>> {
        let file = file_url::path_of(url, parent)?;
        if self.files.is_file(&file) { Ok(self.settle(file, options)) } else { not_found(&file, manifest) }
    }

    pub(crate) fn with_extension(&mut self, base: &str, extensions: &[&str]) -> Option<String> {
        extensions.iter().map(|extension| [base, extension].concat()).find(|file| self.files.is_file(file))
    }

    /// The file that a package's `main` names: itself, with an extension, or its index.
    pub(crate) fn main_file(&mut self, main: String, extensions: &[&str]) -> Option<String> {
        if self.files.is_file(&main) {
            return Some(main);
        }
        self.with_extension(&main, extensions).or_else(|| self.with_extension(&path::join(&main, "index"), extensions))
    }

    fn folder_entry(&mut self, folder: &str, extensions: &[&str]) -> Result<Option<String>> {
        let index = path::join(folder, "index");
        let manifest = self.manifest(folder)?;
        let Some((manifest, main)) = manifest.as_ref().and_then(|it| Some((it, it.main.as_ref()?))) else {
            return Ok(self.with_extension(&index, extensions));
        };
        if let Some(file) = self.main_file(path::join(folder, main), extensions) {
            return Ok(Some(file));
        }
        let Some(file) = self.with_extension(&index, extensions) else {
            let message = format!(
                "Cannot find module '{}'. Please verify that the package.json has a valid \"main\" entry",
                path::join(folder, main)
            );
            return fail_at("MODULE_NOT_FOUND", message, &manifest.path);
        };
        let message = format!(
            "Invalid 'main' field in '{}' of '{main}'. Please either fix that or report it to the module author",
            manifest.path
        );
        self.deprecations.push(Deprecation { code: "DEP0128", message });
        Ok(Some(file))
    }
}

fn not_found<T>(name: &str, manifest: &Manifest) -> Result<T> {
    fail_at("MODULE_NOT_FOUND", format!("Cannot find module '{name}'"), &manifest.path)
}

/// The names that a CommonJS source visibly exports, and the specifiers whose exports it passes on.
pub fn lexed_exports(source: &str) -> (Vec<String>, Vec<String>) {
    // The lexer reads a little beyond both ends of its input, and does not check its stack of brackets.
    let mut depths = source.bytes().scan(0usize, |depth, byte| {
        *depth = depth.saturating_add_signed(isize::from(b"({[".contains(&byte)) - isize::from(b")}]".contains(&byte)));
        Some(*depth)
    });
    if depths.any(|depth| depth > DEEPEST_LEXED) {
        return Default::default();
    }
    let padded = [LEXER_PADDING, source, "\n", LEXER_PADDING].concat();
    let Ok(found) = merve::parse_commonjs(&padded[LEXER_PADDING.len()..][..=source.len()]) else {
        return Default::default();
    };
    // See the build script.
    let mut seen = HashSet::new();
    let names = found.exports().map(|it| it.name).filter(|name| seen.insert(*name));
    (names.map(String::from).collect(), found.reexports().map(|it| it.name.into()).collect())
}
