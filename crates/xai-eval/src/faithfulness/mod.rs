//! Faithfulness without ground truth, by masking features with reference rows.

mod audit;
mod curves;

use xai_core::{
    Attribution, Error, Explanation, Link, Model, Result, Row, Scale, Table,
    internal::{
        batch::ScoredRows,
        contract::{Contract, Noise},
        evaluator::{Evaluator, Resources},
        random::StreamKey,
        settings::require_between,
        shapley::{Background, Game},
        weights::counted,
    },
};

pub use audit::Audit;
pub use curves::Curves;
use curves::Ranking;

use crate::pairing::{require_one_each, values_for};

/// Ranks a row's features, given its position, its cells and its predicted class.
type Ranker<'a> = dyn Fn(usize, &[f64], usize) -> Result<Ranking> + 'a;

/// Scores explanations against the model itself, on data where nobody knows the right answer.
///
/// An absent feature takes its value from a reference row, as in SHAP, so give it the reference
/// data that the explanations were made with. Its random streams are its own, whatever the seed.
#[derive(Debug, Clone)]
pub struct Faithfulness<M: ?Sized> {
    settings: FaithfulnessBuilder,
    background: Background,
    contract: Contract,
    budget: u64,
    model: M,
}

/// Settings for [`Faithfulness`].
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct FaithfulnessBuilder {
    seed: u64,
    budget: Option<u64>,
    link: Link,
    resources: Resources,
}

impl FaithfulnessBuilder {
    xai_core::common_setters!();

    /// The most model rows to spend on one explanation. Default 100,000, or 400 per feature if
    /// that is more.
    pub fn budget(mut self, model_rows: u64) -> Self {
        self.budget = Some(model_rows);
        self
    }

    /// The scale of probabilities, which must be the one that the attributions were made on.
    pub fn link(mut self, link: Link) -> Self {
        self.link = link;
        self
    }

    /// Checks the settings, and scores the reference `data` once.
    ///
    /// # Errors
    /// If a setting is out of range, `data` has no rows, or the model fails on it.
    pub fn build<M: Model>(self, model: M, data: &Table) -> Result<Faithfulness<M>> {
        let data = &counted(data)?;
        let features = data.schema().features().len();
        let budget = self.budget.unwrap_or(100_000.max(400 * features as u64));
        require_between("budget", budget, audit::least_budget(features), 10_000_000_000)?;
        let evaluator = Evaluator::new(&model, data.schema(), &self.resources)?;
        let background = Background::new(&evaluator, data, self.link == Link::Logit)?;
        let contract = Contract::new(&evaluator, data)?;
        Ok(Faithfulness { model, settings: self, background, contract, budget })
    }
}

impl Faithfulness<()> {
    /// The default settings, to be changed and then built.
    pub fn builder() -> FaithfulnessBuilder {
        FaithfulnessBuilder::default()
    }
}

impl<M: Model> Faithfulness<M> {
    /// Scores explanations of `model` against the reference `data`, with the default settings.
    ///
    /// # Errors
    /// As [`FaithfulnessBuilder::build`].
    pub fn new(model: M, data: &Table) -> Result<Self> {
        FaithfulnessBuilder::default().build(model, data)
    }

    /// Estimates each attribution's squared distance from its row's true Shapley values.
    ///
    /// For independent unbiased estimates a and b of those values, (φ − a)·(φ − b) is an unbiased
    /// estimate of that distance for φ. This averages it over all pairs of 16 estimates, and takes
    /// the interval from the jackknife. If the budget allows, the values are enumerated instead.
    ///
    /// LIME does not aim at Shapley values, so for it this is a difference and not an error.
    ///
    /// # Errors
    /// If an attribution is of another row, output or scale, or the model fails or is random.
    pub fn audit(&self, rows: &Table, attributions: &[Attribution]) -> Result<Vec<Audit>> {
        Faithfulness::<dyn Model>::audit_each(self, rows, attributions)
    }

    /// Deletion and insertion curves of each row's explanation, of any kind.
    ///
    /// A classifier's curves follow the row's predicted class, so that all methods can be
    /// compared. Features are ranked by how much they support it. A rule ranks its own features
    /// first, by their effect on precision. Ties, such as the features that an explanation leaves
    /// out, are put in a new random order for each reference row.
    ///
    /// # Errors
    /// If an explanation is of another row or, among more than two classes, of another class; or
    /// if the model fails.
    pub fn curves(&self, rows: &Table, explanations: &[Explanation]) -> Result<Vec<Curves>> {
        require_one_each(explanations.len(), rows.len())?;
        let (schema, outputs) = (self.background.schema(), self.model.outputs());
        Faithfulness::<dyn Model>::trace(self, rows, &|index, row, label| {
            Ranking::of(&explanations[index], schema, outputs, row, label)
        })
    }

    /// The curves of features in random order, which any explanation should beat. A regression's
    /// follow its first output.
    ///
    /// # Errors
    /// If the rows do not match the reference data, or the model fails.
    pub fn random_curves(&self, rows: &Table) -> Result<Vec<Curves>> {
        let (features, classifier) =
            (self.background.schema().features().len(), self.model.outputs().is_classifier());
        Faithfulness::<dyn Model>::trace(self, rows, &|_, _, label| {
            Ok(Ranking { output: if classifier { label } else { 0 }, support: vec![0.0; features] })
        })
    }
}

// Compiled once, and not again for each type of model.
impl Faithfulness<dyn Model + '_> {
    fn audit_each(&self, rows: &Table, attributions: &[Attribution]) -> Result<Vec<Audit>> {
        let (evaluator, rows, noise) = &self.score(rows)?;
        if let Some(noise) = noise {
            return Err(Error::Unsupported(
                noise.message("there are no true values to audit against"),
            ));
        }
        require_one_each(attributions.len(), rows.table().len())?;
        let scale = if self.settings.link == Link::Logit {
            Scale::LogOdds
        } else {
            self.model.outputs().scale()
        };
        let claim = |(attribution, row): (&Attribution, &[f64])| {
            if attribution.scale != scale {
                let found = attribution.scale;
                let cause = format!(
                    "an attribution is on the {found} scale, but the audit on the {scale} scale"
                );
                return Err(Error::Unsupported(cause));
            }
            let output = self.model.outputs().index_of(&attribution.output)?;
            Ok((output, values_for(attribution, self.background.schema(), row)?))
        };
        let claims: &Vec<_> = &attributions
            .iter()
            .zip(rows.table().rows().map(Row::cells))
            .map(claim)
            .collect::<Result<_>>()?;
        let (background, budget, seed) = (&self.background, self.budget, self.settings.seed);
        evaluator.run(
            claims.len(),
            background.largest_request(budget),
            |index, scorer| async move {
                let (row, (output, values)) = (rows.cells(index), &claims[index]);
                let mut game =
                    Game::new(background, row, rows.scores(index), vec![*output], scorer);
                audit::run(&mut game, values, budget, StreamKey::new(seed, "audit").with_row(row))
                    .await
            },
        )
    }

    fn trace(&self, rows: &Table, rank: &Ranker<'_>) -> Result<Vec<Curves>> {
        let (evaluator, rows, _) = &self.score(rows)?;
        let rankings = rows
            .table()
            .rows()
            .enumerate()
            .map(|(index, row)| rank(index, row.cells(), rows.label(index)));
        let rankings: &Vec<_> = &rankings.collect::<Result<_>>()?;
        let (background, budget, seed) = (&self.background, self.budget, self.settings.seed);
        evaluator.run(
            rankings.len(),
            background.largest_request(budget),
            |index, scorer| async move {
                let (row, ranking) = (rows.cells(index), &rankings[index]);
                let mut game =
                    Game::new(background, row, rows.scores(index), vec![ranking.output], scorer);
                curves::run(
                    &mut game,
                    &ranking.support,
                    budget,
                    StreamKey::new(seed, "curves").with_row(row),
                )
                .await
            },
        )
    }

    fn score(&self, rows: &Table) -> Result<(Evaluator<'_>, ScoredRows, Option<Noise>)> {
        let schema = self.background.schema();
        let evaluator = Evaluator::new(&self.model, schema, &self.settings.resources)?;
        self.contract.score(&evaluator, rows).map(|(scored, noise)| (evaluator, scored, noise))
    }
}
