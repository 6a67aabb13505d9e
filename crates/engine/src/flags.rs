//! V8's flags.

use std::ffi::{CStr, CString, c_char, c_int};

unsafe extern "C" {
    /// The `v8` crate's wrapper of this needs a symbol that the shared supply hides.
    #[link_name = "_ZN2v82V823SetFlagsFromCommandLineEPiPPcb"]
    fn set_flags_from_command_line(count: *mut c_int, words: *mut *mut c_char, remove_known: bool);
}

/// Applies the flags that V8 knows, and returns the others.
pub(crate) fn apply(flags: &[String]) -> Vec<String> {
    if flags.is_empty() {
        return Vec::new();
    }
    let owned: Vec<_> = ["rondo"].into_iter().chain(flags.iter().map(String::as_str)).flat_map(CString::new).collect();
    let mut words: Vec<_> = owned.iter().map(|word| word.as_ptr().cast_mut()).collect();
    let mut count = words.len() as c_int;
    // SAFETY: V8 reorders the pointers and copies what it keeps; the first `count` still point into `owned`.
    unsafe {
        set_flags_from_command_line(&mut count, words.as_mut_ptr(), true);
        words[1..count as usize].iter().map(|word| CStr::from_ptr(*word).to_string_lossy().into_owned()).collect()
    }
}
