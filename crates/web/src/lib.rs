//! The parsers of `rondo:web`: bytes in, values out, with no I/O and no clock.

pub mod conditional;
pub mod cookies;
pub mod disposition;
pub mod form;
pub mod multipart;
pub mod negotiation;
pub mod parameters;
pub mod paths;
pub mod ranges;
pub mod xml;

/// Why a request is refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub status: u16,
    /// Such as `entity.too.large`.
    pub kind: &'static str,
    pub message: String,
    pub limit: Option<u64>,
}

impl Refusal {
    pub fn malformed(message: impl Into<String>) -> Self {
        Self { status: 400, kind: "entity.parse.failed", message: message.into(), limit: None }
    }

    /// `what` has more than `limit` `units`.
    pub fn too_large(kind: &'static str, what: &str, limit: u64, units: &str) -> Self {
        Self { status: 413, kind, message: format!("{what} exceeds the limit of {limit} {units}"), limit: Some(limit) }
    }

    pub fn too_deep(what: &str, limit: usize) -> Self {
        Self { status: 400, ..Self::too_large("entity.too.deep", what, limit as u64, "levels of nesting") }
    }
}

/// Keys that could reach a prototype when a script merges or walks the result. Parsers drop them.
fn reaches_prototype(parent: &str, key: &str) -> bool {
    key == "__proto__" || (parent == "constructor" && key == "prototype")
}

/// The deepest nesting that any parser allows, whatever it is asked for.
const DEEPEST: usize = 256;
