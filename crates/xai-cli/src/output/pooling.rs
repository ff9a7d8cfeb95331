//! Keeping the records of different models or reference groups out of one summary.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use xai_core::Explanation;

use super::reference::reference_of;

/// Bases that differ by less than this share of their size differ by rounding.
const ROUNDING: f64 = 1e-9;
const REMEDY: &str = "a summary needs one model and one reference group, so report them apart";

/// What the first record of each method, output and scale was compared with.
#[derive(Default)]
pub struct Pools(BTreeMap<[String; 3], Origin>);

#[derive(Clone)]
struct Origin {
    reference: String,
    base: Option<f64>,
}

impl Pools {
    pub fn admit(&mut self, explanation: &Explanation) -> Result<()> {
        let (output, scale) = match (explanation, explanation.attribution()) {
            (_, Some(shares)) => (&shares.output, shares.scale.to_string()),
            (Explanation::Anchor(anchor), _) => (&anchor.label, String::new()),
            _ => return Ok(()),
        };
        let reference = reference_of(explanation).unwrap_or("no stated group").into();
        let own = Origin { reference, base: shared_base(explanation) };
        let key = [explanation.run().method.to_string(), output.to_string(), scale];
        let first = self.0.entry(key).or_insert_with(|| own.clone());
        ensure!(
            own.reference == first.reference,
            "this explanation of {output:?} is compared with {}, and earlier ones with {}; {REMEDY}",
            own.reference,
            first.reference
        );
        if let (Some(own), Some(first)) = (own.base, first.base) {
            ensure!(
                (own - first).abs() <= ROUNDING * own.abs().max(first.abs()),
                "this explanation of {output:?} has the base {own}, and earlier ones {first}, so the model or the reference rows differ; {REMEDY}"
            );
        }
        Ok(())
    }
}

/// A surrogate has a base of its own for each row, as has each text or image.
fn shared_base(explanation: &Explanation) -> Option<f64> {
    let Explanation::Attribution(shares) = explanation else { return None };
    shares.features.iter().all(|feature| feature.spans.is_empty()).then_some(shares.base)
}
