//! JSON as XGBoost writes it, with the bare words `NaN` and `Infinity`.

use serde::de::DeserializeOwned;
use xai_core::Result;

use crate::import::damaged;

const WORDS: [&[u8]; 3] = [b"NaN", b"Infinity", b"-Infinity"];

pub(super) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    serde_json::from_slice(&quote_words(bytes)).map_err(|cause| match cause.is_eof() {
        true => damaged("it is cut short"),
        false => damaged(cause.to_string()),
    })
}

/// Makes strings of the words that JSON lacks.
fn quote_words(mut rest: &[u8]) -> Vec<u8> {
    let mut quoted = Vec::with_capacity(rest.len());
    let (mut in_string, mut escaped) = (false, false);
    while let Some(&byte) = rest.first() {
        if !in_string && let Some(word) = WORDS.iter().find(|word| rest.starts_with(word)) {
            quoted.extend([b"\"", *word, b"\""].concat());
            rest = &rest[word.len()..];
            continue;
        }
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        quoted.push(byte);
        rest = &rest[1..];
    }
    quoted
}

#[cfg(test)]
mod tests {
    use super::{super::document::Float, *};

    #[test]
    fn words_are_quoted_outside_strings_only() {
        let parsed: Vec<String> = parse(br#"[NaN, "a\"NaN\\", -Infinity]"#).unwrap();
        assert_eq!(parsed, ["NaN", "a\"NaN\\", "-Infinity"]);
    }

    #[test]
    fn digits_are_rounded_once() {
        assert_ne!(7.038531e-26_f64 as f32, 7.038531e-26_f32);
        assert_eq!(parse::<Float>(b"7.038531E-26").unwrap().0, 7.038531e-26_f32);
    }
}
