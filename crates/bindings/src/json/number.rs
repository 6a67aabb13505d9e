//! JSON's numbers.

use super::unit::{Unit, byte_at};

pub enum Number {
    Integer(i32),
    Double(f64),
}

/// This many digits are exact in a double, as is ten to that power. So their quotient is rounded correctly.
const EXACT_DIGITS: usize = 15;
const LONGEST: usize = 40;

/// A whole number of up to eight digits with no sign, as most are, and the place after it.
#[inline(always)]
pub fn read_small_integer<U: Unit>(text: &[U], start: usize) -> Option<(usize, usize)> {
    let window: &[U; 9] = text.get(start..)?.first_chunk()?;
    let mut sum = 0;
    for (count, &unit) in window.iter().enumerate() {
        match u8::try_from(unit.into()).ok()? {
            digit @ b'0'..=b'9' if count == 0 || sum != 0 => sum = sum * 10 + usize::from(digit - b'0'),
            b',' | b'}' | b']' | ..=b' ' => return Some((sum, start + count)),
            _ => break,
        }
    }
    None
}

/// A number and the place after it. `None` if it is malformed or very long.
#[inline(always)]
pub fn read_number<U: Unit>(text: &[U], start: usize) -> Option<(Number, usize)> {
    let is_negative = byte_at(text, start) == b'-';
    let first = start + usize::from(is_negative);
    let (size, end) = add_digits(text, first, 0)?;
    if end > first + 1 && byte_at(text, first) == b'0' {
        return None;
    }
    let is_negative_zero = is_negative && size == 0;
    let is_integer = !is_negative_zero && !matches!(byte_at(text, end), b'.' | b'e' | b'E');
    match i32::try_from(size) {
        Ok(size) if is_integer && end - first <= EXACT_DIGITS => {
            Some((Number::Integer(if is_negative { -size } else { size }), end))
        }
        _ => read_double(text, start, size, end).map(|(double, end)| (Number::Double(double), end)),
    }
}

/// The digits before any point end at `point`, and make `size`.
fn read_double<U: Unit>(text: &[U], start: usize, size: u64, point: usize) -> Option<(f64, usize)> {
    let (size, mut end) = if byte_at(text, point) == b'.' { add_digits(text, point + 1, size)? } else { (size, point) };
    if matches!(byte_at(text, end), b'e' | b'E') {
        end = add_digits(text, end + 1 + usize::from(matches!(byte_at(text, end + 1), b'+' | b'-')), 0)?.1;
    } else if end - start <= EXACT_DIGITS {
        let double = size as f64 / 10u64.pow((end - point).saturating_sub(1) as u32) as f64;
        return Some((if byte_at(text, start) == b'-' { -double } else { double }, end));
    }
    let mut room = [0; LONGEST];
    let ascii = room.get_mut(..end - start)?;
    ascii.iter_mut().zip(&text[start..end]).for_each(|(byte, &unit)| *byte = unit.into() as u8);
    Some((str::from_utf8(ascii).ok()?.parse().ok()?, end))
}

/// Appends at least one digit to `sum`, which may wrap.
#[inline(always)]
fn add_digits<U: Unit>(text: &[U], start: usize, mut sum: u64) -> Option<(u64, usize)> {
    let mut at = start;
    while let digit @ b'0'..=b'9' = byte_at(text, at) {
        sum = sum.wrapping_mul(10).wrapping_add((digit - b'0').into());
        at += 1;
    }
    (at > start).then_some((sum, at))
}
