//! What an explanation shows of the model and the reference group behind it.

use std::sync::Arc;

use xai_core::{Anchor, Attribution, Error, Fingerprint, Result, Run, internal::text::printable};

use crate::margin;

/// The setting that describes the reference group, if whoever stored the explanation added one.
pub const REFERENCE_SETTING: &str = "reference";

/// Bases that differ by less than this share of their size differ by rounding.
const ROUNDING: f64 = 1e-9;

/// The description of the reference group in a run's settings.
pub fn reference_of(run: &Run) -> Option<&str> {
    run.settings.get(REFERENCE_SETTING).map(String::as_str)
}

/// Whether the features are parts of one text or image, which no other input shares.
pub fn is_of_parts(attribution: &Attribution) -> bool {
    attribution.features.iter().any(|feature| !feature.spans.is_empty())
}

/// A text or an image has no reference rows, and so has coverage without them.
pub(crate) fn is_of_masks(anchor: &Anchor) -> bool {
    anchor.covered_rows == 0 && anchor.coverage > 0.0
}

/// What explanations of one output must share to be summed up.
#[derive(Debug, Clone)]
pub(crate) struct Origin {
    reference: Option<String>,
    /// The model's mean over the reference rows, where the explanation holds it.
    base: Option<f64>,
    rounding: f64,
    fingerprint: Option<Arc<Fingerprint>>,
    /// A rule is about a decision, so rules for different cut-offs are not of one model.
    cutoff: Option<String>,
}

impl Origin {
    pub fn of_attribution(attribution: &Attribution) -> Self {
        // A surrogate has a base of its own for each row, and another tool's result may have.
        let method = &*attribution.run.method;
        let is_shapley = method.ends_with("shap") || method == "tree-path";
        Self {
            reference: reference_of(&attribution.run).map(Into::into),
            base: is_shapley.then_some(attribution.base),
            rounding: margin::rounding(attribution),
            fingerprint: attribution.run.fingerprint.clone(),
            cutoff: None,
        }
    }

    /// The origin of an explanation that holds no base.
    pub fn of_run(run: &Run) -> Self {
        Self {
            reference: reference_of(run).map(Into::into),
            base: None,
            rounding: 0.0,
            fingerprint: run.fingerprint.clone(),
            cutoff: run.settings.get("cutoff").cloned(),
        }
    }

    pub fn of_anchor(anchor: &Anchor) -> Self {
        Self {
            base: (!is_of_masks(anchor)).then_some(anchor.base_rate),
            ..Self::of_run(&anchor.run)
        }
    }

    /// Fails if `later`, an explanation of `output` too, is of another model or reference group.
    pub fn admit(&mut self, later: &Self, output: &str) -> Result<()> {
        let fault = match (later.base, self.base) {
            _ if later.reference != self.reference => {
                let [own, first] = [later, self]
                    .map(|origin| origin.reference.as_deref().unwrap_or("no stated group"))
                    .map(printable);
                format!("is compared with {own}, and earlier ones with {first}")
            }
            (Some(own), Some(first))
                if (own - first).abs() > (ROUNDING * first.abs()).max(later.rounding) =>
            {
                format!(
                    "has the base {own}, and earlier ones {first}, so the model or the reference \
                     rows differ"
                )
            }
            _ => return self.admit_model(later, output),
        };
        Err(refusal(output, &fault))
    }

    /// Fails if the fingerprints show that `later`, which may be of any output, is of another model
    /// or other reference rows. The first fingerprint that comes is kept, as older records have none.
    pub fn admit_model(&mut self, later: &Self, output: &str) -> Result<()> {
        if later.cutoff != self.cutoff {
            return Err(refusal(output, "is for another cut-off than earlier ones"));
        }
        let Some(own) = &later.fingerprint else { return Ok(()) };
        let other = self.fingerprint.get_or_insert_with(|| own.clone()).mismatch(own);
        other.map_or(Ok(()), |other| {
            Err(refusal(output, &format!("is of {other} than earlier ones")))
        })
    }
}

fn refusal(output: &str, fault: &str) -> Error {
    Error::Unsupported(format!(
        "this explanation of {output:?} {fault}; a summary needs one model and one reference \
         group, so report them apart"
    ))
}
