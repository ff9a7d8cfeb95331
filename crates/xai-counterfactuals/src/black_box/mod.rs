//! The search for any model, which only asks it about changed rows.
//!
//! It first looks for anything that works: single changes, stacks of the best of those, real rows that
//! get the wanted answer, and random points. A beam search and a local search then make that cheaper.

mod every_point;
mod explore;
mod polish;

use std::collections::HashSet;

use xai_core::{Result, internal::random::Stream};

use crate::{
    front::spread_along,
    judge::{Judge, Trial, cheapest},
    space::Point,
};

/// The most rounds of the beam search. Each adds or extends one change.
const ROUNDS: usize = 8;
const WIDEST_BEAM: usize = 12;

/// The cheapest answer that was found, and whether every cheaper point was seen not to work.
pub(crate) struct Finding {
    pub best: Option<Trial>,
    pub is_proved: bool,
}

/// `own` is the trial of the row itself, and `real_rows` are reference rows that meet the goal.
pub(crate) async fn search(
    judge: &mut Judge<'_>,
    own: &Trial,
    real_rows: &[&[f64]],
    mut random: Stream,
) -> Result<Finding> {
    let budget = judge.left();
    if let Some(points) = every_point::below(&judge.space, f64::INFINITY, budget / 4) {
        return Ok(Finding { best: cheapest(judge.ask(points).await?), is_proved: true });
    }
    let mut points =
        explore::moves(&judge.space, &own.point, f64::INFINITY, budget / 6, &mut random);
    let single_count = points.len();
    points.extend(explore::towards_real_rows(&judge.space, real_rows, budget / 100, &mut random));
    let mut trials = judge.ask(points).await?;
    let stacks = explore::stacks(&judge.space, own, &trials[..single_count], budget / 20);
    trials.extend(judge.ask(stacks).await?);
    if !trials.iter().any(|trial| trial.works) {
        trials.extend(judge.ask(explore::at_random(&judge.space, budget / 8, &mut random)).await?);
    }

    let mut best = None;
    let mut seen = HashSet::<Point>::new();
    let for_polish = budget / 4;
    for round in 0..=ROUNDS {
        let limit = |best: &Option<Trial>| best.as_ref().map_or(f64::INFINITY, |best| best.cost);
        let (working, mut rest): (Vec<_>, Vec<_>) =
            trials.into_iter().partition(|trial| trial.works);
        // A point that costs more than the best may still shrink to less, if its lead is large.
        if let Some(found) = cheapest(working) {
            let shrunk = polish::shrink(judge, found).await?;
            best = cheapest(best.into_iter().chain([shrunk]));
        }
        let reserve = if best.is_some() { for_polish } else { for_polish / 2 };
        let allowance = judge.left().saturating_sub(reserve) / (ROUNDS - round).clamp(1, 4);
        rest.retain(|trial| trial.cost < limit(&best) && (trial.lead > own.lead || round == 0));
        if round == ROUNDS || allowance == 0 {
            break;
        }
        let pairs = Vec::from_iter(rest.iter().map(|trial| (trial.cost, trial.lead)));
        let width = (allowance / single_count.max(2).div_ceil(3)).clamp(2, WIDEST_BEAM);
        let mut points = Vec::new();
        for parent in spread_along(&pairs, width) {
            let from = &rest[parent].point;
            let moves =
                explore::moves(&judge.space, from, limit(&best), allowance / width, &mut random);
            points.extend(moves.into_iter().filter(|point| seen.insert(point.clone())));
        }
        trials = judge.ask(points).await?;
    }
    if let Some(found) = best {
        best = Some(polish::trade(judge, found, &mut random).await?);
    }

    let limit = best.as_ref().map_or(f64::INFINITY, |best| best.cost);
    let Some(points) = every_point::below(&judge.space, limit, judge.left()) else {
        return Ok(Finding { best, is_proved: false });
    };
    Ok(Finding { best: cheapest(judge.ask(points).await?).or(best), is_proved: true })
}
