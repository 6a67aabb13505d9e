//! Zstandard, through its reference library.

#![allow(unsafe_code)]

use std::ffi::CStr;
use std::mem::MaybeUninit;

use z::ZSTD_EndDirective::{ZSTD_e_continue, ZSTD_e_end, ZSTD_e_flush};
use z::ZSTD_ResetDirective::ZSTD_reset_session_only;
use z::ZSTD_cParameter::*;
use z::ZSTD_dParameter::ZSTD_d_windowLogMax;
use zstd_safe::zstd_sys as z;

use super::codec::{Codec, Failure, Settings, Step};

const ENCODER_PARAMETERS: [z::ZSTD_cParameter; 19] = [
    ZSTD_c_compressionLevel,
    ZSTD_c_windowLog,
    ZSTD_c_hashLog,
    ZSTD_c_chainLog,
    ZSTD_c_searchLog,
    ZSTD_c_minMatch,
    ZSTD_c_targetLength,
    ZSTD_c_strategy,
    ZSTD_c_enableLongDistanceMatching,
    ZSTD_c_ldmHashLog,
    ZSTD_c_ldmMinMatch,
    ZSTD_c_ldmBucketSizeLog,
    ZSTD_c_ldmHashRateLog,
    ZSTD_c_contentSizeFlag,
    ZSTD_c_checksumFlag,
    ZSTD_c_dictIDFlag,
    ZSTD_c_nbWorkers,
    ZSTD_c_jobSize,
    ZSTD_c_overlapLog,
];
const END: i32 = ZSTD_e_end as i32;
const SOURCE_SIZE_WRONG: usize = 72;
/// A context that has grown beyond this is not worth keeping for the next call.
const LARGEST_KEPT: usize = 4 << 20;

fn check(result: usize) -> Result<usize, Failure> {
    // SAFETY: both take any number, and the names of errors are static C strings.
    unsafe {
        if z::ZSTD_isError(result) == 0 {
            return Ok(result);
        }
        let message = CStr::from_ptr(z::ZSTD_getErrorName(result)).to_string_lossy().into_owned();
        Err(Failure::new(result.wrapping_neg() as i32, "", message))
    }
}

fn require(result: Option<usize>, message: &'static str) -> Result<(), Failure> {
    result.and_then(|result| check(result).ok()).map(drop).ok_or_else(|| Failure::initialization(message))
}

fn buffers(input: &[u8], room: &mut [MaybeUninit<u8>]) -> (z::ZSTD_inBuffer, z::ZSTD_outBuffer) {
    (
        z::ZSTD_inBuffer { src: input.as_ptr().cast(), size: input.len(), pos: 0 },
        z::ZSTD_outBuffer { dst: room.as_mut_ptr().cast(), size: room.len(), pos: 0 },
    )
}

pub struct Encoder {
    context: *mut z::ZSTD_CCtx,
    /// What is left of the pledged size. The library overrides the pledge when all input comes at once.
    owed: Option<u64>,
    is_pledged: bool,
    is_finished: bool,
}

// SAFETY: the context is owned, and tied to no thread.
unsafe impl Send for Encoder {}

impl Encoder {
    pub fn new(settings: &Settings) -> Result<Self, Failure> {
        let Settings { dictionary, pledged_size: owed, .. } = settings;
        // SAFETY: the context is checked before it is used, and the library copies the dictionary.
        unsafe {
            let context = z::ZSTD_createCCtx();
            let codec = Self { context, owed: *owed, is_pledged: owed.is_some(), is_finished: false };
            require((!context.is_null()).then_some(0), "Could not initialize zstd instance")?;
            for (key, value) in settings.pairs() {
                let known = ENCODER_PARAMETERS.into_iter().find(|&parameter| parameter as i32 == key);
                require(known.map(|key| z::ZSTD_CCtx_setParameter(context, key, value)), "Setting parameter failed")?;
            }
            let loaded = z::ZSTD_CCtx_loadDictionary(context, dictionary.as_ptr().cast(), dictionary.len());
            require(Some(loaded), "Failed to load dictionary")?;
            if let Some(size) = *owed {
                require(Some(z::ZSTD_CCtx_setPledgedSrcSize(context, size)), "Could not set pledged src size")?;
            }
            Ok(codec)
        }
    }
}

impl Codec for Encoder {
    fn step(&mut self, input: &[u8], room: &mut [MaybeUninit<u8>], flush: i32) -> Result<Step, Failure> {
        // Ending twice would write a second, empty frame.
        if self.is_finished && input.is_empty() {
            return Ok(Step { consumed: 0, produced: 0, continues: false });
        }
        if flush == END && self.owed.take().is_some_and(|owed| owed != input.len() as u64) {
            check(SOURCE_SIZE_WRONG.wrapping_neg())?;
        }
        let directive =
            [ZSTD_e_flush, ZSTD_e_end].into_iter().find(|&it| it as i32 == flush).unwrap_or(ZSTD_e_continue);
        let (mut from, mut to) = buffers(input, room);
        // SAFETY: the context is live, and the buffers describe slices.
        let unflushed = check(unsafe { z::ZSTD_compressStream2(self.context, &mut to, &mut from, directive) })?;
        self.owed = self.owed.map(|owed| owed.wrapping_sub(from.pos as u64));
        self.is_finished = flush == END && unflushed == 0;
        let continues = from.pos < from.size || (unflushed > 0 && to.pos == to.size);
        Ok(Step { consumed: from.pos, produced: to.pos, continues })
    }

    fn rewind(&mut self) -> bool {
        self.is_finished = false;
        // SAFETY: the context is live.
        unsafe {
            !self.is_pledged
                && z::ZSTD_sizeof_CCtx(self.context) <= LARGEST_KEPT
                && check(z::ZSTD_CCtx_reset(self.context, ZSTD_reset_session_only)).is_ok()
        }
    }
}

impl Drop for Encoder {
    fn drop(&mut self) {
        // SAFETY: it accepts null, and the context is not used again.
        unsafe { z::ZSTD_freeCCtx(self.context) };
    }
}

pub struct Decoder {
    context: *mut z::ZSTD_DCtx,
    is_single: bool,
    is_between_frames: bool,
}

// SAFETY: the context is owned, and tied to no thread.
unsafe impl Send for Decoder {}

impl Decoder {
    pub fn new(settings: &Settings) -> Result<Self, Failure> {
        // SAFETY: the context is checked before it is used, and the library copies the dictionary.
        unsafe {
            let context = z::ZSTD_createDCtx();
            let codec = Self { context, is_single: settings.is_single, is_between_frames: false };
            require((!context.is_null()).then_some(0), "Could not initialize zstd instance")?;
            for (key, value) in settings.pairs() {
                let known = (key == ZSTD_d_windowLogMax as i32).then_some(ZSTD_d_windowLogMax);
                require(known.map(|key| z::ZSTD_DCtx_setParameter(context, key, value)), "Setting parameter failed")?;
            }
            let dictionary = &settings.dictionary;
            let loaded = z::ZSTD_DCtx_loadDictionary(context, dictionary.as_ptr().cast(), dictionary.len());
            require(Some(loaded), "Failed to load dictionary")?;
            Ok(codec)
        }
    }

    /// Whether `rest` starts, as far as it goes, with the magic number of a frame or a skippable frame.
    fn takes_another_frame(&self, rest: &[u8]) -> bool {
        let starts_with = |magic: [u8; 4]| rest.iter().zip(magic).all(|(&byte, expected)| byte == expected);
        let Some(first) = rest.first().filter(|_| !self.is_single) else { return false };
        starts_with([0x28, 0xb5, 0x2f, 0xfd]) || starts_with([0x50 | (first & 0x0f), 0x2a, 0x4d, 0x18])
    }
}

impl Codec for Decoder {
    fn step(&mut self, input: &[u8], room: &mut [MaybeUninit<u8>], flush: i32) -> Result<Step, Failure> {
        if self.is_between_frames && !self.takes_another_frame(input) {
            return Ok(Step { consumed: 0, produced: 0, continues: false });
        }
        let (mut from, mut to) = buffers(input, room);
        // SAFETY: the context is live, and the buffers describe slices.
        self.is_between_frames = check(unsafe { z::ZSTD_decompressStream(self.context, &mut to, &mut from) })? == 0;
        let continues = from.pos < from.size || (to.pos == to.size && !self.is_between_frames);
        if flush == END && !continues && !self.is_between_frames {
            return Err(Failure::truncated());
        }
        Ok(Step { consumed: from.pos, produced: to.pos, continues })
    }

    fn rewind(&mut self) -> bool {
        self.is_between_frames = false;
        // SAFETY: the context is live.
        unsafe {
            z::ZSTD_sizeof_DCtx(self.context) <= LARGEST_KEPT
                && check(z::ZSTD_DCtx_reset(self.context, ZSTD_reset_session_only)).is_ok()
        }
    }

    fn estimate(&self, input: &[u8]) -> usize {
        let declared = zstd_safe::get_frame_content_size(input).ok().flatten();
        declared.map_or(input.len() * 6, |size| size.min(input.len() as u64 * 1024) as usize)
    }
}

impl Drop for Decoder {
    fn drop(&mut self) {
        // SAFETY: it accepts null, and the context is not used again.
        unsafe { z::ZSTD_freeDCtx(self.context) };
    }
}
