//! The explainer.

use std::{
    io::{Read, Write},
    sync::Arc,
};

use xai_core::{
    Anchor, AsRow, Error, ExplainOptions, Explainer, Explanation, Model, Monitor, Op, Result, Rule,
    RuleSet, Run, Schema, Status, Table, Value,
    internal::{
        batch::{ScoredRows, as_explanations, explain_one},
        contract::Contract,
        cutoff::deciding,
        evaluator::Evaluator,
        predicate::Predicate,
        saved,
        settings::{describe_run, out_of_range, require, require_between},
        weights::counted,
    },
};

use crate::{
    AnchorsBuilder, Procedure, Sampling,
    cache::Cache,
    certified,
    conjunction::Conjunction,
    realistic::{Realistic, Split},
    screening::WIDEST_UNSCREENED,
    space::{Population, Space},
    summary::summarise,
    thesis,
    trials::Trials,
    verdict::{self, BY_END_OF_TESTING, Verdict},
};

/// If-then rules under which a classifier keeps its prediction.
///
/// From Ribeiro, Singh and Guestrin, *Anchors: High-Precision Model-Agnostic Explanations* (2018),
/// as Algorithms 3 to 5 of Skluzáček (2020) give it.
///
/// A rule's *precision* is the share of its samples that get the explained row's class. A sample
/// is a reference row in which each value that violates the rule is redrawn from the reference
/// values that satisfy it. Those combinations may never occur, so the result also gives the
/// precision on the real rows that the rule covers.
///
/// By default it departs from the paper in these ways:
/// - The search can also tighten a chosen threshold, and after its first step keeps to the 32
///   conditions that did best alone.
/// - On a table of over 128 features, one set of samples first ranks them all, and the search keeps to
///   the first 48.
/// - Conditions are dropped, and thresholds moved on a grid of 256 quantiles, while the rule stays
///   precise. If the search finds nothing, this starts from the smallest box around the row.
/// - The rule is then tested on fresh samples, with exact binomial bounds that allow for every
///   rule and sample size tried. For any one row, the chance that a rule below τ is
///   [`Certified`](xai_core::Status::Certified) is at most δ.
///
/// Under [`Sampling::Realistic`], precision is measured on rows like the real ones instead, and rules
/// are found by another search, which gives shorter and wider ones on correlated data.
///
/// The rule is a wide one, but not provably the widest. Rows that try the same rule share its
/// samples through a [cache](AnchorsBuilder::cache_memory), which never changes a result.
#[derive(Debug, Clone)]
pub struct Anchors<M: ?Sized> {
    settings: AnchorsBuilder,
    /// The reference data with its rows of weight 0, which counter-examples' positions count too.
    given: Table,
    space: Arc<Space>,
    realistic: Option<Arc<Realistic>>,
    cache: Arc<Cache>,
    contract: Contract,
    run: Run,
    model: M,
}

impl Anchors<()> {
    /// The default settings, to be changed and then built.
    pub fn builder() -> AnchorsBuilder {
        AnchorsBuilder::default()
    }
}

impl<M: Model> Anchors<M> {
    /// An explainer of `model` on data like the reference `data`, with the default settings.
    ///
    /// # Errors
    /// As [`AnchorsBuilder::build`].
    pub fn new(model: M, data: &Table) -> Result<Self> {
        AnchorsBuilder::default().build(model, data)
    }

    pub(crate) fn fit(
        settings: AnchorsBuilder,
        model: M,
        given: &Table,
        population: Population,
    ) -> Result<Self> {
        let data = &counted(given)?;
        if !model.outputs().is_classifier() {
            let cause = "Anchors explains classifiers, and this model is declared a regression";
            return Err(Error::Unsupported(cause.into()));
        }
        let classes = model.outputs().names().len();
        require(classes <= 1 << 16, "the number of classes", classes, "at most 65536")?;
        let decided = deciding(&model, data.schema(), settings.cutoff)?;
        let evaluator = Evaluator::new(&*decided, data.schema(), &settings.resources)?;
        let scored = ScoredRows::new(&evaluator, data.schema(), data)?;
        let labels = (0..data.len()).map(|row| scored.label(row)).collect();
        let is_realistic = settings.sampling == Sampling::Realistic;
        let split = is_realistic.then(|| Split::new(data, settings.seed)).transpose()?;
        let space = Arc::new(Space::new(
            population,
            given,
            data,
            labels,
            classes,
            &settings,
            split.as_ref(),
        )?);
        let copies = split.as_ref().map_or(0, |split| split.copies);
        let scored_pool =
            |split| Realistic::new(split, data, space.labels(), &evaluator, &settings);
        let realistic = split.map(scored_pool).transpose()?.map(Arc::new);
        let cache = Cache::new(settings.resources.cache_memory / 2, settings.batch_size).into();
        let contract = Contract::of_labels(&evaluator, data)?;
        let mut run = contract.stamp(describe_run("anchors", settings.seed, &settings));
        if copies > 0 {
            let stated =
                format!("{copies} of {} reference rows, left out of the tests", data.len());
            Arc::make_mut(&mut run.settings).insert("copies".into(), stated);
        }
        drop(decided);
        Ok(Self { model, cache, settings, given: given.clone(), space, realistic, contract, run })
    }

    /// Explains the predicted class of one row of any table, or of bare cells in the reference
    /// data's order and coding.
    ///
    /// # Errors
    /// As [`Anchors::explain_batch`], and if the row does not fit the reference data's columns.
    pub fn explain(&self, row: impl AsRow) -> Result<Anchor> {
        explain_one(self.space.schema(), row, |rows| self.explain_batch(rows))
    }

    /// Explains each row, on every core. Columns and levels are matched by name, and a row's
    /// result is the same as if it were explained alone.
    ///
    /// # Errors
    /// If there are no rows, they do not match the reference data, the model fails, or the run is
    /// cancelled. Finding no good rule is not an error: see [`Anchor::status`].
    pub fn explain_batch(&self, rows: &Table) -> Result<Vec<Anchor>> {
        Anchors::<dyn Model>::find_rules(self, rows, &ExplainOptions::default())
    }

    /// Writes the settings and the reference data as versioned JSON. The model is not included.
    ///
    /// # Errors
    /// If writing or the model fails.
    pub fn save(&self, writer: impl Write) -> Result<()> {
        saved::save_with_model(writer, "anchors", &self.settings, &self.model, &self.given)
    }

    /// Rebuilds a saved explainer around the same `model`. It gives the same results to the bit.
    ///
    /// # Errors
    /// If this is not a saved `Anchors`, or `model` answers otherwise than the saved one did.
    pub fn load(reader: impl Read, model: M) -> Result<Self> {
        let (settings, data): (AnchorsBuilder, _) =
            saved::load_with_model(reader, "anchors", &model)?;
        settings.build(model, &data)
    }

    /// The same explainer, reporting to another monitor.
    #[must_use]
    pub fn with_monitor(mut self, monitor: Monitor) -> Self {
        self.settings.resources.monitor = monitor;
        self
    }

    /// Measures how reliably the model predicts the class `label` under a rule of your own.
    ///
    /// It draws 10,000 samples (more for a τ above 0.95, fewer if the budget is less) that no
    /// explanation uses. The confidence is for one rule: if you try many, lower δ to match.
    /// Under realistic sampling it uses the held-out real rows or generated ones, as an explanation
    /// does, and the confidence is for a rule that was chosen without looking at those.
    ///
    /// # Errors
    /// If the label or a column is unknown, no reference value lies within a column's bounds, or
    /// the model fails.
    pub fn score(&self, rule: &Rule, label: &str) -> Result<Anchor> {
        Anchors::<dyn Model>::score_rule(self, rule, label)
    }

    /// Up to `max_rules` rules that together cover as many as they can of the rows that get the class
    /// `label`. Their union is certified as one rule is.
    ///
    /// # Errors
    /// If the sampling is not [realistic](Sampling::Realistic), `max_rules` is not from 1 to 50, the
    /// label is unknown or no row gets it, or the model fails.
    pub fn rule_set(&self, label: &str, max_rules: usize) -> Result<RuleSet> {
        Anchors::<dyn Model>::find_rule_set(self, label, max_rules)
    }
}

impl<M: Model> Explainer for Anchors<M> {
    fn explain_rows(
        &self,
        rows: &Table,
        options: &ExplainOptions,
    ) -> Result<Vec<Vec<Explanation>>> {
        let anchors = Anchors::<dyn Model>::find_rules(self, rows, options)?;
        Ok(as_explanations(anchors.into_iter().map(Some)))
    }
}

// Compiled once, and not again for each type of model.
impl Anchors<dyn Model + '_> {
    fn find_rules(&self, rows: &Table, options: &ExplainOptions) -> Result<Vec<Anchor>> {
        let Self { model, settings, space, realistic, cache, contract, run, .. } = self;
        let (schema, classes) = (space.schema(), model.outputs().names());
        let resources = settings.resources.under(options);
        let decided = deciding(model, schema, settings.cutoff)?;
        let evaluator = Evaluator::new(&*decided, schema, &resources)?;
        let (rows, noise) = &contract.score(&evaluator, rows)?;
        let candidates = (settings.beam_width + 1)
            * settings.bins
            * schema.columns().len().min(WIDEST_UNSCREENED);
        let batches = if realistic.is_some() { 2 } else { candidates };
        evaluator.run(
            rows.table().len(),
            batches * settings.batch_size,
            |index, scorer| async move {
                let row = rows.cells(index);
                let mut trials =
                    Trials::new(space, settings, cache, scorer, rows.label(index), Some(row));
                if let Some(realistic) = realistic {
                    return realistic.explain(&mut trials, row, classes, run.clone(), *noise).await;
                }
                let empty = Verdict::of_empty_rule(&trials);
                let verdict = match settings.procedure {
                    _ if empty.status == Status::NoConditionNeeded => empty,
                    Procedure::Certified => certified::find_rule(&mut trials, row).await?,
                    Procedure::Thesis => thesis::find_rule(&mut trials, row).await?,
                };
                summarise(&mut trials, verdict, classes, run.clone(), *noise).await
            },
        )
    }

    fn score_rule(&self, given: &Rule, label: &str) -> Result<Anchor> {
        let Self { model, settings, space, realistic, cache, contract, run, .. } = self;
        let (label, classes) = (model.outputs().index_of(label)?, model.outputs().names());
        require_known_levels(given, space.schema())?;
        let rule: &Conjunction = &Predicate::bind_all(given, space.data())?.into_iter().collect();
        let decided = deciding(model, space.schema(), settings.cutoff)?;
        let evaluator = Evaluator::new(&*decided, space.schema(), &settings.resources)?;
        let (_, noise) = &contract.score(&evaluator, &space.data().select([0])?)?;
        let mut scored = evaluator.run(1, settings.batch_size, |_, scorer| async move {
            let mut trials = Trials::new(space, settings, cache, scorer, label, None);
            if let Some(realistic) = realistic {
                return realistic.score(&mut trials, rule, classes, run.clone(), *noise).await;
            }
            trials.allow(BY_END_OF_TESTING);
            let verdict = verdict::score(&mut trials, rule).await?;
            summarise(&mut trials, verdict, classes, run.clone(), *noise).await
        })?;
        let mut anchor = scored.remove(0);
        // These conditions would come back in other words, such as `x > 29.999999999999996`.
        let is_reworded = |op| matches!(op, Op::AtLeast | Op::Below | Op::OneOf | Op::NoneOf);
        if given.conditions().iter().any(|condition| is_reworded(condition.op)) {
            anchor.rule = given.clone();
        }
        Ok(anchor)
    }

    fn find_rule_set(&self, label: &str, max_rules: usize) -> Result<RuleSet> {
        let Self { model, settings, space, realistic, cache, contract, run, .. } = self;
        require_between("max_rules", max_rules, 1, 50)?;
        let realistic = realistic.as_ref().ok_or_else(|| {
            out_of_range("sampling", "independent", "realistic for a set of rules")
        })?;
        let (label, classes) = (model.outputs().index_of(label)?, model.outputs().names());
        let decided = deciding(model, space.schema(), settings.cutoff)?;
        let evaluator = Evaluator::new(&*decided, space.schema(), &settings.resources)?;
        let (_, noise) = &contract.score(&evaluator, &space.data().select([0])?)?;
        let mut found = evaluator.run(1, settings.batch_size, |_, scorer| async move {
            let trials = &mut Trials::new(space, settings, cache, scorer, label, None);
            realistic.rule_set(trials, max_rules, classes[label].clone(), run.clone(), *noise).await
        })?;
        Ok(found.remove(0))
    }
}

/// A misspelt level in a list would change the rule without a word.
fn require_known_levels(rule: &Rule, schema: &Schema) -> Result<()> {
    for condition in rule.conditions() {
        let known = schema.columns()[schema.index_of(&condition.feature)?].levels();
        if let (Value::Levels(listed), Some(known)) = (&condition.value, known)
            && let Some(level) = listed.iter().find(|level| !known.contains(level))
        {
            let column = &condition.feature;
            return Err(Error::Schema(format!("column {column:?} has no level {level:?}")));
        }
    }
    Ok(())
}
