//! Finds where frames end, so that JavaScript hears of each before nghttp2 acts on the next.

const HEADER: usize = 9;
const CLIENT_PREFACE: usize = 24;

#[derive(Clone, Copy, Default)]
pub struct Frames {
    /// How much of a frame's header has passed.
    header_seen: usize,
    /// What is left of its payload.
    left: usize,
}

impl Frames {
    pub fn new(is_server: bool) -> Self {
        if is_server { Self { header_seen: HEADER, left: CLIENT_PREFACE } } else { Self::default() }
    }

    /// How many of `bytes` belong to the current frame.
    pub fn advance(&mut self, bytes: &[u8]) -> usize {
        let mut taken = 0;
        for &byte in bytes.iter().take(HEADER - self.header_seen) {
            // The first three bytes are the length.
            if self.header_seen < 3 {
                self.left = self.left << 8 | usize::from(byte);
            }
            self.header_seen += 1;
            taken += 1;
        }
        let payload = self.left.min(bytes.len() - taken);
        self.left -= payload;
        if self.header_seen == HEADER && self.left == 0 {
            self.header_seen = 0;
        }
        taken + payload
    }
}
