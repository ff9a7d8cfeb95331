//! A text with its words highlighted.

use askama::Template;
use xai_core::{Explanation, Result, internal::text::printable};

use super::{Frame, Mark, Marking, Side, frame_setters};

/// A self-contained page that shows a text with the words for and against an output highlighted,
/// or the words of an anchor, with the explanation's figures and warnings.
///
/// It needs the feature `text`.
#[derive(Debug, Clone)]
#[must_use]
pub struct HighlightedText {
    frame: Frame,
}

#[derive(Template)]
#[template(path = "highlighted.html")]
struct Passage<'a> {
    key: &'a [(Side, String)],
    pieces: Vec<(String, Option<&'a Mark>)>,
}

impl HighlightedText {
    /// A page with this title.
    pub fn new(title: &str) -> Self {
        Self { frame: Frame::new(title) }
    }

    frame_setters!();

    /// The page for an explanation of `text` through a [`TextMasker`](crate::text::TextMasker).
    ///
    /// # Errors
    /// If the explanation is malformed, or its spans do not hold its words in this text.
    pub fn render(&self, text: &str, explanation: &Explanation) -> Result<String> {
        let marking = Marking::of(explanation)?;
        let (mut pieces, mut reached) = (Vec::new(), 0);
        for (span, part) in marking.spans(text.len(), "byte")? {
            let word = text.get(span.clone()).filter(|word| is_named(word, part.name));
            let word = word.ok_or_else(|| part.misfit(&format!("is not the text at {span:?}")))?;
            pieces.push((shown(&text[reached..span.start]), None));
            pieces.push((shown(word), part.mark.as_ref()));
            reached = span.end;
        }
        pieces.push((shown(&text[reached..]), None));
        self.frame.render(&marking, Passage { key: &marking.key, pieces }.to_string())
    }
}

/// A part's name is its word, perhaps with a position.
fn is_named(word: &str, name: &str) -> bool {
    name.strip_prefix(word).is_some_and(|rest| rest.is_empty() || rest.starts_with(" ["))
}

/// Lines and tabs are kept. Other controls could reorder the words, and are written as escapes.
fn shown(text: &str) -> String {
    const KEPT: [char; 3] = ['\n', '\r', '\t'];
    let show = |piece: &str| {
        let words = piece.trim_end_matches(KEPT);
        printable(words).into_owned() + &piece[words.len()..]
    };
    text.split_inclusive(KEPT).map(show).collect()
}
