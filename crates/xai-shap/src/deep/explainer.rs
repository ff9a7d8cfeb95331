//! The explainer of dense networks.

use std::{
    io::{Read, Write},
    sync::Arc,
};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xai_core::{
    AsRow, Attribution, Error, ExplainOptions, Explainer, Explanation, Link, Model, Monitor,
    Network, Result, Run, Scale, Table, Warning, WarningKind,
    internal::{
        batch::{ScoredRows, Wanted, as_explanations, explain_one},
        construct,
        evaluator::{Evaluator, Resources},
        forward::require_present,
        saved,
        settings::describe_run,
        shapley::{Background, clipped_logit},
        weights::{counted, renumbered},
    },
};

use super::{DeepShapBuilder, backward::Backward, head::Head};
use crate::explainer::clipped_warning;

const METHOD: &str = "deep-shap";

/// How many explained rows share one forward pass of the reference rows.
const TILE_ROWS: usize = 32;

const APPROXIMATE: &str = "Deep SHAP approximates Shapley values, and its error is not known; \
                           measure it with Faithfulness.audit or `xai evaluate`";

/// Approximate Shapley values of a [`Network`], from its weights.
///
/// From Lundberg and Lee, *A Unified Approach to Interpreting Model Predictions* (2017), with the
/// *rescale rule* of DeepLIFT. The row is compared with one reference row at a time. Between the
/// two, each activation is replaced with the straight line through its two values. That makes the
/// network linear, and a column's share is its weight in that linear model times its change. The
/// shares are averaged over all of the reference data, and a
/// [group](xai_core::Schema::with_group)'s share is the sum over its columns.
///
/// The values add up to the prediction minus the base. They are the Shapley values if no activation
/// bends, or if each unit that bends depends on one feature. Otherwise they differ from them, and
/// more reference rows do not close the gap. So a result has no standard error, and always has an
/// [`Approximate`](WarningKind::Approximate) warning. `xai_eval::Faithfulness::audit` measures the
/// error, and [`Shap`](crate::Shap) gives values with error bars for the same network.
///
/// # Scale
/// The network's own outputs are explained; give it [`Network::margins`] for the raw sums. A link
/// is rescaled as an activation is. For a softmax, let Lₖ be the change in class k's probability
/// over the change in its logarithm. The probability of class c then changes by
/// L꜀ (Δz꜀ − Σ Lₖ Δzₖ / Σ Lₖ), where Δz are the changes in the raw sums. This rule adds up, gives each
/// feature shares that cancel over the classes, and is the sigmoid's rule for two classes.
///
/// ```
/// use xai_shap::{Activation, DeepShap, Layer, Network, Outputs, Table, TreeLink, ndarray::array};
///
/// let data = Table::builder().continuous("a", [0.0]).continuous("b", [0.0]).build()?;
/// // max(0, a + b − 2)
/// let layer = Layer::new(array![[1.0], [1.0]], vec![-2.0], Activation::Relu)?;
/// let outputs = Outputs::regression("y");
/// let model = Network::new(data.schema().clone(), outputs, TreeLink::Identity, vec![layer])?;
///
/// // The sum rises by 4 and the output by 2, so each input gets half of its own change.
/// let explanation = DeepShap::new(&model, &data)?.explain([4.0, 0.0])?;
/// assert_eq!(explanation.values(), [2.0, 0.0]);
/// # Ok::<(), xai_shap::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct DeepShap {
    settings: DeepShapBuilder,
    data: Table,
    backward: Arc<Backward>,
    target: Option<usize>,
    run: Run,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    settings: DeepShapBuilder,
    model: Network,
    data: Table,
}

impl DeepShap {
    /// The default settings, to be changed and then built.
    pub fn builder() -> DeepShapBuilder {
        DeepShapBuilder::default()
    }

    /// An explainer of `model` against the reference `data`, with the default settings.
    ///
    /// # Errors
    /// As [`DeepShapBuilder::build`].
    pub fn new(model: impl AsRef<Network>, data: &Table) -> Result<Self> {
        Self::builder().build(model, data)
    }

    pub(super) fn fit(settings: DeepShapBuilder, network: &Network, given: &Table) -> Result<Self> {
        let data = &counted(given)?;
        let evaluator = Evaluator::new(network, data.schema(), &settings.resources)?;
        require_present(network, data).map_err(|error| renumbered(error, given))?;
        let target = construct::target_index(&settings.target, network.outputs())?;
        let background = Background::new(&evaluator, data, settings.link == Link::Logit)?;
        let backward = Backward::new(network, background, Head::new(network, settings.link)?);
        let layers = network.layers().iter();
        let parameters = layers.flat_map(|layer| layer.weights().into_iter().chain(layer.biases()));
        let run = describe_run(METHOD, 0, &settings);
        let mut run = construct::stamp(run, parameters.copied(), Some(data));
        run.model_rows = 1;
        run.warnings.push(Warning::new(WarningKind::Approximate, APPROXIMATE));
        Ok(Self { settings, data: data.clone(), backward: backward.into(), target, run })
    }

    /// The model that is explained, which is all that a loaded explainer's caller may have of it.
    pub fn network(&self) -> &Network {
        &self.backward.network
    }

    /// Explains one row of any table, or bare cells in the reference data's order and coding.
    ///
    /// # Errors
    /// As [`DeepShap::explain_batch`], and if the row does not fit the reference data's columns.
    pub fn explain(&self, row: impl AsRow) -> Result<Attribution> {
        explain_one(self.data.schema(), row, |rows| self.explain_batch(rows))
    }

    /// Explains each row, on every core. Columns and levels are matched by name. A row's result has
    /// the same bits in any batch and on any number of threads.
    ///
    /// # Errors
    /// If there are no rows, they do not match the reference data, a cell that the network reads is
    /// missing, the sums overflow, or the run is cancelled.
    pub fn explain_batch(&self, rows: &Table) -> Result<Vec<Attribution>> {
        let all = self.explain_wanted(rows, Wanted::One(self.target), &self.settings.resources)?;
        Ok(all.into_iter().flatten().collect())
    }

    /// Explains every output of each row: rows × outputs.
    ///
    /// # Errors
    /// As [`DeepShap::explain_batch`].
    pub fn explain_all_outputs(&self, rows: &Table) -> Result<Vec<Vec<Attribution>>> {
        self.explain_wanted(rows, Wanted::All, &self.settings.resources)
    }

    /// Writes the model, the settings and the reference data as versioned JSON.
    ///
    /// # Errors
    /// If writing fails.
    pub fn save(&self, writer: impl Write) -> Result<()> {
        let (settings, data) = (self.settings.clone(), self.data.clone());
        saved::save(
            writer,
            METHOD,
            &Contents { settings, model: self.network().clone(), data },
            Some(&self.data),
        )
    }

    /// Rebuilds a saved explainer.
    ///
    /// # Errors
    /// If this is not a saved `DeepShap`.
    pub fn load(reader: impl Read) -> Result<Self> {
        let Contents { settings, model, data } = saved::load(reader, METHOD)?;
        settings.build(model, &data)
    }

    /// The same explainer, reporting to another monitor.
    #[must_use]
    pub fn with_monitor(mut self, monitor: Monitor) -> Self {
        self.settings.resources.monitor = monitor;
        self
    }

    fn explain_wanted(
        &self,
        rows: &Table,
        wanted: Wanted,
        resources: &Resources,
    ) -> Result<Vec<Vec<Attribution>>> {
        if rows.is_empty() {
            return Err(Error::NoRows { what: "the table to explain" });
        }
        let (network, schema) = (self.network(), self.data.schema());
        let rows = rows.aligned_to(schema)?;
        require_present(network, &rows)?;
        let rows = ScoredRows::new(&Evaluator::new(network, schema, resources)?, schema, &rows)?;
        let indices = Vec::from_iter(0..rows.table().len());
        let tiles = indices.par_chunks(TILE_ROWS).with_max_len(1);
        let tiles = tiles.map(|tile| self.explain_tile(&rows, tile, wanted, resources));
        Ok(tiles.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn explain_tile(
        &self,
        rows: &ScoredRows,
        tile: &[usize],
        wanted: Wanted,
        resources: &Resources,
    ) -> Result<Vec<Vec<Attribution>>> {
        let paths = tile.iter().map(|&row| {
            let outputs = wanted.of(rows, row).into_iter();
            let mut sums = Vec::from_iter(outputs.map(|output| self.sum_behind(output).0));
            sums.dedup();
            self.backward.path(rows.cells(row), sums)
        });
        let paths = paths.collect::<Result<Vec<_>>>()?;
        let shares = self.backward.shares(&paths, resources)?;
        let width = self.data.schema().columns().len();
        let explained = tile.iter().zip(paths.iter().zip(shares)).map(|(&row, (path, shares))| {
            let of_output = |output| {
                let place = path.wanted.partition_point(|&sum| sum < self.sum_behind(output).0);
                self.attribution(rows, row, output, &shares[place * width..][..width])
            };
            wanted.of(rows, row).into_iter().map(of_output).collect()
        });
        explained.collect::<Result<_>>().inspect(|_| resources.count_explained(tile.len()))
    }

    /// The raw sum behind an output, and the sign of the output's shares. Where two classes have
    /// one sum, the first class loses what the second gains.
    fn sum_behind(&self, output: usize) -> (usize, f64) {
        if self.backward.head.sums() == self.network().outputs().names().len() {
            return (output, 1.0);
        }
        (0, if output == 0 { -1.0 } else { 1.0 })
    }

    /// `shares` are the columns' shares for the raw sum behind `output`.
    fn attribution(
        &self,
        rows: &ScoredRows,
        row: usize,
        output: usize,
        shares: &[f64],
    ) -> Result<Attribution> {
        let (schema, outputs) = (self.data.schema(), self.network().outputs());
        let (name, background) = (outputs.names()[output].clone(), &self.backward.background);
        let mut attribution = construct::attribution(
            schema,
            rows.cells(row),
            name,
            outputs.scale(),
            self.run.clone(),
        );
        attribution.prediction = rows.scores(row)[output];
        attribution.base = background.base()[output];
        if self.settings.link == Link::Logit {
            let mut is_clipped = background.is_clipped();
            attribution.scale = Scale::LogOdds;
            attribution.prediction = clipped_logit(attribution.prediction, &mut is_clipped);
            attribution.run.warnings.extend(is_clipped.then(clipped_warning));
        }
        let sign = self.sum_behind(output).1;
        for (result, feature) in attribution.features.iter_mut().zip(schema.features()) {
            let share: f64 = feature.columns().iter().map(|&column| shares[column]).sum();
            // Adding 0 turns −0 into 0.
            result.attribution = sign * share + 0.0;
        }
        construct::finite(attribution)
    }
}

impl Explainer for DeepShap {
    fn explain_rows(
        &self,
        rows: &Table,
        options: &ExplainOptions,
    ) -> Result<Vec<Vec<Explanation>>> {
        let resources = self.settings.resources.under(options);
        self.explain_wanted(rows, Wanted::new(options, self.target), &resources)
            .map(as_explanations)
    }
}
