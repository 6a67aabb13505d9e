//! The server's side of RFC 6455, on a blocking stream.

use std::io::{self, ErrorKind, Read};

pub const TEXT: u8 = 1;
pub const CLOSE: u8 = 8;
pub const PING: u8 = 9;
pub const PONG: u8 = 10;

const FINAL: u8 = 0x80;
const MASKED: u8 = 0x80;
const LARGEST_MESSAGE: u64 = 256 << 20;

/// The value of `Sec-WebSocket-Accept`.
pub fn accept_key(key: &str) -> String {
    let digest = openssl::sha::sha1(format!("{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11").as_bytes());
    openssl::base64::encode_block(&digest)
}

pub fn frame(opcode: u8, payload: &[u8]) -> Vec<u8> {
    let length = match u16::try_from(payload.len()) {
        Ok(short @ ..126) => vec![short as u8],
        Ok(medium) => [&[126][..], &medium.to_be_bytes()].concat(),
        Err(_) => [&[127][..], &(payload.len() as u64).to_be_bytes()].concat(),
    };
    [&[FINAL | opcode][..], &length, payload].concat()
}

fn read_array<const SIZE: usize>(source: &mut impl Read) -> io::Result<[u8; SIZE]> {
    let mut bytes = [0; SIZE];
    source.read_exact(&mut bytes).map(|()| bytes)
}

/// The next control frame or whole message. `fragments` holds a message that a control frame interrupts.
pub fn read(source: &mut impl Read, fragments: &mut Vec<u8>) -> io::Result<(u8, Vec<u8>)> {
    loop {
        let [first, second] = read_array(source)?;
        let length = match second & !MASKED {
            126 => u16::from_be_bytes(read_array(source)?).into(),
            127 => u64::from_be_bytes(read_array(source)?),
            short => short.into(),
        };
        if second & MASKED == 0 || length > LARGEST_MESSAGE - fragments.len() as u64 {
            return Err(ErrorKind::InvalidData.into());
        }
        let mask: [u8; 4] = read_array(source)?;
        let mut payload = Vec::new();
        if source.take(length).read_to_end(&mut payload)? as u64 != length {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        payload.iter_mut().zip(mask.iter().cycle()).for_each(|(byte, mask)| *byte ^= mask);
        if first & 0xf >= CLOSE {
            return Ok((first & 0xf, payload));
        }
        fragments.append(&mut payload);
        if first & FINAL != 0 {
            return Ok((TEXT, std::mem::take(fragments)));
        }
    }
}
