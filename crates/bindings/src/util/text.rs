//! How much of a terminal's line a text takes.

use rondo_engine::binding;
use unicode_width::UnicodeWidthChar;

const SOFT_HYPHEN: char = '\u{ad}';

/// Counts each character by itself, as terminals do, so a joined emoji is as wide as its parts.
#[binding(fast)]
pub fn column_count(text: &str) -> usize {
    text.chars().map(|character| if character == SOFT_HYPHEN { 1 } else { character.width().unwrap_or(0) }).sum()
}
