//! The model-agnostic explainer.

use std::io::{Read, Write};

use xai_core::{
    AsRow, Attribution, ExplainOptions, Explainer, Explanation, Model, Monitor, Result, Run, Scale,
    Stop, Table, TreeEnsemble, Warning, WarningKind,
    internal::{
        batch::{Wanted, as_explanations, explain_one},
        construct,
        contract::Contract,
        evaluator::Evaluator,
        random::StreamKey,
        saved,
        settings::{describe_run, require},
        shapley::{Background, Game, LOGIT_CLIP, PairTrees, WideTrees},
        weights::counted,
    },
};

use crate::{Link, ShapBuilder};

/// Shapley values of any model, by calling it.
///
/// From Lundberg and Lee, *A Unified Approach to Interpreting Model Predictions* (2017), as
/// described in section 1.7.3 of Skluzáček (2020).
///
/// The values are *interventional*: an absent feature takes its value from a reference row,
/// whatever the other features hold. They describe what the model does, not causes in the world,
/// and the model is asked about combinations that may never occur. Columns that must change
/// together belong in a [group](xai_core::Schema::with_group), which is one player.
///
/// The reference data is never cut: the base is the model's mean over all of it.
#[derive(Debug, Clone)]
pub struct Shap<M: ?Sized> {
    settings: ShapBuilder,
    data: Table,
    background: Background,
    contract: Contract,
    target: Option<usize>,
    budget: u64,
    run: Run,
    model: M,
}

impl Shap<()> {
    /// The default settings, to be changed and then built.
    pub fn builder() -> ShapBuilder {
        ShapBuilder::default()
    }
}

impl<M: Model> Shap<M> {
    /// An explainer of `model` against the reference `data`, with the default settings.
    ///
    /// # Errors
    /// As [`ShapBuilder::build`].
    pub fn new(model: M, data: &Table) -> Result<Self> {
        ShapBuilder::default().build(model, data)
    }

    pub(crate) fn fit(settings: ShapBuilder, model: M, data: &Table) -> Result<Self> {
        let data = &counted(data)?;
        let evaluator = Evaluator::new(&model, data.schema(), &settings.resources)?;
        let target = construct::target_index(&settings.target, model.outputs())?;
        let mut background = Background::new(&evaluator, data, settings.link == Link::Logit)?;
        let (outputs, rows) = (model.outputs(), background.rows().len());
        let form = model.form().filter(|_| model.as_sync().is_some());
        background.pair_trees =
            form.and_then(|form| PairTrees::new(&form, outputs, data.schema(), rows));
        let estimator = settings.estimator;
        let default = estimator.default_budget(&background, settings.target_error.is_some());
        let (budget, least) =
            (settings.budget.unwrap_or(default), estimator.least_budget(&background));
        require(budget >= least, "budget", budget, format_args!("at least {least} for this data"))?;
        let run =
            describe_run(estimator.method_name(), settings.seed, &settings.clone().budget(budget));
        let contract = Contract::new(&evaluator, data)?;
        let run = contract.stamp(run);
        Ok(Self { model, settings, data: data.clone(), background, contract, target, budget, run })
    }

    /// Explains one row of any table, or bare cells in the reference data's order and coding.
    ///
    /// # Errors
    /// As [`Shap::explain_batch`], and if the row does not fit the reference data's columns.
    pub fn explain(&self, row: impl AsRow) -> Result<Attribution> {
        explain_one(self.background.schema(), row, |rows| self.explain_batch(rows))
    }

    /// Explains each row, on every core. Columns and levels are matched by name, and a row's
    /// result is the same as if it were explained alone.
    ///
    /// # Errors
    /// If there are no rows, they do not match the reference data, the model fails, or the run is
    /// cancelled.
    pub fn explain_batch(&self, rows: &Table) -> Result<Vec<Attribution>> {
        let explained = Shap::<dyn Model>::explain_each(self, rows, &ExplainOptions::default())?;
        Ok(explained.into_iter().flatten().collect())
    }

    /// Explains every output of each row, from the same model calls: rows × outputs.
    ///
    /// # Errors
    /// As [`Shap::explain_batch`].
    pub fn explain_all_outputs(&self, rows: &Table) -> Result<Vec<Vec<Attribution>>> {
        Shap::<dyn Model>::explain_each(self, rows, &ExplainOptions::default().all_outputs(true))
    }

    /// Writes the settings and the reference data as versioned JSON. The model is not included.
    ///
    /// # Errors
    /// If writing or the model fails.
    pub fn save(&self, writer: impl Write) -> Result<()> {
        saved::save_with_model(writer, "shap", &self.settings, &self.model, &self.data)
    }

    /// Rebuilds a saved explainer around the same `model`. It gives the same results to the bit.
    ///
    /// # Errors
    /// If this is not a saved `Shap`, or `model` answers otherwise than the saved one did.
    pub fn load(reader: impl Read, model: M) -> Result<Self> {
        let (settings, data): (ShapBuilder, _) = saved::load_with_model(reader, "shap", &model)?;
        settings.build(model, &data)
    }

    /// The same explainer, knowing that the model is these `trees`. On a wide table it then spends
    /// nothing on the features that they never use, and walks only the trees that a step can change.
    #[doc(hidden)]
    #[must_use]
    pub fn with_trees(mut self, trees: Option<&TreeEnsemble>) -> Self {
        let trees = trees.filter(|trees| trees.outputs() == self.model.outputs());
        self.background.trees = trees.and_then(|trees| WideTrees::new(trees, self.data.schema()));
        self
    }

    /// The same explainer, reporting to another monitor.
    #[must_use]
    pub fn with_monitor(mut self, monitor: Monitor) -> Self {
        self.settings.resources.monitor = monitor;
        self
    }
}

impl<M: Model> Explainer for Shap<M> {
    fn explain_rows(
        &self,
        rows: &Table,
        options: &ExplainOptions,
    ) -> Result<Vec<Vec<Explanation>>> {
        Shap::<dyn Model>::explain_each(self, rows, options).map(as_explanations)
    }
}

// Compiled once, and not again for each type of model.
impl Shap<dyn Model + '_> {
    fn explain_each(
        &self,
        rows: &Table,
        options: &ExplainOptions,
    ) -> Result<Vec<Vec<Attribution>>> {
        // Tasks run on other threads, so they borrow everything but the model.
        let Self { model, settings, background, budget, run, .. } = self;
        let (schema, names) = (background.schema(), model.outputs().names());
        let scale =
            if settings.link == Link::Logit { Scale::LogOdds } else { model.outputs().scale() };
        let (wanted, resources) =
            (Wanted::new(options, self.target), settings.resources.under(options));
        let evaluator = Evaluator::new(model, schema, &resources)?;
        let (rows, noise) = &self.contract.score(&evaluator, rows)?;
        evaluator.run(
            rows.table().len(),
            background.largest_request(*budget),
            |index, scorer| async move {
                let row = rows.cells(index);
                let mut game =
                    Game::new(background, row, rows.scores(index), wanted.of(rows, index), scorer);
                let key = StreamKey::new(settings.seed, "shap").with_row(row);
                let (estimates, stop) = settings
                    .estimator
                    .solve(&mut game, *budget, settings.target_error, key)
                    .await?;

                let mut run = run.clone();
                (run.model_rows, run.stop) = (game.spent(), stop);
                run.warnings = warnings(&game, stop, settings.target_error);
                let attribute = |(slot, &output): (usize, &usize)| {
                    let name = names[output].clone();
                    let mut attribution =
                        construct::attribution(schema, row, name, scale, run.clone());
                    attribution.prediction = game.predictions()[slot];
                    attribution.base = background.base()[output];
                    estimates[slot].write_to(&mut attribution);
                    noise.inspect(|noise| noise.withhold_errors(&mut attribution));
                    construct::finite(attribution)
                };
                game.outputs().iter().enumerate().map(attribute).collect()
            },
        )
    }
}

pub(crate) fn clipped_warning() -> Warning {
    let message = format!(
        "probabilities within {LOGIT_CLIP:e} of 0 or 1 were clipped, and the log-odds depend on \
         that limit"
    );
    Warning::new(WarningKind::Clipped, message)
}

fn warnings(game: &Game<'_>, stop: Stop, target_error: Option<f64>) -> Vec<Warning> {
    let clipped = game.clipped().then(clipped_warning);
    let missed = target_error.filter(|_| stop == Stop::BudgetSpent).map(|target| {
        let message =
            format!("the budget ran out before every standard error was at most {target}");
        Warning::new(WarningKind::TargetMissed, message)
    });
    clipped.into_iter().chain(missed).collect()
}
