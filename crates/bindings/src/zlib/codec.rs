//! What the three libraries have in common, and the loop that drives any of them.

use std::borrow::Cow;
use std::mem::MaybeUninit;

use smallvec::SmallVec;

use super::{brotli, deflate, zstd};

/// The numbers are those of `zlib.constants`.
pub mod mode {
    pub const DEFLATE: u32 = 1;
    pub const GZIP: u32 = 3;
    pub const GUNZIP: u32 = 4;
    pub const DEFLATE_RAW: u32 = 5;
    pub const INFLATE_RAW: u32 = 6;
    pub const UNZIP: u32 = 7;
    pub const BROTLI_DECODE: u32 = 8;
    pub const BROTLI_ENCODE: u32 = 9;
    pub const ZSTD_COMPRESS: u32 = 10;
    pub const ZSTD_DECOMPRESS: u32 = 11;
}

#[derive(Clone)]
pub struct Settings {
    pub mode: u32,
    /// For zlib: window bits, level, memory level and strategy. Otherwise keys and values in turn.
    pub parameters: SmallVec<[i32; 4]>,
    pub dictionary: Vec<u8>,
    pub pledged_size: Option<u64>,
    /// Stop after the first gzip member or zstd frame.
    pub is_single: bool,
}

impl Settings {
    pub fn open(&self) -> Result<Box<dyn Codec>, Failure> {
        Ok(match self.mode {
            mode::BROTLI_ENCODE => Box::new(brotli::Encoder::new(self)?),
            mode::BROTLI_DECODE => Box::new(brotli::Decoder::new(self)?),
            mode::ZSTD_COMPRESS => Box::new(zstd::Encoder::new(self)?),
            mode::ZSTD_DECOMPRESS => Box::new(zstd::Decoder::new(self)?),
            _ => Box::new(deflate::Zlib::new(self)?),
        })
    }

    pub fn deflates(&self) -> bool {
        matches!(self.mode, mode::DEFLATE | mode::GZIP | mode::DEFLATE_RAW)
    }

    /// Compares item by item: `memcmp` is slow on the dangling pointer of an empty vector.
    pub fn matches(&self, other: &Self) -> bool {
        (self.mode, self.pledged_size, self.is_single) == (other.mode, other.pledged_size, other.is_single)
            && self.parameters.iter().eq(&other.parameters)
            && self.dictionary.iter().eq(&other.dictionary)
    }

    pub fn pairs(&self) -> impl Iterator<Item = (i32, i32)> {
        self.parameters.chunks_exact(2).map(|pair| (pair[0], pair[1]))
    }
}

pub struct Failure {
    pub errno: i32,
    /// Empty where `zlib.constants` has the name of `errno`.
    pub code: Cow<'static, str>,
    pub message: Cow<'static, str>,
}

impl Failure {
    pub fn new(errno: i32, code: impl Into<Cow<'static, str>>, message: impl Into<Cow<'static, str>>) -> Self {
        Self { errno, code: code.into(), message: message.into() }
    }

    pub fn initialization(message: &'static str) -> Self {
        Self::new(-1, "ERR_ZLIB_INITIALIZATION_FAILED", message)
    }

    pub fn truncated() -> Self {
        Self::new(-5, "Z_BUF_ERROR", "unexpected end of file")
    }

    pub fn out_of_memory() -> Self {
        Self::new(-4, "Z_MEM_ERROR", "insufficient memory")
    }
}

/// What one call into a library did.
pub struct Step {
    pub consumed: usize,
    pub produced: usize,
    /// Whether another call, with fresh room, would get further.
    pub continues: bool,
}

pub trait Codec: Send {
    /// Initializes the first `produced` bytes of `room`.
    fn step(&mut self, input: &[u8], room: &mut [MaybeUninit<u8>], flush: i32) -> Result<Step, Failure>;

    /// Makes the codec as new, if that is cheaper than opening another.
    fn rewind(&mut self) -> bool {
        false
    }

    fn set_level(&mut self, _level: i32, _strategy: i32) {}

    /// How much output to make room for at first.
    fn estimate(&self, input: &[u8]) -> usize {
        input.len() / 2
    }
}

#[derive(Default)]
pub struct Progress {
    pub output: Vec<u8>,
    pub consumed: usize,
    /// It stopped at the limit.
    pub is_cut_short: bool,
    pub failure: Option<Failure>,
}

/// Small enough that a short output comes from the allocator's quick lists.
const SPARE_ROOM: usize = 256;
const LEAST_GROWTH: usize = 16 << 10;
/// An estimate may come from the input, which need not be honest.
pub const MOST_ROOM_AT_FIRST: usize = 64 << 20;

/// Works through `input`, and stops early once the output has `limit` bytes.
#[allow(unsafe_code)]
pub fn run(codec: &mut dyn Codec, input: &[u8], flush: i32, limit: usize) -> Progress {
    let mut progress = Progress::default();
    let output = &mut progress.output;
    let mut wanted = (codec.estimate(input) + SPARE_ROOM).min(MOST_ROOM_AT_FIRST);
    loop {
        let allowed = limit - output.len();
        if allowed == 0 {
            progress.is_cut_short = true;
            break;
        }
        if output.len() == output.capacity() && output.try_reserve_exact(wanted.min(allowed)).is_err() {
            progress.failure = Some(Failure::out_of_memory());
            break;
        }
        let room = output.spare_capacity_mut();
        let length = room.len().min(allowed);
        match codec.step(&input[progress.consumed..], &mut room[..length], flush) {
            Ok(step) => {
                // SAFETY: `step` has initialized that much of the spare capacity.
                unsafe { output.set_len(output.len() + step.produced) };
                progress.consumed += step.consumed;
                wanted = output.len().max(LEAST_GROWTH);
                if !step.continues {
                    break;
                }
            }
            Err(failure) => {
                progress.failure = Some(failure);
                break;
            }
        }
    }
    progress
}
