//! Compiles two files of Brotli's encoder again with hints, which change none of its output.
//!
//! Clang unrolls the loop over a bucket unasked. GCC does it for no flag, and then compresses 5 to 9% slower at quality
//! 4. The other hints gain 4% more.

#[path = "../engine/build/edited_copy.rs"]
mod edited_copy;

use std::error::Error;

use edited_copy::{Insertion, edited_copy};

const SEARCH: &str = "enc/hash_longest_match_quickly_inc.h";
const WRITER: &str = "enc/brotli_bit_stream.c";
const INLINE: &str = "inline __attribute__((always_inline))";
/// Hashing reads at most one byte further than the search does, and the ring buffer has seven spare.
const HINTS: [Insertion; 6] = [
    (SEARCH, "for (i = 0; i < BUCKET_SWEEP; ++i)", "_Pragma(\"GCC unroll 4\")"),
    (
        SEARCH,
        "static void FN(Initialize)(",
        "static BROTLI_INLINE void FN(Prefetch)(const uint32_t* buckets, const uint8_t* data) {
           const uint32_t key = FN(HashBytes)(data);
           for (int slot = 0; slot < 8 * BUCKET_SWEEP; slot += 12) __builtin_prefetch(buckets + key + slot);
         }",
    ),
    (SEARCH, "out->len_code_delta = 0;", "FN(Prefetch)(buckets, data + cur_ix_masked + 1);"),
    (SEARCH, "for (i = ix_start; i < ix_end; ++i)", "FN(Prefetch)(self->buckets_, data + (ix_end & mask));"),
    (WRITER, "void StoreSymbol(", INLINE),
    (WRITER, "void StoreSymbolWithContext(", INLINE),
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let source = edited_copy("compu-brotli-sys", "brotli/c", &HINTS)?;
    Ok(cc::Build::new()
        .files(["enc/backward_references.c", WRITER].map(|file| source.join(file)))
        .include(source.join("include"))
        .warnings(false)
        .link_lib_modifier("+whole-archive")
        .try_compile("brotli_hinted")?)
}
