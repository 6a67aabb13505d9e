//! From the path of a URL to a path below a folder.

use percent_encoding::percent_decode_str;

#[derive(Debug, PartialEq, Eq)]
pub enum PathError {
    Malformed,
    /// A `..` would leave the folder.
    Outside,
    /// A name begins with a dot.
    Hidden,
}

pub fn decode(url_path: &str) -> Result<std::borrow::Cow<'_, str>, PathError> {
    let is_escape =
        |rest: &str| rest.as_bytes().get(..2).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit));
    let is_well_formed = url_path.split('%').skip(1).all(is_escape);
    percent_decode_str(url_path).decode_utf8().ok().filter(|_| is_well_formed).ok_or(PathError::Malformed)
}

/// A relative path with no empty name, `.` or `..` in it. It is empty for the folder itself.
pub fn confine(path: &str, allows_hidden: bool) -> Result<String, PathError> {
    if path.contains('\0') {
        return Err(PathError::Malformed);
    }
    let mut names = Vec::new();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => drop(names.pop().ok_or(PathError::Outside)?),
            name => names.push(name),
        }
    }
    let is_hidden = !allows_hidden && names.iter().any(|name| name.starts_with('.'));
    if is_hidden { Err(PathError::Hidden) } else { Ok(names.join("/")) }
}
