//! Any split of a channel's bytes gives the same messages.
#![no_main]

#[allow(dead_code)]
#[path = "../../crates/reactor/src/child/framing.rs"]
mod framing;

use framing::Framing;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [piece_size, bytes @ ..] = input else { return };
    for framing in [Framing::Lines, Framing::LengthPrefixed] {
        let (mut unread, mut messages) = (Vec::new(), Vec::new());
        for piece in bytes.chunks(usize::from(piece_size % 32) + 1) {
            unread.extend(piece);
            let whole = framing.whole_length(&unread, unread.len() - piece.len());
            messages.extend(framing.split(&unread[..whole]).map(<[u8]>::to_vec));
            unread.drain(..whole);
        }
        assert_eq!(messages, framing.split(bytes).collect::<Vec<_>>());
    }
});
