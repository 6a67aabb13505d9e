//! The parsers of header values and paths. Ranges stay inside the file, paths inside the folder, and text in its field.
#![no_main]

use rondo_web::conditional::Validators;
use rondo_web::negotiation::{self, Subject};
use rondo_web::parameters::Parameterized;
use rondo_web::ranges::{self, Ranges};
use rondo_web::{cookies, disposition, paths};

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert!(cookies::parse(text).count() <= text.len());
    for (size, combine) in [(0, false), (100, true), (u64::MAX, true)] {
        if let Ranges::Wanted(_, wanted) = ranges::parse(text, size, combine) {
            assert!(wanted.iter().all(|range| range.start() <= range.end() && *range.end() < size));
        }
    }
    if let Ok(path) = paths::decode(text).and_then(|path| paths::confine(&path, true)) {
        assert!(!path.starts_with('/') && !path.contains('\0') && path.split('/').all(|name| name != ".."));
    }
    for subject in [Subject::MediaType, Subject::Charset, Subject::Encoding, Subject::Language] {
        negotiation::accepted(subject, text);
        assert!(negotiation::choose(subject, text, &["text/html", "en-GB"], false).is_none_or(|at| at < 2));
    }
    Parameterized::parse(text).get_extended("filename");
    assert!(!disposition::attachment(text).contains(['\r', '\n', '\0']));
    let validators = Validators { tag: Some("\"a\""), modified: Some("Sun, 06 Nov 1994 08:49:37 GMT") };
    validators.is_fresh(Some(text), None);
    validators.meets(None, Some(text));
    validators.allows_range(text);
});
