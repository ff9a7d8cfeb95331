//! Exact Shapley values of a linear model.

mod builder;
mod line;

use std::io::{Read, Write};

pub use builder::LinearShapBuilder;
use line::{Line, check_line, one_line_per_output, require_present, weighted};
use serde::{Deserialize, Serialize};
use xai_core::{
    AsRow, Attribution, Error, ExplainOptions, Explainer, Explanation, Monitor, Result, Run, Stop,
    Table,
    internal::{
        batch::{as_explanations, explain_one},
        construct, saved,
        settings::describe_run,
        stats::argmax,
        weights::{counted, mean, renumbered},
    },
};

const METHOD: &str = "linear-shap";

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
    settings: LinearShapBuilder,
    background: Table,
    /// One for each output.
    lines: Vec<Line>,
    /// By column.
    means: Vec<f64>,
    target: Option<usize>,
    run: Run,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    settings: LinearShapBuilder,
    model: Vec<Line>,
    data: Table,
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

    fn fit(settings: LinearShapBuilder, lines: Vec<Line>, given: &Table) -> Result<Self> {
        let data = &counted(given)?;
        let lines = one_line_per_output(lines, &settings.outputs)?;
        lines.iter().try_for_each(|line| check_line(line, data.schema()))?;
        require_present(&lines, data).map_err(|error| renumbered(error, given))?;
        let means = data
            .values()
            .columns()
            .into_iter()
            .map(|cells| {
                // Summing distances from the first cell gives a constant column exactly its value.
                cells[0] + mean(data, cells.iter().map(|cell| cell - cells[0]))
            })
            .collect();
        let target = construct::target_index(&settings.target, &settings.outputs)?;
        let numbers = lines.iter().flat_map(|line| line.weights.iter().chain([&line.intercept]));
        let mut run =
            construct::stamp(describe_run(METHOD, 0, &settings), numbers.copied(), Some(data));
        run.stop = Stop::Exact;
        Ok(Self { settings, background: data.clone(), lines, means, target, run })
    }

    /// Explains one row of any table, or bare cells in the reference data's order and coding.
    ///
    /// # Errors
    /// As [`LinearShap::explain_batch`], and if the row does not fit the reference data's columns.
    pub fn explain(&self, row: impl AsRow) -> Result<Attribution> {
        explain_one(self.background.schema(), row, |rows| self.explain_batch(rows))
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

    /// Writes the model, the settings and the reference data as versioned JSON.
    ///
    /// # Errors
    /// If writing fails.
    pub fn save(&self, writer: impl Write) -> Result<()> {
        let Self { settings, lines, background: data, .. } = self.clone();
        saved::save(
            writer,
            METHOD,
            &Contents { settings, model: lines, data },
            Some(&self.background),
        )
    }

    /// Rebuilds a saved explainer.
    ///
    /// # Errors
    /// If this is not a saved `LinearShap`.
    pub fn load(reader: impl Read) -> Result<Self> {
        let Contents { settings, model, data } = saved::load(reader, METHOD)?;
        Self::fit(settings, model, &data)
    }

    /// The same explainer, reporting to another monitor.
    #[must_use]
    pub fn with_monitor(mut self, monitor: Monitor) -> Self {
        self.settings.resources.monitor = monitor;
        self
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
        rows.rows().map(|row| explain(row.cells())).collect()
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

impl Explainer for LinearShap {
    fn explain_rows(
        &self,
        rows: &Table,
        options: &ExplainOptions,
    ) -> Result<Vec<Vec<Explanation>>> {
        let shap = self.clone().with_monitor(self.settings.resources.under(options).monitor);
        if options.all_outputs {
            return shap.explain_all_outputs(rows).map(as_explanations);
        }
        Ok(as_explanations(shap.explain_batch(rows)?.into_iter().map(Some)))
    }
}
