//! Makes a copy of `libnode.so` in which only V8 is alive, and quicker copies of what it loads.
//!
//! As it comes, the library runs Node's static constructors, loads libuv and has the dynamic linker look
//! up 16,000 names, at every start. The copy does none of that.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use object::elf::{self, Dyn64, Rela64};
use object::read::elf::{ElfFile64, Sym};
use object::{LittleEndian as LE, Object, ObjectSection, ObjectSymbol, SymbolIndex, SymbolKind, pod};

use crate::Result;

/// Libraries that only Node calls, by the start of their names.
const UNUSED_LIBRARIES: [&str; 6] = ["libuv.", "libbrotli", "libcares.", "libnghttp2.", "libsqlite3.", "libzstd."];
/// Node alone calls these too, but they have versioned symbols and so must stay listed.
const UNCALLED_LIBRARIES: [&str; 2] = ["libcrypto.", "libssl."];
/// The namespaces of Node and of what only it calls, as they are mangled.
const UNUSED_NAMESPACES: [&str; 3] = ["4node", "4LIEF", "6spdlog"];
/// The compiler's constructors and V8's, in the pinned version.
const CONSTRUCTORS: [&str; 5] = [
    "__cpu_indicator_init",
    "frame_dummy",
    "_GLOBAL__sub_I_code_memory_access.cc",
    "_GLOBAL__sub_I_simd.cc",
    "_GLOBAL__sub_I_token.cc",
];

pub type Library<'a> = ElfFile64<'a, LE>;

pub fn is_abseil(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"libabsl_"))
}

pub fn trimmed(path: &Path, holds_node: bool) -> Result<Vec<u8>> {
    let original = fs::read(path)?;
    let library = Library::parse(&*original)?;
    let mut copy = original.clone();
    if library.architecture() != object::Architecture::X86_64 {
        return Ok(copy);
    }
    let mut entries: Vec<Dyn64<LE>> = read_table(&library, ".dynamic")?;
    let strings = library.elf_dynamic_symbol_table().strings();
    let needed = |entry: &Dyn64<LE>, names: &[&str]| {
        let is_needed = holds_node && entry.d_tag.get(LE) == u64::from(elf::DT_NEEDED);
        let name = is_needed.then(|| str::from_utf8(strings.get(entry.d_val.get(LE) as u32).ok()?).ok()).flatten()?;
        names.iter().any(|start| name.starts_with(start)).then_some(name)
    };

    let mut unwanted = HashSet::new();
    for name in entries.iter().filter_map(|it| needed(it, &UNUSED_LIBRARIES).or(needed(it, &UNCALLED_LIBRARIES))) {
        let bytes = fs::read(path.with_file_name(name))?;
        unwanted.extend(Library::parse(&*bytes)?.exports()?.iter().map(|export| export.name().to_vec()));
    }
    let mut relocations = read_table(&library, ".rela.dyn")?;
    if holds_node {
        keep_constructors(&library, &mut relocations)?;
        drop_unread(&library, &mut relocations);
        #[cfg(target_arch = "x86_64")]
        crate::prime_test::quicken(&library, &mut copy)?;
    }
    let relocations = bind(&library, relocations, &unwanted)?;

    // The others inherit V8's search path. Each new spelling of it would cost a search of sixteen subfolders.
    let is_own_path = |entry: &Dyn64<LE>| is_abseil(path) && entry.d_tag.get(LE) == u64::from(elf::DT_RPATH);
    entries.retain(|entry| needed(entry, &UNUSED_LIBRARIES).is_none() && !is_own_path(entry));
    for entry in &mut entries {
        let value = match entry.d_tag.get(LE).try_into() {
            Ok(elf::DT_INIT_ARRAYSZ) if holds_node => CONSTRUCTORS.len() * size_of::<u64>(),
            Ok(elf::DT_RELASZ) => size_of_val(&relocations[..]),
            Ok(elf::DT_RELACOUNT) => relocations.iter().filter(|relocation| is_relative(relocation)).count(),
            _ => continue,
        };
        entry.d_val.set(LE, value as u64);
    }
    write_table(&library, ".dynamic", &entries, &mut copy)?;
    write_table(&library, ".rela.dyn", &relocations, &mut copy)?;
    Ok(copy)
}

fn is_relative(relocation: &Rela64<LE>) -> bool {
    relocation.r_type(LE, false) == elf::R_X86_64_RELATIVE
}

/// Points the first slots of the constructor list at the constructors that stay.
fn keep_constructors(library: &Library, relocations: &mut [Rela64<LE>]) -> Result {
    let first_slot = library.section_by_name(".init_array").ok_or("V8's library has no constructors")?.address();
    for (slot, name) in (first_slot..).step_by(size_of::<u64>()).zip(CONSTRUCTORS) {
        let function = library.symbol_by_name(name).ok_or_else(|| format!("V8's library lacks {name}"))?;
        let relocation = relocations.iter_mut().find(|it| it.r_offset.get(LE) == slot).filter(|it| is_relative(it));
        relocation
            .ok_or("V8's library has an unexpected constructor list")?
            .r_addend
            .set(LE, function.address() as i64);
    }
    Ok(())
}

/// Leaves the tables of unused code as they are on disk. Each page that is relocated is copied, in every process.
fn drop_unread(library: &Library, relocations: &mut Vec<Rela64<LE>>) {
    let is_unused = |name: &str| {
        let path = name.strip_prefix("_Z").unwrap_or_default().trim_start_matches(char::is_uppercase);
        UNUSED_NAMESPACES.iter().any(|namespace| path.starts_with(namespace))
    };
    let tables = library.symbols().filter(|it| it.kind() == SymbolKind::Data && it.name().is_ok_and(is_unused));
    let words: HashSet<u64> = tables.flat_map(|it| (it.address()..it.address() + it.size()).step_by(8)).collect();
    relocations.retain(|relocation| !words.contains(&relocation.r_offset.get(LE)));
}

/// Resolves the library's references to itself, as `-Bsymbolic` would have, and drops those to `unwanted`.
fn bind(library: &Library, relocations: Vec<Rela64<LE>>, unwanted: &HashSet<Vec<u8>>) -> Result<Vec<Rela64<LE>>> {
    let symbols = library.elf_dynamic_symbol_table();
    let mut bound = Vec::new();
    for mut relocation in relocations {
        if matches!(relocation.r_type(LE, false), elf::R_X86_64_64 | elf::R_X86_64_GLOB_DAT) {
            let symbol = symbols.symbol(SymbolIndex(relocation.r_sym(LE, false) as usize))?;
            let name = symbols.symbol_name(LE, symbol)?;
            if symbol.is_undefined(LE) && unwanted.contains(name) {
                continue;
            }
            // A unique symbol is a static of an inline function, which other libraries may share, unless it is Node's.
            if symbol.is_definition(LE) && (symbol.st_bind() != elf::STB_GNU_UNIQUE || name.starts_with(b"_ZZN4node")) {
                relocation.r_addend.set(LE, relocation.r_addend.get(LE) + symbol.st_value(LE) as i64);
                relocation.set_r_info(LE, false, 0, elf::R_X86_64_RELATIVE);
            }
        }
        bound.push(relocation);
    }
    // The dynamic linker has a quicker loop for relative ones that come first.
    bound.sort_by_key(|relocation| !is_relative(relocation));
    Ok(bound)
}

fn read_table<Entry: pod::Pod>(library: &Library, section: &str) -> Result<Vec<Entry>> {
    let bytes = library.section_by_name(section).ok_or_else(|| format!("V8's library lacks {section}"))?.data()?;
    Ok(pod::slice_from_all_bytes(bytes).map_err(|()| format!("{section} of V8's library is damaged"))?.to_vec())
}

/// The table may have shrunk; zeros end both kinds.
fn write_table<Entry: pod::Pod>(library: &Library, section: &str, entries: &[Entry], file: &mut [u8]) -> Result {
    let (start, size) = library.section_by_name(section).and_then(|it| it.file_range()).ok_or("no such section")?;
    let (table, rest) = file[start as usize..][..size as usize].split_at_mut(size_of_val(entries));
    table.copy_from_slice(pod::bytes_of_slice(entries));
    rest.fill(0);
    Ok(())
}
