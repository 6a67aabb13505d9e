//! A document never yields a key that reaches a prototype.
#![no_main]

use rondo_web::xml::{declared_charset, parse};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    declared_charset(bytes);
    let json = parse(&String::from_utf8_lossy(bytes), 100).unwrap_or_default();
    assert!(!json.contains(r#"{"__proto__":"#) && !json.contains(r#","__proto__":"#), "{json}");
});
