//! Linear and logistic regression without a penalty, whose weights come with intervals.

mod design;
mod inference;
mod least_squares;
mod likelihood;
mod terms;

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};
use xai_core::{
    Coefficients, Error, Model, ModelError, Outputs, Result, Scale, Table, TreeLink, Warning,
    WarningKind,
    internal::{
        form::{self, Form, Source},
        settings::{require, require_between},
    },
};

use self::{design::Design, inference::Sampling, terms::Terms};
use super::{
    signature::{Signature, declared_by_signature},
    training::Training,
};

/// The usual rule of thumb for trusting a logistic regression's intervals.
const RARER_ROWS_PER_TERM: usize = 10;

/// A linear or logistic regression with an intercept and no penalty, to be read as well as used.
///
/// A categorical column gets a weight for each level against a reference level. A level with no
/// training row gets none, and a row that has it cannot be predicted. Missing cells are refused.
///
/// The intervals assume independent rows and that the model's form is right; a linear regression's
/// also assume noise of one variance. A weight describes an association, not a cause.
///
/// ```
/// use xai_models::{Regression, Table};
///
/// let flats = Table::builder()
///     .continuous("area", [30.0, 45.0, 50.0, 62.0, 70.0, 85.0])
///     .categorical("lift", ["no", "yes", "no", "yes", "no", "yes"])
///     .build()?;
/// let rents = [410.0, 590.0, 595.0, 775.0, 805.0, 995.0];
///
/// let model = Regression::builder().fit_linear(&flats, &rents, "rent")?;
/// let area = model.coefficients().ranked()[0];
/// assert_eq!(&*area.column, "area");
/// assert!(area.weight.interval.0 < 10.0 && 10.0 < area.weight.interval.1);
/// # Ok::<(), xai_models::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Regression {
    signature: Signature,
    terms: Terms,
    coefficients: Coefficients,
}

impl Regression {
    /// The default settings: 95% intervals, and each category's first level as its reference.
    pub fn builder() -> RegressionBuilder {
        RegressionBuilder::default()
    }

    /// The weights in the columns' own units, with their errors, intervals and importances.
    pub fn coefficients(&self) -> &Coefficients {
        &self.coefficients
    }
}

impl Model for Regression {
    declared_by_signature!();

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        let Coefficients { intercept, terms, scale, .. } = &self.coefficients;
        let answers = self.signature.predict_each(rows, |row, scores| {
            let shares = self.terms.values(row).zip(terms).map(|(x, term)| x * term.weight.value);
            // Of two classes, the first keeps a margin of 0.
            scores[scores.len() - 1] = intercept.value + shares.sum::<f64>();
            if *scale == Scale::LogOdds {
                TreeLink::Softmax.apply(scores);
            }
        })?;
        self.terms.require_trained_levels(rows)?;
        Ok(answers)
    }

    fn form(&self) -> Option<Form> {
        let is_logistic = self.coefficients.scale == Scale::LogOdds;
        let link = if is_logistic { TreeLink::Sigmoid { scale: 1.0 } } else { TreeLink::Identity };
        let sum = Form::of_sums(Source::Line(Arc::new(ByColumn(self.clone()))), 1);
        sum.linked(link)?.giving(self.outputs())
    }
}

/// A regression's sum, as one term for each column.
struct ByColumn(Regression);

impl form::Terms for ByColumn {
    fn intercepts(&self) -> Vec<f64> {
        vec![self.0.coefficients.intercept.value]
    }

    fn terms(&self, column: usize, cells: &[f64]) -> Result<Vec<f64>> {
        let Regression { terms, coefficients, .. } = &self.0;
        let term = |&cell: &f64| {
            let own = terms.of_cell(column, cell);
            own.map(|(term, x)| x * coefficients.terms[term].weight.value).sum::<f64>()
        };
        Ok(cells.iter().map(term).collect())
    }
}

/// The settings of a [`Regression`].
#[derive(Debug, Clone, PartialEq)]
#[must_use]
pub struct RegressionBuilder {
    confidence: f64,
    references: Vec<(String, String)>,
}

impl Default for RegressionBuilder {
    fn default() -> Self {
        Self { confidence: 0.95, references: Vec::new() }
    }
}

impl RegressionBuilder {
    /// The confidence of each interval. From 0.5 to 0.9999; default 0.95.
    pub fn confidence(mut self, confidence: f64) -> Self {
        self.confidence = confidence;
        self
    }

    /// The level that `column`'s other levels are compared with. By default it is the first that
    /// has a training row.
    pub fn reference_level(mut self, column: impl AsRef<str>, level: impl AsRef<str>) -> Self {
        self.references.push((column.as_ref().into(), level.as_ref().into()));
        self
    }

    /// Fits one of `targets` to each row by least squares. Intervals follow Student's t.
    ///
    /// # Errors
    /// If a setting is out of range; a cell or a target is missing; there are over 1,000 weights,
    /// or no more rows than weights; a column is constant or is determined by others, which are
    /// named; or the fit is exact, which leaves no noise to estimate errors from.
    pub fn fit_linear(
        &self,
        table: &Table,
        targets: &[f64],
        output: impl AsRef<str>,
    ) -> Result<Regression> {
        let output = output.as_ref();
        let allowed = format_args!("{}, the number of rows", table.len());
        require(targets.len() == table.len(), "the number of targets", targets.len(), allowed)?;
        let outputs = Outputs::regression(output);
        let (signature, terms, design) = self.prepare("linear regression", table, outputs)?;
        let fit = least_squares::fit(&design, targets, output)?;
        let sampling = Sampling::Student { freedom: (table.len() - terms.len() - 1) as f64 };
        let (intercept, weights) =
            sampling.estimates(&design.in_own_units(&fit), self.confidence)?;
        let weights = terms.named(weights);
        let coefficients = Coefficients::new(
            output,
            Scale::Value,
            self.confidence,
            table.len(),
            intercept,
            weights,
        );
        Ok(Regression { signature, terms, coefficients })
    }

    /// Fits the log-odds of the second of two `classes` by maximum likelihood. Each row has a label
    /// of 0 or 1. Intervals are Wald's, and come with a warning if the rarer class has fewer than
    /// 10 rows for each weight.
    ///
    /// # Errors
    /// As [`RegressionBuilder::fit_linear`]; unless there are two classes, each with a row; and if
    /// columns separate the classes, wholly or for some rows, so that no finite weights are best.
    pub fn fit_logistic(
        &self,
        table: &Table,
        labels: &[usize],
        classes: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Regression> {
        let training = Training::new(table, labels, classes)?;
        require(training.classes() == 2, "the number of classes", training.classes(), 2)?;
        let (signature, terms, design) =
            self.prepare("logistic regression", table, training.outputs)?;
        let fit = likelihood::maximise(&design, labels)?;
        let (intercept, weights) =
            Sampling::Normal.estimates(&design.in_own_units(&fit), self.confidence)?;
        let (output, weights) = (&signature.outputs.names()[1], terms.named(weights));
        let mut coefficients = Coefficients::new(
            output,
            Scale::LogOdds,
            self.confidence,
            table.len(),
            intercept,
            weights,
        );
        coefficients.warnings.extend(too_few_rows(labels, terms.len()));
        Ok(Regression { signature, terms, coefficients })
    }

    fn prepare(
        &self,
        model: &'static str,
        table: &Table,
        outputs: Outputs,
    ) -> Result<(Signature, Terms, Design)> {
        require_between("confidence", self.confidence, 0.5, 0.9999)?;
        if table.is_empty() {
            return Err(Error::NoRows { what: "the training data" });
        }
        let signature = Signature { model, schema: table.schema().clone(), outputs };
        signature.check_rows(table.values())?;
        let terms = Terms::new(table, &self.references)?;
        let design = Design::new(table, &terms)?;
        Ok((signature, terms, design))
    }
}

fn too_few_rows(labels: &[usize], terms: usize) -> Option<Warning> {
    let second: usize = labels.iter().sum();
    let (rarer, advised) = (second.min(labels.len() - second), RARER_ROWS_PER_TERM * terms);
    let message = format!(
        "the rarer class has {rarer} rows where {advised} are advised, so the odds ratios may be \
         too far from 1 and their intervals unreliable"
    );
    (rarer < advised).then(|| Warning::new(WarningKind::FewSamples, message))
}
