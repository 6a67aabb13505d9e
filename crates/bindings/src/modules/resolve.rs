//! This thread's resolver.

use std::cell::RefCell;

use rondo_engine::{Error, Hook, Result, Scope, binding, v8};
use rondo_loader::{ImportOptions, Kind, ModuleType, RequireOptions, Resolver};

static MAKE_ERROR: Hook = Hook::new();
static DEPRECATE: Hook = Hook::new();

thread_local! {
    static RESOLVER: RefCell<Resolver> = RefCell::default();
}

fn ask<T>(
    scope: &mut Scope,
    request: &str,
    question: impl FnOnce(&mut Resolver) -> rondo_loader::Result<T>,
) -> Result<T> {
    let (answer, deprecations) =
        RESOLVER.with_borrow_mut(|resolver| (question(resolver), std::mem::take(&mut resolver.deprecations)));
    for deprecation in deprecations {
        DEPRECATE.call(scope, (deprecation.code, deprecation.message))?;
    }
    answer.or_else(|failure| {
        let error = MAKE_ERROR.call(scope, (failure.code, failure.message, failure.subject, request))?;
        scope.throw_exception(error);
        Err(Error::Thrown)
    })
}

/// Lists cross as one string, parted by NUL: that is several times cheaper than an array.
fn split(list: &str) -> Vec<&str> {
    list.split('\0').filter(|item| !item.is_empty()).collect()
}

#[binding]
pub fn configure(
    scope: &mut Scope,
    builtins: &str,
    make_error: v8::Local<v8::Function>,
    deprecate: v8::Local<v8::Function>,
) {
    RESOLVER.with_borrow_mut(|resolver| resolver.builtins = split(builtins).into_iter().map(Into::into).collect());
    MAKE_ERROR.set(scope, make_error);
    DEPRECATE.set(scope, deprecate);
}

#[binding]
pub fn find_path(
    scope: &mut Scope,
    request: &str,
    folders: &str,
    extensions: &str,
    conditions: &str,
    preserve_symlinks: bool,
) -> Result<Option<String>> {
    let options = RequireOptions { extensions: &split(extensions), conditions: &split(conditions), preserve_symlinks };
    ask(scope, request, |resolver| resolver.find(request, &split(folders), options))
}

#[binding]
pub fn find_in_own_package(
    scope: &mut Scope,
    request: &str,
    parent: &str,
    conditions: &str,
    preserve_symlinks: bool,
) -> Result<Option<String>> {
    let options = RequireOptions { extensions: &[], conditions: &split(conditions), preserve_symlinks };
    ask(scope, request, |resolver| resolver.find_in_own_package(request, parent, options))
}

#[binding]
pub fn resolve_import(
    scope: &mut Scope,
    specifier: &str,
    parent: &str,
    conditions: &str,
    preserve_symlinks: bool,
) -> Result<String> {
    let options = ImportOptions { conditions: &split(conditions), preserve_symlinks };
    ask(scope, specifier, |resolver| resolver.resolve(specifier, parent, options))
}

#[binding]
pub fn package_type(scope: &mut Scope, file: &str) -> Result<Option<&'static str>> {
    Ok(ask(scope, file, |resolver| resolver.scope(file))?.and_then(|manifest| manifest.module_type).map(
        |it| match it {
            ModuleType::CommonJs => "commonjs",
            ModuleType::Module => "module",
        },
    ))
}

#[binding]
pub fn package_scope(scope: &mut Scope, file: &str) -> Result<Option<String>> {
    Ok(ask(scope, file, |resolver| resolver.scope(file))?.map(|manifest| manifest.path.clone()))
}

#[binding]
pub fn package_folder(name: &str, importer: &str) -> Option<String> {
    RESOLVER.with_borrow_mut(|resolver| resolver.package_folder(name, importer))
}

#[binding]
pub fn kind_of(path: &str) -> i32 {
    match RESOLVER.with_borrow_mut(|resolver| resolver.kind(path)) {
        Some(Kind::File) => 0,
        Some(Kind::Folder) => 1,
        None => -libc::ENOENT,
    }
}

#[binding]
pub fn forget_listings() {
    RESOLVER.with_borrow_mut(Resolver::forget_listings);
}

#[binding]
pub fn path_to_url(path: &str) -> String {
    rondo_loader::path_to_url(path)
}

#[binding]
pub fn url_to_path(scope: &mut Scope, url: &str) -> Result<String> {
    ask(scope, url, |_| rondo_loader::url_to_path(url))
}
