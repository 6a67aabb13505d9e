//! A list of replacements in a source text.

use std::borrow::Cow;
use std::cmp::Reverse;

use oxc_span::Span;

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    KeepColumns,
    KeepLines,
}

#[derive(Default)]
pub struct Edits(Vec<(Span, Cow<'static, str>)>);

impl Edits {
    pub fn blank(&mut self, span: Span) {
        self.replace(span, "");
    }

    /// An edit that lies inside another is dropped.
    pub fn replace(&mut self, span: Span, text: impl Into<Cow<'static, str>>) {
        self.0.push((span, text.into()));
    }

    pub fn apply(mut self, source: &str, layout: Layout) -> String {
        self.0.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));
        let mut output = String::with_capacity(source.len());
        let mut copied = 0;
        for (span, text) in &self.0 {
            let (start, end) = (span.start as usize, span.end as usize);
            if start < copied {
                continue;
            }
            output.push_str(&source[copied..start]);
            output.push_str(text);
            let mut covered = text.len();
            for character in source[start..end].chars() {
                if matches!(character, '\n' | '\r' | '\u{2028}' | '\u{2029}') {
                    output.push(character);
                } else if layout == Layout::KeepColumns {
                    // V8 counts columns in UTF-16 units.
                    let width = character.len_utf16();
                    output.push_str(&"  "[..width.saturating_sub(covered)]);
                    covered = covered.saturating_sub(width);
                }
            }
            if layout == Layout::KeepLines && text.is_empty() {
                output.push(' ');
            }
            copied = end;
        }
        output + &source[copied..]
    }
}
