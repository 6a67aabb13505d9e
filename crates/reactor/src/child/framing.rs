//! Where one message of a channel ends and the next begins. Both forms are Node's.

const LENGTH_BYTES: usize = size_of::<u32>();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    /// Each message ends with a line feed, and holds none.
    Lines,
    /// Each message follows its length, in four big-endian bytes.
    LengthPrefixed,
}

impl Framing {
    pub fn append(self, message: &[u8], output: &mut Vec<u8>) {
        if self == Self::LengthPrefixed {
            output.extend((message.len() as u32).to_be_bytes());
        }
        output.extend_from_slice(message);
        if self == Self::Lines {
            output.push(b'\n');
        }
    }

    /// How many of `bytes` make whole messages, given that its first `seen` bytes made none.
    pub fn whole_length(self, bytes: &[u8], seen: usize) -> usize {
        match self {
            Self::Lines => bytes[seen..].iter().rposition(|byte| *byte == b'\n').map_or(0, |at| seen + at + 1),
            Self::LengthPrefixed => self.split(bytes).map(|message| LENGTH_BYTES + message.len()).sum(),
        }
    }

    /// The whole messages at the start of `bytes`.
    pub fn split(self, mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
        std::iter::from_fn(move || {
            let message;
            (message, bytes) = match self {
                Self::Lines => {
                    bytes.iter().position(|byte| *byte == b'\n').map(|at| (&bytes[..at], &bytes[at + 1..]))?
                }
                Self::LengthPrefixed => {
                    let (length, rest) = bytes.split_first_chunk()?;
                    rest.split_at_checked(u32::from_be_bytes(*length) as usize)?
                }
            };
            Some(message)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_split_of_the_bytes_gives_the_same_messages() {
        let messages: [&[u8]; 4] = [b"one", b"", &[b'x'; 300], b"\0\0\0\x01"];
        for framing in [Framing::Lines, Framing::LengthPrefixed] {
            let mut wire = Vec::new();
            messages.iter().for_each(|message| framing.append(message, &mut wire));
            for step in 1..=wire.len() {
                let (mut held, mut received) = (Vec::new(), Vec::new());
                for piece in wire.chunks(step) {
                    let seen = held.len();
                    held.extend_from_slice(piece);
                    let whole: Vec<u8> = held.drain(..framing.whole_length(&held, seen)).collect();
                    received.extend(framing.split(&whole).map(<[u8]>::to_vec));
                }
                assert_eq!(received, messages, "{framing:?} in pieces of {step}");
                assert!(held.is_empty());
            }
        }
    }
}
