//! The explainer of tree ensembles.

use std::{ops::Range, sync::Arc};

use rayon::prelude::*;
use xai_core::{
    AsRow, Attribution, Error, ExplainOptions, Explainer, Explanation, Model, Monitor, Node,
    Outputs, Result, Run, Schema, Stop, Table, Tree, TreeEnsemble,
    internal::{
        batch::{ScoredRows, Wanted, as_explanations, explain_one},
        construct,
        evaluator::Evaluator,
        settings::{describe_run, require},
        weights::counted,
    },
};

use super::{TreeShapBuilder, engine::Engine, plan::Plan, sums::Sums};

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
/// | sets of reference rows, as bits | other interventional values of up to 128 rows, from 1,024 reference rows on, in trees of up to 128 levels and 64 features on a path | the leaves, and the reference rows that can reach each |
/// | pairing classes of rows that answer alike | other interventional values in such trees, from 16 rows and 16 reference rows on | leaves × features on a path, and the distinct answers among the reference rows |
/// | a walk with the reference rows | the remaining interventional values | the reference rows |
///
/// Interactions come from the quadrature or the walk, or in [`TreeShap::interactions_dense`] from
/// each leaf's patterns. Tables are built when they are first needed and then kept, within
/// [`TreeShapBuilder::table_memory`]. A batch that uses sets goes without them if most paths are too
/// long for one. The sets are kept too, and take up to about 20 bytes for each reference cell. While
/// it pairs classes, a thread holds up to 8 bytes for each reference row and level of the tree.
///
/// Where deep trees and much reference data make exact values slow, [`TreeShap::sampled`] estimates
/// them.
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
    pub(super) engine: Arc<Engine>,
    pub(super) sums: Sums,
    pub(super) target: Option<usize>,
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
        let background = background.map(counted).transpose()?;
        let background = background.as_ref();
        match background {
            Some(data) => {
                let fits = u32::try_from(data.len()).is_ok();
                require(fits, "the number of reference rows", data.len(), "below 2³²")?;
            }
            None => require_covers(ensemble)?,
        }
        let margins = ensemble.margins();
        margins.check_schema(schema)?;
        let target = settings.target_index(ensemble.outputs(), margins.outputs())?;
        let engine = Engine::new(ensemble, schema, background, &settings);
        let (total, mean) = (engine.constant_total(), |sum| Plan::mean(&engine, sum));
        let means = match total {
            Some(total) => mean(1).map(|second| vec![total - second, second])?,
            None => (0..ensemble.base().len()).map(mean).collect::<Result<_>>()?,
        };
        let bases = ensemble.base().iter().zip(means).map(|(base, mean)| base + mean).collect();
        let sums = Sums::new(bases, margins.outputs().names().len())?.mirrored(total.is_some());
        let method = if background.is_some() { "tree-shap" } else { "tree-path" };
        let mut run =
            construct::stamp(describe_run(method, 0, &settings), parameters(ensemble), background);
        (run.model_rows, run.stop) = (1, Stop::Exact);
        Ok(Self {
            ensemble: ensemble.clone(),
            schema: schema.clone(),
            background: background.cloned(),
            settings,
            margins,
            engine: Arc::new(engine),
            sums,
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

    /// The model that is explained, which is all that a loaded explainer's caller may have of it.
    pub fn ensemble(&self) -> &TreeEnsemble {
        &self.ensemble
    }

    /// What every result says of how it was made.
    #[doc(hidden)]
    pub fn run(&self) -> &Run {
        &self.run
    }

    /// Explains one row of any table, or bare cells in the model's order and coding.
    ///
    /// # Errors
    /// As [`TreeShap::explain_batch`], and if the row does not fit the columns.
    pub fn explain(&self, row: impl AsRow) -> Result<Attribution> {
        explain_one(&self.schema, row, |rows| self.explain_batch(rows))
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
        let outputs = self.sums.output_count();
        Ok((0..rows.len()).map(|_| all.by_ref().take(outputs).collect()).collect())
    }

    /// Each row's wanted outputs, one after another.
    fn explain_wanted(&self, rows: &Table, wanted: Wanted) -> Result<Vec<Attribution>> {
        let rows = self.score(rows)?;
        let count = rows.table().len();
        let mut rows_by_sum = vec![0; self.sums.count()];
        for row in 0..count {
            self.sums.behind_all(&wanted.of(&rows, row)).for_each(|sum| rows_by_sum[sum] += 1);
        }
        let plans = rows_by_sum.into_iter().enumerate();
        let plans = plans.map(|(sum, rows)| Plan::for_rows(&self.engine, sum, rows));
        let plans = plans.collect::<Result<Vec<_>>>()?;
        let block_rows = Plan::shared_block_rows(&plans, count);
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
        let mut cells = vec![Vec::new(); self.sums.count()];
        for (row, outputs) in block.clone().zip(&outputs) {
            for sum in self.sums.behind_all(outputs) {
                cells[sum].extend_from_slice(rows.cells(row));
            }
        }
        let values = plans.iter().zip(&cells).map(|(plan, cells)| plan.values(cells));
        let values = values.collect::<Result<Vec<_>>>()?;
        let features = self.schema.features().len();
        let mut done = vec![0; values.len()];
        let mut attributions = Vec::with_capacity(block.len());
        for (row, outputs) in block.clone().zip(&outputs) {
            for &output in outputs {
                let sum = self.sums.behind(output);
                let values = &values[sum][done[sum] * features..][..features];
                attributions.push(self.attribution(rows, row, output, values)?);
            }
            self.sums.behind_all(outputs).for_each(|sum| done[sum] += 1);
        }
        resources.count_explained(block.len());
        Ok(attributions)
    }

    pub(super) fn score(&self, rows: &Table) -> Result<ScoredRows> {
        let evaluator = Evaluator::new(&self.margins, &self.schema, &self.settings.resources)?;
        ScoredRows::new(&evaluator, &self.schema, rows)
    }

    /// `values` are those of the raw sum behind `output`.
    pub(super) fn attribution(
        &self,
        rows: &ScoredRows,
        row: usize,
        output: usize,
        values: &[f64],
    ) -> Result<Attribution> {
        let (outputs, cells) = (self.margins.outputs(), rows.cells(row));
        let name = outputs.names()[output].clone();
        let mut attribution =
            construct::attribution(&self.schema, cells, name, outputs.scale(), self.run.clone());
        attribution.prediction = rows.scores(row)[output];
        attribution.base = self.sums.base(output);
        for (feature, &value) in attribution.features.iter_mut().zip(values) {
            feature.attribution = self.sums.signed(output, value);
            (feature.std_error, feature.margin_of_error) = (Some(0.0), Some(0.0));
        }
        construct::finite(attribution)
    }

    pub(super) fn margin_outputs(&self) -> &Outputs {
        self.margins.outputs()
    }
}

impl Explainer for TreeShap {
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

/// The numbers that tell one ensemble from another: its base, and each leaf's values.
pub(crate) fn parameters(ensemble: &TreeEnsemble) -> impl Iterator<Item = f64> {
    let nodes = ensemble.trees().iter().flat_map(Tree::nodes);
    let leaves =
        nodes.flat_map(|node| if let Node::Leaf { values, .. } = node { &values[..] } else { &[] });
    ensemble.base().iter().chain(leaves).copied()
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
