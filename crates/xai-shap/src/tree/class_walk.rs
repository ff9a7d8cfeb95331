//! Interventional values of many rows against many reference rows, for paths too long to tabulate.
//!
//! At a leaf, all that matters of a row is on which features it strays from the path. Rows that
//! stray alike form a class, and so do reference rows. Only classes are paired, so the cost is that
//! of rows plus reference rows, and of the pairs of patterns that really occur.

use xai_core::internal::simd::from_fn;

use super::{
    leaf_weights::{LANES, MOST_LISTED, flags, shares_of_partners},
    question::asking,
    reference::Reference,
    shape::{Fork, Term},
    tiles::{TILE, Tiles},
};

/// The deepest tree that this walks. It keeps a word per row for each level.
const MOST_DEPTH: usize = 128;

/// The distinct patterns among some rows, in the order of their first occurrence.
#[derive(Default)]
struct Classes {
    patterns: Vec<u64>,
    sizes: Vec<u32>,
    of_rows: Vec<u32>,
    /// An open-addressed hash table of 1 + a class; all 0 between uses.
    buckets: Vec<u32>,
    used_buckets: Vec<usize>,
}

impl Classes {
    #[inline(always)]
    fn find(&mut self, rows: &[u64], features: usize) {
        let bits = (4 * rows.len()).next_power_of_two().ilog2();
        self.buckets.resize(1 << bits, 0);
        self.of_rows.resize(rows.len(), 0);
        self.patterns.clear();
        self.sizes.clear();
        // Short patterns are their own hash, and never collide.
        let spread =
            if features <= bits as usize { 1 << (64 - bits) } else { 0x9e37_79b9_7f4a_7c15 };
        for (&pattern, class) in rows.iter().zip(&mut self.of_rows) {
            let mut bucket = (pattern.wrapping_mul(spread) >> (64 - bits)) as usize;
            *class = loop {
                match self.buckets[bucket].checked_sub(1) {
                    Some(known) if self.patterns[known as usize] == pattern => break known,
                    Some(_) => bucket = (bucket + 1) & ((1 << bits) - 1),
                    None => {
                        self.patterns.push(pattern);
                        self.sizes.push(0);
                        self.used_buckets.push(bucket);
                        self.buckets[bucket] = self.patterns.len() as u32;
                    }
                }
            };
            self.sizes[*class as usize] += 1;
        }
        self.used_buckets.drain(..).for_each(|bucket| self.buckets[bucket] = 0);
    }
}

/// Rows on their way down a tree.
struct Side<'a> {
    tiles: &'a Tiles,
    /// For each node that waits, each row's pattern: a bit for each slot on which it has strayed.
    /// The last in use is the current node's.
    patterns: Vec<Vec<[u64; TILE]>>,
    classes: Classes,
}

impl<'a> Side<'a> {
    fn new(tiles: &'a Tiles) -> Self {
        let patterns = vec![vec![[0; TILE]; tiles.count()]];
        Self { tiles, patterns, classes: Classes::default() }
    }

    /// Replaces the patterns at `top` with the right child's, and puts the left child's above.
    #[inline(always)]
    fn split(&mut self, top: usize, fork: &Fork) {
        if self.patterns.len() == top + 1 {
            self.patterns.push(vec![[0; TILE]; self.tiles.count()]);
        }
        let [right, left, ..] = &mut self.patterns[top..] else { unreachable!("there are two") };
        let bit = 1 << fork.slot;
        asking!(&fork.question, |goes_left| {
            for ((tile, right), left) in self.tiles.iter().zip(right).zip(left) {
                let cells = tile[fork.column as usize];
                for row in 0..TILE {
                    let went_left = if goes_left(cells[row]) { bit } else { 0 };
                    (left[row], right[row]) =
                        (right[row] | (went_left ^ bit), right[row] | went_left);
                }
            }
        });
    }

    #[inline(always)]
    fn classify(&mut self, top: usize, features: usize) {
        self.classes.find(&self.patterns[top].as_flattened()[..self.tiles.rows()], features);
    }
}

/// Walks trees for a block of rows. No row's arithmetic depends on the others.
pub(super) struct ClassWalk<'a> {
    rows: Side<'a>,
    reference: Side<'a>,
    population: &'a Reference,
    /// The weight of each class of reference rows.
    class_weights: Vec<f64>,
    /// The classes of reference rows that can reach the leaf together with one class of rows.
    partners: Vec<(u64, f64)>,
    /// For each run of slots, each class's values.
    credits: Vec<[f64; LANES]>,
}

impl<'a> ClassWalk<'a> {
    /// `reference` holds the rows of the `population`.
    pub fn new(rows: &'a Tiles, reference: &'a Tiles, population: &'a Reference) -> Self {
        let (rows, reference) = (Side::new(rows), Side::new(reference));
        let (class_weights, partners, credits) = Default::default();
        Self { rows, reference, population, class_weights, partners, credits }
    }

    pub fn can_walk(term: Term<'_>) -> bool {
        term.shape.most_features <= MOST_LISTED && term.shape.depth <= MOST_DEPTH
    }

    /// Adds the rows' values to `values`.
    #[inline(always)]
    pub fn add(&mut self, term: Term<'_>, values: &mut Tiles) {
        self.rows.patterns[0].fill([0; TILE]);
        self.reference.patterns[0].fill([0; TILE]);
        let (mut top, mut path) = (0, [0; MOST_LISTED]);
        for (place, &value) in term.shape.places.iter().zip(term.values) {
            if let Some(fork) = &place.fork {
                path[fork.slot as usize] = fork.feature as usize;
                self.rows.split(top, fork);
                self.reference.split(top, fork);
                top += 1;
                continue;
            }
            let features = &path[..place.features_above as usize];
            if value != 0.0 && !features.is_empty() {
                self.rows.classify(top, features.len());
                self.reference.classify(top, features.len());
                self.weigh_classes();
                self.pair(value, features.len());
                self.hand_out(features, values);
            }
            top = top.saturating_sub(1);
        }
    }

    #[inline(always)]
    fn weigh_classes(&mut self) {
        let Classes { sizes, of_rows, .. } = &self.reference.classes;
        self.class_weights.clear();
        let Some(weights) = self.population.weights() else {
            return self.class_weights.extend(sizes.iter().copied().map(f64::from));
        };
        self.class_weights.resize(sizes.len(), 0.0);
        for (&class, &weight) in of_rows.iter().zip(weights) {
            self.class_weights[class as usize] += weight as f64;
        }
    }

    #[inline(always)]
    fn pair(&mut self, value: f64, features: usize) {
        let (own, others) = (&self.rows.classes.patterns, &self.reference.classes);
        let value = value / self.population.total_weight();
        let runs = features.div_ceil(LANES);
        self.credits.resize(runs * own.len(), [0.0; LANES]);
        self.partners.resize(others.patterns.len(), (0, 0.0));
        for (class, &absent) in own.iter().enumerate() {
            let mut count = 0;
            for (&present, &size) in others.patterns.iter().zip(&self.class_weights) {
                self.partners[count] = (present, size);
                count += usize::from(present & absent == 0);
            }
            for run in 0..runs {
                let (gains, loss) =
                    shares_of_partners(&self.partners[..count], absent.count_ones() as usize, run);
                self.credits[run * own.len() + class] =
                    from_fn(|lane| value * (gains[lane] - loss * flags(absent, run)[lane]));
            }
        }
    }

    #[inline(always)]
    fn hand_out(&self, features: &[usize], values: &mut Tiles) {
        let classes = &self.rows.classes;
        for (tile, of_rows) in values.iter_mut().zip(classes.of_rows.chunks(TILE)) {
            let runs = features.chunks(LANES).zip(self.credits.chunks(classes.patterns.len()));
            for (features, credits) in runs {
                let mut by_row = [[0.0; LANES]; TILE];
                for (row, &class) in by_row.iter_mut().zip(of_rows) {
                    *row = credits[class as usize];
                }
                for (lane, &feature) in features.iter().enumerate() {
                    for (value, row) in tile[feature].iter_mut().zip(&by_row) {
                        *value += row[lane];
                    }
                }
            }
        }
    }
}
