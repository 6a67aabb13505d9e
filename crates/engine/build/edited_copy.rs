//! Copies the source of a dependency with small edits, for the build scripts that compile a file of one again.
//!
//! Such a script links its object whole, and the linker then has no need of the dependency's own.

#[path = "crate_folder.rs"]
mod crate_folder;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// In a file, each occurrence of a text gets another text before it.
pub type Insertion<'a> = (&'a str, &'a str, &'a str);

pub fn edited_copy(name: &str, folder: &str, insertions: &[Insertion]) -> Result<PathBuf, Box<dyn Error>> {
    let copy = PathBuf::from(env::var("OUT_DIR")?).join(name);
    copy_folder(&crate_folder::crate_folder(name)?.join(folder), &copy)?;
    for (file, place, insertion) in insertions {
        let text = fs::read_to_string(copy.join(file))?;
        if !text.contains(place) {
            return Err(format!("{file} of {name} lacks `{place}`").into());
        }
        fs::write(copy.join(file), text.replace(place, &format!("{insertion} {place}")))?;
    }
    Ok(copy)
}

fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        // `fs::copy` would keep a vendored file read-only.
        if from.is_dir() { copy_folder(&from, &to) } else { fs::write(to, fs::read(from)?) }
    })
}
