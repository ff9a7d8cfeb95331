//! Keeping a line in order when a name in it is written from right to left.
//!
//! A viewer takes the numbers and signs after a Hebrew or Arabic word to be part of it, and so draws
//! `30 < NAME <= 40` as `30 < 40 => NAME`. An invisible left-to-right mark after the name stops that.

use std::borrow::Cow;

const LEFT_TO_RIGHT_MARK: char = '\u{200e}';

fn is_right_to_left(c: char) -> bool {
    matches!(c,
        '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}'
        | '\u{10800}'..='\u{10fff}' | '\u{1e800}'..='\u{1efff}')
}

/// `line` with a mark after each right-to-left name that a sign, a number or another column follows.
/// The words of a right-to-left phrase stay together.
pub(crate) fn in_order(line: &str) -> Cow<'_, str> {
    let mut marked = String::new();
    let mut rest = line;
    while let Some(start) = rest.find(is_right_to_left) {
        let is_outside_word = |c: char| !(is_right_to_left(c) || c.is_ascii_digit() || c == '_');
        let end = rest[start..].find(is_outside_word).map_or(rest.len(), |length| start + length);
        let (word, after) = rest.split_at(end);
        let (gap, next) = after.split_at(after.find(char::is_alphabetic).unwrap_or(after.len()));
        let has_sign = gap.contains(['<', '>', '=', '+', '±', '×', '\n']) || gap.contains("  ");
        let ends_in_number =
            gap.contains(|c: char| c.is_ascii_digit()) && !next.starts_with(is_right_to_left);
        marked.push_str(word);
        if (has_sign || ends_in_number) && !after.starts_with(LEFT_TO_RIGHT_MARK) {
            marked.push(LEFT_TO_RIGHT_MARK);
        }
        rest = after;
    }
    if marked.is_empty() { line.into() } else { (marked + rest).into() }
}

#[cfg(test)]
mod tests {
    use unicode_bidi::{BidiInfo, Level};

    use super::*;

    /// The line from left to right as a viewer draws it, by the Unicode algorithm. Capitals stand for
    /// Hebrew letters, so that this file reads the same in every editor.
    fn drawn(line: &str, prepare: fn(&str) -> Cow<'_, str>) -> String {
        let shift = |text: &str, from: char, to: char| -> String {
            let letter = |c: char| (c as u32).checked_sub(from as u32).filter(|&place| place < 26);
            text.chars()
                .map(|c| letter(c).and_then(|n| char::from_u32(to as u32 + n)).unwrap_or(c))
                .collect()
        };
        let line = prepare(&shift(line, 'A', '\u{5d0}')).into_owned();
        let text = BidiInfo::new(&line, Some(Level::ltr()));
        let shown = text.reorder_line(&text.paragraphs[0], 0..line.len());
        shift(&shown, '\u{5d0}', 'A').replace(LEFT_TO_RIGHT_MARK, "")
    }

    #[test]
    fn only_the_names_are_drawn_from_right_to_left() {
        assert_eq!(drawn("30 < AGE <= 40", |line| line.into()), "30 < 40 =< EGA");
        for (line, expected) in [
            ("30 < AGE <= 40", "30 < EGA <= 40"),
            ("CITY = TEL AVIV", "YTIC = VIVA LET"),
            ("  NET PAY_2  -0.25  ██│", "  2_YAP TEN  -0.25  ██│"),
            ("RENT (392 rows)", "TNER (392 rows)"),
            ("AGE × CITY", "EGA × YTIC"),
            ("OUR 2 LOANS, BY AGE", "EGA YB ,SNAOL 2 RUO"),
        ] {
            assert_eq!(drawn(line, in_order), expected);
        }
    }
}
