//! Compiles Brotli's search for matches again, with a hint to unroll its loop over a bucket.
//!
//! Clang does that unasked. GCC does it for no flag, and then compresses 5 to 9% slower at quality 4. The linker
//! takes all of this object, and so has no need of the library's own.

#[path = "../engine/build/crate_folder.rs"]
mod crate_folder;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use crate_folder::crate_folder;

const LOOP: &str = "for (i = 0; i < BUCKET_SWEEP; ++i)";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let (source, copy) = (crate_folder("compu-brotli-sys")?.join("brotli/c"), PathBuf::from(env::var("OUT_DIR")?));
    for folder in ["common", "enc"] {
        fs::create_dir_all(copy.join(folder))?;
        for file in fs::read_dir(source.join(folder))? {
            let file = file?;
            fs::write(copy.join(folder).join(file.file_name()), fs::read(file.path())?)?;
        }
    }
    let search = copy.join("enc/hash_longest_match_quickly_inc.h");
    fs::write(&search, fs::read_to_string(&search)?.replace(LOOP, &format!("_Pragma(\"GCC unroll 4\") {LOOP}")))?;
    Ok(cc::Build::new()
        .file(copy.join("enc/backward_references.c"))
        .include(source.join("include"))
        .warnings(false)
        .link_lib_modifier("+whole-archive")
        .try_compile("brotli_search")?)
}
