//! A stream's codec. One that may get its whole body at once opens none until it has to.

use std::mem::replace;

use libz_rs_sys::Z_FINISH;
use rondo_engine::Result;

use super::codec::{Codec, Progress, Settings, run};
use super::{one_pass, spares};

#[derive(PartialEq)]
enum Stage {
    Fresh,
    /// The codec has not been told.
    FinishedInOnePass,
    InCodec,
}

pub struct Stream {
    settings: Settings,
    codec: Option<Box<dyn Codec>>,
    stage: Stage,
}

impl Stream {
    pub fn open(settings: Settings) -> Result<Self> {
        let may_wait = settings.deflates() && one_pass::usual_level(&settings).is_some();
        let codec = if may_wait { None } else { Some(spares::borrow(&settings)?) };
        Ok(Self { settings, codec, stage: Stage::Fresh })
    }

    fn codec(&mut self) -> Result<&mut dyn Codec> {
        let codec = self.codec.take().map_or_else(|| spares::borrow(&self.settings), Ok)?;
        Ok(&mut **self.codec.insert(codec))
    }

    /// Call this before a piece goes to the pool, because the spares are on the loop's thread.
    pub fn expect(&mut self, flush: i32) -> Result {
        if flush == Z_FINISH { Ok(()) } else { self.codec().map(drop) }
    }

    pub fn feed(&mut self, input: &[u8], flush: i32, limit: usize) -> Result<Progress> {
        if self.stage == Stage::FinishedInOnePass && input.is_empty() && flush == Z_FINISH {
            return Ok(Progress::default());
        }
        // With a longer input the output might pass the limit, and the work be wasted.
        if self.stage == Stage::Fresh
            && self.settings.deflates()
            && input.len() <= limit
            && let Some(output) = one_pass::convert(&self.settings, input, flush, limit)
        {
            self.stage = Stage::FinishedInOnePass;
            return Ok(Progress { output, consumed: input.len(), ..Progress::default() });
        }
        // The codec must answer further input as one that has finished.
        if replace(&mut self.stage, Stage::InCodec) == Stage::FinishedInOnePass {
            run(self.codec()?, &[], Z_FINISH, usize::MAX);
        }
        Ok(run(self.codec()?, input, flush, limit))
    }

    pub fn reset(&mut self) {
        self.stage = Stage::Fresh;
        self.codec.take_if(|codec| !codec.rewind());
    }

    pub fn set_level(&mut self, level: i32, strategy: i32) -> Result {
        self.codec()?.set_level(level, strategy);
        if let [_, old_level, _, old_strategy] = self.settings.parameters.as_mut_slice() {
            (*old_level, *old_strategy) = (level, strategy);
        }
        Ok(())
    }

    pub fn close(self) {
        if let Some(codec) = self.codec {
            spares::give_back(self.settings, codec);
        }
    }
}
