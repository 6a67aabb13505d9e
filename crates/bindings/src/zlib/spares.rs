//! Codecs that are kept for the next user, since opening one costs more than compressing a small response.

use std::cell::RefCell;

use rondo_engine::{Error, ErrorClass, Result};

use super::codec::{Codec, Failure, Settings};

const MOST_KEPT: usize = 4;

thread_local! {
    static SPARES: RefCell<Vec<(Settings, Box<dyn Codec>)>> = const { RefCell::new(Vec::new()) };
}

pub fn borrow(settings: &Settings) -> Result<Box<dyn Codec>> {
    let spare =
        SPARES.with_borrow_mut(|spares| Some(spares.remove(spares.iter().position(|it| it.0.matches(settings))?).1));
    let refusal = |failure: Failure| Error::new(ErrorClass::Error, "ERR_ZLIB_INITIALIZATION_FAILED", failure.message);
    spare.map_or_else(|| settings.open().map_err(refusal), Ok)
}

pub fn give_back(settings: Settings, mut codec: Box<dyn Codec>) {
    if codec.rewind() {
        SPARES.with_borrow_mut(|spares| {
            spares.truncate(MOST_KEPT - 1);
            spares.insert(0, (settings, codec));
        });
    }
}
