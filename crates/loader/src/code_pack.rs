//! Compiled code on disk: one file, a pack, for all the modules of one program.
//!
//! A pack is `count`, then `count` index rows of four numbers (module, source hash, length, checksum),
//! then the code of each row; numbers are 64 bits, little-endian. V8 trusts the code that it is given,
//! so a pack is read only if nobody else can have written it, and code only if its checksum holds.
//! A pack is replaced whole, by renaming, so programs can share it at any time.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::hash::{Hash, Hasher};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

const NUMBER: usize = size_of::<u64>();
const ROW: usize = 4 * NUMBER;
const EXTENSION: &str = "rondo-code";
/// Beyond this, a pack drops the modules that its last run did not load.
const PACK_BUDGET: u64 = 64 << 20;
/// Beyond either of these, the packs written longest ago are deleted.
const FOLDER_BUDGET: u64 = 512 << 20;
const MOST_PACKS: usize = 512;

pub fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = Xxh3::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Fingerprints of a module's name and of its text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct CodeKey {
    pub module: u64,
    pub source: u64,
}

impl CodeKey {
    /// Seeded, so that a damaged row cannot lend its code to another source.
    fn checksum(self, code: &[u8]) -> u64 {
        xxh3_64_with_seed(code, self.module ^ self.source)
    }
}

struct Row {
    key: CodeKey,
    offset: u64,
    length: u64,
    checksum: u64,
    is_used: bool,
}

pub struct CodePack {
    path: PathBuf,
    file: Option<File>,
    rows: FxHashMap<u64, Row>,
}

impl CodePack {
    /// A pack that is missing, damaged or not private to `user` counts as empty.
    pub fn open(folder: &Path, program: u64, user: u32) -> Self {
        let path = folder.join(format!("{:016x}.{EXTENSION}", fingerprint((program, user))));
        let (file, rows) = read_index(&path, user).unzip();
        Self { path, file, rows: rows.unwrap_or_default() }
    }

    /// Fills `code` with what was saved for exactly this module and source.
    pub fn read(&mut self, key: CodeKey, code: &mut Vec<u8>) -> bool {
        let Some((file, row)) = self.file.as_ref().zip(self.rows.get_mut(&key.module)) else { return false };
        if row.key != key {
            return false;
        }
        row.is_used = true;
        code.resize(row.length as usize, 0);
        file.read_exact_at(code, row.offset).is_ok() && key.checksum(code) == row.checksum
    }

    /// Writes the pack anew, with `fresh` in place of what it held for those modules.
    pub fn save(mut self, fresh: Vec<(CodeKey, Vec<u8>)>) -> io::Result<()> {
        let mut modules: FxHashMap<_, _> = fresh.into_iter().map(|entry| (entry.0.module, entry)).collect();
        let has_room = self.rows.values().map(|row| row.length).sum::<u64>() < PACK_BUDGET;
        let kept = self.rows.values().filter(|row| (row.is_used || has_room) && !modules.contains_key(&row.key.module));
        for key in kept.map(|row| row.key).collect::<Vec<_>>() {
            let mut code = Vec::new();
            if self.read(key, &mut code) {
                modules.insert(key.module, (key, code));
            }
        }
        let folder = self.path.parent().ok_or(io::ErrorKind::NotFound)?;
        create_private_folder(folder)?;
        let writer = fingerprint((std::process::id(), std::thread::current().id(), std::time::SystemTime::now()));
        let draft = self.path.with_extension(format!("{writer:x}.{EXTENSION}"));
        let file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(&draft)?;
        write_pack(file, &modules)
            .and_then(|()| fs::rename(&draft, &self.path))
            .inspect_err(|_| drop(fs::remove_file(&draft)))?;
        trim(folder)
    }
}

pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

fn read_index(path: &Path, user: u32) -> Option<(File, FxHashMap<u64, Row>)> {
    // Without O_NONBLOCK, a pipe put in the pack's place would hang the program.
    let file = OpenOptions::new().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path).ok()?;
    let size = file.metadata().ok().filter(|it| it.is_file() && it.uid() == user && it.mode() & 0o022 == 0)?.len();
    let mut count = [0; NUMBER];
    file.read_exact_at(&mut count, 0).ok()?;
    let mut index = vec![0; u64::from_le_bytes(count).checked_mul(ROW as u64).filter(|it| *it < size)? as usize];
    file.read_exact_at(&mut index, NUMBER as u64).ok()?;
    let mut end = (NUMBER + index.len()) as u64;
    let rows = index.as_chunks::<NUMBER>().0.as_chunks::<4>().0.iter().map(|row| {
        let [module, source, length, checksum] = row.map(u64::from_le_bytes);
        let offset = end;
        end = end.checked_add(length).filter(|end| *end <= size)?;
        Some((module, Row { key: CodeKey { module, source }, offset, length, checksum, is_used: false }))
    });
    Some((file, rows.collect::<Option<_>>()?))
}

fn write_pack(file: File, modules: &FxHashMap<u64, (CodeKey, Vec<u8>)>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 18, file);
    let rows = modules.values().flat_map(|(key, code)| [key.module, key.source, code.len() as u64, key.checksum(code)]);
    for number in std::iter::once(modules.len() as u64).chain(rows) {
        out.write_all(&number.to_le_bytes())?;
    }
    modules.values().try_for_each(|(_, code)| out.write_all(code))?;
    out.flush()
}

fn trim(folder: &Path) -> io::Result<()> {
    let paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    let packs = paths.filter(|path| path.extension().is_some_and(|it| it == EXTENSION));
    let mut packs: Vec<_> = packs.filter_map(|path| Some((fs::symlink_metadata(&path).ok()?, path))).collect();
    packs.sort_by_key(|(file, _)| std::cmp::Reverse((file.mtime(), file.mtime_nsec())));
    let mut total = 0;
    for (rank, (file, path)) in packs.iter().enumerate() {
        total += file.len();
        if rank > 0 && (rank >= MOST_PACKS || total > FOLDER_BUDGET) {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}
