//! The strings of a text that are long or have an escape, copied out of V8's heap. A slice in their place would keep
//! the whole text alive.

use rondo_engine::{IntoJs, Latin1, Result, Scope, Utf16, Value, moulds};
use smallvec::SmallVec;
use v8::ValueViewData;

use super::escapes::unescape;
use super::scan::Spans;
use super::unit::Unit;

const LONGEST_KEPT: usize = 1 << 16;

#[derive(Default)]
pub struct Strings {
    /// First places in the text. Once gathered, places in a pool, and whether that is the wide one.
    pub spans: Spans,
    narrow: Vec<u8>,
    wide: Vec<u16>,
}

#[inline(always)]
fn append<U: Unit>(text: &[U], length: usize, has_escape: bool, pool: &mut Vec<U>) -> Option<()> {
    if has_escape {
        return unescape(text, length, pool);
    }
    pool.extend_from_slice(&text[..length]);
    Some(())
}

impl Strings {
    /// `None` for a bad escape.
    #[inline]
    pub fn gather(&mut self, text: ValueViewData) -> Option<()> {
        let Self { spans, narrow, wide } = self;
        for (span, mark) in spans {
            let (narrow_start, wide_start) = (narrow.len(), wide.len());
            match text {
                ValueViewData::TwoByte(text) => append(&text[span.start..], span.len(), *mark, wide),
                ValueViewData::OneByte(text) => append(&text[span.start..], span.len(), *mark, narrow).or_else(|| {
                    let widened: Vec<u16> = text[span.clone()].iter().map(|byte| u16::from(*byte)).collect();
                    unescape(&widened, span.len(), wide)
                }),
            }?;
            *mark = wide.len() > wide_start;
            *span = if *mark { wide_start..wide.len() } else { narrow_start..narrow.len() };
        }
        Some(())
    }

    /// An array of them, or `null` for none.
    #[inline]
    pub fn make<'s>(&self, scope: &mut Scope<'s, '_>) -> Result<Value<'s>> {
        if self.spans.is_empty() {
            return rondo_engine::Null.into_js(scope);
        }
        let mut strings = SmallVec::<[_; 32]>::with_capacity(self.spans.len());
        for (span, is_wide) in &self.spans {
            strings.push(match is_wide {
                true => Utf16(&self.wide[span.clone()]).into_js(scope)?,
                false => Latin1(&self.narrow[span.clone()]).into_js(scope)?,
            });
        }
        Ok(moulds::list(scope, &strings))
    }

    #[inline]
    pub fn clear(&mut self) {
        if self.narrow.capacity() + self.wide.capacity() + self.spans.capacity() * 8 > LONGEST_KEPT {
            *self = Self::default();
        }
        self.spans.clear();
        self.narrow.clear();
        self.wide.clear();
    }
}
