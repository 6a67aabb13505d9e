//! The scanner behind `JSON.parse` accepts only JSON, whichever shapes it has learnt, in both kinds of string.
#![no_main]
#![allow(dead_code)]

#[path = "../../crates/bindings/src/json/escapes.rs"]
mod escapes;
#[path = "../../crates/bindings/src/json/number.rs"]
mod number;
#[path = "../../crates/bindings/src/json/scan.rs"]
mod scan;
#[path = "../../crates/bindings/src/json/shapes.rs"]
mod shapes;
#[path = "../../crates/bindings/src/json/unit.rs"]
mod unit;

fn lay_out<U: unit::Unit>(text: &[U], shapes: &mut shapes::Shapes) -> Option<(Vec<i32>, scan::Spans)> {
    let (mut tape, mut strings) = (vec![0; 256], Vec::new());
    scan::Scanner::new(text, &mut tape, &mut [0.0; 32], shapes, &mut strings).run().map(|()| (tape, strings))
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // The first line teaches shapes, and the rest is judged.
    let (lesson, latin1) = input.split_at(input.iter().position(|&byte| byte == b'\n').unwrap_or(0));
    let mut shapes = shapes::Shapes::default();
    (0..33).for_each(|_| drop(lay_out(lesson, &mut shapes)));
    let units: Vec<u16> = latin1.iter().map(|&byte| byte.into()).collect();
    let (narrow, wide) = (lay_out(latin1, &mut shapes.clone()), lay_out(&units, &mut shapes));
    assert_eq!(narrow, wide);
    for (span, _) in narrow.iter().flat_map(|(_, spans)| spans).filter(|(_, has_escape)| *has_escape) {
        let (mut pool, mut bytes) = (Vec::new(), Vec::new());
        let found = escapes::unescape(&units[span.start..], span.len(), &mut pool)
            .and_then(|()| String::from_utf16(&pool).ok());
        if escapes::unescape(&latin1[span.start..], span.len(), &mut bytes).is_some() {
            assert!(bytes.into_iter().map(u16::from).eq(pool));
        }
        let quoted: String = latin1[span.start - 1..=span.end].iter().map(|&byte| char::from(byte)).collect();
        assert_eq!(found, serde_json::from_str(&quoted).ok());
    }
    // V8 checks the other escapes.
    if narrow.is_some() && !latin1.contains(&b'\\') {
        let text: String = latin1.iter().map(|&byte| char::from(byte)).collect();
        serde_json::from_str::<serde::de::IgnoredAny>(&text).unwrap();
    }
});
