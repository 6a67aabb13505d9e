//! The library as the build script compiled it.

use std::borrow::Cow;

use rondo_engine::Library;

struct Module {
    id: &'static str,
    source: &'static str,
    code_cache: &'static [u8],
}

/// V8 copies data that is not aligned.
#[repr(C, align(8))]
struct Aligned<T: ?Sized>(T);

macro_rules! built_bytes {
    ($name:literal) => {{
        const BYTES: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/", $name)));
        &BYTES.0
    }};
}

/// Sorted by id.
static MODULES: &[Module] = &include!(concat!(env!("OUT_DIR"), "/modules.rs"));
static SNAPSHOT: &[u8] = built_bytes!("snapshot");

fn find(id: &str) -> Option<&'static Module> {
    MODULES.binary_search_by_key(&id, |module| module.id).ok().map(|index| &MODULES[index])
}

pub struct Embedded;

impl Library for Embedded {
    fn source(&self, id: &str) -> Result<Cow<'static, str>, String> {
        find(id).map(|module| module.source.into()).ok_or_else(|| format!("No such library module: {id}"))
    }

    fn code_cache(&self, id: &str) -> Option<&'static [u8]> {
        find(id).map(|module| module.code_cache)
    }

    fn snapshot(&self) -> Option<&'static [u8]> {
        Some(SNAPSHOT)
    }
}
