//! Deflate, raw or in a zlib or gzip wrapper, through zlib-rs.

#![allow(unsafe_code)]

use std::ffi::CStr;
use std::mem::MaybeUninit;

use libz_rs_sys as z;

use super::codec::{Codec, Failure, Settings, Step, mode};

/// zlib counts bytes in 32 bits.
const LARGEST_SLICE: usize = 1 << 30;
const GZIP_MAGIC: u8 = 0x1f;

pub struct Zlib {
    /// Boxed, because zlib's state may point back at it.
    stream: Box<z::z_stream>,
    settings: Settings,
    compresses: bool,
    /// Whether the input is gzip; unknown for `unzip` until its first byte.
    is_gzip: Option<bool>,
    next_level: Option<(i32, i32)>,
}

// SAFETY: the stream owns its state, and its other pointers are set anew before each call.
unsafe impl Send for Zlib {}

impl Zlib {
    pub fn new(settings: &Settings) -> Result<Self, Failure> {
        let refused = || Failure::initialization("Initialization failed");
        let &[bits, level, memory_level, strategy] = settings.parameters.as_slice() else { return Err(refused()) };
        let bits = match settings.mode {
            mode::GZIP | mode::GUNZIP => bits + 16,
            mode::UNZIP => bits + 32,
            // zlib cannot write a raw stream with a window of 256 bytes.
            mode::DEFLATE_RAW => -bits.max(9),
            mode::INFLATE_RAW => -bits,
            _ => bits,
        };
        let compresses = settings.deflates();
        let mut stream = Box::<z::z_stream>::default();
        let (version, size) = (z::zlibVersion(), size_of::<z::z_stream>() as i32);
        // SAFETY: the stream is fresh.
        let status = unsafe {
            if compresses {
                z::deflateInit2_(&mut *stream, level, z::Z_DEFLATED, bits, memory_level, strategy, version, size)
            } else {
                z::inflateInit2_(&mut *stream, bits, version, size)
            }
        };
        if status != z::Z_OK {
            return Err(refused());
        }
        let mut codec = Self { stream, settings: settings.clone(), compresses, is_gzip: None, next_level: None };
        if codec.prepare() { Ok(codec) } else { Err(refused()) }
    }

    fn prepare(&mut self) -> bool {
        let mode = self.settings.mode;
        self.is_gzip = (mode != mode::UNZIP).then_some(mode == mode::GUNZIP);
        if self.compresses && self.settings.parameters[1] == z::Z_DEFAULT_COMPRESSION {
            // Level 5's search takes 0.7 of the time, and its output too is within 1% of the size of Node's.
            // SAFETY: the stream is initialized.
            unsafe { z::deflateTune(&mut *self.stream, 8, 16, 32, 32) };
        }
        // With a zlib wrapper, the stream itself asks for the dictionary.
        let needs_it_now = matches!(mode, mode::DEFLATE | mode::DEFLATE_RAW | mode::INFLATE_RAW);
        !needs_it_now || self.settings.dictionary.is_empty() || self.set_dictionary() == z::Z_OK
    }

    fn set_dictionary(&mut self) -> i32 {
        let dictionary = &self.settings.dictionary;
        let Ok(length) = u32::try_from(dictionary.len()) else { return z::Z_DATA_ERROR };
        let set = if self.compresses { z::deflateSetDictionary } else { z::inflateSetDictionary };
        // SAFETY: the stream is initialized, and zlib copies the dictionary.
        unsafe { set(&mut *self.stream, dictionary.as_ptr(), length) }
    }

    fn restart(&mut self) -> bool {
        let reset = if self.compresses { z::deflateReset } else { z::inflateReset };
        // SAFETY: the stream is initialized.
        unsafe { reset(&mut *self.stream) == z::Z_OK }
    }

    fn deflate(&mut self, flush: i32) -> i32 {
        let stream = &mut *self.stream;
        if let Some((level, strategy)) = self.next_level.take() {
            // The new input must not be compressed at the old level.
            let waiting = std::mem::take(&mut stream.avail_in);
            // SAFETY: the stream is initialized, and `step` has pointed it at live slices.
            unsafe { z::deflateParams(stream, level, strategy) };
            stream.avail_in = waiting;
        }
        // SAFETY: as above.
        unsafe { z::deflate(stream, flush) }
    }

    fn inflate(&mut self, flush: i32) -> Result<i32, Failure> {
        // SAFETY: the stream is initialized, and `step` has pointed it at live slices.
        let status = unsafe { z::inflate(&mut *self.stream, if flush == z::Z_BLOCK { flush } else { z::Z_NO_FLUSH }) };
        if status != z::Z_NEED_DICT {
            return Ok(status);
        }
        if self.settings.dictionary.is_empty() {
            return Err(Failure::new(status, "", "Missing dictionary"));
        }
        if self.set_dictionary() != z::Z_OK {
            return Err(Failure::new(status, "", "Bad dictionary"));
        }
        self.inflate(flush)
    }

    fn failure(&self, status: i32) -> Failure {
        if self.stream.msg.is_null() {
            return Failure::new(status, "", "zlib error");
        }
        // SAFETY: zlib's messages are static C strings.
        Failure::new(status, "", unsafe { CStr::from_ptr(self.stream.msg) }.to_string_lossy().into_owned())
    }
}

impl Codec for Zlib {
    fn step(&mut self, input: &[u8], room: &mut [MaybeUninit<u8>], flush: i32) -> Result<Step, Failure> {
        let (given, space) = (input.len().min(LARGEST_SLICE), room.len().min(LARGEST_SLICE));
        let is_partial = given < input.len();
        let flush = if is_partial { z::Z_NO_FLUSH } else { flush };
        self.is_gzip = self.is_gzip.or(input.first().map(|&byte| byte == GZIP_MAGIC));
        self.stream.next_in = input.as_ptr();
        self.stream.avail_in = given as u32;
        self.stream.next_out = room.as_mut_ptr().cast();
        self.stream.avail_out = space as u32;

        let status = if self.compresses { self.deflate(flush) } else { self.inflate(flush)? };
        let consumed = given - self.stream.avail_in as usize;
        let produced = space - self.stream.avail_out as usize;
        let continues = match status {
            // Zeros after a gzip member are padding; anything else is the next member.
            z::Z_STREAM_END => {
                let has_members = self.is_gzip == Some(true) && !self.settings.is_single;
                has_members && input.get(consumed).is_some_and(|&byte| byte != 0) && self.restart()
            }
            z::Z_OK | z::Z_BUF_ERROR if produced == space || is_partial => true,
            z::Z_OK | z::Z_BUF_ERROR if flush == z::Z_FINISH => return Err(Failure::truncated()),
            z::Z_OK | z::Z_BUF_ERROR => false,
            _ => return Err(self.failure(status)),
        };
        Ok(Step { consumed, produced, continues })
    }

    fn rewind(&mut self) -> bool {
        // A reset would keep the window size that the last stream's header chose.
        self.settings.parameters[0] != 0 && self.restart() && self.prepare()
    }

    fn set_level(&mut self, level: i32, strategy: i32) {
        self.next_level = self.compresses.then_some((level, strategy));
    }

    fn estimate(&self, input: &[u8]) -> usize {
        match input {
            _ if self.compresses => input.len() / 2,
            // A whole gzip file ends with its size, and deflate expands about a thousand times at most.
            &[GZIP_MAGIC, 0x8b, .., a, b, c, d] => (u32::from_le_bytes([a, b, c, d]) as usize).min(input.len() * 1032),
            _ => input.len() * 4,
        }
    }
}

impl Drop for Zlib {
    fn drop(&mut self) {
        let end = if self.compresses { z::deflateEnd } else { z::inflateEnd };
        // SAFETY: the stream is initialized, and is not used again.
        unsafe { end(&mut *self.stream) };
    }
}

pub fn crc32(bytes: &[u8], start: u32) -> u32 {
    // SAFETY: the pointer and the length are those of a slice.
    unsafe { z::crc32_z(start.into(), bytes.as_ptr(), bytes.len()) as u32 }
}
