//! Points that are worth asking the model about, before or beyond the best answer so far.

use rand::{RngExt, seq::SliceRandom};
use xai_core::internal::random::Stream;

use crate::{
    judge::Trial,
    space::{Point, Space, changed, moved},
};

/// The shares of the way to its end, or to the cost limit, by which a number is moved.
const FIRST_SHARES: [f64; 10] = [1.0, 0.7, 0.5, 0.35, 0.25, 0.16, 0.1, 0.05, 0.02, 0.005];
const LATER_SHARES: [f64; 4] = [1.0, 0.55, 0.25, 0.08];
/// A move must save at least this share of the limit to be worth a model row.
const LEAST_SAVING: f64 = 0.005;
/// The most levels or combinations of one feature that are tried from one point.
const MOST_LISTED: i32 = 48;
/// The most real rows that are moved towards.
const NEAREST_ROWS: usize = 24;

/// Up to `most` points that add one change to `from`, or take one further, and cost less than `limit`.
pub(super) fn moves(
    space: &Space<'_>,
    from: &[i32],
    limit: f64,
    most: usize,
    random: &mut Stream,
) -> Vec<Point> {
    let changes = changed(from).count();
    let room = limit * (1.0 - LEAST_SAVING) - space.cost(from);
    let shares: &[f64] = if changes == 0 { &FIRST_SHARES } else { &LATER_SHARES };
    let mut moves = Vec::new();
    for (feature, places) in space.features.iter().enumerate() {
        let (own, spent) = (from[feature], places.cost(from[feature]));
        let ends = places.ends().filter(|end| end.signum() * own >= 0);
        for end in ends.filter(|_| own != 0 || changes < space.max_changes) {
            let furthest = places.furthest_within(end, spent + room);
            if places.is_ordered() {
                let reach = places.cost(furthest) - spent;
                let place = |share: &f64| {
                    places.furthest_within(furthest, spent + share * reach * (1.0 + 1e-12))
                };
                moves.extend(shares.iter().map(|share| (feature, place(share))));
            } else {
                moves.extend(spread_over(furthest).map(|place| (feature, place)));
            }
        }
    }
    moves.retain(|&(feature, place)| place != 0 && place != from[feature]);
    moves.dedup();
    if moves.len() > most {
        moves.shuffle(random);
        moves.truncate(most);
    }
    moves.into_iter().map(|(feature, place)| moved(from, feature, place)).collect()
}

/// The places from 1 to `last`, or if they are many, the first ones and some of the others.
pub(super) fn spread_over(last: i32) -> impl Iterator<Item = i32> {
    let (near, stride) = (last.min(MOST_LISTED / 2), (2 * last / MOST_LISTED).max(1));
    (1..=near).chain((near + 1..=last).step_by(stride as usize))
}

/// The points that come nearest to the cheapest of `real_rows`, as far as the constraints allow. They
/// find an answer even where small changes make no difference, as on a model of labels.
pub(super) fn towards_real_rows(
    space: &Space<'_>,
    real_rows: &[&[f64]],
    most: usize,
    random: &mut Stream,
) -> Vec<Point> {
    let priced = real_rows.iter().map(|row| {
        let point = Vec::from_iter(space.features.iter().map(|places| places.towards(row)));
        (space.cost(&point), point)
    });
    let mut nearest = Vec::from_iter(priced.filter(|(cost, _)| *cost > 0.0));
    nearest.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
    nearest.dedup();
    nearest.truncate(NEAREST_ROWS.min(most));
    let mut points = Vec::new();
    for (_, point) in &nearest {
        let mut features = Vec::from_iter(changed(point));
        if features.len() <= space.max_changes {
            points.push(point.clone());
            continue;
        }
        for _ in 0..most / nearest.len() {
            features.shuffle(random);
            let mut part = point.clone();
            features[space.max_changes..].iter().for_each(|&feature| part[feature] = 0);
            points.push(part);
        }
    }
    points
}

/// Points that take on more and more of the single changes, in order of gain for their cost. On a model
/// that is nearly a sum, one of them is close to the cheapest answer, however many changes that needs.
pub(super) fn stacks(space: &Space<'_>, own: &Trial, singles: &[Trial], most: usize) -> Vec<Point> {
    let mut helpful = Vec::from_iter(singles.iter().filter(|single| single.lead > own.lead));
    let mut points = Vec::new();
    // With a limit on the changes, a large gain may be needed even at a poor price.
    for power in [1, 0] {
        let merit = |single: &Trial| (single.lead - own.lead) / single.cost.powi(power);
        helpful.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        let (mut point, mut leads, mut changes) =
            (space.origin(), vec![own.lead; own.point.len()], 0);
        let mut stack = Vec::new();
        for single in &helpful {
            let feature = changed(&single.point).next().expect("a single change has one");
            let is_new = point[feature] == 0;
            if single.lead > leads[feature] && !(is_new && changes == space.max_changes) {
                (point[feature], leads[feature]) = (single.point[feature], single.lead);
                changes += usize::from(is_new);
                stack.extend((changes > 1).then(|| point.clone()));
            }
        }
        let stride = stack.len().div_ceil(most.div_ceil(2).max(1)).max(1);
        points.extend(stack.into_iter().rev().step_by(stride));
    }
    points
}

/// Points with random features at random places.
pub(super) fn at_random(space: &Space<'_>, count: usize, random: &mut Stream) -> Vec<Point> {
    let is_free = |&feature: &usize| space.features[feature].ends().next().is_some();
    let mut free = Vec::from_iter((0..space.features.len()).filter(is_free));
    let point = |_| {
        let changes = random.random_range(1..=space.max_changes.min(free.len()));
        let mut point = space.origin();
        for &feature in free.partial_shuffle(random, changes).0.iter() {
            let places = &space.features[feature];
            point[feature] = random.random_range(places.lowest..=places.highest);
        }
        point
    };
    (0..count).map(point).collect()
}
