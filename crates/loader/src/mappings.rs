//! The `mappings` of a source map (ECMA-426).

/// Generated line and column, then the index of the source, its line and column, and the index of
/// the name. An index that the mapping lacks is -1.
pub type Mapping = [i32; 6];

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// The mappings in order of generated position. A malformed one is left out.
pub fn decode_mappings(text: &str) -> Vec<Mapping> {
    let mut mappings = Vec::new();
    let mut running = [0i32; 5];
    for (line, segments) in (0..).zip(text.split(';')) {
        running[0] = 0;
        for segment in segments.split(',') {
            let mut digits = segment.bytes();
            let mut count = 0;
            for (field, change) in running.iter_mut().zip(std::iter::from_fn(|| next_number(&mut digits))) {
                *field = field.wrapping_add(change);
                count += 1;
            }
            let [column, source, source_line, source_column, name] = running;
            match count {
                1 => mappings.push([line, column, -1, 0, 0, -1]),
                4 | 5 => mappings.push([
                    line,
                    column,
                    source,
                    source_line,
                    source_column,
                    if count == 5 { name } else { -1 },
                ]),
                _ => {}
            }
        }
    }
    mappings.sort_by_key(|mapping| (mapping[0], mapping[1]));
    mappings
}

/// Five bits a digit, lowest first; a sixth says that more follow, and the very lowest is the sign.
fn next_number(digits: &mut impl Iterator<Item = u8>) -> Option<i32> {
    let mut bits = 0u32;
    for shift in (0..32).step_by(5) {
        let digit = digits.next()?;
        let value = DIGITS.iter().position(|known| *known == digit)? as u32;
        bits |= (value & 31) << shift;
        if value & 32 == 0 {
            let size = (bits >> 1) as i32;
            return Some(if bits & 1 == 0 {
                size
            } else if size == 0 {
                i32::MIN
            } else {
                -size
            });
        }
    }
    None
}
