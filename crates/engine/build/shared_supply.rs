//! V8 as conda-forge builds it, inside `libnode.so`, with the `v8` crate's C++ glue compiled against it.

use std::io::Write;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use object::{Object, ObjectSymbol};

use crate::crate_folder::crate_folder;
use crate::{Result, download_folder, lock, run, trim};

const PACKAGE_VERSION: &str = "26.10.0";
/// Renamed whenever `trim` changes, since installed binaries keep using the old folder.
const TRIMMED_FOLDER: &str = "trimmed-4";
const V8_LIBRARY: &str = "libnode.so.147";
/// Besides Abseil's.
const TRIMMED_LIBRARIES: [&str; 4] = [V8_LIBRARY, "libicui18n.so.78", "libicuuc.so.78", "libstdc++.so.6"];

pub fn link() -> Result {
    let downloads = download_folder()?;
    let _lock = lock(&downloads)?;
    let prefix = install(&downloads)?;
    let libraries = trim_libraries(&prefix)?;
    compile_glue(&prefix)?;
    locate_hidden(&libraries.join(V8_LIBRARY))?;
    name_cycle_frequency(&prefix)?;
    // The build script that makes the snapshot cannot be given an rpath, and under `cargo check` this is the
    // one folder that it loads libraries from.
    let links = Path::new(&env::var("OUT_DIR")?).ancestors().nth(3).ok_or("OUT_DIR is too short")?.join("deps");
    mirror(&libraries, &links)?;
    println!("cargo::rustc-link-search=native={}", links.display());
    for library in [V8_LIBRARY, "libicuuc.so.78", "libstdc++.so.6"] {
        println!("cargo::rustc-link-lib=dylib:+verbatim={library}");
    }
    println!("cargo::rerun-if-changed={}", libraries.join(V8_LIBRARY).display());
    println!("cargo::rustc-cfg=shared_v8");
    println!("cargo::rustc-link-arg-examples=-Wl,-rpath,{}", libraries.display());
    println!("cargo::metadata=rpath={}", libraries.display());
    Ok(())
}

fn install(downloads: &Path) -> Result<PathBuf> {
    let prefix = downloads.join(format!("v8-{PACKAGE_VERSION}"));
    let finished = prefix.join(".installed");
    if !finished.exists() {
        let installer = ["micromamba", "mamba", "conda"]
            .into_iter()
            .find(|name| run(Command::new(name).arg("--version")).is_ok())
            .ok_or("micromamba, mamba and conda are all missing")?;
        if prefix.exists() {
            fs::remove_dir_all(&prefix)?;
        }
        run(Command::new(installer)
            .args(["create", "-y", "--override-channels", "-c", "conda-forge", "-p"])
            .arg(&prefix)
            .args([&format!("nodejs={PACKAGE_VERSION}"), "icu=78"]))?;
        fs::write(finished, "")?;
    }
    Ok(prefix)
}

/// The folder that the binary loads its libraries from.
fn trim_libraries(prefix: &Path) -> Result<PathBuf> {
    let folder = prefix.join(TRIMMED_FOLDER);
    if !folder.exists() {
        let partial = prefix.join("partial");
        mirror(&prefix.join("lib"), &partial)?;
        for entry in fs::read_dir(&partial)?.collect::<std::io::Result<Vec<_>>>()? {
            let (copy, name) = (entry.path(), entry.file_name());
            if trim::is_abseil(&copy) || TRIMMED_LIBRARIES.iter().any(|it| name == *it) {
                fs::remove_file(&copy)?;
                write_in_pieces(&copy, &trim::trimmed(&prefix.join("lib").join(&name), name == V8_LIBRARY)?)?;
            }
        }
        fs::rename(partial, &folder)?;
    }
    Ok(folder)
}

/// Linux caches a file in blocks as large as the writes that made it, and maps a whole block for one byte of it.
fn write_in_pieces(path: &Path, bytes: &[u8]) -> Result {
    let mut file = fs::File::create(path)?;
    Ok(bytes.chunks(64 << 10).try_for_each(|piece| file.write_all(piece))?)
}

/// Tells `hidden.rs` how far each function that it names is from the first, which the library exports.
fn locate_hidden(path: &Path) -> Result {
    let bytes = fs::read(path)?;
    let library = trim::Library::parse(&*bytes)?;
    let mut anchor = None;
    for name in include_str!("../src/hidden.rs").split('"').filter(|text| text.starts_with("_ZN")) {
        let address = library.symbol_by_name(name).ok_or(format!("V8's library lacks {name}"))?.address() as i64;
        println!("cargo::rustc-env={name}={}", address - *anchor.get_or_insert(address));
    }
    Ok(())
}

/// Tells `interposed.rs` the name of a function of Abseil's, which holds the date of its release.
fn name_cycle_frequency(prefix: &Path) -> Result {
    let bytes = fs::read(prefix.join("lib/libabsl_base.so"))?;
    let exports = trim::Library::parse(&*bytes)?.exports()?;
    let export = exports.iter().find(|export| export.name().ends_with(b"18UnscaledCycleClock9FrequencyEv"));
    let name = export.ok_or("Abseil lacks UnscaledCycleClock::Frequency")?.name();
    println!("cargo::rustc-env=CYCLE_FREQUENCY_SYMBOL={}", str::from_utf8(name)?);
    Ok(())
}

fn compile_glue(prefix: &Path) -> Result {
    let source = crate_folder("v8")?;
    cc::Build::new()
        .cpp(true)
        .cpp_link_stdlib(None)
        .std("c++20")
        .opt_level(2)
        .debug(false)
        .warnings(false)
        .cargo_warnings(false)
        .flag("-fno-rtti")
        .flag("-fvisibility-inlines-hidden")
        .define("NDEBUG", None)
        .define("icu_77", "icu")
        .define("V8_PROMISE_INTERNAL_FIELD_COUNT", "1")
        // The library's own headers must win over the crate's copies.
        .includes([prefix.join("include/node"), prefix.join("include")])
        .includes(["", "v8", "v8/include", "third_party/abseil-cpp"].map(|folder| source.join(folder)))
        .file(source.join("src/binding.cc"))
        .try_compile("rondo_v8_glue")?;
    Ok(())
}

/// Unversioned names are left out, so that `-lssl` and the like still mean the system's libraries.
fn mirror(libraries: &Path, links: &Path) -> Result {
    fs::create_dir_all(links)?;
    for entry in fs::read_dir(libraries)? {
        let entry = entry?;
        let link = links.join(entry.file_name());
        if entry.file_name().to_string_lossy().contains(".so.") && fs::read_link(&link).ok() != Some(entry.path()) {
            // A link to an earlier supply may be in the way.
            let _ = fs::remove_file(&link);
            symlink(entry.path(), link)?;
        }
    }
    Ok(())
}
