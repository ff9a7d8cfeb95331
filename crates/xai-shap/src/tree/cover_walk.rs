//! Path-dependent values in one walk of a tree, by quadrature.
//!
//! Let each feature be present with chance t. A leaf is then reached with chance Π f, where a
//! feature on its path has f = t·a + (1 − t)·z: a is 1 if the row follows all of the feature's
//! forks and 0 otherwise, and z is the product of their shares of the cover. The feature's Shapley
//! value is the integral over t of value × Π f × g, with g = (a − z) / f, and a pair's interaction
//! has both features' g. Each edge changes one f and one g, so the walk carries Π f down, carries
//! the sum of value × Π f up, and credits each edge with that sum times its change in g.
//!
//! Every f is between 0 and 1, and no divisor is below the smallest t, so depth does no harm.

use xai_core::internal::simd::from_fn;

use super::{
    quadrature::{POINTS, Points},
    question::asking,
    shape::{Fork, Term},
};

/// A number for each point of the quadrature and each of `ROWS` rows.
type Grid<const ROWS: usize> = [[f64; ROWS]; POINTS];

/// Yes or no in every bit, to choose between numbers without a jump that could be guessed wrong.
type Mask = u64;

/// A node on the path, with the edge that leads to it.
#[derive(Clone)]
#[repr(align(64))]
struct Level<const ROWS: usize> {
    /// Π f, times the point's weight.
    reach: Grid<ROWS>,
    /// The sum of value × `reach` over the leaves seen below.
    below: Grid<ROWS>,
    /// a, for the edge's feature.
    follows: [Mask; ROWS],
    /// At a fork, the rows that go left.
    goes_left: [Mask; ROWS],
    /// 1 / f and g, for a row whose a is 1.
    inverse: [f64; POINTS],
    gain: [f64; POINTS],
    /// z.
    share: f64,
    place: usize,
}

/// Walks trees for `ROWS` rows at once. No row's arithmetic depends on `ROWS` or on the others.
#[derive(Default)]
pub(super) struct CoverWalk<const ROWS: usize> {
    levels: Vec<Level<ROWS>>,
    /// For each distinct feature on the path, the feature and the depth of its last edge.
    slots: Vec<(usize, usize)>,
}

impl<const ROWS: usize> CoverWalk<ROWS> {
    /// Adds what these `points` give to `values`, by feature, for the rows in `cells`, by column.
    /// With `PAIRS`, adds each pair's interaction to one of its two places in the matrix `pairs`.
    #[inline(always)]
    pub fn add<const PAIRS: bool>(
        &mut self,
        term: Term<'_>,
        points: &Points,
        cells: &[[f64; ROWS]],
        values: &mut [[f64; ROWS]],
        pairs: &mut [[f64; ROWS]],
    ) {
        let places = &term.shape.places[..];
        self.start(term, points);
        // g for a row whose a is 0, whatever z is.
        let lost = points.absent.map(|absent| -1.0 / absent);
        let mut depth = 0;
        for (index, place) in places.iter().enumerate() {
            if index > 0 {
                let parent = self.levels[depth].place;
                let fork = places[parent].as_fork();
                depth += 1;
                self.descend(depth, fork, index == parent + 1, points);
                if PAIRS {
                    self.slots[fork.slot as usize] = (fork.feature as usize, depth);
                }
            }
            let level = &mut self.levels[depth];
            level.place = index;
            if let Some(fork) = &place.fork {
                let cells = &cells[fork.column as usize];
                asking!(&fork.question, |goes_left| {
                    for (answer, &cell) in level.goes_left.iter_mut().zip(cells) {
                        *answer = mask(goes_left(cell));
                    }
                });
                level.below = [[0.0; ROWS]; POINTS];
                continue;
            }
            let value = term.values[index];
            level.below = grid(|point, row| value * level.reach[point][row]);
            let next_depth = places.get(index + 1).map_or(1, |next| next.depth as usize);
            while depth >= next_depth {
                let parent = &places[self.levels[depth - 1].place];
                let fork = parent.as_fork();
                let credit = self.ascend(depth, fork, &lost);
                add_points(&mut values[fork.feature as usize], &credit);
                if PAIRS {
                    let pairs = &mut pairs[fork.feature as usize * values.len()..];
                    self.add_pairs(fork, parent.features_above as usize, &credit, &lost, pairs);
                }
                depth -= 1;
            }
        }
    }

    /// The root's level also stands for the edge before a feature's first: a = z = 1.
    #[inline(always)]
    fn start(&mut self, term: Term<'_>, points: &Points) {
        let root = Level {
            reach: grid(|point, _| points.weight[point]),
            below: [[0.0; ROWS]; POINTS],
            follows: [mask(true); ROWS],
            goes_left: [mask(false); ROWS],
            inverse: [1.0; POINTS],
            gain: [0.0; POINTS],
            share: 1.0,
            place: 0,
        };
        if self.levels.len() <= term.shape.depth {
            self.levels.resize(term.shape.depth + 1, root.clone());
            self.slots.resize(term.shape.depth, (0, 0));
        }
        self.levels[0] = root;
    }

    #[inline(always)]
    fn descend(&mut self, depth: usize, fork: &Fork, is_left: bool, points: &Points) {
        let (above, rest) = self.levels.split_at_mut(depth);
        let (parent, earlier) = (&above[depth - 1], &above[fork.earlier as usize]);
        let edge_share = fork.shares[usize::from(!is_left)];
        let share = earlier.share * edge_share;
        let if_absent: [f64; POINTS] = from_fn(|point| points.absent[point] * share);
        let factor: [f64; POINTS] = from_fn(|point| points.present[point] + if_absent[point]);
        let kept: [f64; POINTS] = from_fn(|point| factor[point] * earlier.inverse[point]);
        let dropped: [f64; POINTS] = from_fn(|point| if_absent[point] * earlier.inverse[point]);
        let (other_side, followed) = (mask(!is_left), earlier.follows);
        let mut follows = followed;
        for (follows, goes_left) in follows.iter_mut().zip(&parent.goes_left) {
            *follows &= goes_left ^ other_side;
        }
        let reach = grid(|point, row| {
            let otherwise = pick(followed[row], dropped[point], edge_share);
            parent.reach[point][row] * pick(follows[row], kept[point], otherwise)
        });
        let inverse = from_fn(|point| 1.0 / factor[point]);
        let level = &mut rest[0];
        (level.reach, level.follows, level.share, level.inverse) = (reach, follows, share, inverse);
        level.gain = from_fn(|point| (1.0 - share) * inverse[point]);
    }

    /// Hands a finished level's sum to its parent, and returns its edge's credit.
    #[inline(always)]
    fn ascend(&mut self, depth: usize, fork: &Fork, lost: &[f64; POINTS]) -> Grid<ROWS> {
        let (level, earlier) = (&self.levels[depth], &self.levels[fork.earlier as usize]);
        let kept: [f64; POINTS] = from_fn(|point| level.gain[point] - earlier.gain[point]);
        let dropped: [f64; POINTS] = from_fn(|point| lost[point] - earlier.gain[point]);
        let below = level.below;
        let credit = grid(|point, row| {
            let otherwise = pick(earlier.follows[row], dropped[point], 0.0);
            below[point][row] * pick(level.follows[row], kept[point], otherwise)
        });
        let parent = &mut self.levels[depth - 1];
        parent.below = grid(|point, row| parent.below[point][row] + below[point][row]);
        credit
    }

    #[inline(always)]
    fn add_pairs(
        &mut self,
        fork: &Fork,
        features_above: usize,
        credit: &Grid<ROWS>,
        lost: &[f64; POINTS],
        pairs: &mut [[f64; ROWS]],
    ) {
        self.slots[fork.slot as usize].1 = fork.earlier as usize;
        for &(other, depth) in &self.slots[..features_above] {
            if other != fork.feature as usize {
                let Level { follows, gain, .. } = &self.levels[depth];
                let joint = grid(|point, row| {
                    credit[point][row] * pick(follows[row], gain[point], lost[point])
                });
                add_points(&mut pairs[other], &joint);
            }
        }
    }
}

#[inline(always)]
fn grid<const ROWS: usize>(cell: impl Fn(usize, usize) -> f64) -> Grid<ROWS> {
    let mut grid = [[0.0; ROWS]; POINTS];
    for (point, rows) in grid.iter_mut().enumerate() {
        for (row, number) in rows.iter_mut().enumerate() {
            *number = cell(point, row);
        }
    }
    grid
}

#[inline(always)]
fn mask(yes: bool) -> Mask {
    Mask::from(yes).wrapping_neg()
}

#[inline(always)]
fn pick(mask: Mask, yes: f64, no: f64) -> f64 {
    f64::from_bits((yes.to_bits() & mask) | (no.to_bits() & !mask))
}

#[inline(always)]
fn add_points<const ROWS: usize>(sums: &mut [f64; ROWS], [a, b, c, d]: &Grid<ROWS>) {
    for row in 0..ROWS {
        sums[row] += (a[row] + c[row]) + (b[row] + d[row]);
    }
}
