//! Predicting a block of rows at once, with one bit for each row.
//!
//! Each distinct split is answered once for the block, as a set of rows. A branch is then a few
//! bitwise operations for all the rows together, and only reading cells and adding leaves is done
//! row by row.

mod answers;
mod leaves;
mod rows;

use answers::Questions;
use leaves::SlicedTree;
pub(crate) use rows::BLOCK_ROWS;
use rows::Rows;

use super::Tree;
use crate::internal::simd::Instructions;

/// The most branches that are sliced together. It keeps a thread's sets of rows to a few MiB.
pub(super) const MOST_BRANCHES: usize = 1 << 15;

/// Some consecutive trees, laid out for blocks of rows.
#[derive(Debug)]
pub(super) struct Slices {
    questions: Questions,
    trees: Vec<SlicedTree>,
}

/// Memory that one block leaves for the next.
#[derive(Default)]
pub(super) struct Scratch {
    answers: Vec<Rows>,
    onwards: Vec<Rows>,
}

impl Slices {
    /// None of the `trees` may have more than [`MOST_BRANCHES`].
    pub fn new(trees: &[Tree]) -> Self {
        let (questions, slots) = Questions::new(trees.iter().flat_map(Tree::splits));
        let slots = &mut slots.into_iter();
        Self { questions, trees: trees.iter().map(|tree| SlicedTree::new(tree, slots)).collect() }
    }

    /// Adds the leaves of up to [`BLOCK_ROWS`] rows of `width` cells to each raw sum's `sums`.
    pub fn add(
        &self,
        instructions: Instructions,
        (cells, width): (&[f64], usize),
        sums: &mut [[f64; BLOCK_ROWS]],
        Scratch { answers, onwards }: &mut Scratch,
    ) {
        instructions.run(
            #[inline(always)]
            || {
                self.questions.answer(cells, width, answers);
                for tree in &self.trees {
                    tree.add(answers, cells.len() / width, sums, onwards);
                }
            },
        );
    }
}
