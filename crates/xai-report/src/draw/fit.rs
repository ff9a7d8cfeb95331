//! Fitting text into a width, in pixels or in terminal cells.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// An estimate from above of the width of `text` in Arial, as a multiple of the font's size. The
/// viewer chooses the font, so the true width cannot be known here.
pub(crate) fn ems(text: &str) -> f64 {
    let of_grapheme = |grapheme: &str| match grapheme.chars().next().unwrap_or(' ') {
        _ if grapheme.width() > 1 && grapheme >= "\u{1f000}" => 1.3,
        _ if grapheme.width() > 1 => 1.05,
        ' ' | 'i' | 'j' | 'l' | 'f' | 't' | 'I' | '.' | ',' | ':' | ';' | '/' | '\'' => 0.29,
        'r' | '-' | '(' | ')' => 0.34,
        'm' | 'w' | 'M' | '%' => 0.89,
        'W' | '@' => 1.02,
        'A'..='Z' | '&' => 0.78,
        'a'..='z' | '0'..='9' => 0.565,
        '!'..='~' | '±' | '−' | '·' | '²' => 0.6,
        '\u{c0}'..='\u{52f}' => 0.85,
        _ => 1.05,
    };
    text.graphemes(true).map(of_grapheme).sum()
}

/// The width of `text` in a terminal.
pub(crate) fn cells(text: &str) -> f64 {
    text.width() as f64
}

/// `text` with its middle left out if it is wider than `room`. Both ends are kept because long
/// names tend to differ in their last few characters.
pub(crate) fn shorten(text: &str, room: f64, measure: impl Fn(&str) -> f64) -> String {
    if measure(text) <= room {
        return text.into();
    }
    let room = room - measure("…");
    let head = &text[..fitting_bytes(text.graphemes(true), room * 0.6, &measure)];
    let tail = fitting_bytes(text.graphemes(true).rev(), room - measure(head), &measure);
    format!("{head}…{}", &text[text.len() - tail..])
}

/// `text` in lines no wider than `room`, broken at spaces where there are any, or else after an
/// underscore.
pub(crate) fn wrap(text: &str, room: f64, measure: impl Fn(&str) -> f64) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut rest = text.trim();
    while let Some(first) = rest.graphemes(true).next() {
        let fits = fitting_bytes(rest.graphemes(true), room, &measure).max(first.len());
        let mid_word = fits < rest.len() && !rest[fits..].starts_with(' ');
        // A word that has to be broken anyway may as well start on this line.
        let next_line_helps = |&space: &usize| {
            rest[space + 1..].split(' ').next().is_some_and(|word| measure(word) <= room)
        };
        let space = rest[..fits].rfind(' ').filter(|at| mid_word && next_line_helps(at));
        let underscore = rest[..fits].rfind('_').filter(|&at| mid_word && at > fits / 2);
        let starts_a_letter = |&at: &usize| rest[at..].starts_with(char::is_alphanumeric);
        let end = space.or(underscore.map(|at| at + 1).filter(starts_a_letter)).unwrap_or(fits);
        lines.push(rest[..end].trim_end());
        rest = rest[end..].trim_start();
    }
    lines
}

fn fitting_bytes<'a>(
    graphemes: impl Iterator<Item = &'a str>,
    mut room: f64,
    measure: impl Fn(&str) -> f64,
) -> usize {
    let fits = |grapheme: &&str| {
        room -= measure(grapheme);
        room >= 0.0
    };
    graphemes.take_while(fits).map(str::len).sum()
}
