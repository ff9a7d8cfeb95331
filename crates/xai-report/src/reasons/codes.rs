//! How features become reasons.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use xai_core::{Attribution, Error, FeatureAttribution, Result};

use super::{Adverse, Reason, Reasons, ranking};
use crate::{check, margin, origin::reference_of};

/// Turns attributions into [`Reasons`].
///
/// The reference group is whatever the attributions were computed against: to compare with
/// approved applicants, build the explainer on their rows.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct ReasonCodes {
    pub(crate) output: Arc<str>,
    adverse: Adverse,
    top: usize,
    reference: Option<String>,
    wordings: Vec<(Arc<str>, Vec<String>)>,
}

impl ReasonCodes {
    /// Reasons why `output` is adversely high or low. The output is named because the direction
    /// that is adverse for one class is favourable for another.
    pub fn new(output: &str, adverse: Adverse) -> Self {
        Self { output: output.into(), adverse, top: 4, reference: None, wordings: Vec::new() }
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

    /// The reasons for one row.
    ///
    /// # Errors
    /// If the attribution is of another output or is malformed; if a wording has no features,
    /// names one that is unknown or has another wording, or is the name of a feature that has none.
    pub fn reasons(&self, attribution: &Attribution) -> Result<Reasons> {
        check::top(self.top)?;
        check::attribution(attribution)?;
        if attribution.output != self.output {
            return Err(Error::Unsupported(format!(
                "the reason codes are for {:?}, but the attribution is of {:?}",
                self.output, attribution.output
            )));
        }
        let candidates = self.groups(attribution)?.into_iter().map(|(wording, features)| Reason {
            wording,
            features: features.iter().map(|f| (f.name.clone(), f.value.clone())).collect(),
            attribution: features.iter().map(|feature| feature.attribution).sum(),
            margin_of_error: margin::of_sum(features),
            doubts: Vec::new(),
        });
        let rounding = margin::rounding(attribution);
        let (reasons, contenders) =
            ranking::choose(candidates.collect(), self.adverse, self.top, rounding);
        let rise = attribution.prediction - attribution.base;
        let harm = if self.adverse == Adverse::Higher { rise } else { -rise };
        let reference = self.reference.as_deref().or(reference_of(&attribution.run));
        Ok(Reasons {
            output: self.output.clone(),
            scale: attribution.scale,
            prediction: attribution.prediction,
            base: attribution.base,
            adverse: self.adverse,
            reference: reference.map(Into::into),
            reasons,
            contenders,
            no_worse_than_reference: harm <= rounding,
            warnings: attribution.run.warnings.clone(),
            decision: attribution.run.decision.clone(),
        })
    }

    /// Sorted by name throughout, so that no sum depends on the order of columns or of calls.
    fn groups<'a>(
        &self,
        attribution: &'a Attribution,
    ) -> Result<BTreeMap<Arc<str>, Vec<&'a FeatureAttribution>>> {
        let listed =
            attribution.features.iter().filter(|f| !crate::listed::is_rest(attribution, f));
        let features: BTreeMap<_, _> = listed.map(|f| (&*f.name, f)).collect();
        let mut wording_of = BTreeMap::new();
        for (wording, names) in &self.wordings {
            let fault = |fault: String| Err(Error::Schema(format!("reason {wording:?} {fault}")));
            if names.is_empty() {
                return fault("has no features".into());
            }
            for name in names {
                if !features.contains_key(&**name) {
                    return fault(format!("names {name:?}, which is not a feature"));
                }
                if let Some(other) = wording_of.insert(&**name, wording).filter(|&w| w != wording) {
                    return fault(format!("names {name:?}, which is already under {other:?}"));
                }
            }
        }
        let taken: BTreeSet<_> = wording_of.values().copied().collect();
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (name, feature) in features {
            let wording = wording_of.get(name).copied();
            if wording.is_none() && taken.contains(&feature.name) {
                let cause = format!("reason {name:?} has the name of a feature that is not in it");
                return Err(Error::Schema(cause));
            }
            groups.entry(wording.unwrap_or(&feature.name).clone()).or_default().push(feature);
        }
        Ok(groups)
    }
}
