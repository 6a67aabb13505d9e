//! Refuses an addon that needs more of Node than Node-API.
//!
//! With the shared supply of V8, the process holds Node's library, and the dynamic linker would bind
//! such an addon to code that has never been set up. So its imports are read before it is loaded.

use std::ffi::CString;
use std::fs::File;

use elf::ElfStream;
use elf::endian::AnyEndian;

/// Beginnings of symbols, and whose they are.
const FOREIGN: [(&str, &str); 8] = [
    ("uv_", "libuv"),
    ("_ZN2v8", "V8's C++ API"),
    ("_ZNK2v8", "V8's C++ API"),
    ("_ZN4node", "Node's C++ API"),
    ("_ZNK4node", "Node's C++ API"),
    ("node_module_register", "Node's C++ API"),
    ("napi_", "a newer Node-API"),
    ("node_api_", "a newer Node-API"),
];

/// What the addon needs and cannot have. A file that cannot be read is left for `dlopen` to describe.
pub fn unmet_need(path: &str) -> Option<String> {
    let mut file = ElfStream::<AnyEndian, _>::open_stream(File::open(path).ok()?).ok()?;
    let (symbols, names) = file.dynamic_symbol_table().ok()??;
    let imports = symbols.iter().filter(|symbol| symbol.is_undefined());
    imports.filter_map(|symbol| names.get(symbol.st_name as usize).ok()).find_map(|name| {
        let (_, owner) = FOREIGN.iter().find(|(start, _)| name.starts_with(start))?;
        (!(owner.ends_with("Node-API") && is_ours(name))).then(|| format!("{owner} ({name})"))
    })
}

/// Whether the dynamic linker finds `name` in the same binary as this code.
fn is_ours(name: &str) -> bool {
    let binary_of = |address: *const libc::c_void| {
        // SAFETY: all zeros is a valid `Dl_info`, and `dladdr` accepts any address.
        unsafe {
            let mut info: libc::Dl_info = std::mem::zeroed();
            libc::dladdr(address, &mut info);
            info.dli_fbase
        }
    };
    let Ok(name) = CString::new(name) else { return false };
    // SAFETY: `name` ends in NUL.
    let found = unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) };
    binary_of(found) == binary_of(is_ours as *const libc::c_void)
}
