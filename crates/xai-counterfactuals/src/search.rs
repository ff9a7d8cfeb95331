//! One row's search: through the model's structure where that is known, and else by asking the model.

use xai_core::{
    ChangeStatus, Result,
    internal::{evaluator::Resources, random::StreamKey},
};

use crate::{
    black_box,
    judge::{Judge, Trial, cheapest},
    space::changed,
    structure::{SAME_COST, Structure},
    tidy::{NEGLIGIBLE, absorb_negligible, drop_needless},
};

/// The shares by which an answer must pass the goal's thresholds, in turn, until the model agrees with it.
/// A library may add its trees up in 32 bits, or in another order.
const CAUTIONS: [f64; 4] = [0.0, 1e-10, 1e-6, 1e-4];
/// This share of the model rows is kept for showing that each change is needed.
const TIDYING_SHARE: u64 = 10;

pub(crate) struct Search<'a> {
    pub structure: Option<&'a Structure>,
    pub proof_budget: u64,
    /// Reference rows that meet the goal.
    pub real_rows: &'a [&'a [f64]],
    pub resources: &'a Resources,
    pub key: StreamKey,
}

/// Everything that was found for one row.
pub(crate) struct Outcome {
    /// The answers, the cheapest first.
    pub answers: Vec<Trial>,
    pub status: ChangeStatus,
    pub lower_bound: Option<f64>,
    /// Whether each change of each answer was shown to be needed.
    pub is_tidy: bool,
}

/// What one search found.
struct Attempt {
    best: Option<Trial>,
    /// It is 0 where nothing is proved, and infinite where nothing works.
    lower_bound: f64,
    /// The share by which an answer may cost more than the bound, and still count as the cheapest.
    tolerance: f64,
    is_tidy: bool,
}

impl Search<'_> {
    /// Looks for up to `count` answers, each within an equal share of `budget`. `own` is the row itself.
    pub async fn run(
        &self,
        judge: &mut Judge<'_>,
        own: &Trial,
        count: usize,
        budget: u64,
    ) -> Result<Outcome> {
        let share = (budget - 1) / count as u64;
        let Attempt { best, lower_bound, tolerance, mut is_tidy } =
            self.attempt(judge, own, share, 0).await?;
        let mut answers = Vec::from_iter(best);
        while let Some(last) = answers.last().filter(|_| answers.len() < count) {
            let cost_of =
                |&feature: &usize| judge.space.features[feature].cost(last.point[feature]);
            let main = changed(&last.point).max_by(|a, b| cost_of(a).total_cmp(&cost_of(b)));
            judge.space.fix(main.expect("an answer has a change"));
            let further = self.attempt(judge, own, share, answers.len()).await?;
            let Some(best) = further.best else { break };
            is_tidy &= further.is_tidy;
            answers.push(best);
        }
        answers.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        let cost = answers.first().map(|best| best.cost);
        // An answer below the bound shows that the structure is not quite the model, so nothing is proved.
        let lower_bound = if cost.is_some_and(|cost| cost < lower_bound * (1.0 - 10.0 * SAME_COST))
        {
            0.0
        } else {
            lower_bound
        };
        let status = match cost {
            Some(cost) if cost <= lower_bound * (1.0 + tolerance) => ChangeStatus::Optimal,
            Some(_) => ChangeStatus::Found,
            None if lower_bound.is_infinite() => ChangeStatus::Impossible,
            None => ChangeStatus::NotFound,
        };
        let lower_bound = (lower_bound > 0.0 && lower_bound.is_finite())
            .then(|| lower_bound.min(cost.unwrap_or(lower_bound)));
        Ok(Outcome { answers, status, lower_bound, is_tidy })
    }

    async fn attempt(
        &self,
        judge: &mut Judge<'_>,
        own: &Trial,
        budget: u64,
        number: usize,
    ) -> Result<Attempt> {
        let end = judge.spent + budget;
        judge.allowed = end - budget / TIDYING_SHARE;
        let (mut best, mut lower_bound, is_settled) = self.through_structure(judge).await?;
        let mut is_smooth = self.structure.is_some_and(Structure::has_line);
        if !is_settled {
            let random = self.key.with(number as u64).stream();
            let found = black_box::search(judge, own, self.real_rows, random).await?;
            is_smooth = !found.is_proved;
            best = cheapest(best.into_iter().chain(found.best));
            if found.is_proved {
                lower_bound = best.as_ref().map_or(f64::INFINITY, |best| best.cost);
            }
        }
        judge.allowed = end;
        let tolerance = if is_smooth && is_settled { NEGLIGIBLE } else { 10.0 * SAME_COST };
        let Some(mut best) = best else {
            return Ok(Attempt { best: None, lower_bound, tolerance, is_tidy: true });
        };
        if is_smooth {
            // An answer that is proved to be the cheapest must stay within the tolerance of its bound.
            let is_proved = best.cost <= lower_bound * (1.0 + NEGLIGIBLE);
            let limit = if is_proved { lower_bound } else { best.cost } * (1.0 + NEGLIGIBLE);
            best = absorb_negligible(judge, best, limit * (1.0 - SAME_COST)).await?;
        }
        let (best, is_tidy) = drop_needless(judge, best).await?;
        Ok(Attempt { best: Some(best), lower_bound, tolerance, is_tidy })
    }

    /// The structure's answer once the model has confirmed it, the lower bound, and whether asking the
    /// model could add nothing to them.
    async fn through_structure(&self, judge: &mut Judge<'_>) -> Result<(Option<Trial>, f64, bool)> {
        let Some(structure) = self.structure else { return Ok((None, 0.0, false)) };
        let mut first_bound = None;
        for caution in CAUTIONS {
            let Some(found) =
                structure.search(&judge.space, caution, self.proof_budget, self.resources)?
            else {
                break;
            };
            // A cautious search passes over points that may work, so only the first bound is true.
            let lower_bound = *first_bound.get_or_insert(found.lower_bound);
            let Some(point) = found.point else {
                return Ok((None, lower_bound, lower_bound.is_infinite()));
            };
            if let Some(confirmed) = cheapest(judge.ask(vec![point]).await?) {
                return Ok((Some(confirmed), lower_bound, !found.is_partial));
            }
        }
        Ok((None, 0.0, false))
    }
}
