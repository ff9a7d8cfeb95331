//! Explainers that read their values from a model's structure, and can give them as one array.

use xai_core::{
    Error, ExplainOptions, Explainer, Explanation, Model, Monitor, Result, Run, Schema, Stop,
    Table, Target,
    internal::{
        batch::{ScoredRows, Wanted},
        construct,
        evaluator::{Evaluator, Resources},
        settings::describe_run,
        weights,
    },
    ndarray::{Array2, Array3, Array4, Axis, s},
};
use xai_shap::{TreeShap, internal::require_room_for_interactions};

use crate::Line;

/// An explainer whose values have no sampling error.
pub trait Exact: Explainer + Send + Sync {
    /// Rows × features × outputs, and each output's base. It has every output, or only the one that
    /// the target names.
    ///
    /// # Errors
    /// As [`Explainer::explain_rows`].
    fn values(&self, rows: &Table, monitor: Monitor) -> Result<(Array3<f64>, Vec<f64>)>;

    /// The run that all its results share. It may explain the one `row` to find out.
    ///
    /// # Errors
    /// As [`Explainer::explain_rows`].
    fn shared_run(&self, row: &Table) -> Result<Run> {
        Ok(self.explain_rows(row, &ExplainOptions::default())?[0][0].run().clone())
    }

    /// The same explainer, if it can split its values into main effects and interactions.
    fn interacting(&self) -> Option<&dyn Interacting> {
        None
    }
}

/// An explainer that has interaction values.
pub trait Interacting: Sync {
    /// Rows × features × features × outputs, with the outputs of [`Exact::values`].
    ///
    /// # Errors
    /// As [`TreeShap::interactions_dense`].
    fn interactions(&self, rows: &Table, monitor: Monitor) -> Result<Array4<f64>>;
}

impl Interacting for TreeShap {
    fn interactions(&self, rows: &Table, monitor: Monitor) -> Result<Array4<f64>> {
        Ok(self.clone().with_monitor(monitor).interactions_dense(rows)?.values)
    }
}

/// A line is a sum of main effects.
impl Interacting for LineShap {
    fn interactions(&self, rows: &Table, monitor: Monitor) -> Result<Array4<f64>> {
        let (values, _) = self.values(rows, monitor)?;
        let (count, features, outputs) = values.dim();
        require_room_for_interactions(features, count * outputs)?;
        let mut matrices = Array4::zeros((count, features, features, outputs));
        for ((row, feature, output), &value) in values.indexed_iter() {
            matrices[[row, feature, feature, output]] = value;
        }
        Ok(matrices)
    }
}

impl Exact for TreeShap {
    fn interacting(&self) -> Option<&dyn Interacting> {
        Some(self)
    }

    fn shared_run(&self, _: &Table) -> Result<Run> {
        Ok(self.run().clone())
    }

    fn values(&self, rows: &Table, monitor: Monitor) -> Result<(Array3<f64>, Vec<f64>)> {
        let dense = self.clone().with_monitor(monitor).explain_dense(rows)?;
        Ok((dense.values, dense.base_values.to_vec()))
    }
}

/// Linear SHAP in a [`Line`]'s input columns: a column's value is its term less that term's mean.
/// Unlike [`xai_shap::LinearShap`] it needs no table of the prepared columns, which may be very wide.
pub(crate) struct LineShap {
    line: Line,
    schema: Schema,
    target: Target,
    /// The mean of each column's term for each sum, over the reference rows.
    means: Vec<f64>,
    /// By output: its sum, and -1 if it is that sum's negation.
    sums: Vec<(usize, f64)>,
    run: Run,
}

impl LineShap {
    /// The rows of `data` are [counted](weights::counted).
    pub fn new(line: &Line, data: &Table, target: Target) -> Result<Self> {
        line.check_schema(data.schema())?;
        construct::target_index(&target, line.outputs())?;
        // Summing distances from the first row gives a constant column exactly its value.
        let (mut first, mut distances) = (Vec::new(), Vec::new());
        let (mut weights, total) = (weights::each(data), weights::total(data));
        line.each_row_terms(data.values(), |terms| {
            if first.is_empty() {
                (first, distances) = (terms.to_vec(), vec![0.0; terms.len()]);
            }
            let weight = weights.next().expect("each row has a weight");
            for ((distance, term), first) in distances.iter_mut().zip(terms).zip(&first) {
                *distance += weight * (term - first);
            }
        })?;
        let means = first.iter().zip(distances).map(|(first, sum)| first + sum / total);
        let sums = match (line.intercepts().len(), line.outputs().names().len()) {
            (1, 2) => vec![(0, -1.0), (0, 1.0)],
            (count, _) => (0..count).map(|sum| (sum, 1.0)).collect(),
        };
        let run = describe_run("linear-shap", 0, &serde_json::json!({ "target": target }));
        let mut run = construct::stamp(run, line.parameters(), Some(data));
        (run.model_rows, run.stop) = (1, Stop::Exact);
        let (line, schema) = (line.clone(), data.schema().clone());
        Ok(Self { line, schema, target, means: means.collect(), sums, run })
    }

    /// The values of every output, and its base.
    fn all_values(&self, rows: &Table, monitor: Monitor) -> Result<(Array3<f64>, Vec<f64>)> {
        let resources = Resources { monitor, ..Resources::default() };
        resources.check_cancelled()?;
        let (features, count) = (self.schema.features(), self.line.intercepts().len());
        let mut values = Vec::with_capacity(rows.len() * features.len() * self.sums.len());
        self.line.each_row_terms(rows.aligned_to(&self.schema)?.values(), |terms| {
            for feature in features {
                values.extend(self.sums.iter().map(|&(sum, sign)| {
                    let places = feature.columns().iter().map(|column| column * count + sum);
                    sign * places.map(|place| terms[place] - self.means[place]).sum::<f64>() + 0.0
                }));
            }
        })?;
        let means = Array2::from_shape_vec((self.means.len() / count, count), self.means.clone());
        let totals = means.expect("a mean for each column and sum").sum_axis(Axis(0));
        let base = |&(sum, sign): &(usize, f64)| sign * (self.line.intercepts()[sum] + totals[sum]);
        if !values.iter().all(|value| value.is_finite()) {
            let cause = "a linear model needs a finite number in every column, and one is missing";
            return Err(Error::Numeric(cause.into()));
        }
        resources.count_explained(rows.len());
        let values = Array3::from_shape_vec((rows.len(), features.len(), self.sums.len()), values);
        Ok((values.expect("whole rows"), self.sums.iter().map(base).collect()))
    }
}

impl Exact for LineShap {
    fn interacting(&self) -> Option<&dyn Interacting> {
        Some(self)
    }

    fn values(&self, rows: &Table, monitor: Monitor) -> Result<(Array3<f64>, Vec<f64>)> {
        let (values, bases) = self.all_values(rows, monitor)?;
        let Target::Named(name) = &self.target else { return Ok((values, bases)) };
        let output = self.line.outputs().index_of(name)?;
        Ok((values.slice(s![.., .., output..=output]).to_owned(), vec![bases[output]]))
    }
}

impl Explainer for LineShap {
    fn explain_rows(
        &self,
        rows: &Table,
        options: &ExplainOptions,
    ) -> Result<Vec<Vec<Explanation>>> {
        let (outputs, resources) = (self.line.outputs(), Resources::default());
        let evaluator = Evaluator::new(&self.line, &self.schema, &resources)?;
        let rows = ScoredRows::new(&evaluator, &self.schema, rows)?;
        let monitor = options.monitor.clone().unwrap_or_default();
        let (values, bases) = self.all_values(rows.table(), monitor)?;
        let explain = |row: usize, output: usize| {
            let (name, run) = (outputs.names()[output].clone(), self.run.clone());
            let mut shares =
                construct::attribution(&self.schema, rows.cells(row), name, outputs.scale(), run);
            (shares.prediction, shares.base) = (rows.scores(row)[output], bases[output]);
            for (feature, &value) in
                shares.features.iter_mut().zip(values.slice(s![row, .., output]))
            {
                feature.attribution = value;
                (feature.std_error, feature.margin_of_error) = (Some(0.0), Some(0.0));
            }
            shares.into()
        };
        let wanted = Wanted::new(options, construct::target_index(&self.target, outputs)?);
        let of_row = |row| wanted.of(&rows, row).into_iter().map(|o| explain(row, o)).collect();
        Ok((0..rows.table().len()).map(of_row).collect())
    }
}
