//! For a release build, compiles `lib/` and makes its snapshot and code cache.

#[path = "../src/constants.rs"]
mod constants;
#[path = "../src/on_disk.rs"]
mod on_disk;

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use on_disk::{FOLDER, GENERATED, OnDisk, module_ids};
use rondo_engine::{Library, Setup};

fn main() {
    println!("cargo::rerun-if-changed=build");
    if env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some() {
        return;
    }
    println!("cargo::rerun-if-changed={FOLDER}");
    if let Err(error) = compile() {
        eprintln!("{error}");
        std::process::exit(1);
    }
}

fn compile() -> Result<(), Box<dyn Error>> {
    let output = env::var("OUT_DIR")?;
    let mut ids = module_ids(Path::new(FOLDER));
    ids.push(GENERATED.into());
    ids.sort();

    rondo_engine::initialize(Setup { library: &OnDisk, subsystems: &[] }, &[]);
    let snapshot = rondo_engine::create_snapshot()?;
    fs::write(format!("{output}/snapshot"), &snapshot)?;
    let caches = rondo_engine::create_code_cache(snapshot, &ids)?;

    let mut table = String::new();
    for (index, (id, cache)) in ids.iter().zip(caches).enumerate() {
        fs::write(format!("{output}/{index}.cache"), cache)?;
        let source = OnDisk.source(id)?;
        writeln!(table, "Module {{ id: {id:?}, source: {source:?}, code_cache: built_bytes!(\"{index}.cache\") }},")?;
    }
    Ok(fs::write(format!("{output}/modules.rs"), format!("[{table}]"))?)
}
