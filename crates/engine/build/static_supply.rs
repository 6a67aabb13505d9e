//! The `v8` crate's own prebuilt archive.

use std::process::Command;
use std::{env, fs};

use crate::{CRATE_VERSION, Result, download_folder, lock, run, setting};

const RELEASES: &str = "https://github.com/denoland/rusty_v8/releases/download";

pub fn link() -> Result {
    let target = env::var("TARGET")?;
    let base = setting("RUSTY_V8_MIRROR").unwrap_or_else(|| RELEASES.into());
    let downloads = download_folder()?;
    let _lock = lock(&downloads)?;
    let folder = downloads.join(format!("v8-static-{CRATE_VERSION}-{target}"));
    let archive = folder.join("librondo_v8.a");
    if !archive.exists() {
        let base = if base.contains("://") { base } else { format!("file://{base}") };
        let url = format!("{base}/v{CRATE_VERSION}/librusty_v8_release_{target}.a.gz");
        let packed = folder.join("partial.gz");
        run(Command::new("curl").args(["-fsSL", "--create-dirs", "--connect-timeout", "10", &url, "-o"]).arg(&packed))?;
        run(Command::new("gzip").arg("-df").arg(&packed))?;
        fs::rename(packed.with_extension(""), &archive)?;
    }
    println!("cargo::rerun-if-changed={}", archive.display());
    println!("cargo::rustc-link-search=native={}", folder.display());
    println!("cargo::rustc-link-lib=static:-bundle=rondo_v8");
    Ok(())
}
