//! Paths as text, without asking the file system.

/// `relative` seen from the absolute `folder`, with no `.`, `..` or trailing slash left.
pub fn join(folder: &str, relative: &str) -> String {
    let start = if relative.starts_with('/') { "" } else { folder };
    let mut joined = String::with_capacity(start.len() + relative.len() + "/index.json".len());
    for segment in start.split('/').chain(relative.split('/')) {
        match segment {
            "" | "." => {}
            ".." => joined.truncate(joined.rfind('/').unwrap_or(0)),
            name => joined.extend(["/", name]),
        }
    }
    if joined.is_empty() { "/".into() } else { joined }
}

/// The root is its own folder.
pub fn folder_of(path: &str) -> &str {
    path.rfind('/').map_or("/", |slash| &path[..slash.max(1)])
}

pub fn name_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// `folder` and each one above it.
pub fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (*folder != "/").then(|| folder_of(folder)))
}

pub fn is_relative(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("." | ".."))
}

/// Splits `@scope/name/rest` into `@scope/name` and `/rest`, if the name is a valid one.
pub fn split_package(specifier: &str) -> Option<(&str, &str)> {
    let name_start = if specifier.starts_with('@') { specifier.find('/')? + 1 } else { 0 };
    let end = specifier[name_start..].find('/').map_or(specifier.len(), |slash| name_start + slash);
    let (name, rest) = specifier.split_at(end);
    (!name.starts_with('.') && !name.contains(['%', '\\'])).then_some((name, rest))
}
