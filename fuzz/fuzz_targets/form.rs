//! A query or a form never yields a key that reaches a prototype.
#![no_main]

use rondo_web::form::{Limits, parse};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for (charset, depth) in [(encoding_rs::UTF_8, 32), (encoding_rs::SHIFT_JIS, 0)] {
        let json = parse(bytes, charset, Limits { fields: 100, depth }).unwrap_or_default();
        assert!(!json.contains(r#"{"__proto__":"#) && !json.contains(r#","__proto__":"#), "{json}");
    }
});
