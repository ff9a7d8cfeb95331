//! Comparing and quoting what people typed.

use foldhash::{HashMap, HashMapExt};
use unicode_normalization::UnicodeNormalization;

/// `text` without padding, visible or not.
#[inline]
pub fn trimmed(text: &str) -> &str {
    // Most cells have at most the space that follows a comma.
    let text = text.strip_prefix(' ').unwrap_or(text);
    let is_visible = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
    if is_visible(text.as_bytes().first()) && is_visible(text.as_bytes().last()) {
        return text;
    }
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}'))
}

/// `text` without the differences that no reader can see.
pub fn canonical(text: &str) -> String {
    trimmed(text).nfc().collect()
}

/// `text` without differences of letter case, letter width and spacing.
pub fn folded(text: &str) -> String {
    let text = trimmed(text);
    let plain = if text.is_ascii() { text.into() } else { text.nfkc().collect::<String>() };
    plain.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `text` for a message: in quotes, cut short, and with control characters escaped.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The first few of `texts`, for a message.
pub fn quoted_list(texts: impl IntoIterator<Item: AsRef<str>>) -> String {
    let mut texts = texts.into_iter();
    let shown = Vec::from_iter(texts.by_ref().take(8).map(|text| quoted(text.as_ref()))).join(", ");
    match texts.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// Where each key is in a list.
pub struct Positions(HashMap<String, Vec<usize>>);

impl Positions {
    pub fn new(keys: impl IntoIterator<Item = String>) -> Self {
        let mut positions: HashMap<_, Vec<_>> = HashMap::new();
        for (index, key) in keys.into_iter().enumerate() {
            positions.entry(key).or_default().push(index);
        }
        Self(positions)
    }

    pub fn of(&self, key: &str) -> &[usize] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }
}
