//! Any split of the bytes gives the same parts and the same refusal, and no file name holds a folder.
#![no_main]

use rondo_web::Refusal;
use rondo_web::multipart::{Event, Parser, split_form_data};

fn read(bytes: &[u8], piece_size: usize) -> (Vec<u8>, Result<(), Refusal>) {
    let mut parser = Parser::new("multipart/form-data; boundary=b-b").unwrap();
    let mut seen = Vec::new();
    let mut note = |event: Event| {
        match event {
            Event::Start(part) => {
                assert!(!part.file_name.as_ref().is_some_and(|name| name.contains(['/', '\\'])));
                seen.extend(format!("{part:?}").bytes());
            }
            Event::Data(data) => seen.extend(data),
            Event::End => seen.push(b'$'),
        }
        Ok(())
    };
    let fed = bytes.chunks(piece_size).try_for_each(|piece| parser.feed(piece, &mut note));
    (seen, fed.and_then(|()| parser.finish()))
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [piece_size, bytes @ ..] = input else { return };
    assert_eq!(read(bytes, usize::from(piece_size % 32) + 1), read(bytes, usize::MAX));
    for (_, place) in split_form_data(bytes, b"b-b").unwrap_or_default() {
        assert!(place.is_empty() || bytes[place.end..].starts_with(b"\r\n--b-b"));
    }
});
