//! A beam search over single moves, which finds a cheap answer but proves nothing.

use std::collections::HashSet;

use xai_core::internal::random::StreamKey;

use super::{Progress, problem::Problem, sweep::Sweep};
use crate::front::spread_along;

/// Along one axis, a move is kept only if it gains this many times what the last kept one did.
const GROWTH: f64 = 1.15;
/// Once there is an answer, the search goes on for this many more rounds than that has changes.
const SPARE_ROUNDS: usize = 2;
/// Sorting and choosing among the moves takes about this many steps for each.
const STEPS_PER_MOVE: u64 = 12;

/// A point that differs from one in the beam on one axis.
#[derive(Clone, Copy)]
struct Move {
    parent: usize,
    axis: usize,
    option: u32,
    cost: f64,
    lead: f64,
    /// It is the same for the same point, whichever way that was reached.
    key: u64,
}

/// Searches from the row itself, and from the best answer without each of its changes. It starts again
/// whenever that answer has improved.
pub(super) fn search(problem: &Problem<'_>, progress: &mut Progress<'_>, width: usize) {
    let (mut sweep, mut seen) = (Sweep::new(problem), HashSet::new());
    loop {
        let (before, origin) = (progress.best_cost, problem.origin());
        let mut beam = vec![origin.clone()];
        if let Some(best) = &progress.best {
            let changed = (0..best.len()).filter(|&axis| best[axis] != origin[axis]);
            beam.extend(changed.map(|axis| with(best, axis, origin[axis])));
            beam.push(best.clone());
        }
        let mut round = 0;
        while !beam.is_empty() && !progress.is_spent() {
            let mut moves = Vec::new();
            for (parent, point) in beam.iter().enumerate() {
                if !progress.is_spent() && seen.insert(key_of(point)) {
                    progress.work += sweep.around(point, progress.limit());
                    add_moves(problem, &sweep, (parent, point), progress, &mut moves);
                }
            }
            round += 1;
            if progress
                .best
                .as_ref()
                .is_some_and(|best| round >= problem.price(best).1 + SPARE_ROUNDS)
            {
                break;
            }
            moves.retain(|own| own.cost < progress.limit());
            progress.work += STEPS_PER_MOVE * moves.len() as u64;
            moves.sort_unstable_by_key(|own| (own.key, own.parent, own.axis));
            moves.dedup_by_key(|own| own.key);
            moves.retain(|own| !seen.contains(&own.key));
            let pairs = Vec::from_iter(moves.iter().map(|own| (own.cost, own.lead)));
            let chosen = spread_along(&pairs, width).into_iter().map(|index| moves[index]);
            beam = chosen.map(|own| with(&beam[own.parent], own.axis, own.option)).collect();
        }
        if progress.best_cost >= before || progress.is_spent() {
            return;
        }
    }
}

fn with(point: &[u32], axis: usize, option: u32) -> Vec<u32> {
    let mut point = point.to_vec();
    point[axis] = option;
    point
}

fn share_of_key(axis: usize, option: u32) -> u64 {
    StreamKey::new(0, "").with((axis as u64) << 32 | u64::from(option)).word()
}

fn key_of(point: &[u32]) -> u64 {
    point.iter().enumerate().fold(0, |key, (axis, &option)| key ^ share_of_key(axis, option))
}

/// Offers each move from a swept point that meets the goal, and adds to `moves` those that come nearer.
fn add_moves(
    problem: &Problem<'_>,
    sweep: &Sweep<'_>,
    (parent, point): (usize, &[u32]),
    progress: &mut Progress<'_>,
    moves: &mut Vec<Move>,
) {
    let (total, key) = (problem.price(point).0, key_of(point));
    let own_lead = problem.lead(|sum| sweep.sums[sum]);
    for (axis, described) in problem.axes.iter().enumerate() {
        let (open, elsewhere) = (sweep.open[axis], total - problem.cost(axis, point[axis]));
        let mut consider = |options: &mut dyn Iterator<Item = u32>| {
            let (mut kept_gain, mut best_gain, mut pending) = (0.0, 0.0, None);
            let mut keep = |(option, cost, lead)| {
                let key = key ^ share_of_key(axis, point[axis]) ^ share_of_key(axis, option);
                moves.push(Move { parent, axis, option, cost, lead, key });
            };
            for option in options {
                let at = described.offset + option as usize;
                let lead = problem.lead(|sum| sweep.sums[sum] + sweep.gains[sum][at]);
                let (cost, gain) = (elsewhere + problem.costs[at], lead - own_lead);
                progress.work += sweep.sums.len() as u64;
                if lead >= 0.0 {
                    let point = with(point, axis, option);
                    progress.offer(problem.price(&point).0, || point);
                    break;
                }
                if gain > best_gain * (1.0 + 1e-9) + 1e-12 * own_lead.abs() {
                    (best_gain, pending) = (gain, Some((option, cost, lead)));
                    if gain > GROWTH * kept_gain {
                        kept_gain = gain;
                        pending.take().into_iter().for_each(&mut keep);
                    }
                }
            }
            pending.into_iter().for_each(keep);
        };
        if described.is_ordered {
            consider(&mut (described.own.max(open.start)..open.end));
            consider(&mut (open.start..described.own.min(open.end)).rev());
        } else {
            // Levels of one cost may each go best with other changes, so none makes way for another.
            open.each_bit().for_each(|option| consider(&mut [option].into_iter()));
        }
    }
}
