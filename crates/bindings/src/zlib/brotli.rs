//! Brotli, through its reference library.

#![allow(unsafe_code)]

use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use rondo_brotli as b;

use super::codec::{Codec, Failure, Settings, Step};

const RAW_DICTIONARY: i32 = 0;
const MAX_QUALITY: i32 = 11;
const FINISH: i32 = 2;
const EMIT_METADATA: i32 = 3;
const RESULT_ERROR: i32 = 0;
const NEEDS_MORE_INPUT: i32 = 2;
const NEEDS_MORE_OUTPUT: i32 = 3;

fn check(is_fine: bool) -> Result<(), Failure> {
    if is_fine { Ok(()) } else { Err(Failure::initialization("Initialization failed")) }
}

pub struct Encoder {
    state: *mut b::BrotliEncoderState,
    prepared: *mut b::BrotliEncoderPreparedDictionary,
    /// The library keeps pointers into it.
    dictionary: Vec<u8>,
}

// SAFETY: the state is owned, and tied to no thread.
unsafe impl Send for Encoder {}

impl Encoder {
    pub fn new(settings: &Settings) -> Result<Self, Failure> {
        // SAFETY: each pointer is checked before it is used, and the dictionary outlives the state.
        unsafe {
            let state = b::BrotliEncoderCreateInstance(None, None, null_mut());
            let mut codec = Self { state, prepared: null_mut(), dictionary: settings.dictionary.clone() };
            check(!state.is_null())?;
            check(settings.pairs().all(|(key, value)| b::BrotliEncoderSetParameter(state, key, value as u32) != 0))?;
            if !codec.dictionary.is_empty() {
                let (size, bytes) = (codec.dictionary.len(), codec.dictionary.as_ptr());
                codec.prepared =
                    b::BrotliEncoderPrepareDictionary(RAW_DICTIONARY, size, bytes, MAX_QUALITY, None, None, null_mut());
                check(
                    !codec.prepared.is_null() && b::BrotliEncoderAttachPreparedDictionary(state, codec.prepared) != 0,
                )?;
            }
            Ok(codec)
        }
    }
}

impl Codec for Encoder {
    fn step(&mut self, input: &[u8], room: &mut [MaybeUninit<u8>], flush: i32) -> Result<Step, Failure> {
        let (mut unread, mut from) = (input.len(), input.as_ptr());
        let (mut free, mut to) = (room.len(), room.as_mut_ptr().cast());
        // The library spins for ever on an operation that it does not know.
        let is_known = (0..=EMIT_METADATA).contains(&flush);
        // SAFETY: the state is live, and the pointers and lengths are those of slices.
        let succeeds = is_known
            && unsafe {
                b::BrotliEncoderCompressStream(
                    self.state,
                    flush,
                    &mut unread,
                    &mut from,
                    &mut free,
                    &mut to,
                    null_mut(),
                )
            } != 0;
        if !succeeds {
            return Err(Failure::new(-1, "ERR_BROTLI_COMPRESSION_FAILED", "Compression failed"));
        }
        Ok(Step { consumed: input.len() - unread, produced: room.len() - free, continues: free == 0 })
    }
}

impl Drop for Encoder {
    fn drop(&mut self) {
        // SAFETY: both accept null, and neither pointer is used again.
        unsafe {
            b::BrotliEncoderDestroyInstance(self.state);
            b::BrotliEncoderDestroyPreparedDictionary(self.prepared);
        }
    }
}

pub struct Decoder {
    state: *mut b::BrotliDecoderState,
    /// The library keeps pointers into it.
    dictionary: Vec<u8>,
}

// SAFETY: the state is owned, and tied to no thread.
unsafe impl Send for Decoder {}

impl Decoder {
    pub fn new(settings: &Settings) -> Result<Self, Failure> {
        // SAFETY: the state is checked before it is used, and the dictionary outlives it.
        unsafe {
            let state = b::BrotliDecoderCreateInstance(None, None, null_mut());
            let codec = Self { state, dictionary: settings.dictionary.clone() };
            check(!state.is_null())?;
            check(settings.pairs().all(|(key, value)| b::BrotliDecoderSetParameter(state, key, value as u32) != 0))?;
            let (size, bytes) = (codec.dictionary.len(), codec.dictionary.as_ptr());
            check(size == 0 || b::BrotliDecoderAttachDictionary(state, RAW_DICTIONARY, size, bytes) != 0)?;
            Ok(codec)
        }
    }

    fn failure(&self) -> Failure {
        // SAFETY: the state is live, and the names of errors are static C strings.
        let (errno, name) = unsafe {
            let errno = b::BrotliDecoderGetErrorCode(self.state);
            (errno, CStr::from_ptr(b::BrotliDecoderErrorString(errno)))
        };
        Failure::new(errno, format!("ERR_{}", name.to_string_lossy()), "Decompression failed")
    }
}

impl Codec for Decoder {
    fn step(&mut self, input: &[u8], room: &mut [MaybeUninit<u8>], flush: i32) -> Result<Step, Failure> {
        let (mut unread, mut from) = (input.len(), input.as_ptr());
        let (mut free, mut to) = (room.len(), room.as_mut_ptr().cast());
        // SAFETY: the state is live, and the pointers and lengths are those of slices.
        let status = unsafe {
            b::BrotliDecoderDecompressStream(self.state, &mut unread, &mut from, &mut free, &mut to, null_mut())
        };
        // It asks for input even when it has more output for a room that is full.
        let continues = status == NEEDS_MORE_OUTPUT || (status == NEEDS_MORE_INPUT && free == 0);
        match status {
            RESULT_ERROR => Err(self.failure()),
            NEEDS_MORE_INPUT if flush == FINISH && !continues => Err(Failure::truncated()),
            _ => Ok(Step { consumed: input.len() - unread, produced: room.len() - free, continues }),
        }
    }

    fn estimate(&self, input: &[u8]) -> usize {
        input.len() * 6
    }
}

impl Drop for Decoder {
    fn drop(&mut self) {
        // SAFETY: it accepts null, and the state is not used again.
        unsafe { b::BrotliDecoderDestroyInstance(self.state) };
    }
}
