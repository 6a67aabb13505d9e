//! Finds the file that a `require` or an `import` names, by Node's rules. Paths are absolute POSIX
//! paths in UTF-8, as JavaScript sees them.

mod code_pack;
mod commonjs;
mod failure;
mod file_url;
mod files;
mod imports;
mod manifest;
mod mappings;
mod path;
mod targets;

pub use code_pack::{CodeKey, CodePack, create_private_folder, fingerprint};
pub use commonjs::{RequireOptions, lexed_exports};
pub use failure::{Deprecation, Failure, Result};
pub use file_url::{path_to_url, url_to_path};
pub use files::{Kind, read_text};
pub use imports::ImportOptions;
pub use manifest::{Manifest, ModuleType};
pub use mappings::{Mapping, decode_mappings};

/// Remembers what it learns of the file system, so one serves all of a thread's modules.
#[derive(Default)]
pub struct Resolver {
    files: files::Files,
    manifests: manifest::Manifests,
    /// The builtin modules that need no `node:` prefix.
    pub builtins: Vec<String>,
    /// What the last resolutions relied on that Node has deprecated. The caller takes them.
    pub deprecations: Vec<Deprecation>,
}

impl Resolver {
    /// Drops what may go stale: which folders exist and which lack a package.json. As in Node, real
    /// paths and the contents of a package.json are kept for good.
    pub fn forget_listings(&mut self) {
        self.files.forget_folders();
        self.manifests.forget_scopes();
    }

    pub fn kind(&mut self, path: &str) -> Option<Kind> {
        self.files.kind(path)
    }
}
