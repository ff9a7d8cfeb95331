//! Which rows go left at the splits that many rows reach.

use std::collections::HashMap;

use xai_core::{Node, Split, SplitTest, TreeEnsemble, internal::simd::Instructions};

use crate::{
    bits::{BLOCK_ROWS, Bits, Block},
    distinct::Distinct,
    study::Shared,
};

/// So few rows reach a deeper split that it is quicker to ask just those, when they come.
const DEEPEST: usize = 8;
/// For a column with at most this many values, an answer is a union of the rows that have each.
const FEW_VALUES: usize = 128;

pub struct Answers {
    /// By tree and node, the place of the split's answer, if it has been worked out.
    pub places: Vec<Vec<Option<u32>>>,
    /// By block and place, the rows that go left. One block's answers lie together, and stay in cache.
    pub lefts: Vec<Vec<Block>>,
}

impl Answers {
    /// Answers that take up to about `memory` bytes. Equal splits share one.
    pub fn new(ensemble: &TreeEnsemble, shared: &Shared, memory: usize) -> Self {
        // They exist twice while they are put in the order of the blocks.
        let most = memory / 2 / shared.data.len().div_ceil(8).max(64);
        let (mut known, mut rows_by_value) = (HashMap::new(), HashMap::new());
        let (mut places, mut lefts) = (Vec::new(), Vec::new());
        for tree in ensemble.trees() {
            let mut depths = vec![0; tree.nodes().len()];
            let place_of = |(index, node): (usize, &Node)| {
                let Node::Branch { split, left, right, .. } = node else { return None };
                (depths[*left], depths[*right]) = (depths[index] + 1, depths[index] + 1);
                let key = (depths[index] < DEEPEST).then(|| key_of(split))??;
                *known.entry(key).or_insert_with(|| {
                    let distinct = (lefts.len() < most).then(|| shared.distinct(split.column()))?;
                    lefts.push(answer(split, distinct, &mut rows_by_value));
                    Some(lefts.len() as u32 - 1)
                })
            };
            places.push(tree.nodes().iter().enumerate().map(place_of).collect());
        }
        let of_block = |block: usize| lefts.iter().map(|rows: &Bits| rows.0[block]).collect();
        Self { places, lefts: (0..shared.data.len().div_ceil(BLOCK_ROWS)).map(of_block).collect() }
    }
}

/// Words that are equal only for equal splits.
fn key_of(split: &Split) -> Option<Vec<u64>> {
    let mut key =
        vec![split.column() as u64, split.missing_left().into(), split.zero_is_missing().into()];
    match split.test() {
        SplitTest::AtMost(threshold) => key.extend([0, threshold.to_bits()]),
        SplitTest::Levels(levels) => key.extend([1].iter().chain(levels).map(|&x| u64::from(x))),
        SplitTest::Alternating(edges) => {
            key.extend([2].into_iter().chain(edges.iter().map(|x| x.to_bits())))
        }
        _ => return None,
    }
    Some(key)
}

fn answer(
    split: &Split,
    distinct: &Distinct,
    rows_by_value: &mut HashMap<usize, Vec<Bits>>,
) -> Bits {
    let Distinct { values, codes, .. } = distinct;
    if values.len() <= FEW_VALUES {
        let each = rows_by_value.entry(split.column()).or_insert_with(|| {
            Bits::of_classes(values.len(), codes.iter().map(|&code| code as usize))
        });
        let mut rows = Bits::none(codes.len());
        let left = values.iter().zip(&*each).filter(|(value, _)| split.goes_left(**value));
        left.for_each(|(_, own)| rows.add(own));
        return rows;
    }
    if !matches!(split.test(), SplitTest::AtMost(_)) || split.zero_is_missing() {
        let goes_left = Vec::from_iter(values.iter().map(|&value| split.goes_left(value)));
        return Bits::passing(codes, |code| goes_left[code as usize]);
    }
    let below = values.partition_point(|&value| !value.is_nan() && split.goes_left(value)) as u32;
    let missing = distinct.missing().filter(|_| split.missing_left());
    let missing = missing.map_or(u32::MAX, |code| code as u32);
    Instructions::Widest.run(
        #[inline(always)]
        || Bits::passing(codes, |code| (code < below) | (code == missing)),
    )
}
