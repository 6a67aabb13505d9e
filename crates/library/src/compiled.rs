//! The library with its types stripped, held in memory for good.

use std::borrow::Cow;

use rondo_engine::Library;

pub struct Module {
    pub id: &'static str,
    /// In ASCII.
    pub source: &'static str,
    pub code_cache: Option<&'static [u8]>,
}

pub struct Compiled {
    /// Sorted by id.
    pub modules: &'static [Module],
    pub snapshot: Option<&'static [u8]>,
}

impl Compiled {
    fn find(&self, id: &str) -> Option<&'static Module> {
        self.modules.binary_search_by_key(&id, |module| module.id).ok().map(|index| &self.modules[index])
    }
}

impl Library for Compiled {
    fn source(&self, id: &str) -> Result<Cow<'static, str>, String> {
        self.find(id).map(|module| module.source.into()).ok_or_else(|| format!("No such library module: {id}"))
    }

    fn lent_sources(&self) -> Vec<&'static str> {
        self.modules.iter().map(|module| module.source).collect()
    }

    fn code_cache(&self, id: &str) -> Option<&'static [u8]> {
        self.find(id)?.code_cache
    }

    fn snapshot(&self) -> Option<&'static [u8]> {
        self.snapshot
    }
}
