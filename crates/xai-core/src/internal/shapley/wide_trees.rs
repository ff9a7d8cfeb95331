//! Scoring the inputs of a game on trees, where a table has many more columns than a tree.
//!
//! One input differs from the last in a feature or two. Only the trees that ask about those are walked
//! again, and no input is ever written out, so a step's cost does not grow with the table's width.

use ndarray::{Array2, ArrayView2};

use crate::{Model, Result, Schema, TreeEnsemble, internal::construct};

/// On a narrower table, scoring whole blocks of inputs is as quick.
const FEWEST_FEATURES: usize = 64;

/// Trees, and which of them ask about each feature.
#[derive(Debug, Clone)]
pub struct WideTrees {
    trees: TreeEnsemble,
    askers: Vec<Vec<u32>>,
    /// Whether a step that walks some trees again is quicker than its share of a block.
    pub(super) is_quicker: bool,
}

/// The raw sums of an input that is being edited.
pub(super) struct Sums<'a> {
    index: &'a WideTrees,
    leaves: Vec<&'a [f64]>,
    sums: Vec<f64>,
}

impl WideTrees {
    /// `None` for a narrow table.
    pub fn new(trees: &TreeEnsemble, schema: &Schema) -> Option<Self> {
        let owners = construct::feature_of_columns(schema);
        let mut askers = vec![Vec::new(); schema.features().len()];
        if askers.len() < FEWEST_FEATURES {
            return None;
        }
        let mut splits_walked = 0;
        for (tree, number) in trees.trees().iter().zip(0..) {
            for split in tree.splits() {
                let own: &mut Vec<u32> = &mut askers[owners[split.column()]];
                if own.last() != Some(&number) {
                    own.push(number);
                    splits_walked += tree.depth();
                }
            }
        }
        // A walked split takes about as long as three cells of an input, or as a whole tree in a block.
        let used = askers.iter().filter(|own| !own.is_empty()).count().max(1);
        let is_quicker = 3 * splits_walked / used < owners.len() + 3 * trees.trees().len();
        Some(Self { trees: trees.clone(), askers, is_quicker })
    }

    pub(super) fn uses(&self, feature: usize) -> bool {
        !self.askers[feature].is_empty()
    }

    pub(super) fn sums(&self) -> Sums<'_> {
        Sums { index: self, leaves: Vec::new(), sums: Vec::new() }
    }

    /// The checked scores of inputs whose raw sums are given one after another.
    pub(super) fn scores(&self, mut sums: Vec<f64>) -> Result<Vec<f64>> {
        let width = self.trees.base().len();
        self.trees.apply_link(&mut sums);
        let answer = Array2::from_shape_vec((sums.len() / width, width), sums).expect("whole rows");
        let inputs = ArrayView2::from_shape((answer.nrows(), 0), &[]).expect("it has no cells");
        Ok(construct::scores(self.trees.outputs(), answer, inputs)?.into_iter().collect())
    }
}

impl Sums<'_> {
    /// The sums of `cells`, which differ from the last in the `changed` features, or with `None` in any.
    pub fn of(&mut self, cells: &[f64], changed: Option<&[usize]>) -> &[f64] {
        let (trees, base) = (self.index.trees.trees(), self.index.trees.base());
        let mut has_moved = changed.is_none();
        if has_moved {
            self.leaves.clear();
            self.leaves.extend(trees.iter().map(|tree| tree.leaf_values(cells)));
        }
        for &tree in changed.into_iter().flatten().flat_map(|&feature| &self.index.askers[feature])
        {
            let leaf = trees[tree as usize].leaf_values(cells);
            has_moved |= self.leaves[tree as usize].as_ptr() != leaf.as_ptr();
            self.leaves[tree as usize] = leaf;
        }
        // Adding every leaf again, in the model's own order, gives the model's own bits.
        if has_moved {
            self.sums.clear();
            self.sums.extend_from_slice(base);
            for (tree, leaf) in trees.iter().zip(&self.leaves) {
                self.sums[tree.outputs()].iter_mut().zip(*leaf).for_each(|(sum, own)| *sum += own);
            }
        }
        &self.sums
    }
}
