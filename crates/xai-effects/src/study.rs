//! What every result starts from: the rows, the model behind its contract, and the shared work.

use std::{
    cell::Cell,
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use ndarray::{Array2, ArrayView2, Axis, s};
use xai_core::{
    Model, Outputs, Result, Run, Stop, Table, TreeEnsemble, Warning, WarningKind,
    internal::{
        contract::{Contract, Noise},
        cutoff::{reaches, require_cutoff},
        evaluator::Evaluator,
        random::StreamKey,
        settings::{out_of_range, require},
        stats::argmax,
        weights,
    },
    review::{IntervalOver, Measure, Scope},
};

use crate::{EffectsBuilder, distinct::Distinct, occurrence::Bins, trees::Forest};

/// With fewer rows than this behind a mean, its interval is only a rough guide.
pub const FEW_ROWS: f64 = 30.0;

/// How many rows are scored again before each result, to check the model.
const CHECKED_ROWS: usize = 16;

/// The data, and what has been worked out from it so far.
pub struct Shared {
    /// The rows whose weight is above 0. Everything in this crate counts rows among these.
    pub data: Table,
    /// Each row's position in the table that was given.
    pub positions: Vec<usize>,
    /// The number of rows in that table.
    pub given_rows: usize,
    pub weights: Vec<f64>,
    pub forest: Option<Forest>,
    /// The outputs that results have figures for.
    pub outputs: Vec<usize>,
    contract: Contract,
    distinct: Vec<OnceLock<Distinct>>,
    bins: Vec<OnceLock<Bins>>,
    scores: OnceLock<Array2<f64>>,
}

impl Shared {
    pub fn new(
        settings: &EffectsBuilder,
        model: &dyn Model,
        trees: Option<TreeEnsemble>,
        given: &Table,
    ) -> Result<Self> {
        settings.check_ranges()?;
        let data = weights::counted(given)?;
        let evaluator = Evaluator::new(model, data.schema(), &settings.resources)?;
        settings.cutoff.map_or(Ok(()), |cutoff| require_cutoff(model.outputs(), cutoff))?;
        let names = model.outputs().names();
        let outputs = match &settings.target {
            Some(name) => vec![model.outputs().index_of(name).map_err(|_| {
                out_of_range("target", format!("{name:?}"), format!("one of {names:?}"))
            })?],
            None => Vec::from_iter(0..names.len()),
        };
        let width = data.schema().columns().len();
        Ok(Self {
            positions: weights::counted_positions(given).collect(),
            given_rows: given.len(),
            weights: weights::each(&data).collect(),
            forest: trees.map(Forest::new),
            outputs,
            contract: Contract::new(&evaluator, &data)?,
            distinct: (0..width).map(|_| OnceLock::new()).collect(),
            bins: (0..width).map(|_| OnceLock::new()).collect(),
            scores: OnceLock::new(),
            data,
        })
    }

    pub fn distinct(&self, column: usize) -> &Distinct {
        self.distinct[column]
            .get_or_init(|| Distinct::of_column(self.data.values().column(column), &self.weights))
    }

    pub fn bins(&self, column: usize) -> &Bins {
        let has_levels = self.data.schema().columns()[column].levels().is_some();
        self.bins[column].get_or_init(|| Bins::new(self.distinct(column), has_levels))
    }

    pub fn all_rows(&self) -> Vec<usize> {
        Vec::from_iter(0..self.data.len())
    }

    /// The entries of `all`, which has one for each row that was given, whose rows count.
    pub fn counted<'a, T>(&self, what: &'static str, all: &'a [T]) -> Result<Vec<&'a T>> {
        let allowed = format_args!("{}, one for each row", self.given_rows);
        require(all.len() == self.given_rows, what, all.len(), allowed)?;
        Ok(self.positions.iter().map(|&position| &all[position]).collect())
    }
}

/// The work on one result.
pub struct Study<'a> {
    pub settings: &'a EffectsBuilder,
    pub shared: &'a Shared,
    evaluator: Evaluator<'a>,
    decider: Option<&'a dyn Model>,
    pub noise: Option<Noise>,
    model_rows: Cell<u64>,
}

impl<'a> Study<'a> {
    /// Checks that the model is still the one that the shared work was done with.
    pub fn begin(
        settings: &'a EffectsBuilder,
        shared: &'a Shared,
        model: &'a dyn Model,
        decider: Option<&'a dyn Model>,
    ) -> Result<Self> {
        let (data, count) = (&shared.data, CHECKED_ROWS.min(shared.data.len()));
        let evaluator = Evaluator::new(model, data.schema(), &settings.resources)?;
        let checked = data.select((0..count).map(|place| place * data.len() / count))?;
        let (_, noise) = shared.contract.score(&evaluator, &checked)?;
        Ok(Self { settings, shared, evaluator, decider, noise, model_rows: Cell::new(0) })
    }

    pub fn outputs(&self) -> &Outputs {
        self.evaluator.outputs()
    }

    pub fn key(&self, purpose: &str) -> StreamKey {
        StreamKey::new(self.settings.seed, purpose)
    }

    /// The scores of the rows as they are: rows × all outputs.
    pub fn scores(&self) -> Result<ArrayView2<'a, f64>> {
        // Scoring uses rayon, whose threads must not wait for each other inside a lock.
        if self.shared.scores.get().is_none() {
            let _ = self.shared.scores.set(self.evaluator.score(self.shared.data.values())?);
        }
        Ok(self.shared.scores.get().expect("they were just set").view())
    }

    /// The class that each row gets. A regression has none.
    pub fn decisions(&self) -> Result<Option<Vec<usize>>> {
        if !self.outputs().is_classifier() {
            return Ok(None);
        }
        Ok(Some(match self.decider()? {
            Some(decider) => self.classes(decider.score(self.shared.data.values())?.view(), false),
            None => self.classes(self.scores()?, true),
        }))
    }

    /// The scores of `count` rows, which `write` makes one at a time: rows × all outputs.
    pub fn score_each(
        &self,
        count: usize,
        write: impl FnMut(usize, &mut [f64]),
    ) -> Result<Array2<f64>> {
        self.score_by(&self.evaluator, count, write)
    }

    /// The classes that such rows get.
    pub fn decide_each(
        &self,
        count: usize,
        write: impl FnMut(usize, &mut [f64]),
    ) -> Result<Vec<usize>> {
        Ok(match self.decider()? {
            Some(decider) => self.classes(self.score_by(&decider, count, write)?.view(), false),
            None => self.classes(self.score_each(count, write)?.view(), true),
        })
    }

    fn decider(&self) -> Result<Option<Evaluator<'a>>> {
        let (schema, resources) = (self.shared.data.schema(), &self.settings.resources);
        self.decider.map(|decider| Evaluator::new(decider, schema, resources)).transpose()
    }

    fn classes(&self, scores: ArrayView2<'_, f64>, are_own: bool) -> Vec<usize> {
        let rows = scores.rows().into_iter();
        match self.settings.cutoff.filter(|_| are_own) {
            Some(cutoff) => rows.map(|row| reaches(row[1], cutoff).into()).collect(),
            None => rows.map(|row| argmax(row.iter().copied())).collect(),
        }
    }

    fn score_by(
        &self,
        evaluator: &Evaluator<'_>,
        count: usize,
        mut write: impl FnMut(usize, &mut [f64]),
    ) -> Result<Array2<f64>> {
        let (width, outputs) =
            (self.shared.data.schema().columns().len(), evaluator.outputs().names().len());
        let at_once = (self.settings.resources.batch_memory / 8 / (width + outputs)).max(1);
        let mut inputs = Array2::zeros((at_once.min(count), width));
        let mut scores = Array2::zeros((count, outputs));
        for (batch, mut part) in scores.axis_chunks_iter_mut(Axis(0), at_once).enumerate() {
            let cells = inputs.as_slice_mut().expect("a new array is contiguous");
            for (place, row) in cells.chunks_exact_mut(width).take(part.nrows()).enumerate() {
                write(batch * at_once + place, row);
            }
            let filled = inputs.slice(s![..part.nrows(), ..]);
            part.assign(&evaluator.score(filled)?);
        }
        self.charge(count as u64);
        Ok(scores)
    }

    /// Counts model rows towards this result.
    pub fn charge(&self, model_rows: u64) {
        self.model_rows.set(self.model_rows.get() + model_rows);
    }

    /// How many rows what is left of the budget allows for, if each costs `cost` model rows.
    ///
    /// # Errors
    /// If that is fewer than the `least` that give a usable result.
    pub fn affordable_rows(&self, cost: usize, least: usize) -> Result<usize> {
        let (budget, spent, cost) = (self.settings.budget, self.model_rows.get(), cost as u64);
        let needed = spent + cost * least as u64;
        require(budget >= needed, "budget", budget, format_args!("at least {needed} for this"))?;
        Ok(((budget - spent) / cost.max(1)) as usize)
    }

    /// `measure`, without its interval if the model is random.
    pub fn stated(&self, mut measure: Measure) -> Measure {
        measure.interval = measure.interval.filter(|_| self.noise.is_none());
        measure
    }

    /// The scope of a result of this `method`, with those `settings` that bear on it.
    pub fn scope(
        &self,
        method: &str,
        settings: &[(&str, &dyn ToString)],
        rows_used: usize,
        mut interval_over: IntervalOver,
    ) -> Scope {
        let settings = settings.iter().map(|(name, value)| (name.to_string(), value.to_string()));
        let mut settings = BTreeMap::from_iter(settings);
        settings.insert("budget".into(), self.settings.budget.to_string());
        let mut run = Run::new(method);
        (run.seed, run.settings) = (self.settings.seed, Arc::new(settings));
        run.model_rows = self.model_rows.get();
        if let Some(noise) = self.noise {
            let message = noise.message("these figures have no intervals");
            run.warnings.push(Warning::new(WarningKind::RandomModel, message));
            interval_over = IntervalOver::Withheld;
        }
        let rows = self.shared.data.len();
        run.stop = match interval_over {
            IntervalOver::Nothing => Stop::Exact,
            _ if rows_used < rows => Stop::BudgetSpent,
            _ => Stop::Finished,
        };
        let names =
            self.shared.outputs.iter().map(|&output| self.outputs().names()[output].clone());
        let (scale, run) = (self.outputs().scale(), self.shared.contract.stamp(run));
        Scope::from_parts(names.collect(), scale, rows as u64, rows_used as u64, interval_over, run)
    }
}

/// A warning if `what` rests on so few rows of these `weights` that its intervals are rough.
pub fn few_rows_warning(what: &str, weights: &[f64]) -> Option<Warning> {
    let (count, effective) = (weights.len(), weights::effective_rows(weights.iter().copied()));
    let rows = match count {
        _ if effective >= FEW_ROWS => return None,
        1 => "1 row".into(),
        _ if effective == count as f64 => format!("{count} rows"),
        _ => format!("{count} rows, worth {} of equal weight", weights::shown(effective)),
    };
    let message =
        format!("{what} rests on only {rows}, so its intervals are a rough guide at best");
    Some(Warning::new(WarningKind::FewSamples, message))
}
