//! How features become reasons.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use xai_core::{Attribution, Error, Explanation, Result, Table, internal::medians::medians};

use super::{Adverse, Reason, Reasons, Withheld, groups::Forms, ranking};
use crate::{check, margin, origin::reference_of};

/// Turns attributions into [`Reasons`].
///
/// The reference group is whatever the attributions were computed against: to compare with
/// approved applicants, build the explainer on their rows.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct ReasonCodes {
    pub(crate) output: Arc<str>,
    pub(crate) adverse: Adverse,
    top: usize,
    reference: Option<String>,
    pub(super) wordings: Vec<(Arc<str>, Vec<String>)>,
    pub(super) forms: BTreeMap<Arc<str>, Forms>,
    pub(crate) withheld: BTreeSet<Arc<str>>,
    /// The medians are kept as bits, because this type has promised to be `Eq`.
    pub(super) median_bits: BTreeMap<Arc<str>, u64>,
}

impl ReasonCodes {
    /// Reasons why `output` is adversely high or low. The output is named because the direction
    /// that is adverse for one class is favourable for another.
    pub fn new(output: &str, adverse: Adverse) -> Self {
        Self {
            output: output.into(),
            adverse,
            top: 4,
            reference: None,
            wordings: Vec::new(),
            forms: BTreeMap::new(),
            withheld: BTreeSet::new(),
            median_bits: BTreeMap::new(),
        }
    }

    /// The most reasons to give. Default 4; at least 1.
    pub fn top(mut self, top: usize) -> Self {
        self.top = top;
        self
    }

    /// Describes the reference group to the reader, as in "approved applicants". Default: the
    /// attribution's setting named `reference`, if it has one.
    pub fn reference(mut self, description: &str) -> Self {
        self.reference = Some(description.into());
        self
    }

    /// Gives these features as one reason, whose attribution is the sum of theirs. The same wording
    /// again adds to the group. A feature with no wording is a reason under its own name.
    pub fn reason(mut self, wording: &str, features: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let features = features.into_iter().map(|name| name.as_ref().into()).collect();
        self.wordings.push((wording.into(), features));
        self
    }

    /// The wording to use in place of the plain one where these features are above their medians in
    /// the reference group. A reason takes a form only if all its adverse features call for that form.
    ///
    /// The medians come from the attribution, or else from [`ReasonCodes::medians_of`]. Without
    /// one, the reason keeps its plain wording and has [`Doubt::UnknownMedian`](super::Doubt).
    pub fn high(self, wording: &str, features: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.with_form(wording, features, |forms| &mut forms.high)
    }

    /// As [`ReasonCodes::high`], for values below their medians.
    pub fn low(self, wording: &str, features: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.with_form(wording, features, |forms| &mut forms.low)
    }

    /// Takes the medians from the rows that the explainer was built on, for attributions that
    /// do not carry their own.
    pub fn medians_of(mut self, reference: &Table) -> Self {
        let features = reference.schema().features().iter().zip(medians(reference));
        let known = features.filter_map(|(f, median)| Some((f.name().into(), median?.to_bits())));
        self.median_bits = known.collect();
        self
    }

    /// Adds features that must not be given as reasons. Other reasons take their places, and
    /// [`Reasons::withheld`] flags each row in which that happened.
    pub fn withhold(mut self, features: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.withheld.extend(features.into_iter().map(|name| name.as_ref().into()));
        self
    }

    fn with_form(
        mut self,
        wording: &str,
        features: impl IntoIterator<Item: AsRef<str>>,
        side: fn(&mut Forms) -> &mut BTreeSet<Arc<str>>,
    ) -> Self {
        for name in features {
            side(self.forms.entry(name.as_ref().into()).or_default()).insert(wording.into());
        }
        self
    }

    /// The reasons for one row.
    ///
    /// # Errors
    /// If the attribution is of another output or is malformed; if a wording has no features,
    /// names one that is unknown or has another wording, or is the name of a feature that has none.
    /// Also if a feature that is withheld or has a form is unknown; if a form is for a feature that
    /// is not a number, or is shared by two reasons; or if only a part of a reason is withheld.
    pub fn reasons(&self, attribution: &Attribution) -> Result<Reasons> {
        check::top(self.top)?;
        check::attribution(attribution)?;
        if attribution.output != self.output {
            return Err(Error::Unsupported(format!(
                "the reason codes are for {:?}, but the attribution is of {:?}",
                self.output, attribution.output
            )));
        }
        let rounding = margin::rounding(attribution);
        let mut candidates = self.candidates(attribution)?;
        let withheld = self.would_have_ranked(&candidates, rounding);
        candidates.retain(|reason| !self.withholds(reason));
        let (reasons, contenders) = ranking::choose(candidates, self.adverse, self.top, rounding);
        let harm = self.adverse.harm(attribution.prediction - attribution.base);
        let reference = self.reference.as_deref().or(reference_of(&attribution.run));
        Ok(Reasons {
            output: self.output.clone(),
            scale: attribution.scale,
            prediction: attribution.prediction,
            base: attribution.base,
            adverse: self.adverse,
            reference: reference.map(Into::into),
            reasons,
            contenders: contenders.into_iter().map(|reason| reason.wording).collect(),
            withheld,
            no_worse_than_reference: harm <= rounding,
            warnings: attribution.run.warnings.clone(),
            decision: attribution.run.decision.clone(),
        })
    }

    /// The withheld reasons that are, or could be, in the list that nothing is withheld from.
    fn would_have_ranked(&self, candidates: &[Reason], rounding: f64) -> Vec<Withheld> {
        if self.withheld.is_empty() {
            return Vec::new();
        }
        let (listed, contenders) =
            ranking::choose(candidates.to_vec(), self.adverse, self.top, rounding);
        let ranked = listed.into_iter().zip((1..).map(Some));
        (ranked.chain(contenders.into_iter().map(|reason| (reason, None))))
            .filter(|(reason, _)| self.withholds(reason))
            .map(|(Reason { wording, attribution, .. }, rank)| Withheld {
                wording,
                rank,
                attribution,
            })
            .collect()
    }
}

/// The reasons that a front end gives for an explanation.
///
/// # Errors
/// As [`ReasonCodes::reasons`]. Also unless it holds Shapley values against a reference group.
pub fn shapley_reasons(codes: &ReasonCodes, explanation: &Explanation) -> Result<Reasons> {
    match (explanation, &*explanation.run().method) {
        (Explanation::Attribution(shares), method)
            if !["tree-path", "deep-shap"].contains(&method) =>
        {
            codes.reasons(shares)
        }
        (_, method) => Err(Error::Unsupported(format!(
            "reasons need Shapley values against a reference group, which {method} does not give"
        ))),
    }
}
