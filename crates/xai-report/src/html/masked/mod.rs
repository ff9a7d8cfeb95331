//! A page about one text or image. What both kinds show, and which parts they mark.

#[cfg(feature = "image")]
mod image;
#[cfg(feature = "image")]
mod outline;
#[cfg(feature = "text")]
mod text;

use std::ops::Range;

use askama::Template;
use xai_core::{
    Anchor, Attribution, Error, Explanation, Result,
    internal::{kind::Kind, text::printable},
};

#[cfg(feature = "image")]
pub use self::image::ImageOverlay;
#[cfg(feature = "text")]
pub use self::text::HighlightedText;
use super::page::{Part, Section};
use crate::{
    Plot, check, margin,
    verdict::Verdict,
    wording::{self, Digits, counted},
};

/// A share below this fraction of the largest is not marked, lest it be taken for a finding.
const FAINTEST: f64 = 0.05;

#[derive(Template)]
#[template(path = "masked.html")]
struct MaskedPage<'a> {
    title: &'a str,
    lead: Vec<Part>,
    sections: [Section; 0],
    /// Markup from a template.
    exhibit: String,
    parts: [Part; 2],
}

/// The settings that both pages have.
#[derive(Debug, Clone)]
struct Frame {
    title: String,
    facts: Vec<(String, String)>,
    notes: Vec<String>,
    top: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Side {
    For,
    Against,
    InRule,
}

/// A part of the input, with its mark if it has one.
struct Located<'a> {
    name: &'a str,
    spans: &'a [Range<usize>],
    mark: Option<Mark>,
}

struct Mark {
    side: Side,
    /// From 0 to 1, for the largest share.
    strength: f64,
    tooltip: String,
}

/// An explanation as marks on its input.
struct Marking<'a> {
    explanation: &'a Explanation,
    parts: Vec<Located<'a>>,
    /// What each side's colour means.
    key: Vec<(Side, String)>,
    note: String,
}

impl Side {
    fn class(self) -> &'static str {
        match self {
            Self::For => "for",
            Self::Against => "against",
            Self::InRule => "in-rule",
        }
    }
}

impl<'a> Marking<'a> {
    fn of(explanation: &'a Explanation) -> Result<Self> {
        check::explanation(explanation)?;
        let marking = match Kind::of(explanation) {
            Kind::Attribution(shares) => Self::of_shares(explanation, shares),
            Kind::Surrogate(fitted) => Self::of_shares(explanation, &fitted.attribution),
            Kind::Anchor(anchor) => Self::of_anchor(explanation, anchor),
            Kind::Counterfactual(_) => {
                return Err(Error::Unsupported("a counterfactual is about a table's row".into()));
            }
        };
        match marking.parts.iter().find(|part| part.spans.is_empty()) {
            Some(part) => Err(part.misfit("has no spans; this view needs `explain_masked`")),
            None => Ok(marking),
        }
    }

    fn of_shares(explanation: &'a Explanation, shares: &'a Attribution) -> Self {
        let (digits, rounding) = (Digits::of(shares.values()), margin::rounding(shares));
        let largest = shares.values().into_iter().map(f64::abs).fold(0.0, f64::max);
        let parts = Vec::from_iter(shares.features.iter().map(|feature| {
            let (share, margin) = (feature.attribution, margin::of(feature));
            let least = rounding.max(margin.unwrap_or(0.0)).max(largest * FAINTEST);
            let figure = digits.change(share) + &digits.margin(margin);
            let mark = (share.abs() > least).then(|| Mark {
                side: if share > 0.0 { Side::For } else { Side::Against },
                strength: share.abs() / largest,
                tooltip: format!("{}: {figure}", wording::name(&feature.name)),
            });
            Located { name: &feature.name, spans: &feature.spans, mark }
        }));
        let output = wording::output(shares);
        let mut note = format!(
            "Marked: {} of {}, the larger shares more strongly. A share is not marked if its 95% \
             interval reaches zero or it is below {}% of the largest. Shares compare a part with \
             what takes its place when it is hidden.",
            parts.iter().filter(|part| part.mark.is_some()).count(),
            counted(parts.len() as u64, "part"),
            FAINTEST * 100.0,
        );
        if matches!(explanation, Explanation::Surrogate(_)) {
            note += " A part that the surrogate left out has no share, but may still matter.";
        }
        let key =
            vec![(Side::For, format!("Raises {output}")), (Side::Against, "Lowers it".into())];
        Self { explanation, parts, key, note }
    }

    fn of_anchor(explanation: &'a Explanation, anchor: &'a Anchor) -> Self {
        let parts = Vec::from_iter(anchor.effects.iter().map(|effect| {
            let tooltip = format!("{}: in the rule", wording::name(&effect.feature));
            let mark = Some(Mark { side: Side::InRule, strength: 1.0, tooltip });
            Located { name: &effect.feature, spans: &effect.spans, mark }
        }));
        let key = vec![(Side::InRule, format!("In the rule for {}", wording::name(&anchor.label)))];
        let note = format!(
            "The rule has {}. Its precision is measured with the other parts hidden at random, and \
             says nothing of other inputs.",
            counted(parts.len() as u64, "part")
        );
        Self { explanation, parts, key, note }
    }

    /// Every span with its part, in the input's order.
    fn spans(&self, length: usize, unit: &str) -> Result<Vec<(&Range<usize>, &Located<'a>)>> {
        let spans = self.parts.iter().flat_map(|part| part.spans.iter().map(move |s| (s, part)));
        let mut spans = Vec::from_iter(spans);
        spans.sort_by_key(|(span, _)| span.start);
        let mut reached = 0;
        for (span, part) in &spans {
            if span.is_empty() || span.end > length {
                let length = counted(length as u64, unit);
                return Err(part.misfit(&format!("is at {span:?}, which is no part of {length}")));
            }
            if span.start < reached {
                return Err(part.misfit(&format!("is at {span:?}, which overlaps another span")));
            }
            reached = span.end;
        }
        Ok(spans)
    }
}

impl Located<'_> {
    fn misfit(&self, cause: &str) -> Error {
        Error::Schema(format!("the explanation does not fit the input: {:?} {cause}", self.name))
    }
}

impl Frame {
    fn new(title: &str) -> Self {
        Self { title: title.into(), facts: Vec::new(), notes: Vec::new(), top: 10 }
    }

    fn render(&self, marking: &Marking, exhibit: String) -> Result<String> {
        let plot = Plot::new().top(self.top).explanation(marking.explanation)?;
        // Above the input, since a picture persuades before any figure is read.
        let mut lead = Vec::from_iter(Verdict::of(marking.explanation).map(Part::Banner));
        lead.extend((!self.facts.is_empty()).then(|| Part::Facts(self.facts.clone())));
        lead.extend(self.notes.iter().cloned().map(Part::Text));
        let parts = [Part::Note(marking.note.clone()), Part::Figures(vec![plot])];
        Ok(MaskedPage { title: &self.title, lead, sections: [], exhibit, parts }.to_string())
    }
}

/// Writes the setters of a page's `frame`.
macro_rules! frame_setters {
    () => {
        /// Adds a line to the table under the title, such as the model's file.
        pub fn fact(mut self, name: &str, value: impl ToString) -> Self {
            self.frame.facts.push((name.into(), value.to_string()));
            self
        }

        /// Adds a paragraph of plain text under the title.
        pub fn note(mut self, note: &str) -> Self {
            self.frame.notes.push(note.into());
            self
        }

        /// How many parts the plot of figures lists. Default 10; at least 1.
        pub fn top(mut self, top: usize) -> Self {
            self.frame.top = top;
            self
        }
    };
}
use frame_setters;
