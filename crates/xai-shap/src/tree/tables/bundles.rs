//! Gathering units that credit the same few features.
//!
//! The entries of a bundle's units have the same feature in each lane, so they add up as whole
//! vectors, and only their sum has to be handed out feature by feature.

use std::{cmp::Reverse, ops::Range};

use super::{BITS, units::Unit};

/// How many of the latest bundles a unit tries, which keeps the search linear.
const CANDIDATES: usize = 256;

/// The tables of this many units fit the second-level cache together.
const MOST_UNITS: usize = 16;

/// A run of units.
#[derive(Debug)]
pub(super) struct Bundle {
    /// By lane.
    pub features: Vec<u32>,
    pub units: Range<usize>,
}

#[derive(Default)]
struct Draft {
    features: Vec<u32>,
    signature: u64,
    units: Vec<Unit>,
}

/// Puts each unit, the widest first, where it takes the fewest new lanes. Returns the units in the
/// order of the bundles.
pub(super) fn bundle(units: Vec<Unit>) -> (Vec<Bundle>, Vec<Unit>) {
    let mut units: Vec<_> = units.into_iter().map(|unit| (unit.features(), unit)).collect();
    units.sort_by_key(|(features, _)| Reverse(features.len()));
    let mut drafts: Vec<Draft> = Vec::new();
    for (features, unit) in units {
        // It has at most a bit for each feature, and so rules most bundles out at once.
        let signature = features.iter().fold(0, |bits, feature| bits | 1 << (feature % 64));
        let mut best = (usize::MAX, drafts.len());
        for (index, draft) in drafts.iter().enumerate().rev().take(CANDIDATES) {
            if draft.units.len() < MOST_UNITS
                && (draft.signature | signature).count_ones() as usize <= BITS
            {
                let new =
                    features.iter().filter(|feature| !draft.features.contains(feature)).count();
                if draft.features.len() + new <= BITS {
                    best = best.min((new, index));
                }
            }
        }
        if best.1 == drafts.len() {
            drafts.push(Draft::default());
        }
        let draft = &mut drafts[best.1];
        draft.features.retain(|feature| !features.contains(feature));
        draft.features.extend(features);
        draft.signature |= signature;
        draft.units.push(unit);
    }
    let mut units = Vec::new();
    let finish = |draft: Draft| {
        let start = units.len();
        units.extend(draft.units);
        Bundle { features: draft.features, units: start..units.len() }
    };
    (drafts.into_iter().map(finish).collect(), units)
}
