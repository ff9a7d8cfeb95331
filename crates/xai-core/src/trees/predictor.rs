//! The raw sums of a batch, by whichever method is quicker. Both add the trees in order, so the
//! choice does not change a bit.

use std::{ops::Range, sync::OnceLock};

use super::{
    Tree,
    sliced::{BLOCK_ROWS, MOST_BRANCHES, Scratch, Slices},
    walk::Walker,
};
use crate::internal::simd::Instructions;

/// What slicing a tree costs for each block besides its branches, in branches.
const COST_OF_TREE: usize = 30;
/// What one step of one row's walk costs, in the same unit.
const COST_OF_STEP: usize = 2;

/// Consecutive trees, with each layout once a batch has needed it.
#[derive(Debug)]
struct Stand {
    trees: Range<usize>,
    /// The size of block from which slicing is quicker than walking.
    fewest_sliced: usize,
    slices: OnceLock<Slices>,
    walkers: OnceLock<Vec<Walker>>,
}

#[derive(Debug)]
pub(super) struct Predictor {
    stands: Vec<Stand>,
}

impl Predictor {
    pub fn new(trees: &[Tree], width: usize) -> Self {
        let (mut stands, mut start) = (Vec::new(), 0);
        while start < trees.len() {
            let (mut end, mut total) = (start + 1, branches(&trees[start]));
            while end < trees.len() && total + branches(&trees[end]) <= MOST_BRANCHES {
                (end, total) = (end + 1, total + branches(&trees[end]));
            }
            let steps: usize = trees[start..end].iter().map(Tree::depth).sum();
            // Slicing reads every column that is used, each at about the cost of a step.
            let saving = COST_OF_STEP * steps.saturating_sub(width.min(total));
            let fewest_sliced = (total + COST_OF_TREE * (end - start))
                .checked_div(saving)
                .filter(|_| total <= MOST_BRANCHES)
                .unwrap_or(usize::MAX);
            let (slices, walkers) = Default::default();
            stands.push(Stand { trees: start..end, fewest_sliced, slices, walkers });
            start = end;
        }
        Self { stands }
    }

    /// Each row's sums in turn, for rows of `width` cells. `trees` are those that this was made of.
    pub fn sums(&self, trees: &[Tree], base: &[f64], cells: &[f64], width: usize) -> Vec<f64> {
        let mut all = Vec::with_capacity(cells.len() / width * base.len());
        let (mut sums, mut scratch) = (vec![[0.0; BLOCK_ROWS]; base.len()], Scratch::default());
        for block in cells.chunks(BLOCK_ROWS * width) {
            let rows = block.len() / width;
            sums.iter_mut().zip(base).for_each(|(sums, &base)| sums[..rows].fill(base));
            for stand in &self.stands {
                let trees = &trees[stand.trees.clone()];
                if rows >= stand.fewest_sliced {
                    let slices = stand.slices.get_or_init(|| Slices::new(trees));
                    slices.add(Instructions::Widest, (block, width), &mut sums, &mut scratch);
                } else {
                    let walkers =
                        stand.walkers.get_or_init(|| Vec::from_iter(trees.iter().map(Walker::new)));
                    for (tree, walker) in trees.iter().zip(walkers) {
                        walker.add(tree, (block, width), &mut sums);
                    }
                }
            }
            (0..rows).for_each(|row| all.extend(sums.iter().map(|sums| sums[row])));
        }
        all
    }
}

fn branches(tree: &Tree) -> usize {
    tree.nodes().len() / 2
}
