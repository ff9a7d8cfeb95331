//! Working out a unit's entries, leaf by leaf.

use std::{iter::Sum, ops::AddAssign};

use xai_core::internal::simd::from_fn;

use super::{
    BITS, Entry,
    units::{Trail, Unit},
};
use crate::tree::{
    leaf_weights::WEIGHTS,
    quadrature::{POINTS, Points},
};

const PATTERNS: usize = 1 << BITS;

/// What stands in for an absent feature.
#[derive(Clone, Copy)]
pub(super) enum Absence<'a> {
    /// The covers, with a quadrature that is exact for [`BITS`] features.
    Covers(&'a Points),
    /// This many reference rows with each of the unit's patterns.
    Reference(&'a [u32]),
    /// This weight of reference rows with each of them.
    WeightedReference(&'a [u64]),
}

/// A number of rows, or their weight. The former has half the bits, and so is quicker to tally.
pub(super) trait Count: Copy + Default + AddAssign + Sum + Into<u64> + Send {}

impl Count for u32 {}
impl Count for u64 {}

/// Room to work in. Each array is indexed by the set of slots on which a row strays.
pub(super) struct Filler {
    /// 1 in the lanes of those slots' features.
    flags: [Entry; PATTERNS],
    /// The values for a leaf of 1.
    credits: [Entry; PATTERNS],
    reach: [[f64; POINTS]; PATTERNS],
}

impl Filler {
    pub fn new() -> Box<Self> {
        let zeros = [Entry::ZERO; PATTERNS];
        Box::new(Self { flags: zeros, credits: zeros, reach: [[0.0; POINTS]; PATTERNS] })
    }

    /// The entries for a bundle with these `lanes`, and the unit's mean over the reference rows, if
    /// there are any.
    #[inline(always)]
    pub fn fill(&mut self, unit: &Unit, lanes: &[u32], absence: Absence<'_>) -> (Vec<Entry>, f64) {
        let (mut entries, mut mean) = (vec![Entry::ZERO; 1 << unit.bits], 0.0);
        for (trail, value) in &unit.leaves {
            let mut strays = [0; PATTERNS];
            for (pattern, slots) in strays.iter_mut().enumerate() {
                *slots = trail.strays(pattern as u8);
            }
            self.set_flags(trail, lanes);
            match absence {
                Absence::Covers(points) => self.credit_by_covers(trail, points),
                Absence::Reference(counts) => {
                    let shares = shares_of_rows(counts, &strays, trail.length);
                    self.credit_by_reference(&shares[..1 << trail.length]);
                    mean += value * shares[0];
                }
                Absence::WeightedReference(weights) => {
                    let shares = shares_of_rows(weights, &strays, trail.length);
                    self.credit_by_reference(&shares[..1 << trail.length]);
                    mean += value * shares[0];
                }
            }
            for (entry, &slots) in entries.iter_mut().zip(&strays) {
                entry.add_scaled(&self.credits[usize::from(slots)], *value);
            }
        }
        (entries, mean)
    }

    #[inline(always)]
    fn set_flags(&mut self, trail: &Trail, lanes: &[u32]) {
        for (slot, feature) in trail.features[..trail.length].iter().enumerate() {
            let own = Entry(from_fn(|lane| f64::from(lanes.get(lane) == Some(feature))));
            for lower in 0..1 << slot {
                let mut flags = self.flags[lower];
                flags.add_scaled(&own, 1.0);
                self.flags[lower | 1 << slot] = flags;
            }
        }
    }

    /// The integral that [`cover_walk`](crate::tree::cover_walk) describes, for every pattern.
    #[inline(always)]
    fn credit_by_covers(&mut self, trail: &Trail, points: &Points) {
        let mut gains = [Entry::ZERO; POINTS];
        self.reach[0] = points.weight;
        for (slot, share) in trail.shares[..trail.length].iter().enumerate() {
            let strayed: [f64; POINTS] = from_fn(|point| points.absent[point] * share);
            let followed: [f64; POINTS] = from_fn(|point| points.present[point] + strayed[point]);
            for (gains, followed) in gains.iter_mut().zip(followed) {
                gains.add_scaled(&self.flags[1 << slot], (1.0 - share) / followed);
            }
            for lower in 0..1 << slot {
                let reach = self.reach[lower];
                self.reach[lower] = from_fn(|point| reach[point] * followed[point]);
                self.reach[lower | 1 << slot] = from_fn(|point| reach[point] * strayed[point]);
            }
        }
        let lost = points.absent.map(|absent| -1.0 / absent);
        for slots in 0..1 << trail.length {
            let (mut gain, mut loss) = (Entry::ZERO, 0.0);
            for (point, reach) in self.reach[slots].into_iter().enumerate() {
                gain.add_scaled(&gains[point], reach);
                loss += reach * lost[point];
            }
            let flags = self.flags[slots].0;
            self.credits[slots] =
                Entry(from_fn(|lane| if flags[lane] > 0.0 { loss } else { gain.0[lane] }));
        }
    }

    /// A row and a reference row can reach the leaf together unless they stray on the same slot.
    #[inline(always)]
    fn credit_by_reference(&mut self, shares: &[f64]) {
        let (all, weights) = (shares.len() - 1, &WEIGHTS[..]);
        for absent in 0..=all {
            let weights = &weights[absent.count_ones() as usize];
            let (mut credit, mut loss) = (Entry::ZERO, 0.0);
            let mut present = all ^ absent;
            loop {
                let weights = weights[present.count_ones() as usize];
                credit.add_scaled(&self.flags[present], shares[present] * weights.gain);
                loss += shares[present] * weights.loss;
                if present == 0 {
                    break;
                }
                present = (present - 1) & !absent;
            }
            credit.add_scaled(&self.flags[absent], -loss);
            self.credits[absent] = credit;
        }
    }
}

/// The share of the reference rows that strays on each set of a leaf's slots.
#[inline(always)]
fn shares_of_rows<C: Count>(
    counts: &[C],
    strays: &[u8; PATTERNS],
    slots: usize,
) -> [f64; PATTERNS] {
    let (mut totals, mut shares) = ([C::default(); PATTERNS], [0.0; PATTERNS]);
    for (&count, &slots) in counts.iter().zip(strays) {
        totals[usize::from(slots)] += count;
    }
    let rows = counts.iter().copied().sum::<C>().into() as f64;
    for (share, &total) in shares[..1 << slots].iter_mut().zip(&totals) {
        *share = total.into() as f64 / rows;
    }
    shares
}
