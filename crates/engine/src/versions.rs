//! The versions of what V8 brings along.

// ICU's names carry its major version, which differs between the supplies.
unsafe extern "C" {
    #[cfg_attr(shared_v8, link_name = "u_getVersion_78")]
    #[cfg_attr(not(shared_v8), link_name = "u_getVersion_77")]
    safe fn icu_version(parts: &mut [u8; 4]);
    #[cfg_attr(shared_v8, link_name = "u_getUnicodeVersion_78")]
    #[cfg_attr(not(shared_v8), link_name = "u_getUnicodeVersion_77")]
    safe fn unicode_version(parts: &mut [u8; 4]);
}

/// Each component's name in `process.versions`, and its version.
pub fn versions() -> Vec<(&'static str, String)> {
    let read = |fill: extern "C" fn(&mut [u8; 4])| {
        let mut parts = [0; 4];
        fill(&mut parts);
        format!("{}.{}", parts[0], parts[1])
    };
    vec![("icu", read(icu_version)), ("unicode", read(unicode_version)), ("v8", v8::V8::get_version().into())]
}
