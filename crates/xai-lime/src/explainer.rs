//! The explainer: gets scored samples for each row, and has them fitted.

use std::io::{Read, Write};

use xai_core::{
    AsRow, Error, ExplainOptions, Explainer, Explanation, Model, Monitor, Result, Run, Surrogate,
    Table,
    internal::{
        batch::{ScoredRows, Wanted, as_explanations, explain_one},
        construct,
        contract::Contract,
        evaluator::Evaluator,
        saved,
        settings::require,
        weights::{counted, counted_positions},
    },
};

use crate::{
    LimeBuilder, Sampling, SurrogateKind, additive::Additive, kernel::Distance, local::Locality,
    neighbourhood::Neighbourhood, sampler::Sampler,
};

/// Local surrogate models of any model.
///
/// From Ribeiro, Singh and Guestrin, *"Why Should I Trust You?"* (2016), as Algorithm 2 of
/// Skluzáček (2020) gives it: draw samples like the reference data, weight them by nearness to the
/// row, and fit a simple model to the black box's answers.
///
/// Features are drawn independently, so the model is asked about combinations that may never
/// occur; columns that must change together belong in a [group](xai_core::Schema::with_group).
/// Nothing makes a line fit: read [`Surrogate::fidelity`] and the warnings before the weights.
///
/// It departs from the `lime` package in these ways:
/// - The explained row is not among the samples, so the error there is a fair test.
/// - Values within a bin are the reference data's own, not a truncated normal's.
/// - If fewer than 10 samples share the row's bin or level, 2% of them are given its value.
/// - All rows share one set of samples, unless [`LimeBuilder::fresh_samples`] is set.
#[derive(Debug, Clone)]
pub struct Lime<M: ?Sized> {
    sampler: Sampler,
    additive: Option<Additive>,
    contract: Contract,
    target: Option<usize>,
    run: Run,
    model: M,
}

impl Lime<()> {
    /// The default settings, to be changed and then built.
    pub fn builder() -> LimeBuilder {
        LimeBuilder::default()
    }
}

impl<M: Model> Lime<M> {
    /// An explainer of `model` on data like the reference `data`, with the default settings.
    ///
    /// # Errors
    /// As [`LimeBuilder::build`].
    pub fn new(model: M, data: &Table) -> Result<Self> {
        LimeBuilder::default().build(model, data)
    }

    pub(crate) fn fit(mut settings: LimeBuilder, model: M, given: &Table) -> Result<Self> {
        let data = &counted(given)?;
        if let Some(labels) = &mut settings.training_labels {
            let (count, allowed) =
                (labels.len(), format!("{}, one per reference row", given.len()));
            require(count == given.len(), "the number of training_labels", count, allowed)?;
            *labels = counted_positions(given).map(|row| labels[row]).collect();
        }
        let evaluator = Evaluator::new(&model, data.schema(), &settings.resources)?;
        let target = construct::target_index(&settings.target, model.outputs())?;
        let labels = entropy_labels(&settings, &model, &evaluator, data)?;
        let (kind, bins) =
            (settings.surrogate, settings.usual_bins(data.schema().features().len()));
        let neighbourhood = Neighbourhood::new(data, &settings.sampling, kind, bins, &labels)?;
        let additive = (kind == SurrogateKind::Additive)
            .then(|| Additive::new(&settings, &neighbourhood))
            .transpose()?;
        let sampler = Sampler::new(settings.clone(), neighbourhood, &evaluator)?;
        let contract = Contract::new(&evaluator, data)?.sparing();
        Ok(Self {
            run: contract.stamp(settings.describe()),
            model,
            sampler,
            additive,
            contract,
            target,
        })
    }

    /// Explains one row of any table, or bare cells in the reference data's order and coding.
    ///
    /// # Errors
    /// As [`Lime::explain_batch`], and if the row does not fit the reference data's columns.
    pub fn explain(&self, row: impl AsRow) -> Result<Surrogate> {
        let schema = self.sampler.neighbourhood.data().schema();
        explain_one(schema, row, |rows| self.explain_batch(rows))
    }

    /// Explains each row, on every core. Columns and levels are matched by name, and a row's
    /// result is the same as if it were explained alone.
    ///
    /// # Errors
    /// If there are no rows, they do not match the reference data, the model fails, or the run is
    /// cancelled.
    pub fn explain_batch(&self, rows: &Table) -> Result<Vec<Surrogate>> {
        let explained = Lime::<dyn Model>::explain_each(self, rows, &ExplainOptions::default())?;
        Ok(explained.into_iter().flatten().collect())
    }

    /// Explains every output of each row, from the same model calls: rows × outputs.
    ///
    /// # Errors
    /// As [`Lime::explain_batch`].
    pub fn explain_all_outputs(&self, rows: &Table) -> Result<Vec<Vec<Surrogate>>> {
        Lime::<dyn Model>::explain_each(self, rows, &ExplainOptions::default().all_outputs(true))
    }

    /// Writes the settings and the reference data as versioned JSON. The model is not included.
    ///
    /// # Errors
    /// If writing or the model fails.
    pub fn save(&self, writer: impl Write) -> Result<()> {
        saved::save_with_model(
            writer,
            "lime",
            &self.sampler.settings,
            &self.model,
            self.sampler.neighbourhood.data(),
        )
    }

    /// Rebuilds a saved explainer around the same `model`. It gives the same results to the bit.
    ///
    /// # Errors
    /// If this is not a saved `Lime`, or `model` answers otherwise than the saved one did.
    pub fn load(reader: impl Read, model: M) -> Result<Self> {
        let (settings, data): (LimeBuilder, _) = saved::load_with_model(reader, "lime", &model)?;
        settings.build(model, &data)
    }

    /// The same explainer, reporting to another monitor.
    #[must_use]
    pub fn with_monitor(mut self, monitor: Monitor) -> Self {
        self.sampler.settings.resources.monitor = monitor;
        self
    }
}

impl<M: Model> Explainer for Lime<M> {
    fn explain_rows(
        &self,
        rows: &Table,
        options: &ExplainOptions,
    ) -> Result<Vec<Vec<Explanation>>> {
        Lime::<dyn Model>::explain_each(self, rows, options).map(as_explanations)
    }
}

// Compiled once, and not again for each type of model.
impl Lime<dyn Model + '_> {
    fn explain_each(&self, rows: &Table, options: &ExplainOptions) -> Result<Vec<Vec<Surrogate>>> {
        let Self { model, sampler, additive, run, .. } = self;
        let Sampler { settings, neighbourhood, .. } = sampler;
        let (schema, outputs) = (neighbourhood.data().schema(), model.outputs());
        let (wanted, resources) =
            (Wanted::new(options, self.target), &settings.resources.under(options));
        let evaluator = Evaluator::new(model, schema, resources)?;
        let (rows, noise) = &self.contract.score(&evaluator, rows)?;
        evaluator.run(rows.table().len(), sampler.largest_request(), |index, scorer| async move {
            let row = rows.cells(index);
            let mut run = run.clone();
            let blank = |output: usize, run: &Run| {
                let (name, scale) = (outputs.names()[output].clone(), outputs.scale());
                let mut attribution = construct::attribution(schema, row, name, scale, run.clone());
                attribution.prediction = rows.scores(index)[output];
                (output, attribution)
            };
            let wanted = wanted.of(rows, index).into_iter();
            let mut surrogates = if let Some(additive) = additive {
                let near = additive.sample(sampler, row, &scorer, &mut run.warnings).await?;
                near.explain(wanted.map(|output| blank(output, &run)), noise.is_none())?
            } else {
                let encodings = neighbourhood.encodings(row);
                let samples =
                    sampler.samples_for(row, &encodings, &scorer, &mut run.warnings).await?;
                Locality::new(schema, settings, &samples, row, &encodings, Distance::Euclidean)
                    .explain(wanted.map(|output| blank(output, &run)), resources)?
            };
            if let Some(noise) = noise {
                surrogates.iter_mut().for_each(|s| noise.withhold_errors(&mut s.attribution));
            }
            Ok(surrogates)
        })
    }
}

fn entropy_labels(
    settings: &LimeBuilder,
    model: &dyn Model,
    evaluator: &Evaluator<'_>,
    data: &Table,
) -> Result<Vec<usize>> {
    match &settings.training_labels {
        Some(labels) => Ok(labels.clone()),
        None if settings.sampling != Sampling::Entropy => Ok(Vec::new()),
        None if model.outputs().is_classifier() => {
            let scored = ScoredRows::new(evaluator, data.schema(), data)?;
            Ok((0..data.len()).map(|row| scored.label(row)).collect())
        }
        None => Err(Error::Unsupported("entropy bins need a classifier or training_labels".into())),
    }
}
