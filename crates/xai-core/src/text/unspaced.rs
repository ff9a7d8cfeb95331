//! Scripts that are usually written without spaces between words, such as Thai and Chinese.
//!
//! Unicode's annex 29 cuts them into single letters, as only a dictionary could find their words.
//! A writer who has put spaces between the words has done the dictionary's work. But ordinary Thai
//! has spaces between phrases, and ordinary Chinese has them around foreign words, so spaces count
//! only where what lies between them is about as short as words are.

use std::ops::Range;

use super::words::is_emoji;
use crate::{Warning, WarningKind};

/// Lengths are counted in sixths of a Chinese character, which says about as much as two kana or
/// three Thai letters.
const CHINESE_CHARACTER: usize = 6;
/// The mean length of words, at most, where spaces stand between them.
const SPACED_WORD: usize = 4 * CHINESE_CHARACTER;
/// The same where spaces stand only beside words of other scripts, which is weaker evidence.
const SHORT_WORD: usize = 2 * CHINESE_CHARACTER;
/// The length above which what stands between two spaces is probably a phrase.
const LONGEST_WORD: usize = 6 * CHINESE_CHARACTER;

/// How a text in such a script is cut.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Cutting {
    /// The text has no letters of these scripts that the annex would part.
    NotNeeded,
    AtSpaces {
        has_phrases: bool,
    },
    IntoLetters,
}

impl Cutting {
    /// The way to cut `text`, whose `pieces` are the annex's words.
    pub fn of(text: &str, pieces: &[Range<usize>]) -> Self {
        let words = joined(text, pieces);
        let length = |span: &Range<usize>| length(&text[span.clone()]);
        let lengths = Vec::from_iter(words.iter().map(length).filter(|&length| length > 0));
        if words.len() == pieces.len() {
            return Self::NotNeeded;
        }
        let is_spaced = |pair: &[Range<usize>]| text[pair[0].end..pair[1].start].contains(is_space);
        let spaced = words.windows(2).filter(|pair| is_spaced(pair));
        let sides = spaced.map(|pair| pair.iter().filter(|word| length(word) > 0).count());
        let longest_mean = match sides.max() {
            Some(2) => SPACED_WORD,
            Some(1) if words.windows(2).all(is_spaced) => SHORT_WORD,
            _ => 0,
        };
        if lengths.iter().sum::<usize>() > longest_mean * lengths.len() {
            return Self::IntoLetters;
        }
        Self::AtSpaces { has_phrases: lengths.iter().any(|&length| length > LONGEST_WORD) }
    }

    /// The parts of `text` that its `pieces` make.
    pub fn apply(self, text: &str, pieces: Vec<Range<usize>>) -> Vec<Range<usize>> {
        if matches!(self, Self::AtSpaces { .. }) { joined(text, &pieces) } else { pieces }
    }

    /// Whether one word would run across the join of `left` and `right`, by this cutting alone.
    pub fn would_fuse(self, left: &str, right: &str) -> bool {
        let edges = left.chars().next_back().zip(right.chars().next());
        let is_letter = |c: char| c.is_alphanumeric() || letter_length(c) > 0;
        matches!(self, Self::AtSpaces { .. })
            && edges.is_some_and(|(left, right)| {
                is_letter(left)
                    && is_letter(right)
                    && letter_length(left) + letter_length(right) > 0
            })
    }

    pub fn warning(self) -> Option<Warning> {
        let fact = match self {
            Self::IntoLetters => "so its parts are single letters, and no word is hidden whole",
            Self::AtSpaces { has_phrases: true } => {
                "so it is cut at its spaces, and its longer parts may hold several words"
            }
            _ => return None,
        };
        let message = format!(
            "the text is in a script that needs no spaces between words, {fact}; put a space \
             between every two words, or give a tokeniser's words in the setting `spans`"
        );
        Some(Warning::new(WarningKind::NotHidden, message))
    }
}

/// `pieces`, with those that touch made one wherever either is in such a script, as in "T恤".
fn joined(text: &str, pieces: &[Range<usize>]) -> Vec<Range<usize>> {
    let belong_together = |left: &Range<usize>, right: &Range<usize>| {
        let both = &text[left.start..right.end];
        left.end == right.start && length(both) > 0 && !both.contains(is_emoji)
    };
    pieces.chunk_by(belong_together).map(|word| word[0].start..word[word.len() - 1].end).collect()
}

/// Khmer and Thai writers also part words with a space of no width. A line's end shows nothing.
fn is_space(c: char) -> bool {
    c == '\u{200b}' || (c.is_whitespace() && !matches!(c, '\n' | '\r'))
}

fn length(word: &str) -> usize {
    word.chars().map(letter_length).sum()
}

/// A letter's length, or 0 if its script has spaces.
fn letter_length(c: char) -> usize {
    match u32::from(c) {
        // Chinese characters, and the marks that repeat them.
        0x3005..=0x3007
        | 0x3400..=0x4dbf
        | 0x4e00..=0x9fff
        | 0xf900..=0xfaff
        | 0x20000..=0x3ffff => CHINESE_CHARACTER,
        // Hiragana and katakana.
        0x3041..=0x30fa | 0x30fc..=0x30ff | 0x31f0..=0x31ff | 0xff66..=0xff9f => {
            CHINESE_CHARACTER / 2
        }
        // Thai and Lao, Burmese, and Khmer.
        0x0e01..=0x0eff | 0x1000..=0x109f | 0x1780..=0x17ff => CHINESE_CHARACTER / 3,
        _ => 0,
    }
}
