//! Any split of the bytes gives the same messages and the same error. The first byte picks the settings.
#![no_main]

use rondo_http1::{Code, Event, Kind, Leniency, Options, Parser};

fn read(mut parser: Parser, bytes: &[u8], piece_size: usize) -> (Vec<u8>, Result<bool, Code>) {
    let mut seen = Vec::new();
    for mut piece in bytes.chunks(piece_size) {
        loop {
            match parser.next(&mut piece) {
                Ok(Event::NeedMore) => break,
                Ok(Event::Head(head)) => seen.extend([b"<", &*head.text, b">"].concat()),
                Ok(Event::Body(data)) => seen.extend(data),
                Ok(Event::End { trailers }) => seen.extend([b"[", &*trailers, b"]"].concat()),
                Err(error) => return (seen, Err(error.code)),
            }
        }
    }
    (seen, parser.finish().map_err(|error| error.code))
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [settings, piece_size, bytes @ ..] = input else { return };
    let settings = usize::from(*settings);
    let kind = [Kind::Request, Kind::Response][settings % 2];
    let leniency = [Leniency::Strict, Leniency::Relaxed, Leniency::Insecure][settings / 2 % 3];
    let options = Options { leniency, max_head_size: [16 * 1024, 40][settings / 6 % 2], ..Options::default() };
    let in_pieces_of = |size| read(Parser::new(kind, options), bytes, size);
    assert_eq!(in_pieces_of(usize::from(piece_size % 32) + 1), in_pieces_of(usize::MAX));
});
