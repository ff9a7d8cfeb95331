//! Taking the needless and the negligible changes out of an answer.

use xai_core::Result;

use crate::{
    judge::{Judge, Trial, cheapest},
    space::{changed, moved},
};

/// A change is negligible below this share of an answer's cost, and leaving it out may add as much.
pub(crate) const NEGLIGIBLE: f64 = 0.01;

/// The answer without each change that it does not need. The flag says whether the budget sufficed
/// to show that every remaining change is needed.
pub(crate) async fn drop_needless(judge: &mut Judge<'_>, mut best: Trial) -> Result<(Trial, bool)> {
    loop {
        let features = Vec::from_iter(changed(&best.point));
        // Without its only change, the answer would be the row itself.
        if features.len() == 1 {
            return Ok((best, true));
        }
        let without =
            judge.ask(features.iter().map(|&own| moved(&best.point, own, 0)).collect()).await?;
        let is_complete = without.len() == features.len();
        let mut needless =
            Vec::from_iter(features.into_iter().zip(without).filter(|(_, trial)| trial.works));
        needless.sort_by(|a, b| a.1.cost.total_cmp(&b.1.cost));
        let Some((_, first)) = needless.first().cloned() else { return Ok((best, is_complete)) };
        // Trying to drop many at once saves a call to the model for each.
        let mut point = first.point.clone();
        let fewer = needless[1..].iter().map(|(feature, _)| {
            point[*feature] = 0;
            point.clone()
        });
        let fewer = judge.ask(fewer.collect()).await?;
        best = cheapest(fewer).unwrap_or(first);
    }
}

/// The answer with a negligible change replaced by a little more of another, wherever that works.
///
/// On a smooth model the very cheapest answer often ends in a sliver of a second feature, which saves
/// part of one step of the first.
pub(crate) async fn absorb_negligible(
    judge: &mut Judge<'_>,
    mut best: Trial,
    limit: f64,
) -> Result<Trial> {
    loop {
        let (places, point) = (&judge.space.features, &best.point);
        let cost_of = |feature: usize| places[feature].cost(point[feature]);
        let mut points = Vec::new();
        for small in changed(point).filter(|&own| cost_of(own) < NEGLIGIBLE * best.cost) {
            for other in changed(point).filter(|&own| own != small && places[own].is_ordered()) {
                let (own, room) = (point[other], limit - best.cost + cost_of(small));
                let end = if own > 0 { places[other].highest } else { places[other].lowest };
                let most = (places[other].furthest_within(end, cost_of(other) + room) - own)
                    * own.signum();
                let steps = (0..31).map(|power| 1 << power).take_while(|&steps| steps < most);
                for steps in steps.chain((most > 0).then_some(most)) {
                    points.push(moved(&moved(point, small, 0), other, own + steps * own.signum()));
                }
            }
        }
        points.truncate(judge.left() / 2);
        match cheapest(judge.ask(points).await?) {
            Some(simpler) => best = simpler,
            None => return Ok(best),
        }
    }
}
