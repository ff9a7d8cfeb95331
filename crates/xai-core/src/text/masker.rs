//! Hiding the words of a text.

use std::{collections::HashMap, ops::Range};

use super::{unspaced::Cutting, words};
use crate::{Masker, Part, Result, Warning, internal::settings::require};

/// One text, split into parts. Their spans are ranges of its bytes.
///
/// What lies between the parts, such as spaces and punctuation, is never hidden.
#[derive(Debug, Clone)]
pub struct TextMasker {
    text: String,
    parts: Vec<Part>,
    /// Every span in the text's order, with the index of its part.
    occurrences: Vec<(Range<usize>, usize)>,
    mask_token: String,
    /// How the words were found, unless the spans were given.
    cutting: Option<Cutting>,
}

/// The settings of a [`TextMasker`].
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct TextMaskerBuilder {
    spans: Option<Vec<Range<usize>>>,
    by_position: bool,
    mask_token: String,
}

impl TextMaskerBuilder {
    /// The ranges of bytes that can be hidden, in any order, such as a tokeniser's offsets. Nothing
    /// is added where one is hidden. Default: the words, numbers and emoji. Thai, Chinese and
    /// the like are cut at their spaces if those part the words, and otherwise into letters, with
    /// a warning.
    pub fn spans(mut self, spans: impl IntoIterator<Item = Range<usize>>) -> Self {
        self.spans = Some(spans.into_iter().collect());
        self
    }

    /// Makes each occurrence a part, named like `not [3]` with its position from 0. By default the
    /// text is a bag of words: those with the same bytes are one part, and are hidden together.
    pub fn by_position(mut self, by_position: bool) -> Self {
        self.by_position = by_position;
        self
    }

    /// What stands in for a hidden word. By default it is removed.
    pub fn mask_token(mut self, token: impl Into<String>) -> Self {
        self.mask_token = token.into();
        self
    }

    /// Splits `text`. One with no words has no parts, which the explainers refuse.
    ///
    /// # Errors
    /// If a given span is empty, ends beyond the text, cuts a character or overlaps another.
    pub fn build(&self, text: &str) -> Result<TextMasker> {
        let (spans, cutting) = match &self.spans {
            Some(spans) => (checked(spans.clone(), text)?, None),
            None => {
                let pieces = words::spans(text);
                let cutting = Cutting::of(text, &pieces);
                (cutting.apply(text, pieces), Some(cutting))
            }
        };
        let (mut parts, mut occurrences) = (Vec::<(String, Vec<_>)>::new(), Vec::new());
        let mut known = HashMap::new();
        for (position, span) in spans.into_iter().enumerate() {
            let word = &text[span.clone()];
            let name = if self.by_position { format!("{word} [{position}]") } else { word.into() };
            let part = *known.entry(name).or_insert_with_key(|name| {
                parts.push((name.clone(), Vec::new()));
                parts.len() - 1
            });
            parts[part].1.push(span.clone());
            occurrences.push((span, part));
        }
        Ok(TextMasker {
            text: text.into(),
            parts: parts.into_iter().map(|(name, spans)| Part::new(name, spans)).collect(),
            occurrences,
            mask_token: self.mask_token.clone(),
            cutting,
        })
    }
}

/// `spans` in the text's order.
fn checked(mut spans: Vec<Range<usize>>, text: &str) -> Result<Vec<Range<usize>>> {
    spans.sort_by_key(|span| (span.start, span.end));
    let mut previous = &(0..0);
    for span in &spans {
        let must_be = |valid, what: &str| require(valid, "a span", format_args!("{span:?}"), what);
        must_be(!span.is_empty(), "at least one byte long")?;
        must_be(span.end <= text.len(), &format!("within the text's {} bytes", text.len()))?;
        must_be(text.get(span.clone()).is_some(), "on character boundaries, counted in bytes")?;
        must_be(previous.end <= span.start, &format!("clear of the span {previous:?}"))?;
        previous = span;
    }
    Ok(spans)
}

impl TextMasker {
    /// The settings, at their defaults.
    pub fn builder() -> TextMaskerBuilder {
        TextMaskerBuilder::default()
    }

    /// `text` as a bag of words that are hidden by removing them.
    pub fn new(text: &str) -> Self {
        Self::builder().build(text).expect("only given spans can be at fault")
    }

    /// The original text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Hiding the emoji of "good👍film" must not hide both words too, by making them one.
    fn append(&self, rendered: &mut String, piece: &str) {
        if let Some(cutting) = self.cutting
            && (words::would_fuse(rendered, piece) || cutting.would_fuse(rendered, piece))
        {
            rendered.push(' ');
        }
        rendered.push_str(piece);
    }
}

impl Masker for TextMasker {
    type Input = String;

    fn parts(&self) -> &[Part] {
        &self.parts
    }

    fn render(&self, present: &[bool]) -> String {
        let (mut rendered, mut kept_from) = (String::with_capacity(self.text.len()), 0);
        for (span, part) in &self.occurrences {
            if present.get(*part) == Some(&false) {
                self.append(&mut rendered, &self.text[kept_from..span.start]);
                self.append(&mut rendered, &self.mask_token);
                kept_from = span.end;
            }
        }
        self.append(&mut rendered, &self.text[kept_from..]);
        rendered
    }

    fn input_bytes(&self) -> usize {
        let token_and_spaces = self.mask_token.len() + 2;
        let growth = self.occurrences.iter().map(|(s, _)| token_and_spaces.saturating_sub(s.len()));
        size_of::<String>() + self.text.len() + growth.sum::<usize>()
    }

    fn warnings(&self) -> Vec<Warning> {
        Vec::from_iter(self.cutting.and_then(Cutting::warning))
    }
}
