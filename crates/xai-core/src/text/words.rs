//! Where words begin and end, by Unicode's annex 29.

use std::ops::Range;

use unicode_properties::UnicodeEmoji;
use unicode_segmentation::UnicodeSegmentation;

const KEYCAP: char = '\u{20e3}';
/// The annex looks this many graphemes to either side, as it must for "can't" and "3.5".
const CONTEXT: usize = 2;

/// The bytes of each word, number and emoji.
pub(super) fn spans(text: &str) -> Vec<Range<usize>> {
    text.split_word_bound_indices()
        .filter(|(_, piece)| piece.chars().any(|c| c.is_alphanumeric() || is_emoji(c)))
        .map(|(start, word)| start..start + word.len())
        .collect()
}

/// `#` and `*` are listed as emoji, but are only so with a keycap.
pub(super) fn is_emoji(c: char) -> bool {
    c == KEYCAP || (!c.is_ascii() && c.is_emoji_char())
}

/// Whether one word would run across the join of `left` and `right`.
pub(super) fn would_fuse(left: &str, right: &str) -> bool {
    let is_gap = |edge: Option<char>| edge.is_none_or(char::is_whitespace);
    if is_gap(left.chars().next_back()) || is_gap(right.chars().next()) {
        return false;
    }
    let tail: usize = left.graphemes(true).rev().take(CONTEXT).map(str::len).sum();
    let mut join = left[left.len() - tail..].to_owned();
    join.extend(right.graphemes(true).take(CONTEXT));
    join.split_word_bound_indices().all(|(start, _)| start != tail)
}
