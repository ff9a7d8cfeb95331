//! Interactions of many rows, a leaf at a time.
//!
//! A leaf's part in a row's interactions depends only on the row's *pattern*: the set of features on
//! which it strays from the leaf's path. So each pattern that occurs is worked out once, and then
//! looked up. Reference rows count only by their patterns too, which makes the cost that of rows plus
//! reference rows, and not of their product.

use super::{
    engine::Engine,
    leaf_weights::WEIGHTS,
    quadrature::{POINTS, Points},
    question::asking,
    reference::Reference,
    shape::{Fork, Term},
};

type Pattern = u16;

/// The top bit is kept free, to tell apart the rows that two sibling leaves treat alike.
const SLOTS: usize = Pattern::BITS as usize - 1;
/// The walk holds the patterns of all the rows for each level of a tree.
const MOST_DEPTH: usize = 64;
const NO_CLASS: u32 = u32::MAX;

/// The way to a place, and each row's pattern there. The reference rows follow the explained ones.
struct Trail {
    features: [u32; SLOTS],
    /// For each feature, the product of its forks' shares of the cover.
    shares: [f64; SLOTS],
    patterns: Vec<Pattern>,
}

/// Sums each pair's interaction index over trees, for one block of rows.
pub(super) struct LeafPairs<'a> {
    engine: &'a Engine,
    rows: usize,
    /// The rows' cells, column after column.
    columns: Vec<f64>,
    /// A sum for each row, at [`place`] for each pair that has met on a path.
    sums: Vec<Vec<f64>>,
    /// By pattern, its position among those that were met at this leaf.
    class_of: Vec<u32>,
    /// Each row's class at this leaf.
    classes: Vec<Pattern>,
    spare: Vec<Vec<Pattern>>,
}

/// The position of a pair among all pairs, where `low < high`.
fn place(low: usize, high: usize) -> usize {
    high * (high - 1) / 2 + low
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (1..count).flat_map(|high| (0..high).map(move |low| (low, high)))
}

impl<'a> LeafPairs<'a> {
    pub fn can_take(term: Term<'_>) -> bool {
        term.shape.most_features <= SLOTS && term.shape.depth <= MOST_DEPTH
    }

    /// For the rows whose `cells` are given one after another.
    pub fn new(engine: &'a Engine, cells: &[f64]) -> Self {
        let column = |first| cells.iter().skip(first).step_by(engine.width).copied();
        Self {
            engine,
            rows: cells.len() / engine.width,
            columns: (0..engine.width).flat_map(column).collect(),
            sums: vec![Vec::new(); place(0, engine.features)],
            class_of: vec![NO_CLASS; 1 << Pattern::BITS],
            classes: Vec::new(),
            spare: Vec::new(),
        }
    }

    /// Each pair of features that has met on a path, with its interaction index for each row.
    pub fn sums(&self) -> impl Iterator<Item = ((usize, usize), &[f64])> {
        let sums = pairs(self.engine.features).zip(self.sums.iter().map(Vec::as_slice));
        sums.filter(|(_, sums)| !sums.is_empty())
    }

    #[inline(always)]
    pub fn add(&mut self, term: Term<'_>) {
        let all = self.rows + self.engine.reference.as_deref().map_or(0, Reference::rows);
        let mut patterns = self.spare.pop().unwrap_or_default();
        patterns.clear();
        patterns.resize(all, 0);
        // The places are in depth-first order, so the last trail is always that of the next place.
        let mut trails = vec![Trail { features: [0; SLOTS], shares: [1.0; SLOTS], patterns }];
        let (places, mut index) = (&term.shape.places, 0);
        while let Some(trail) = trails.pop() {
            let place = &places[index];
            let Some(fork) = &place.fork else {
                self.add_leaves(term, index, [trail]);
                index += 1;
                continue;
            };
            let [right, left] = self.part(fork, trail);
            if places[index + 1..index + 3].iter().all(|child| child.fork.is_none()) {
                self.add_leaves(term, index + 1, [left, right]);
                index += 3;
            } else {
                trails.extend([right, left]);
                index += 1;
            }
        }
    }

    /// The trails of the fork's right and left child.
    #[inline(always)]
    fn part(&mut self, fork: &Fork, mut left: Trail) -> [Trail; 2] {
        let (slot, column) = (fork.slot as usize, fork.column as usize);
        left.features[slot] = fork.feature;
        let mut right = Trail { patterns: self.spare.pop().unwrap_or_default(), ..left };
        right.patterns.resize(left.patterns.len(), 0);
        left.shares[slot] *= fork.shares[0];
        right.shares[slot] *= fork.shares[1];
        let own = &self.columns[column * self.rows..][..self.rows];
        let others = self.engine.reference.as_deref().map_or(&[][..], |rows| rows.column(column));
        let bit: Pattern = 1 << slot;
        for (start, cells) in [(0, own), (self.rows, others)] {
            let sides = left.patterns[start..].iter_mut().zip(&mut right.patterns[start..]);
            asking!(&fork.question, |goes_left| for ((left, right), &cell) in sides.zip(cells) {
                let went_left = if goes_left(cell) { bit } else { 0 };
                (*left, *right) = (*left | (went_left ^ bit), *left | went_left);
            });
        }
        [right, left]
    }

    /// Adds the leaf at the place `first`, or it and its sibling. Siblings have the same features, and
    /// so share one look-up.
    #[inline(always)]
    fn add_leaves<const COUNT: usize>(
        &mut self,
        term: Term<'_>,
        first: usize,
        trails: [Trail; COUNT],
    ) {
        let slots = term.shape.places[first].features_above as usize;
        let values = &term.values[first..first + COUNT];
        if slots > 1 && values.iter().any(|&value| value != 0.0) {
            let table = self.tabulate(term, slots, &trails, values);
            self.look_up(&trails[0], slots, &table);
        }
        self.spare.extend(trails.map(|trail| trail.patterns));
    }

    /// Classes the rows, and gives the leaves' entry for each class, pair after pair.
    #[inline(always)]
    fn tabulate(
        &mut self,
        term: Term<'_>,
        slots: usize,
        trails: &[Trail],
        values: &[f64],
    ) -> Vec<f64> {
        let (rows, reference) = (self.rows, self.engine.reference.as_deref());
        let tally = |trail: &Trail| reference.map(|own| self.tally(&trail.patterns[rows..], own));
        let tallies = Vec::from_iter(trails.iter().map(tally));
        // A row's patterns at two siblings are the same, or differ in the bit of their fork.
        let both = trails[0].patterns[..rows].iter().zip(&trails[trails.len() - 1].patterns);
        let examples =
            self.classify(both.map(|(&own, &other)| own | Pattern::from(own == other) << SLOTS));
        let mut table = vec![0.0; place(0, slots) * examples.len()];
        let mut entry = vec![0.0; place(0, slots)];
        for ((trail, value), tally) in trails.iter().zip(values).zip(&tallies) {
            for (class, &(_, row)) in examples.iter().enumerate() {
                let pattern = trail.patterns[row];
                entry.fill(0.0);
                match tally {
                    Some(shares) => against_reference(pattern, slots, shares, &mut entry),
                    None => {
                        for points in self.engine.rule(term) {
                            against_covers(pattern, &trail.shares[..slots], points, &mut entry);
                        }
                    }
                }
                for (cell, index) in table[class..].iter_mut().step_by(examples.len()).zip(&entry) {
                    *cell += value * index;
                }
            }
        }
        table
    }

    #[inline(always)]
    fn look_up(&mut self, trail: &Trail, slots: usize, table: &[f64]) {
        for ((low, high), entries) in
            pairs(slots).zip(table.chunks_exact(table.len() / place(0, slots)))
        {
            let [a, b] = [low, high].map(|slot| trail.features[slot] as usize);
            let sums = &mut self.sums[place(a.min(b), a.max(b))];
            sums.resize(self.rows, 0.0);
            let last = entries.len() - 1;
            for (sum, &class) in sums.iter_mut().zip(&self.classes) {
                // No class is past the last, but saying so leaves the loop without a branch.
                *sum += entries[usize::from(class).min(last)];
            }
        }
    }

    /// The distinct patterns in their order of arrival, each with its first row. Each row's position
    /// among them goes into `classes`.
    #[inline(always)]
    fn classify(
        &mut self,
        patterns: impl ExactSizeIterator<Item = Pattern>,
    ) -> Vec<(Pattern, usize)> {
        let mut distinct = Vec::new();
        self.classes.resize(patterns.len(), 0);
        for (row, (class, pattern)) in self.classes.iter_mut().zip(patterns).enumerate() {
            let known = &mut self.class_of[usize::from(pattern)];
            if *known == NO_CLASS {
                *known = distinct.len() as u32;
                distinct.push((pattern, row));
            }
            *class = *known as Pattern;
        }
        distinct.iter().for_each(|&(pattern, _)| self.class_of[usize::from(pattern)] = NO_CLASS);
        distinct
    }

    /// The reference rows' distinct patterns, each with its share of their weight.
    #[inline(always)]
    fn tally(&mut self, patterns: &[Pattern], reference: &Reference) -> Vec<(Pattern, f64)> {
        let distinct = self.classify(patterns.iter().copied());
        let mut weights = vec![0; distinct.len()];
        for (row, &class) in self.classes.iter().enumerate() {
            weights[usize::from(class)] += reference.weights().map_or(1, |weights| weights[row]);
        }
        let shares = weights.into_iter().map(|weight| weight as f64 / reference.total_weight());
        distinct.into_iter().map(|(pattern, _)| pattern).zip(shares).collect()
    }
}

/// Adds what these `points` give of the integral that [`cover_walk`](super::cover_walk) describes.
#[inline(always)]
fn against_covers(pattern: Pattern, shares: &[f64], points: &Points, entry: &mut [f64]) {
    let (mut reach, mut gains) = (points.weight, [[0.0; POINTS]; SLOTS]);
    for (slot, (share, gains)) in shares.iter().zip(&mut gains).enumerate() {
        let strays = pattern >> slot & 1 == 1;
        for point in 0..POINTS {
            let absent = points.absent[point];
            let factor = absent * share + if strays { 0.0 } else { points.present[point] };
            reach[point] *= factor;
            gains[point] = if strays { -1.0 / absent } else { (1.0 - share) / factor };
        }
    }
    for high in 1..shares.len() {
        for (low, index) in entry[place(0, high)..][..high].iter_mut().enumerate() {
            let at = |point: usize| reach[point] * gains[high][point] * gains[low][point];
            *index += (0..POINTS).map(at).sum::<f64>();
        }
    }
}

/// A hybrid of a row and a reference row reaches the leaf if the features on which the row strays are
/// absent, and those on which the reference row strays are present. Only those features interact.
#[inline(always)]
fn against_reference(
    absent: Pattern,
    slots: usize,
    reference: &[(Pattern, f64)],
    entry: &mut [f64],
) {
    let (weights, absent_count) = (&WEIGHTS[..], absent.count_ones() as usize);
    let (mut both_absent, mut one_present) = (0.0, [0.0; SLOTS]);
    for &(present, share) in reference.iter().filter(|(present, _)| present & absent == 0) {
        // A pair's index has the weight of a single feature in a game with one player fewer.
        let count = present.count_ones() as usize;
        let without_an_absent = weights[absent_count.saturating_sub(1)][count];
        let both_present = share * weights[absent_count][count.saturating_sub(1)].gain;
        both_absent += share * without_an_absent.loss;
        for high in members(present) {
            one_present[high] -= share * without_an_absent.gain;
            for low in members(present & ((1 << high) - 1)) {
                entry[place(low, high)] += both_present;
            }
        }
    }
    for own in members(absent) {
        for other in (0..slots).filter(|&other| other != own) {
            let is_absent = absent >> other & 1 == 1;
            entry[place(own.min(other), own.max(other))] =
                if is_absent { both_absent } else { one_present[other] };
        }
    }
}

#[inline(always)]
fn members(mut set: Pattern) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let slot = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(slot)
    })
}
