//! How well a rule or surrogate predicts the model on real rows (equations 2.2 and 2.3).

use serde::{Deserialize, Serialize};
use xai_core::{
    Anchor, Error, Model, Outputs, Result, Scale, Surrogate, Table,
    internal::{settings::require_between, weights},
    predict,
};

/// How an explanation fares on the test rows that it applies to.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Agreement {
    /// The share of the test rows that it applies to.
    pub coverage: f64,
    /// The share of those on which it agrees with the model; `None` if there are none.
    pub accuracy: Option<f64>,
    /// Its F1 score there for the class that it explains; `None` if neither ever predicts it.
    pub f1: Option<f64>,
}

/// Test rows with a classifier's predictions, against which explanations are scored. If the rows have
/// [weights](Table::with_weights), each score is a share of their weight.
#[derive(Debug, Clone)]
pub struct TestSet {
    rows: Table,
    labels: Vec<usize>,
    /// On a scale on which their sum is finite.
    weights: Vec<f64>,
    outputs: Outputs,
}

impl TestSet {
    /// Classifies the rows once.
    ///
    /// # Errors
    /// If there are no rows, or the model is not a classifier or fails.
    pub fn new(model: impl Model, rows: &Table) -> Result<Self> {
        if rows.is_empty() {
            return Err(Error::NoRows { what: "the test table" });
        }
        if !model.outputs().is_classifier() {
            return Err(Error::Unsupported("accuracy and coverage need a classifier".into()));
        }
        let (counted, mut weights) = (weights::counted(rows)?, vec![0.0; rows.len()]);
        for (row, weight) in weights::counted_positions(rows).zip(weights::each(&counted)) {
            weights[row] = weight;
        }
        let labels = predict(&model, rows)?.labels();
        Ok(Self { rows: rows.clone(), labels, weights, outputs: model.outputs().clone() })
    }

    /// The model's class for each row.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// A rule applies to the rows that meet it, and predicts its label there.
    ///
    /// # Errors
    /// If the rule's columns or label are not those of the rows and the model.
    pub fn score_anchor(&self, anchor: &Anchor) -> Result<Agreement> {
        let claims =
            anchor.rule.covers(&self.rows)?.into_iter().map(|covered| covered.then_some(true));
        self.score(&anchor.label, claims)
    }

    /// A surrogate applies where it is confident: it predicts its class where its value is at
    /// least `threshold`, and another where it is at most 1 − `threshold`.
    ///
    /// # Errors
    /// If `threshold` is not from 0.5 to 1, the surrogate is not of a probability or a label, or
    /// its columns or class are not those of the rows and the model.
    pub fn score_surrogate(&self, surrogate: &Surrogate, threshold: f64) -> Result<Agreement> {
        require_between("threshold", threshold, 0.5, 1.0)?;
        let scale = surrogate.attribution.scale;
        if !matches!(scale, Scale::Probability | Scale::Label) {
            let cause = format!("confidence needs a surrogate of a probability, not of a {scale}");
            return Err(Error::Unsupported(cause));
        }
        let claim = |value: f64| {
            (value >= threshold || value <= 1.0 - threshold).then_some(value >= threshold)
        };
        self.score(
            &surrogate.attribution.output,
            surrogate.model.predict(&self.rows)?.into_iter().map(claim),
        )
    }

    /// Each claim is whether its row gets `class`, or `None` where the explanation is silent.
    fn score(&self, class: &str, claims: impl Iterator<Item = Option<bool>>) -> Result<Agreement> {
        let class = self.outputs.index_of(class)?;
        let (mut covered, mut wrong, mut true_positives) = (0.0, 0.0, 0.0);
        for ((claim, &label), weight) in claims.zip(&self.labels).zip(&self.weights) {
            let Some(claim) = claim else { continue };
            covered += weight;
            wrong += weight * f64::from(claim != (label == class));
            true_positives += weight * f64::from(claim && label == class);
        }
        let ratio = |part: f64, whole: f64| (whole > 0.0).then(|| part / whole);
        Ok(Agreement {
            coverage: covered / self.weights.iter().sum::<f64>(),
            accuracy: ratio(covered - wrong, covered),
            f1: ratio(2.0 * true_positives, 2.0 * true_positives + wrong),
        })
    }
}
