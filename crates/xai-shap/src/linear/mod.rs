//! Exact Shapley values of a linear model.

use serde::{Deserialize, Serialize};
use xai_core::{
    Attribution, Error, Monitor, Outputs, Result, Run, Scale, Schema, Stop, Table, Target,
    internal::{
        batch::{explain_one, require_reference},
        construct,
        evaluator::Resources,
        settings::{describe_run, require},
        stats::argmax,
    },
};

/// Exact Shapley values of an intercept plus a weight times each column.
///
/// From Lundberg and Lee, *A Unified Approach to Interpreting Model Predictions* (2017), Corollary
/// 1: a column's value is its weight times its distance from its mean over the reference data. The
/// values are interventional, as those of [`Shap`](crate::Shap) are, so correlations between
/// columns play no part. In a linear model, and only because nothing in it interacts, a
/// [group](xai_core::Schema::with_group)'s value is the sum over its columns.
///
/// A logistic model is explained on its margin; [`Shap`](crate::Shap) explains its probabilities.
/// A missing cell is refused, and so is a categorical column of more than two levels, unless the
/// column's weight is 0: encode such a column as a group of indicators. [`LinearShapBuilder`] lists
/// the settings.
///
/// ```
/// use xai_shap::{LinearShap, Table};
///
/// let data = Table::builder().continuous("rooms", [2.0, 4.0]).continuous("age", [0.0, 20.0]).build()?;
/// let explanation = LinearShap::new(100.0, [300.0, -5.0], &data)?.explain([4.0, 30.0])?;
/// assert_eq!((explanation.base, explanation.values()), (950.0, vec![300.0, -100.0]));
/// # Ok::<(), xai_shap::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct LinearShap {
    pub(crate) settings: LinearShapBuilder,
    pub(crate) background: Table,
    /// One for each output.
    lines: Vec<Line>,
    /// By column.
    means: Vec<f64>,
    target: Option<usize>,
    run: Run,
}

#[derive(Debug, Clone)]
struct Line {
    intercept: f64,
    weights: Vec<f64>,
}

impl Line {
    fn at(&self, row: &[f64]) -> f64 {
        let terms = self.weights.iter().zip(row).map(|(&weight, &cell)| weighted(weight, cell));
        self.intercept + terms.sum::<f64>()
    }

    fn negated(&self) -> Self {
        Self { intercept: -self.intercept, weights: self.weights.iter().map(|w| -w).collect() }
    }
}

/// A column without weight counts for nothing, even where it is missing.
fn weighted(weight: f64, cell: f64) -> f64 {
    if weight == 0.0 { 0.0 } else { weight * cell }
}

/// Settings for [`LinearShap`], checked when it is built.
///
/// | setting | default | range |
/// |---|---|---|
/// | [`outputs`](Self::outputs) | a regression named `y` | values or margins |
/// | [`target`](Self::target) | [`Target::Auto`] | |
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
#[must_use]
pub struct LinearShapBuilder {
    pub(crate) outputs: Outputs,
    pub(crate) target: Target,
    #[serde(skip)]
    pub(crate) resources: Resources,
}

impl Default for LinearShapBuilder {
    fn default() -> Self {
        let outputs = Outputs::regression("y");
        Self { outputs, target: Target::Auto, resources: Resources::default() }
    }
}

impl LinearShapBuilder {
    /// What the model's sums are: a regression's values, or a classifier's
    /// [margins](Outputs::margins).
    pub fn outputs(mut self, outputs: Outputs) -> Self {
        self.outputs = outputs;
        self
    }

    /// The class or output to explain: a [`Target`], or a name.
    pub fn target(mut self, target: impl Into<Target>) -> Self {
        self.target = target.into();
        self
    }

    /// Reports progress to `monitor`, and stops when it is cancelled.
    pub fn monitor(mut self, monitor: Monitor) -> Self {
        self.resources.monitor = monitor;
        self
    }

    /// An explainer of one sum, whose `weights` are in the order of the columns of `data`. With two
    /// classes, the sum is the second's margin.
    ///
    /// # Errors
    /// As [`LinearShapBuilder::build_all_outputs`].
    pub fn build(
        self,
        intercept: f64,
        weights: impl AsRef<[f64]>,
        data: &Table,
    ) -> Result<LinearShap> {
        self.build_all_outputs([(intercept, weights)], data)
    }

    /// An explainer of an intercept and weights for each output.
    ///
    /// # Errors
    /// If the outputs are probabilities or labels, there is not one finite weight for each output
    /// and column, `data` has no rows, or a column with a weight has a missing cell or more than
    /// two levels.
    pub fn build_all_outputs(
        self,
        sums: impl IntoIterator<Item = (f64, impl AsRef<[f64]>)>,
        data: &Table,
    ) -> Result<LinearShap> {
        require_reference(data)?;
        let line = |(intercept, weights): (f64, _)| Line {
            intercept,
            weights: AsRef::<[f64]>::as_ref(&weights).to_vec(),
        };
        let lines = one_line_per_output(sums.into_iter().map(line).collect(), &self.outputs)?;
        lines.iter().try_for_each(|line| check_line(line, data.schema()))?;
        require_present(&lines, data)?;
        let means = data
            .values()
            .columns()
            .into_iter()
            .map(|cells| {
                // Summing distances from the first cell gives a constant column exactly its value.
                let distances: f64 = cells.iter().map(|cell| cell - cells[0]).sum();
                cells[0] + distances / cells.len() as f64
            })
            .collect();
        let target = construct::target_index(&self.target, &self.outputs)?;
        let mut run = describe_run("linear-shap", 0, &self);
        run.stop = Stop::Exact;
        Ok(LinearShap { settings: self, background: data.clone(), lines, means, target, run })
    }
}

impl LinearShap {
    /// The default settings, to be changed and then built.
    pub fn builder() -> LinearShapBuilder {
        LinearShapBuilder::default()
    }

    /// An explainer of a regression, whose `weights` are in the order of the columns of the
    /// reference `data`.
    ///
    /// # Errors
    /// As [`LinearShapBuilder::build`].
    pub fn new(intercept: f64, weights: impl AsRef<[f64]>, data: &Table) -> Result<Self> {
        Self::builder().build(intercept, weights, data)
    }

    /// Explains one row, whose cells are in the order and coding of the reference data.
    ///
    /// # Errors
    /// As [`LinearShap::explain_batch`], and if the row does not fit the reference data's columns.
    pub fn explain(&self, row: impl AsRef<[f64]>) -> Result<Attribution> {
        explain_one(self.background.schema(), row.as_ref(), |rows| self.explain_batch(rows))
    }

    /// Explains each row. Columns and levels are matched by name.
    ///
    /// # Errors
    /// If there are no rows, they do not match the reference data, a cell with a weight is missing,
    /// the sums overflow, or the run is cancelled.
    pub fn explain_batch(&self, rows: &Table) -> Result<Vec<Attribution>> {
        self.for_each_row(rows, |row| {
            let predicted = || argmax(self.lines.iter().map(|line| line.at(row)));
            self.attribution(row, self.target.unwrap_or_else(predicted))
        })
    }

    /// Explains every output of each row: rows × outputs.
    ///
    /// # Errors
    /// As [`LinearShap::explain_batch`].
    pub fn explain_all_outputs(&self, rows: &Table) -> Result<Vec<Vec<Attribution>>> {
        self.for_each_row(rows, |row| {
            (0..self.lines.len()).map(|output| self.attribution(row, output)).collect()
        })
    }

    fn for_each_row<T>(
        &self,
        rows: &Table,
        explain: impl Fn(&[f64]) -> Result<T>,
    ) -> Result<Vec<T>> {
        if rows.is_empty() {
            return Err(Error::NoRows { what: "the table to explain" });
        }
        let rows = rows.aligned_to(self.background.schema())?;
        require_present(&self.lines, &rows)?;
        let resources = &self.settings.resources;
        let explain = |row| {
            resources.check_cancelled()?;
            explain(row).inspect(|_| resources.count_explained(1))
        };
        rows.rows().map(explain).collect()
    }

    fn attribution(&self, row: &[f64], output: usize) -> Result<Attribution> {
        let (schema, outputs) = (self.background.schema(), &self.settings.outputs);
        let (name, line) = (outputs.names()[output].clone(), &self.lines[output]);
        let mut attribution =
            construct::attribution(schema, row, name, outputs.scale(), self.run.clone());
        (attribution.prediction, attribution.base) = (line.at(row), line.at(&self.means));
        let share =
            |&column: &usize| weighted(line.weights[column], row[column] - self.means[column]);
        for (result, feature) in attribution.features.iter_mut().zip(schema.features()) {
            result.attribution = feature.columns().iter().map(share).sum::<f64>() + 0.0;
            (result.std_error, result.margin_of_error) = (Some(0.0), Some(0.0));
        }
        construct::finite(attribution)
    }
}

fn one_line_per_output(mut lines: Vec<Line>, outputs: &Outputs) -> Result<Vec<Line>> {
    let (names, scale) = (outputs.names(), outputs.scale());
    if !matches!(scale, Scale::Value | Scale::Margin) {
        return Err(Error::Unsupported(format!(
            "a linear model's sums are values or margins, not on the {scale} scale"
        )));
    }
    let least = if outputs.is_classifier() { 2 } else { 1 };
    let allowed = format_args!("at least {least}");
    require(names.len() >= least, "the number of outputs", names.len(), allowed)?;
    if let Some(index) = (1..names.len()).find(|&index| names[..index].contains(&names[index])) {
        return Err(Error::Schema(format!("two outputs are named {:?}", names[index])));
    }
    if (scale, names.len(), lines.len()) == (Scale::Margin, 2, 1) {
        lines.insert(0, lines[0].negated());
    }
    require(lines.len() == names.len(), "the number of intercepts", lines.len(), names.len())?;
    Ok(lines)
}

fn check_line(line: &Line, schema: &Schema) -> Result<()> {
    let (found, columns) = (line.weights.len(), schema.columns());
    require(found == columns.len(), "the number of weights", found, columns.len())?;
    require(line.intercept.is_finite(), "the intercept", line.intercept, "finite")?;
    for (&weight, column) in line.weights.iter().zip(columns) {
        require(weight.is_finite(), "a weight", weight, "finite")?;
        if weight != 0.0 && column.levels().is_some_and(|levels| levels.len() > 2) {
            return Err(Error::Unsupported(format!(
                "column {:?} holds more than two categories, which one weight cannot describe; \
                 encode it as a group of indicator columns",
                column.name()
            )));
        }
    }
    Ok(())
}

fn require_present(lines: &[Line], table: &Table) -> Result<()> {
    let matters = |column: usize| lines.iter().any(|line| line.weights[column] != 0.0);
    let values = table.values();
    let missing =
        values.indexed_iter().find(|&((_, column), cell)| cell.is_nan() && matters(column));
    missing.map_or(Ok(()), |((row, column), _)| {
        let column = table.schema().columns()[column].name().into();
        let cause = "it is missing, and a linear model needs a number".into();
        Err(Error::Cell { row, column, cause })
    })
}
