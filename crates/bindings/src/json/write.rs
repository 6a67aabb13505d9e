//! JSON for plain data, written straight from V8's heap. No script runs, so whatever is unusual can be left to V8 at
//! any point, unobserved.

use std::cell::RefCell;
use std::io::Write;

use rondo_engine::members::Ordinary;
use rondo_engine::plain::{MARGIN, Plain, Still, Text};
use rondo_engine::simd;
use v8::ValueViewData;

use super::output::Output;
use crate::formats::instant_of;

const DEEPEST: usize = 64;
/// V8 joins a rope of more pieces, once and for all.
const MOST_PIECES: usize = 16;
const WIDEST_INDENT: usize = 10;
const LARGEST_EXACT: f64 = (1u64 << 53) as f64;
/// Here the quicker of the two crates writes no exponent, and so agrees with JavaScript.
const PLAIN_FRACTIONS: std::ops::Range<f64> = 1e-5..LARGEST_EXACT;
const QUOTED_DATE: usize = "'1970-01-01T00:00:00.000Z'".len();
/// How many units of UTF-16 become UTF-8 at a time.
const UNITS: usize = 160;

thread_local! {
    static OUTPUT: RefCell<Output> = const { RefCell::new(Output::EMPTY) };
}

/// What `JSON.stringify` makes of its third argument.
#[inline(always)]
pub fn indent_of(space: Still<'_>) -> Option<&[u8]> {
    match space.primitive()? {
        Plain::Undefined | Plain::Null => Some(&[]),
        Plain::Integer(count) => Some(&[b' '; WIDEST_INDENT][..count.clamp(0, WIDEST_INDENT as i32) as usize]),
        Plain::Text(text) => text.after_margin()?.get(MARGIN..).filter(|it| it.len() <= WIDEST_INDENT && it.is_ascii()),
        _ => None,
    }
}

/// Writes what [`take_written`] then lends. Dates are written if their prototype has the identity `date_prototype`.
#[inline(always)]
pub fn write(value: Still, indent: &[u8], date_prototype: usize) -> Option<()> {
    OUTPUT.with_borrow_mut(|output| {
        let length = Writer { output, indent, date_prototype, clear_prototypes: [0; 2] }.value(0, value, None);
        match length {
            Some(length) => output.length = length,
            None => output.reset(),
        }
        length.map(drop)
    })
}

#[inline(always)]
pub fn take_written<T>(take: impl FnOnce(&Output) -> T) -> T {
    OUTPUT.with_borrow_mut(|output| (take(output), output.reset()).0)
}

/// An array or object that is being written, and those around it.
struct Open<'a> {
    identity: usize,
    depth: usize,
    outer: Option<&'a Open<'a>>,
}

/// Each step takes a place in the output and gives the place after what it wrote, or `None` to leave all to V8.
struct Writer<'a> {
    output: &'a mut Output,
    indent: &'a [u8],
    date_prototype: usize,
    /// The last that were found to offer no `toJSON`, of an object and of an array.
    clear_prototypes: [usize; 2],
}

impl Writer<'_> {
    #[inline(always)]
    fn value(&mut self, at: usize, value: Still, outer: Option<&Open>) -> Option<usize> {
        match value.primitive() {
            Some(Plain::Text(text)) => self.quoted(at, text, b"\" "),
            Some(Plain::Integer(integer)) => self.output.put_few(at, itoa::Buffer::new().format(integer)),
            Some(Plain::Number(number)) => self.number(at, number),
            Some(Plain::Boolean(is_true)) => {
                self.output.put(at, if is_true { b"true " } else { b"false" }).map(|end| end - usize::from(is_true))
            }
            Some(Plain::Undefined) if outer.is_none() => None,
            Some(_) => self.output.put(at, b"null"),
            None => match value.ordinary() {
                Some(object) => self.object(at, value, object, outer),
                None => self.other(at, value, outer),
            },
        }
    }

    #[inline(never)]
    fn other(&mut self, at: usize, value: Still, outer: Option<&Open>) -> Option<usize> {
        match value.plain()? {
            Plain::List(items) => self.array(
                at,
                value,
                items,
                outer,
                #[inline(always)]
                |this, at, item, open| this.value(at, item, Some(open)),
            ),
            Plain::Numbers(items) => self.array(at, value, items, outer, |this, at, item, _| this.number(at, item)),
            Plain::Date(time) if value.prototype() == Some(self.date_prototype) => {
                let text = humantime::format_rfc3339_millis(instant_of(time)?);
                write!(self.output.window(at, QUOTED_DATE)?, "\"{text}\"").ok().map(|()| at + QUOTED_DATE)
            }
            _ => None,
        }
    }

    /// Gives up at a cycle, which V8 describes.
    #[inline(always)]
    fn open<'a>(&mut self, value: Still, outer: Option<&'a Open>, is_array: bool) -> Option<Open<'a>> {
        let (identity, depth) = (value.identity(), outer.map_or(1, |outer| outer.depth + 1));
        let is_cycle = std::iter::successors(outer, |open| open.outer).any(|open| open.identity == identity);
        let is_plain = value.lacks_to_json(&mut self.clear_prototypes[usize::from(is_array)]);
        (is_plain && depth <= DEEPEST && !is_cycle).then_some(Open { identity, depth, outer })
    }

    /// Each member has a comma before it. The opening bracket takes the place of the first.
    #[inline(always)]
    fn close(&mut self, start: usize, at: usize, open: &Open, [opening, closing]: [u8; 2]) -> Option<usize> {
        let at = if at == start { at + 1 } else { self.break_line(at, open.depth - 1)? };
        self.output.put(start, &[opening])?;
        self.output.put(at, &[closing])
    }

    #[inline(always)]
    fn begin_member(&mut self, at: usize, open: &Open) -> Option<usize> {
        let at = self.output.put(at, b",")?;
        self.break_line(at, open.depth)
    }

    #[inline(always)]
    fn break_line(&mut self, at: usize, depth: usize) -> Option<usize> {
        if self.indent.is_empty() { Some(at) } else { self.indent_line(at, depth) }
    }

    #[inline(never)]
    fn indent_line(&mut self, at: usize, depth: usize) -> Option<usize> {
        let window = self.output.window(at, 1 + depth * self.indent.len())?;
        window[0] = b'\n';
        window[1..].iter_mut().zip(self.indent.iter().cycle()).for_each(|(place, byte)| *place = *byte);
        Some(at + window.len())
    }

    #[inline(always)]
    fn array<T: Copy>(
        &mut self,
        start: usize,
        value: Still,
        items: &[T],
        outer: Option<&Open>,
        write: impl Fn(&mut Self, usize, T, &Open) -> Option<usize>,
    ) -> Option<usize> {
        let (open, mut at) = (self.open(value, outer, true)?, start);
        for item in items {
            at = self.begin_member(at, &open)?;
            at = write(self, at, *item, &open)?;
        }
        self.close(start, at, &open, *b"[]")
    }

    #[inline(never)]
    fn object(&mut self, start: usize, value: Still, object: Ordinary, outer: Option<&Open>) -> Option<usize> {
        let open = self.open(value, outer, false)?;
        let end = object.fold(
            start,
            #[inline(always)]
            |at, key, value| {
                if value.is_undefined() {
                    return Some(at);
                }
                let at = self.begin_member(at, &open)?;
                let at = self.quoted(at, key, b"\":")? + 1;
                let at = if self.indent.is_empty() { at } else { self.output.put(at, b" ")? };
                self.value(at, value, Some(&open))
            },
        )?;
        self.close(start, end, &open, *b"{}")
    }

    #[inline(never)]
    fn number(&mut self, at: usize, number: f64) -> Option<usize> {
        if number.abs() < LARGEST_EXACT && number as i64 as f64 == number {
            self.output.put_few(at, itoa::Buffer::new().format(number as i64))
        } else if PLAIN_FRACTIONS.contains(&number.abs()) {
            self.output.put_few(at, zmij::Buffer::new().format_finite(number))
        } else if number.is_finite() {
            self.output.put_few(at, dragonbox_ecma::Buffer::new().format_finite(number))
        } else {
            self.output.put(at, b"null")
        }
    }

    /// `end` is the closing quote, and a byte that is written after it but not counted.
    #[inline(always)]
    fn quoted(&mut self, at: usize, text: Text, end: &[u8; 2]) -> Option<usize> {
        if let Some(after) = text.after_margin().and_then(|latin1| self.output.put_simple(at, latin1, end)) {
            return Some(after);
        }
        let at = self.output.put(at, b"\"")?;
        let at = self.characters(at, text, &mut (MOST_PIECES - 1))?;
        self.output.put(at, end).map(|after| after - 1)
    }

    #[inline(never)]
    fn characters(&mut self, at: usize, text: Text, joints_left: &mut usize) -> Option<usize> {
        if let Some(latin1) = text.after_margin() {
            return self.output.escape(at, latin1, true);
        }
        if let Some(ValueViewData::TwoByte(units)) = text.flat() {
            return self.wide_characters(at, units);
        }
        let [first, second] = text.halves()?;
        *joints_left = joints_left.checked_sub(1)?;
        let at = self.characters(at, first, joints_left)?;
        self.characters(at, second, joints_left)
    }

    /// Gives up at a lone surrogate.
    #[inline(never)]
    fn wide_characters(&mut self, mut at: usize, mut units: &[u16]) -> Option<usize> {
        let mut utf8 = [0; MARGIN + UNITS * 3];
        while !units.is_empty() {
            let splits_pair = units.get(UNITS).is_some_and(|unit| (0xdc00..0xe000).contains(unit));
            let piece = units.split_off(..units.len().min(UNITS - usize::from(splits_pair)))?;
            let length = simd::utf16_to_utf8(piece, &mut utf8[MARGIN..])?;
            self.output.is_ascii &= length == piece.len();
            at = self.output.escape(at, &utf8[..MARGIN + length], false)?;
        }
        Some(at)
    }
}
