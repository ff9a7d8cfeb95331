//! The explainer of trees that split on combinations of columns.

use std::{
    io::{Read, Write},
    ops::RangeInclusive,
    sync::Arc,
};

use ndarray::{Array1, Array2, Array3, ArrayView2, Axis};
use rayon::prelude::*;
use xai_core::{
    AsRow, Attribution, CombinationEnsemble, Error, ExplainOptions, Explainer, Explanation, Model,
    Monitor, Result, Run, Schema, Stop, Table, Target,
    internal::{
        batch::{ScoredRows, Wanted, as_explanations, explain_one},
        combinations::halves,
        construct,
        evaluator::{Evaluator, Resources},
        saved,
        settings::describe_run,
        weights,
    },
};

use super::{
    coalitions::Coalitions,
    profiles::{Game, Profiles, features_of},
};
use crate::{
    DenseValues, TreeShap, TreeShapBuilder,
    tree::{Sums, parameters, require_finite},
};

const KIND: &str = "combination-shap";

/// Each further feature in a tree more than doubles its cost, and past this many sampling is quicker.
const MOST_FEATURES: usize = 12;

/// The rows that are explained together. The more there are, the more of them share a class.
const BLOCK_ROWS: usize = 4096;

/// The trees that are shared among the threads before their values are added up, in order. A model
/// of many classes takes fewer at once, as each tree's values wait in memory until then.
const TREES_AT_ONCE: RangeInclusive<usize> = 8..=64;

/// Exact Shapley values of a [`CombinationEnsemble`], such as a CatBoost model with categories.
///
/// They are the interventional values of [`TreeShap`], against all of the reference data, and on the
/// same scale: that of the sum of the trees. [`TreeShapBuilder::build_with_combinations`] takes the
/// same settings.
///
/// Every coalition of each tree's own features is visited, which is 64 for a tree of depth 6. Rows
/// share much of that work, so one large batch is far quicker than many small ones. The number of
/// threads changes no bit of the result.
#[derive(Debug, Clone)]
pub struct CombinationShap {
    model: CombinationEnsemble,
    margins: CombinationEnsemble,
    data: Table,
    settings: TreeShapBuilder,
    /// The explainer of the trees that have no combination.
    plain: TreeShap,
    /// The reference data, with each column as a row.
    columns: Arc<Array2<f64>>,
    /// For each of the other trees, the reference rows that it can tell apart.
    distinct: Arc<[Distinct]>,
    sums: Sums,
    target: Option<usize>,
    run: Run,
}

/// One reference row of each profile, and the share of all rows that have that profile.
#[derive(Debug)]
struct Distinct {
    rows: Box<[u32]>,
    shares: Vec<f64>,
}

impl CombinationShap {
    /// An explainer of `model` against the reference `data`, with the default settings.
    ///
    /// # Errors
    /// As [`TreeShapBuilder::build_with_combinations`].
    pub fn new(model: &CombinationEnsemble, data: &Table) -> Result<Self> {
        TreeShap::builder().build_with_combinations(model, data)
    }

    /// Whether no tree with a combination depends on more than 12 columns. That holds for CatBoost's
    /// trees up to depth 12. Give a model with deeper ones to [`Shap`](crate::Shap).
    pub fn applies_to(model: &CombinationEnsemble) -> bool {
        let (symmetric, own) = (halves(model).1, Vec::from_iter(0..model.schema().columns().len()));
        symmetric.trees.iter().all(|tree| features_of(symmetric, tree, &own).len() <= MOST_FEATURES)
    }

    pub(crate) fn fit(
        settings: TreeShapBuilder,
        model: &CombinationEnsemble,
        data: &Table,
    ) -> Result<Self> {
        if !Self::applies_to(model) {
            return Err(Error::Unsupported(format!(
                "a tree with combinations depends on more than {MOST_FEATURES} columns, which is \
                 too many for exact values; sample them instead"
            )));
        }
        let data = &weights::counted(data)?;
        let ((plain_trees, symmetric), margins) = (halves(model), model.margins());
        let target = settings.target_index(model.outputs(), margins.outputs())?;
        // Rows are counted once, when both kinds of tree are done, so this has a monitor of its own.
        let plain = settings.clone().target(Target::Auto).monitor(Monitor::new());
        let plain = plain.build(plain_trees, data)?;

        let (columns, owners) =
            (by_column(data.values()), construct::feature_of_columns(data.schema()));
        let total = weights::total(data);
        let distinct = |tree| {
            settings.resources.check_cancelled()?;
            let rows = Profiles::new(&Game::new(symmetric, tree, &owners), columns.view()).rows;
            let counts = rows.totals(weights::each(data));
            let shares = counts.into_iter().map(|count| count / total).collect();
            Ok(Distinct { rows: rows.examples.as_slice().into(), shares })
        };
        let distinct: Result<Vec<_>> =
            (0..symmetric.trees.len()).into_par_iter().map(distinct).collect();

        let scores =
            Evaluator::new(&margins, data.schema(), &settings.resources)?.score(data.values())?;
        let weighted = scores * Array1::from_iter(weights::each(data)).insert_axis(Axis(1));
        let means = (weighted.sum_axis(Axis(0)) / total).to_vec();
        // Where two classes share a raw sum, it is the second class's.
        let bases = means[means.len() - plain_trees.base().len()..].to_vec();
        let leaves = symmetric.trees.iter().flat_map(|tree| tree.values.iter().copied());
        let run = describe_run("tree-shap", 0, &settings);
        let mut run = construct::stamp(run, parameters(plain_trees).chain(leaves), Some(data));
        (run.model_rows, run.stop) = (1, Stop::Exact);
        Ok(Self {
            model: model.clone(),
            margins,
            data: data.clone(),
            plain,
            distinct: distinct?.into(),
            columns: columns.into(),
            sums: Sums::new(bases, means.len())?,
            settings,
            target,
            run,
        })
    }

    /// Explains one row of any table, or bare cells in the model's order and coding.
    ///
    /// # Errors
    /// As [`CombinationShap::explain_batch`], and if the row does not fit the columns.
    pub fn explain(&self, row: impl AsRow) -> Result<Attribution> {
        explain_one(self.schema(), row, |rows| self.explain_batch(rows))
    }

    /// Explains each row, on every core. Columns and levels are matched by name.
    ///
    /// # Errors
    /// If there are no rows, they do not match the columns, the sums overflow, or the run is
    /// cancelled.
    pub fn explain_batch(&self, rows: &Table) -> Result<Vec<Attribution>> {
        let all = self.explain_wanted(rows, Wanted::One(self.target), &self.settings.resources)?;
        Ok(all.into_iter().flatten().collect())
    }

    /// Explains every output of each row: rows × outputs.
    ///
    /// # Errors
    /// As [`CombinationShap::explain_batch`].
    pub fn explain_all_outputs(&self, rows: &Table) -> Result<Vec<Vec<Attribution>>> {
        self.explain_wanted(rows, Wanted::All, &self.settings.resources)
    }

    /// The values as one array, as from [`TreeShap::explain_dense`].
    ///
    /// # Errors
    /// As [`CombinationShap::explain_batch`].
    pub fn explain_dense(&self, rows: &Table) -> Result<DenseValues> {
        if rows.is_empty() {
            return Err(Error::NoRows { what: "the table to explain" });
        }
        let (all, outputs) =
            (self.margins.outputs(), self.settings.dense_outputs(self.target, &self.sums));
        let values = self.values(&rows.aligned_to(self.schema())?, &self.settings.resources)?;
        Ok(DenseValues {
            values: values.select(Axis(2), &outputs).as_standard_layout().into_owned(),
            base_values: outputs.iter().map(|&output| self.sums.base(output)).collect(),
            schema: self.schema().clone(),
            outputs: outputs.iter().map(|&output| all.names()[output].clone()).collect(),
            scale: all.scale(),
        })
    }

    /// The same explainer, reporting to another monitor.
    #[must_use]
    pub fn with_monitor(mut self, monitor: Monitor) -> Self {
        self.settings.resources.monitor = monitor;
        self
    }

    /// Writes the settings and the reference data as versioned JSON. The model is not stored.
    ///
    /// # Errors
    /// If writing fails.
    pub fn save(&self, writer: impl Write) -> Result<()> {
        saved::save_with_model(writer, KIND, &self.settings, &self.model, &self.data)
    }

    /// Rebuilds a saved explainer around its `model`.
    ///
    /// # Errors
    /// If this is not a saved `CombinationShap`, or it was saved with another model.
    pub fn load(reader: impl Read, model: &CombinationEnsemble) -> Result<Self> {
        let (settings, data) = saved::load_with_model(reader, KIND, model)?;
        Self::fit(settings, model, &data)
    }

    fn schema(&self) -> &Schema {
        self.data.schema()
    }

    fn explain_wanted(
        &self,
        rows: &Table,
        wanted: Wanted,
        resources: &Resources,
    ) -> Result<Vec<Vec<Attribution>>> {
        let evaluator = Evaluator::new(&self.margins, self.schema(), resources)?;
        let rows = ScoredRows::new(&evaluator, self.schema(), rows)?;
        let (values, outputs) = (self.values(rows.table(), resources)?, self.margins.outputs());
        let attribution = |row: usize, output: usize| {
            let (name, run) = (outputs.names()[output].clone(), self.run.clone());
            let mut result =
                construct::attribution(self.schema(), rows.cells(row), name, outputs.scale(), run);
            (result.prediction, result.base) = (rows.scores(row)[output], self.sums.base(output));
            for (index, feature) in result.features.iter_mut().enumerate() {
                feature.attribution = values[[row, index, output]];
                (feature.std_error, feature.margin_of_error) = (Some(0.0), Some(0.0));
            }
            construct::finite(result)
        };
        let of_row = |row| {
            wanted.of(&rows, row).into_iter().map(|output| attribution(row, output)).collect()
        };
        (0..rows.table().len()).map(of_row).collect()
    }

    /// Rows × features × outputs, for rows in the reference data's columns.
    fn values(&self, rows: &Table, resources: &Resources) -> Result<Array3<f64>> {
        let shape = (rows.len(), self.schema().features().len(), self.sums.output_count());
        let mut values = Array3::zeros(shape);
        for (block, mut values) in values.axis_chunks_iter_mut(Axis(0), BLOCK_ROWS).enumerate() {
            let rows = rows.select((block * BLOCK_ROWS..).take(values.len_of(Axis(0))))?;
            values.assign(&self.plain.explain_dense(&rows)?.values);
            let by_sum = self.symmetric_values(&rows, resources)?;
            for (output, mut values) in values.axis_iter_mut(Axis(2)).enumerate() {
                let own = by_sum.index_axis(Axis(0), self.sums.behind(output));
                values
                    .zip_mut_with(&own.t(), |value, &own| *value += self.sums.signed(output, own));
            }
        }
        require_finite(values.as_slice().expect("a new array is contiguous"))?;
        Ok(values)
    }

    /// What the trees with combinations give: raw sums × features × rows.
    fn symmetric_values(&self, rows: &Table, resources: &Resources) -> Result<Array3<f64>> {
        let (symmetric, owners) =
            (halves(&self.model).1, construct::feature_of_columns(self.schema()));
        let columns = by_column(rows.values());
        let explain_tree = |tree: usize| {
            let (game, distinct) = (Game::new(symmetric, tree, &owners), &self.distinct[tree]);
            let reference = Profiles::of_rows(&game, self.columns.view(), &distinct.rows);
            let shares = &reference.rows.totals(distinct.shares.iter().copied());
            let own = Profiles::new(&game, columns.view());
            let values =
                Coalitions { game: &game, rows: &own, reference: &reference, shares, resources }
                    .values()?;
            Ok((game.features, own.rows, values))
        };
        let mut totals =
            Array3::zeros((self.sums.count(), self.schema().features().len(), rows.len()));
        let trees = symmetric.trees.len();
        let at_once = (TREES_AT_ONCE.end() / self.sums.count()).max(*TREES_AT_ONCE.start());
        for first in (0..trees).step_by(at_once) {
            let end = trees.min(first + at_once);
            // One row is explained without threads, as it is by `TreeShap::explain_dense`.
            let explained: Result<Vec<_>> = match rows.len() {
                1 => (first..end).map(explain_tree).collect(),
                _ => (first..end).into_par_iter().map(explain_tree).collect(),
            };
            for (features, profiles, values) in explained? {
                let mut values = values.chunks_exact(profiles.count());
                for mut totals in totals.outer_iter_mut() {
                    for (&feature, values) in features.iter().zip(&mut values) {
                        for (total, &profile) in
                            totals.row_mut(feature).iter_mut().zip(&profiles.of_items)
                        {
                            *total += values[profile as usize];
                        }
                    }
                }
            }
            // The rows all finish together, so progress is the share of the trees that is done.
            resources.count_explained(rows.len() * end / trees - rows.len() * first / trees);
        }
        Ok(totals)
    }
}

impl Explainer for CombinationShap {
    fn explain_rows(
        &self,
        rows: &Table,
        options: &ExplainOptions,
    ) -> Result<Vec<Vec<Explanation>>> {
        let (wanted, resources) =
            (Wanted::new(options, self.target), self.settings.resources.under(options));
        self.explain_wanted(rows, wanted, &resources).map(as_explanations)
    }
}

fn by_column(cells: ArrayView2<'_, f64>) -> Array2<f64> {
    cells.t().as_standard_layout().into_owned()
}
