//! The explainer of tree ensembles.

use std::{ops::Range, sync::Arc};

use ndarray::{Array1, Array2, Array3, Axis};
use rayon::prelude::*;
use xai_core::{
    Attribution, Error, Model, Monitor, Node, Result, Run, Schema, Stop, Table, Tree, TreeEnsemble,
    internal::{
        batch::{ScoredRows, Wanted, explain_one, require_reference},
        construct,
        evaluator::Evaluator,
        settings::{describe_run, require},
    },
};

use super::{
    DenseValues, Interactions, TreeShapBuilder,
    engine::{Engine, Method},
    plan::Plan,
    reference::cells,
};

/// One row's matrix of interactions takes 128 MiB at this many features.
const MOST_INTERACTING: usize = 4096;

/// Exact Shapley values of a [`TreeEnsemble`], read from its trees.
///
/// From Lundberg et al., *From Local Explanations to Global Understanding with Explainable AI for
/// Trees* (2020). There are two kinds, which answer different questions:
///
/// - *Interventional* ([`TreeShap::new`]): an absent feature takes its value from a reference row,
///   whatever the other features hold. These are the values that [`Shap`](crate::Shap) estimates.
///   The reference data is never cut: the base is the model's mean over all of it.
/// - *Path-dependent* ([`TreeShap::path_dependent`]): at a split on an absent feature, both children
///   count, in proportion to their covers, or equally if neither has any. It needs no data, and is
///   what XGBoost and LightGBM report. The values depend on how the trees are laid out, so two
///   ensembles that always predict alike may get different ones.
///
/// A [group](xai_core::Schema::with_group) of columns is one player. [`TreeShapBuilder`] lists the
/// settings.
///
/// # Scale
/// What is explained is the sum of the trees, [`TreeEnsemble::margins`], and each result states its
/// scale. For a boosted classifier that is the margin; under the identity link, as in a forest of
/// probabilities or a plain regression, it is the model's own output. A regression with another
/// link has outputs named `"<output> (margin)"`. Values are never rescaled to probabilities, as
/// that would not give Shapley values: [`Shap`](crate::Shap) samples those, with error bars.
///
/// # Methods
/// The size of a batch chooses among methods that agree to rounding, about 1e-12 of the largest
/// value. The number of threads, the processor's vector instructions and earlier calls change no
/// bit.
///
/// | method | used for | a row's cost grows with |
/// |---|---|---|
/// | pattern tables, after Woodelf (arXiv 2511.09376) | paths of up to 8 distinct features, from 512 rows on, or from 1,024 pairs of a row and a reference row, or [always](TreeShapBuilder::always_tables) | the leaves |
/// | Gauss-Legendre quadrature (arXiv 2605.04497) | other path-dependent values | leaves × features on a path |
/// | pairing classes of rows that answer alike | other interventional values, from 16 rows and 16 reference rows on, in trees of up to 128 levels and 64 features on a path | the same, and the distinct answers among the reference rows |
/// | a walk with the reference rows | the remaining interventional values | the reference rows |
///
/// Interactions always come from the quadrature or the walk. Tables are built when they are first
/// needed and then kept, within [`TreeShapBuilder::table_memory`]. Deep trees against much
/// reference data are far quicker in one large batch than in many small ones. While it pairs
/// classes, a thread holds up to 8 bytes for each reference row and level of the tree.
///
/// ```
/// use xai_shap::{Node, Outputs, Scale, Split, Table, Tree, TreeEnsemble, TreeLink, TreeShap};
///
/// let data = Table::builder().continuous("income", [20.0, 40.0]).build()?;
/// let stump = Tree::new(0, vec![
///     Node::Branch { split: Split::at_most(0, 30.0), left: 1, right: 2, cover: 4.0 },
///     Node::Leaf { values: vec![-1.0], cover: 1.0 },
///     Node::Leaf { values: vec![3.0], cover: 3.0 },
/// ])?;
/// let outputs = Outputs::probabilities(["declined", "approved"]);
/// let link = TreeLink::Sigmoid { scale: 1.0 };
/// let model = TreeEnsemble::new(data.schema().clone(), outputs, link, vec![0.0], vec![stump])?;
///
/// let explanation = TreeShap::new(&model, &data)?.explain([50.0])?;
/// assert_eq!((explanation.scale, explanation.base), (Scale::Margin, 1.0));
/// assert_eq!(explanation.values(), [2.0]);
/// assert_eq!(TreeShap::path_dependent(&model)?.explain([50.0])?.base, 2.0);
/// # Ok::<(), xai_shap::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct TreeShap {
    pub(crate) ensemble: TreeEnsemble,
    pub(crate) schema: Schema,
    /// `None` for the path-dependent kind.
    pub(crate) background: Option<Table>,
    pub(crate) settings: TreeShapBuilder,
    margins: TreeEnsemble,
    engine: Arc<Engine>,
    /// By raw sum.
    base: Vec<f64>,
    target: Option<usize>,
    run: Run,
}

impl TreeShap {
    /// The default settings, to be changed and then built.
    pub fn builder() -> TreeShapBuilder {
        TreeShapBuilder::default()
    }

    /// An interventional explainer of `model` against the reference `data`, with the default
    /// settings.
    ///
    /// # Errors
    /// As [`TreeShapBuilder::build`].
    pub fn new(model: impl AsRef<TreeEnsemble>, data: &Table) -> Result<Self> {
        Self::builder().build(model, data)
    }

    /// A path-dependent explainer of `model`, with the default settings.
    ///
    /// # Errors
    /// As [`TreeShapBuilder::build_path_dependent`].
    pub fn path_dependent(model: impl AsRef<TreeEnsemble>) -> Result<Self> {
        Self::builder().build_path_dependent(model.as_ref(), model.as_ref().schema())
    }

    pub(crate) fn fit(
        settings: TreeShapBuilder,
        ensemble: &TreeEnsemble,
        schema: &Schema,
        background: Option<&Table>,
    ) -> Result<Self> {
        match background {
            Some(data) => {
                require_reference(data)?;
                let fits = u32::try_from(data.len()).is_ok();
                require(fits, "the number of reference rows", data.len(), "below 2³²")?;
            }
            None => require_covers(ensemble)?,
        }
        let margins = ensemble.margins();
        margins.check_schema(schema)?;
        // A link may rename the outputs, and a target may use either name.
        let target =
            construct::target_index(&settings.target, ensemble.outputs()).or_else(|error| {
                construct::target_index(&settings.target, margins.outputs()).map_err(|_| error)
            })?;
        let engine = Engine::new(ensemble, schema, background, &settings);
        let base =
            ensemble.base().iter().enumerate().map(|(sum, base)| Ok(base + engine.mean(sum)?));
        let base = base.collect::<Result<Vec<_>>>()?;
        require_finite(&base)?;
        let method = if background.is_some() { "tree-shap" } else { "tree-path" };
        let mut run = describe_run(method, 0, &settings);
        (run.model_rows, run.stop) = (1, Stop::Exact);
        Ok(Self {
            ensemble: ensemble.clone(),
            schema: schema.clone(),
            background: background.cloned(),
            settings,
            margins,
            engine: Arc::new(engine),
            base,
            target,
            run,
        })
    }

    /// The same explainer, reporting to another monitor.
    #[must_use]
    pub fn with_monitor(mut self, monitor: Monitor) -> Self {
        Arc::make_mut(&mut self.engine).resources.monitor = monitor.clone();
        self.settings.resources.monitor = monitor;
        self
    }

    /// The model that is explained.
    pub fn ensemble(&self) -> &TreeEnsemble {
        &self.ensemble
    }

    /// The columns that a row has, and the features that they form.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The reference data, or `None` for the path-dependent kind.
    pub fn background(&self) -> Option<&Table> {
        self.background.as_ref()
    }

    /// Explains one row, whose cells are in the order and coding of the model.
    ///
    /// # Errors
    /// As [`TreeShap::explain_batch`], and if the row does not fit the columns.
    pub fn explain(&self, row: impl AsRef<[f64]>) -> Result<Attribution> {
        explain_one(&self.schema, row.as_ref(), |rows| self.explain_batch(rows))
    }

    /// Explains each row, on every core. Columns and levels are matched by name. A row's result has
    /// the same bits on any number of threads, and is within rounding of its result alone.
    ///
    /// # Errors
    /// If there are no rows, they do not match the columns, the sums overflow, or the run is
    /// cancelled.
    pub fn explain_batch(&self, rows: &Table) -> Result<Vec<Attribution>> {
        self.explain_wanted(rows, Wanted::One(self.target))
    }

    /// Explains every output of each row: rows × outputs.
    ///
    /// # Errors
    /// As [`TreeShap::explain_batch`].
    pub fn explain_all_outputs(&self, rows: &Table) -> Result<Vec<Vec<Attribution>>> {
        let mut all = self.explain_wanted(rows, Wanted::All)?.into_iter();
        Ok((0..rows.len()).map(|_| all.by_ref().take(self.output_count()).collect()).collect())
    }

    /// The numbers of [`TreeShap::explain_all_outputs`] as one array, for more rows than are worth
    /// an [`Attribution`] each.
    ///
    /// # Errors
    /// As [`TreeShap::explain_batch`].
    pub fn explain_dense(&self, rows: &Table) -> Result<DenseValues> {
        let (values, base_values) = self.dense(rows, 0..self.output_count())?;
        let (schema, outputs) = (self.schema.clone(), self.margins.outputs().clone());
        Ok(DenseValues { values, base_values, schema, outputs })
    }

    /// One output's part of [`TreeShap::explain_dense`], at the cost of that part alone: rows ×
    /// features, and the base.
    ///
    /// # Errors
    /// As [`TreeShap::explain_batch`], and if there is no output with this index.
    pub fn explain_dense_output(&self, rows: &Table, output: usize) -> Result<(Array2<f64>, f64)> {
        let count = self.output_count();
        require(output < count, "output", output, format_args!("below {count}"))?;
        let (values, base) = self.dense(rows, output..output + 1)?;
        Ok((values.remove_axis(Axis(2)), base[0]))
    }

    /// Splits one row's values into main effects and pairwise interactions.
    ///
    /// # Errors
    /// As [`TreeShap::interactions_batch`], and if the row does not fit the columns.
    pub fn interactions(&self, row: impl AsRef<[f64]>) -> Result<Interactions> {
        explain_one(&self.schema, row.as_ref(), |rows| self.interactions_batch(rows))
    }

    /// The interactions of each row, on every core. For the interventional kind, each row takes
    /// time in proportion to the reference rows.
    ///
    /// # Errors
    /// As [`TreeShap::explain_batch`], and if there are more than 4,096 features.
    pub fn interactions_batch(&self, rows: &Table) -> Result<Vec<Interactions>> {
        let (features, resources) = (self.schema.features().len(), &self.settings.resources);
        let allowed = format_args!("at most {MOST_INTERACTING} for interactions");
        require(features <= MOST_INTERACTING, "the number of features", features, allowed)?;
        let rows = self.score(rows)?;
        let walk = |sum| self.engine.plan_by(sum, Method { tables: false, classes: false });
        let plans = (0..self.base.len()).map(walk).collect::<Result<Vec<_>>>()?;
        let explain = |row| {
            resources.check_cancelled()?;
            let output = self.target.unwrap_or_else(|| rows.label(row));
            let (sum, sign) = self.sum_of(output);
            let (values, mut pairs) = plans[sum].interactions(rows.table().row(row))?;
            pairs.iter_mut().for_each(|pair| *pair = signed(sign, *pair));
            let result = Interactions::new(self.attribution(&rows, row, output, &values)?, &pairs);
            result.values.iter().try_for_each(|row| require_finite(row))?;
            resources.count_explained(1);
            Ok(result)
        };
        (0..rows.table().len()).into_par_iter().map(explain).collect()
    }

    /// Rows × features × these outputs, and their bases.
    fn dense(&self, rows: &Table, outputs: Range<usize>) -> Result<(Array3<f64>, Array1<f64>)> {
        if rows.is_empty() {
            return Err(Error::NoRows { what: "the table to explain" });
        }
        let rows = rows.aligned_to(&self.schema)?;
        let sums: Vec<usize> = self.sums_of(&Vec::from_iter(outputs.clone())).collect();
        let plans = sums.iter().map(|&sum| self.engine.plan(sum, rows.len()));
        let plans = plans.collect::<Result<Vec<_>>>()?;
        let (features, width) = (self.schema.features().len(), self.schema.columns().len());
        let row_numbers = features * outputs.len();
        let explain = |(block, cells): (&mut [f64], &[f64])| {
            for (&sum, plan) in sums.iter().zip(&plans) {
                let values = plan.values(cells)?;
                require_finite(&values)?;
                for (output, sign) in self.outputs_of(sum).filter(|(o, _)| outputs.contains(o)) {
                    let places = block[output - outputs.start..].iter_mut().step_by(outputs.len());
                    places.zip(&values).for_each(|(place, &value)| *place = signed(sign, value));
                }
            }
            self.settings.resources.count_explained(block.len() / row_numbers);
            Ok::<_, Error>(())
        };
        let mut values = Array3::zeros((rows.len(), features, outputs.len()));
        let numbers = values.as_slice_mut().expect("a new array is contiguous");
        if rows.len() == 1 {
            // Waking another thread would take longer. The Python package counts on none being used.
            explain((numbers, cells(&rows)))?;
        } else {
            let block_rows = block_rows(&plans, rows.len());
            let blocks = numbers.par_chunks_mut(block_rows * row_numbers);
            blocks.zip(cells(&rows).par_chunks(block_rows * width)).try_for_each(explain)?;
        }
        Ok((values, outputs.map(|output| self.base_of(output)).collect()))
    }

    /// Each row's wanted outputs, one after another.
    fn explain_wanted(&self, rows: &Table, wanted: Wanted) -> Result<Vec<Attribution>> {
        let rows = self.score(rows)?;
        let count = rows.table().len();
        let mut rows_by_sum = vec![0; self.base.len()];
        for row in 0..count {
            self.sums_of(&wanted.of(&rows, row)).for_each(|sum| rows_by_sum[sum] += 1);
        }
        let plans = self.plans(rows_by_sum)?;
        let block_rows = block_rows(&plans, count);
        let explain = |block: usize| {
            let start = block * block_rows;
            self.explain_block(&plans, &rows, start..count.min(start + block_rows), wanted)
        };
        let blocks: Result<Vec<_>> =
            (0..count.div_ceil(block_rows)).into_par_iter().map(explain).collect();
        Ok(blocks?.into_iter().flatten().collect())
    }

    fn explain_block(
        &self,
        plans: &[Plan<'_>],
        rows: &ScoredRows,
        block: Range<usize>,
        wanted: Wanted,
    ) -> Result<Vec<Attribution>> {
        let resources = &self.settings.resources;
        let outputs: Vec<_> = block.clone().map(|row| wanted.of(rows, row)).collect();
        // A raw sum is worked out only for the rows that want it.
        let mut cells = vec![Vec::new(); self.base.len()];
        for (row, outputs) in block.clone().zip(&outputs) {
            for sum in self.sums_of(outputs) {
                cells[sum].extend_from_slice(rows.table().row(row));
            }
        }
        let values = plans.iter().zip(&cells).map(|(plan, cells)| plan.values(cells));
        let values = values.collect::<Result<Vec<_>>>()?;
        let features = self.schema.features().len();
        let mut done = vec![0; values.len()];
        let mut attributions = Vec::with_capacity(block.len());
        for (row, outputs) in block.clone().zip(&outputs) {
            for &output in outputs {
                let sum = self.sum_of(output).0;
                let values = &values[sum][done[sum] * features..][..features];
                attributions.push(self.attribution(rows, row, output, values)?);
            }
            self.sums_of(outputs).for_each(|sum| done[sum] += 1);
        }
        resources.count_explained(block.len());
        Ok(attributions)
    }

    fn plans(&self, rows_by_sum: Vec<usize>) -> Result<Vec<Plan<'_>>> {
        rows_by_sum.into_iter().enumerate().map(|(sum, rows)| self.engine.plan(sum, rows)).collect()
    }

    fn score(&self, rows: &Table) -> Result<ScoredRows> {
        let evaluator = Evaluator::new(&self.margins, &self.schema, &self.settings.resources)?;
        ScoredRows::new(&evaluator, &self.schema, rows)
    }

    /// `values` are those of the raw sum behind `output`.
    fn attribution(
        &self,
        rows: &ScoredRows,
        row: usize,
        output: usize,
        values: &[f64],
    ) -> Result<Attribution> {
        let (outputs, cells) = (self.margins.outputs(), rows.table().row(row));
        let name = outputs.names()[output].clone();
        let mut attribution =
            construct::attribution(&self.schema, cells, name, outputs.scale(), self.run.clone());
        attribution.prediction = rows.scores(row)[output];
        attribution.base = self.base_of(output);
        let sign = self.sum_of(output).1;
        for (feature, &value) in attribution.features.iter_mut().zip(values) {
            feature.attribution = signed(sign, value);
            (feature.std_error, feature.margin_of_error) = (Some(0.0), Some(0.0));
        }
        construct::finite(attribution)
    }

    fn output_count(&self) -> usize {
        self.margins.outputs().names().len()
    }

    /// The raw sum behind an output, and its sign: two classes may share one sum.
    fn sum_of(&self, output: usize) -> (usize, f64) {
        let shared = self.base.len() < self.output_count();
        if shared { (0, [-1.0, 1.0][output]) } else { (output, 1.0) }
    }

    /// The raw sums behind distinct outputs, each once.
    fn sums_of(&self, outputs: &[usize]) -> impl Iterator<Item = usize> {
        outputs.iter().take(self.base.len()).map(|&output| self.sum_of(output).0)
    }

    fn outputs_of(&self, sum: usize) -> impl Iterator<Item = (usize, f64)> {
        let all = (0..self.output_count()).map(|output| (output, self.sum_of(output)));
        all.filter(move |(_, (own, _))| *own == sum).map(|(output, (_, sign))| (output, sign))
    }

    fn base_of(&self, output: usize) -> f64 {
        let (sum, sign) = self.sum_of(output);
        signed(sign, self.base[sum])
    }
}

/// A size of block that suits the plans, and gives each thread equally many.
fn block_rows(plans: &[Plan<'_>], rows: usize) -> usize {
    let most = plans.iter().map(Plan::block_rows).max().unwrap_or(1);
    rows.div_ceil(rows.div_ceil(most).next_multiple_of(rayon::current_num_threads()))
}

/// Adding 0 keeps −0 out of results.
fn signed(sign: f64, value: f64) -> f64 {
    sign * value + 0.0
}

fn require_finite(numbers: &[f64]) -> Result<()> {
    if numbers.iter().all(|number| number.is_finite()) {
        return Ok(());
    }
    Err(Error::Numeric("the values are not finite; are the leaves too large?".into()))
}

/// Without this, a model whose covers were never recorded would be explained as if every split
/// halved the data.
fn require_covers(ensemble: &TreeEnsemble) -> Result<()> {
    let lacks_covers = |tree: &Tree| match tree.nodes() {
        nodes @ &[Node::Branch { left, right, .. }, ..] => {
            nodes[left].cover() == 0.0 && nodes[right].cover() == 0.0
        }
        _ => false,
    };
    ensemble.trees().iter().position(lacks_covers).map_or(Ok(()), |index| {
        Err(Error::Unsupported(format!(
            "tree {index} has no covers, which path-dependent values need; explain it against \
             reference data"
        )))
    })
}
