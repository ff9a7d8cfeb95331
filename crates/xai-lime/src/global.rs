//! Algorithm 1: one simple model for the whole black box.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};
use xai_core::{
    Error, Model, Result, Scale, SurrogateModel, Table,
    internal::{
        bins::sorted_column,
        predicate::Predicate,
        settings::require_between,
        stats::argmax,
        weights::{self, counted},
    },
    predict,
};

use crate::{
    SurrogateKind,
    design::Design,
    encoding::Encoding,
    fidelity::Spreads,
    linear::Regression,
    local::linear_model,
    tree::{CodedPoints, Tree},
};

/// A simple model that agrees with the black box on test rows (Algorithm 1 of Skluzáček, 2020).
///
/// A high score is an average: there may still be a group of rows on which it is wrong.
///
/// ```
/// use xai_lime::{FnModel, GlobalSurrogate, Outputs, Table};
///
/// let train = Table::builder().integer("age", 18..90).build()?;
/// let test = Table::builder().integer("age", [20, 45, 64, 65, 80]).build()?;
/// let model = FnModel::new(Outputs::labels(["no", "yes"]), |rows| {
///     rows.column(0).mapv(|age| f64::from(age >= 65.0))
/// });
/// let surrogate = GlobalSurrogate::builder().threshold(0.95).fit(&model, &train, &test)?;
/// assert_eq!(surrogate.score, 1.0);
/// # Ok::<(), xai_lime::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GlobalSurrogate {
    /// Each output's name and its surrogate.
    pub outputs: Vec<(Arc<str>, SurrogateModel)>,
    /// The share of test rows on which it predicts the model's class; for a regression, the lowest
    /// R² of any output.
    pub score: f64,
}

/// Settings for a [`GlobalSurrogate`].
#[derive(Debug, Clone)]
#[must_use]
pub struct GlobalSurrogateBuilder {
    surrogate: SurrogateKind,
    max_leaves: usize,
    threshold: f64,
}

impl GlobalSurrogate {
    /// A tree of up to 16 leaves that must score above 0.9.
    pub fn builder() -> GlobalSurrogateBuilder {
        GlobalSurrogateBuilder { surrogate: SurrogateKind::Tree, max_leaves: 16, threshold: 0.9 }
    }

    /// The surrogate's value for each row and output.
    ///
    /// # Errors
    /// If a column that it uses is absent or of the wrong kind.
    pub fn predict(&self, rows: &Table) -> Result<Array2<f64>> {
        let mut values = Array2::zeros((rows.len(), self.outputs.len()));
        for ((_, model), mut column) in self.outputs.iter().zip(values.columns_mut()) {
            column.assign(&ndarray::aview1(&model.predict(rows)?));
        }
        Ok(values)
    }
}

impl GlobalSurrogateBuilder {
    /// The family of the surrogate. A line has a term per number and per level.
    pub fn surrogate(mut self, kind: SurrogateKind) -> Self {
        self.surrogate = kind;
        self
    }

    /// The most leaves in a tree: 2 to 256.
    pub fn max_leaves(mut self, leaves: usize) -> Self {
        self.max_leaves = leaves;
        self
    }

    /// The score on the test rows that the surrogate must exceed: 0 to 1.
    pub fn threshold(mut self, score: f64) -> Self {
        self.threshold = score;
        self
    }

    /// Fits the model's answers on `train`, and tests on `test`. The rows of both count by their
    /// [weights](Table::with_weights), but a tree's leaf needs five rows whatever they weigh.
    ///
    /// # Errors
    /// [`Error::Unfaithful`] if the score is not above the threshold. Also if a setting is out of
    /// range, a table has no rows, or the model fails.
    pub fn fit(self, model: impl Model, train: &Table, test: &Table) -> Result<GlobalSurrogate> {
        require_between("max_leaves", self.max_leaves, 2, 256)?;
        require_between("threshold", self.threshold, 0.0, 1.0)?;
        let train = &counted(train)?;
        if test.is_empty() {
            return Err(Error::NoRows { what: "the test table" });
        }
        let test =
            counted(test)?.aligned_to(train.schema()).map_err(|e| weights::renumbered(e, test))?;
        let answers = predict(&model, train)?;
        let models = match self.surrogate {
            SurrogateKind::Linear => fit_lines(train, answers.scores())?,
            SurrogateKind::Tree => fit_trees(train, answers.scores(), self.max_leaves),
            SurrogateKind::Additive => {
                let cause = "an additive surrogate is fitted near one row; a global one is a line or a tree";
                return Err(Error::Unsupported(cause.into()));
            }
        };
        let outputs = model.outputs().names().iter().cloned().zip(models).collect();
        let mut surrogate = GlobalSurrogate { outputs, score: 0.0 };

        let (expected, found) = (predict(&model, &test)?, surrogate.predict(&test)?);
        surrogate.score = if model.outputs().scale() == Scale::Value {
            let (expected, weights) = (expected.scores(), Vec::from_iter(weights::each(&test)));
            let columns = expected.columns().into_iter().zip(found.columns());
            columns
                .map(|(a, b)| Spreads::new(&a.to_vec(), &b.to_vec(), &weights).r2())
                .fold(1.0, f64::min)
        } else {
            let labels = found.rows().into_iter().map(|row| argmax(row.iter().copied()));
            weights::mean(&test, labels.zip(expected.labels()).map(|(a, b)| f64::from(a == b)))
        };
        if surrogate.score > self.threshold {
            Ok(surrogate)
        } else {
            Err(Error::Unfaithful { score: surrogate.score, threshold: self.threshold })
        }
    }
}

fn fit_trees(train: &Table, scores: ArrayView2<'_, f64>, leaves: usize) -> Vec<SurrogateModel> {
    let points = CodedPoints::new(train.schema(), train.values(), train.weights());
    let weights = Vec::from_iter(weights::each(train));
    let trees =
        scores.columns().into_iter().map(|y| Tree::fit(&points, &y.to_vec(), &weights, leaves));
    trees.map(|tree| tree.to_model(train.schema(), None)).collect()
}

fn fit_lines(train: &Table, scores: ArrayView2<'_, f64>) -> Result<Vec<SurrogateModel>> {
    let (mut encodings, mut names) = (Vec::new(), Vec::new());
    for (index, column) in train.schema().columns().iter().enumerate() {
        let is = |cell: f64| Encoding::Holds(vec![Predicate::same_as(index, cell)]);
        let (mean, variance) = sorted_column(train, index).mean_and_variance();
        let std_dev = variance.sqrt();
        match column.levels() {
            Some(levels) => encodings.extend((0..levels.len()).map(|level| is(level as f64))),
            None if std_dev > 0.0 => {
                encodings.push(Encoding::Standardised { column: index, mean, std_dev })
            }
            None => {}
        }
        encodings.push(is(f64::NAN));
        names.resize(encodings.len(), column.name());
    }
    let design = Design::dense(&encodings, train.values());
    let weights = Vec::from_iter(weights::each(train));
    let regression = Regression::new(&design, &weights);
    // A column's levels sum to 1, so some penalty is needed; this one is too small to shrink.
    let penalty = 1e-8 * weights::total(train);
    let fit = |outputs: ndarray::ArrayView1<'_, f64>| {
        let line = regression.fit(
            &regression.response(&outputs.to_vec()),
            regression.varying(),
            penalty,
        )?;
        Ok(linear_model(train.schema(), &encodings, &line, |column| names[column]))
    };
    scores.columns().into_iter().map(fit).collect()
}
