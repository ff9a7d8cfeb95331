//! Reason codes: the features that count most against a row, in the user's own words.

mod codes;
mod groups;
mod ranking;

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};
use xai_core::{Decision, Scale, Value, Warning, internal::text::printable};

pub use self::codes::{ReasonCodes, shapley_reasons};
use crate::{
    text_table::{Align, TextTable},
    verdict::is_misfit,
    wording::{self, Digits},
};

/// The direction of the output that is bad for the person.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Adverse {
    /// As for the probability of default.
    Higher,
    /// As for a credit score.
    Lower,
}

impl Adverse {
    /// How far a change of the output goes against the person.
    fn harm(self, change: f64) -> f64 {
        if self == Self::Higher { change } else { -change }
    }
}

/// One row's reasons. `Display` gives a table for the terminal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reasons {
    /// The output that was explained.
    pub output: Arc<str>,
    /// The unit of `prediction`, `base` and the attributions.
    pub scale: Scale,
    /// The model's output for the row.
    pub prediction: f64,
    /// The attribution's base: for SHAP, the mean output over the reference group.
    pub base: f64,
    /// Which way is adverse.
    pub adverse: Adverse,
    /// The description of the reference group, if there is one.
    pub reference: Option<String>,
    /// The most adverse reasons, the worst first. Fewer than asked for if fewer are adverse.
    pub reasons: Vec<Reason>,
    /// The wordings of reasons that are not listed, but within their error could be.
    pub contenders: Vec<Arc<str>>,
    /// The withheld reasons that would have been listed, or within their error could have been.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub withheld: Vec<Withheld>,
    /// Whether the row's output is no more adverse than the reference's mean. Its reasons are then
    /// offset by what favours it, and do not explain an adverse decision.
    pub no_worse_than_reference: bool,
    /// The warnings of the attribution.
    pub warnings: Vec<Warning>,
    /// The class that the row gets, if the model has a cut-off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decision: Option<Decision>,
}

/// A feature, or a group of them, that counts against a row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reason {
    /// The user's wording, in its high or low form if one fits, or the feature's name if it has none.
    pub wording: Arc<str>,
    /// Its features and their values in the row, in the order of their names.
    pub features: Vec<(Arc<str>, Value)>,
    /// The reference group's medians of those that have a high or a low form.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub medians: Vec<(Arc<str>, f64)>,
    /// The sum of their attributions, with the output's own sign.
    pub attribution: f64,
    /// The sum of their 95% margins of error; `None` if any is not known.
    pub margin_of_error: Option<f64>,
    /// What is not settled about it. Empty if nothing.
    pub doubts: Vec<Doubt>,
}

/// A reason that was kept off a row's list by [`ReasonCodes::withhold`]. The model still used it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Withheld {
    /// The wording that it would have had.
    pub wording: Arc<str>,
    /// Its place, from 1, had nothing been withheld. `None` if only its sampling error could list it.
    pub rank: Option<usize>,
    /// The sum of its features' attributions, with the output's own sign.
    pub attribution: f64,
}

/// A way in which a [`Reason`] or its place could be wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Doubt {
    /// Its sampling error or another reason's is not known, and is taken to be unbounded.
    UnknownError,
    /// Its interval reaches zero.
    MayNotBeAdverse,
    /// Enough other reasons could be as adverse to push it off the list.
    MayNotBeInTop,
    /// Another reason's interval overlaps its own, or the two are tied.
    OrderUncertain,
    /// One of its features has no value, so a wording such as "too low" may be untrue.
    MissingValue,
    /// It has a high or a low form, but the reference group's median is not known, as in a record of
    /// release 0.1.0. It keeps its plain wording.
    UnknownMedian,
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::UnknownError => "sampling error unknown",
            Self::MayNotBeAdverse => "may not be adverse",
            Self::MayNotBeInTop => "may not belong in the list",
            Self::OrderUncertain => "order uncertain",
            Self::MissingValue => "a value is missing",
            Self::UnknownMedian => "not known if high or low",
        })
    }
}

impl Reason {
    /// What follows the value of the feature `name`, so that a reader can check a high or a low form.
    pub(crate) fn median_note(&self, name: &str) -> String {
        let Some(&(_, median)) = self.medians.iter().find(|(own, _)| &**own == name) else {
            return String::new();
        };
        // Halfway between two short decimals there may be a long one, which this shortens again.
        let shown = format!("{median:.11e}").parse().unwrap_or(median);
        format!(" (median {})", Value::Number(shown))
    }

    fn lacks_a_value(&self) -> bool {
        self.features.iter().any(|(_, value)| match value {
            Value::Missing => true,
            // A group of columns is described by its cells, with commas between.
            Value::Text(cells) => cells.contains(", ") && cells.split(", ").any(|c| c == "missing"),
            _ => false,
        })
    }
}

impl Reasons {
    /// Whether the list and its order stand whatever the sampling error, with no warning.
    pub fn is_settled(&self) -> bool {
        let no_doubts = self.reasons.iter().all(|reason| reason.doubts.is_empty());
        let warned = self.no_worse_than_reference || self.is_flagged() || !self.warnings.is_empty();
        no_doubts && self.contenders.is_empty() && !warned && !self.is_decided_favourably()
    }

    /// Whether a withheld reason would or could have been listed, so that the list is not the whole
    /// story of the decision.
    pub fn is_flagged(&self) -> bool {
        !self.withheld.is_empty()
    }

    /// Whether the row is on the good side of a cut-off, so that there is no adverse decision for
    /// these reasons to explain.
    pub fn is_decided_favourably(&self) -> bool {
        let is_own = |decision: &Decision| decision.class == self.output;
        self.decision.as_ref().is_some_and(|d| is_own(d) == (self.adverse == Adverse::Lower))
    }

    pub(crate) fn rest_on_a_poor_fit(&self) -> bool {
        self.warnings.iter().any(|warning| is_misfit(warning.kind))
    }

    pub(crate) fn heading(&self) -> String {
        let against = self.reference.as_deref().unwrap_or("the reference data");
        let (output, against) = (wording::quantity(&self.output, self.scale), printable(against));
        // Not "why it is higher": a row can have adverse reasons and still be better off.
        let moves = if self.adverse == Adverse::Higher { "raise" } else { "lower" };
        format!("Reasons that {moves} {output}, compared with {against}")
    }

    fn outputs(&self) -> String {
        let digits = Digits::of([self.prediction - self.base]);
        let [prediction, base] = [self.prediction, self.base].map(|x| digits.level(x));
        let decision = self.decision.as_ref().map(|decision| format!("\n{decision}"));
        format!("The model gives {prediction}, from a base of {base}.")
            + &decision.unwrap_or_default()
    }

    pub(crate) const COLUMNS: [&str; 5] = ["#", "Reason", "Attribution", "Values", "Doubts"];

    /// The cells under [`Self::COLUMNS`].
    pub(crate) fn rows(&self) -> impl Iterator<Item = [String; 5]> {
        let digits = Digits::of(self.reasons.iter().map(|reason| reason.attribution));
        self.reasons.iter().zip(1..).map(move |(reason, rank)| {
            let amount = digits.change(reason.attribution) + &digits.margin(reason.margin_of_error);
            // Every other doubt about its place follows from an unknown error.
            let unknown = reason.doubts.contains(&Doubt::UnknownError);
            let is_shown = |doubt: &&Doubt| {
                !unknown
                    || matches!(
                        doubt,
                        Doubt::UnknownError | Doubt::MissingValue | Doubt::UnknownMedian
                    )
            };
            let values = reason
                .features
                .iter()
                .map(|(name, value)| wording::cell(name, value) + &reason.median_note(name));
            let values = values.collect::<Vec<_>>().join("; ");
            let doubts = reason
                .doubts
                .iter()
                .filter(is_shown)
                .map(Doubt::to_string)
                .collect::<Vec<_>>()
                .join("; ");
            [format!("{rank}"), printable(&reason.wording).into(), amount, values, doubts]
        })
    }

    /// What the table alone would hide.
    pub(crate) fn remarks(&self) -> Vec<String> {
        const NAMED: usize = 5;
        let mut remarks = Vec::new();
        if self.rest_on_a_poor_fit() {
            remarks.push("POOR FIT: do not rely on these reasons.".into());
        }
        remarks.extend(self.withheld.iter().map(|withheld| {
            let place = withheld.rank.map_or("could belong in the list".into(), |rank| {
                format!("would have been reason {rank}")
            });
            format!("FLAGGED: {} is withheld, and {place}.", wording::name(&withheld.wording))
        }));
        if self.is_decided_favourably() {
            remarks.push("Warning: the decision at the cut-off is not adverse, so these are not reasons for a refusal.".into());
        } else if self.no_worse_than_reference {
            remarks.push("Warning: this row is no worse off than the reference's mean, so the comparison does not explain an adverse decision.".into());
        }
        if self.reasons.is_empty() {
            let other = if self.is_flagged() { "other " } else { "" };
            remarks.push(format!("No {other}reason is estimated to be adverse."));
        }
        if !self.contenders.is_empty() {
            let mut named: Vec<_> =
                self.contenders.iter().take(NAMED).map(|c| wording::name(c)).collect();
            let more = self.contenders.len() - named.len();
            named.extend((more > 0).then(|| format!("and {more} more")));
            remarks.push(format!("Could also belong in the list: {}.", named.join("; ")));
        }
        remarks
    }
}

impl fmt::Display for Reasons {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.heading(), self.outputs())?;
        if !self.reasons.is_empty() {
            let alignments = [Align::Right, Align::Left, Align::Right];
            let mut table = TextTable::new(Self::COLUMNS).align(alignments);
            self.rows().try_for_each(|row| table.push(row)).map_err(|_| fmt::Error)?;
            write!(f, "\n{table}")?;
        }
        self.remarks().iter().try_for_each(|remark| write!(f, "\n{remark}"))?;
        self.warnings.iter().try_for_each(|warning| write!(f, "\nWarning: {warning}"))
    }
}
