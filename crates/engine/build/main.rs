//! Supplies V8's symbols when the `v8` crate was given the empty archive of `.cargo/config.toml`.

mod crate_folder;
#[cfg(target_arch = "x86_64")]
mod prime_test;
mod shared_supply;
mod static_supply;
mod trim;

use std::path::{Path, PathBuf};
use std::process::{Command, exit};
use std::{env, fs};

const CRATE_VERSION: &str = "146.9.0";
const EMPTY_ARCHIVE_LEN: u64 = "!<arch>\n".len() as u64;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() {
    println!("cargo::rerun-if-changed=build");
    println!("cargo::rustc-check-cfg=cfg(shared_v8)");
    let archive = setting("RUSTY_V8_ARCHIVE").and_then(|path| fs::metadata(path).ok());
    if archive.is_none_or(|file| file.len() != EMPTY_ARCHIVE_LEN) {
        return;
    }
    let supplied = match setting("RONDO_V8").as_deref() {
        Some("static") => static_supply::link(),
        Some("shared") => shared_supply::link(),
        Some(other) => Err(format!("RONDO_V8 is `{other}`; it must be `static` or `shared`").into()),
        None => static_supply::link().or_else(|download| {
            shared_supply::link().map_err(|install| format!("{download}\n{install}"))?;
            println!("cargo::warning=V8's static archive is out of reach; using the shared V8 from conda-forge");
            Ok(())
        }),
    };
    if let Err(cause) = supplied {
        eprintln!(
            "Rondo could not get V8.\n{cause}\n\
             Install curl and allow github.com (or set RUSTY_V8_MIRROR), or install micromamba and g++."
        );
        exit(1);
    }
}

fn setting(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).ok()
}

/// Downloads live outside `target/`, so that an installed binary outlives the checkout.
fn download_folder() -> Result<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    let folder = cache.ok_or("there is no home folder to download into")?.join("rondo");
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// Cargo runs this script for the host and the target at once; only one may download.
fn lock(folder: &Path) -> Result<fs::File> {
    let file = fs::File::create(folder.join("download.lock"))?;
    file.lock()?;
    Ok(file)
}

fn run(command: &mut Command) -> Result<Vec<u8>> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.output().map_err(|error| format!("{program}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{program} failed: {}", String::from_utf8_lossy(&output.stderr).trim()).into());
    }
    Ok(output.stdout)
}
