//! Why a specifier has no module, in Node's words.

pub type Result<T> = std::result::Result<T, Box<Failure>>;

#[derive(Debug, PartialEq, Eq)]
pub struct Failure {
    pub code: &'static str,
    pub message: String,
    /// For `MODULE_NOT_FOUND` the package.json at fault; for one that cannot be parsed, why not; for
    /// an `import`, the URL that was tried.
    pub subject: Option<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Deprecation {
    pub code: &'static str,
    pub message: String,
}

pub(crate) fn fail<T>(code: &'static str, message: String) -> Result<T> {
    Err(Box::new(Failure { code, message, subject: None }))
}

pub(crate) fn fail_at<T>(code: &'static str, message: String, subject: &str) -> Result<T> {
    Err(Box::new(Failure { code, message, subject: Some(subject.into()) }))
}

pub(crate) fn imported_from(importer: Option<&str>) -> String {
    importer.map(|file| format!(" imported from {file}")).unwrap_or_default()
}

pub(crate) fn invalid_specifier<T>(specifier: &str, reason: &str, importer: Option<&str>) -> Result<T> {
    fail("ERR_INVALID_MODULE_SPECIFIER", format!("Invalid module \"{specifier}\" {reason}{}", imported_from(importer)))
}
