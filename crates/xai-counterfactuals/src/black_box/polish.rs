//! Making an answer cheaper by small changes to it.

use rand::seq::SliceRandom;
use xai_core::{Result, internal::random::Stream};

use super::explore::spread_over;
use crate::{
    judge::{Judge, Trial, cheapest},
    space::{Point, Space, changed, moved},
};

/// The shares of one change that a trade gives up.
const TRADED_SHARES: [f64; 4] = [1.0, 0.5, 0.2, 0.06];
/// The search stops once a trade saves less than this share of the cost.
const LEAST_SAVING: f64 = 0.001;
/// With more changes than this, shrinking first tries only to drop or to halve each.
const MANY_CHANGES: usize = 6;

/// The answer with each change taken back for as long as it still works.
pub(super) async fn shrink(judge: &mut Judge<'_>, mut best: Trial) -> Result<Trial> {
    let mut is_rough = changed(&best.point).count() > MANY_CHANGES;
    loop {
        let steps_back = steps_back(&judge.space, &best.point, is_rough);
        let points = steps_back.iter().map(|&(feature, place)| moved(&best.point, feature, place));
        let trials = judge.ask(points.collect()).await?;
        let working = steps_back.into_iter().zip(trials).filter(|(_, trial)| trial.works);
        let mut working = Vec::from_iter(working.filter(|(_, trial)| trial.cost < best.cost));
        if working.is_empty() {
            if std::mem::take(&mut is_rough) {
                continue;
            }
            return Ok(best);
        }
        // The steps that give up least lead for what they save are also tried together.
        let price = |trial: &Trial| (best.lead - trial.lead) / (best.cost - trial.cost);
        working.sort_by(|a, b| {
            price(&a.1).total_cmp(&price(&b.1)).then(a.1.cost.total_cmp(&b.1.cost))
        });
        let (mut point, mut together) = (best.point.clone(), Vec::new());
        for &((feature, place), _) in &working {
            if place.abs() < point[feature].abs() {
                point[feature] = place;
                together.extend((feature != working[0].0.0).then(|| point.clone()));
            }
        }
        let together = judge.ask(together).await?;
        let singly = working.into_iter().map(|(_, trial)| trial);
        best = cheapest(singly.chain(together)).expect("one of them works");
    }
}

/// For each change, the places on its way back, at distances that grow by half each time.
fn steps_back(space: &Space<'_>, point: &[i32], is_rough: bool) -> Vec<(usize, i32)> {
    let mut steps = Vec::new();
    for feature in changed(point) {
        let (own, places) = (point[feature], &space.features[feature]);
        let distances = std::iter::successors(Some(1_i32), |last| last.checked_add((last + 1) / 2));
        let back = distances.take_while(|&distance| !is_rough && distance < own.abs());
        let back = back.map(|distance| own - distance * own.signum()).chain([own / 2, 0]);
        let cheaper = back.filter(|&place| places.cost(place) < places.cost(own));
        steps.extend(cheaper.map(|place| (feature, place)));
    }
    steps.dedup();
    steps
}

/// The answer after giving up part of one change for another of the same cost, and shrinking the result,
/// for as long as that saves anything.
pub(super) async fn trade(
    judge: &mut Judge<'_>,
    mut best: Trial,
    random: &mut Stream,
) -> Result<Trial> {
    loop {
        let (mut points, most) = (trades(&judge.space, &best.point), judge.left() / 3);
        let is_whole = points.len() <= most;
        points.shuffle(random);
        points.truncate(most);
        let mut working = judge.ask(points).await?;
        working.retain(|trial| trial.works);
        working.sort_by(|a, b| b.lead.total_cmp(&a.lead).then(a.cost.total_cmp(&b.cost)));
        let (before, cheap) = (best.cost, cheapest(working.iter().cloned()));
        for start in working.into_iter().take(1).chain(cheap.filter(|own| own.cost < before)) {
            let shrunk = shrink(judge, start).await?;
            best = if shrunk.cost < best.cost { shrunk } else { best };
        }
        let is_stuck = best.cost > before * (1.0 - LEAST_SAVING);
        if is_stuck && (is_whole || most < 100) {
            return Ok(best);
        }
    }
}

fn trades(space: &Space<'_>, point: &[i32]) -> Vec<Point> {
    let (mut points, changes) = (Vec::new(), changed(point).count());
    for giver in changed(point) {
        let (own, given) = (point[giver], &space.features[giver]);
        let shares = if given.is_ordered() { &TRADED_SHARES[..] } else { &TRADED_SHARES[..1] };
        let keep = |share: &f64| given.furthest_within(own, (1.0 - share) * given.cost(own));
        let mut kept = Vec::from_iter(shares.iter().map(keep));
        kept.dedup();
        for kept in kept {
            let (rest, freed) = (moved(point, giver, kept), given.cost(own) - given.cost(kept));
            let has_room = changes - usize::from(kept == 0) < space.max_changes;
            for (taker, places) in space.features.iter().enumerate() {
                let held = rest[taker];
                let ends = places.ends().filter(|end| end.signum() * held >= 0);
                for end in ends.filter(|_| has_room || held != 0) {
                    let furthest = places.furthest_within(end, places.cost(held) + freed);
                    let tried: Vec<i32> = if places.is_ordered() {
                        vec![furthest]
                    } else {
                        spread_over(furthest).collect()
                    };
                    let tried =
                        tried.into_iter().filter(|&place| place != held && place != point[taker]);
                    points.extend(tried.map(|place| moved(&rest, taker, place)));
                }
            }
        }
    }
    points
}
