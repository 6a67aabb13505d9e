//! For a release build, compiles `lib/` and makes its snapshot and code cache.

#[path = "../src/compiled.rs"]
mod compiled;
#[path = "../src/constants.rs"]
mod constants;
#[path = "../src/on_disk.rs"]
mod on_disk;

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use compiled::{Compiled, Module};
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

    let read = |id: &String| {
        Ok(Module { id: id.clone().leak(), source: to_ascii(&OnDisk.source(id)?).leak(), code_cache: None })
    };
    let modules = &*ids.iter().map(read).collect::<Result<Vec<_>, String>>()?.leak();

    let library = Box::leak(Box::new(Compiled { modules, snapshot: None }));
    rondo_engine::initialize(Setup { library, subsystems: &[] }, &[]);
    let snapshot = rondo_engine::create_snapshot()?;
    fs::write(format!("{output}/snapshot"), &snapshot)?;
    let caches = rondo_engine::create_code_cache(snapshot, &ids)?;

    let mut table = String::new();
    for (index, (Module { id, source, .. }, cache)) in modules.iter().zip(caches).enumerate() {
        fs::write(format!("{output}/{index}.cache"), cache)?;
        let cache = format!("Some(built_bytes!(\"{index}.cache\"))");
        writeln!(table, "Module {{ id: {id:?}, source: {source:?}, code_cache: {cache} }},")?;
    }
    Ok(fs::write(format!("{output}/modules.rs"), format!("[{table}]"))?)
}

/// `\uXXXX` means the same in strings, templates, patterns and names.
fn to_ascii(source: &str) -> String {
    let escape = |unit: u16| if unit < 0x80 { char::from(unit as u8).into() } else { format!("\\u{unit:04x}") };
    source.encode_utf16().map(escape).collect()
}
