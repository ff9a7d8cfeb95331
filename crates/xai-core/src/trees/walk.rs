//! Predicting row by row, for small batches and for trees that are too large to slice.
//!
//! Which way a row goes is what a processor cannot guess, so a step picks the next node by
//! indexing and not by jumping, and several rows step together to hide each other's loads.

use std::hint::select_unpredictable;

use super::{Node, SplitTest, Tree, limit, sliced::BLOCK_ROWS};

/// The rows that step together.
const LANES: usize = 8;

/// A node in the form that is quickest to ask. A leaf leads to itself.
#[derive(Debug, Clone, Copy)]
struct Step {
    /// Cells up to this go left. NaN where levels decide.
    threshold: f64,
    /// The levels below 64 that go left, one to a bit.
    levels: u64,
    column: u32,
    /// Where to go when the test fails, when it holds, and when the cell is missing.
    next: [u32; 3],
}

/// The slowest kind of question in a tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Questions {
    Thresholds,
    FewLevels,
    Any,
}

/// A [`Tree`] laid out for prediction.
#[derive(Debug)]
pub(super) struct Walker {
    steps: Vec<Step>,
    /// The leaves' values, by node.
    values: Vec<f64>,
    questions: Questions,
}

impl Walker {
    pub fn new(tree: &Tree) -> Self {
        let questions = tree.splits().map(|split| match split.test() {
            _ if split.zero_is_missing() => Questions::Any,
            SplitTest::AtMost(_) => Questions::Thresholds,
            SplitTest::Levels(levels) if levels.iter().all(|&l| l < 64) => Questions::FewLevels,
            SplitTest::Levels(_) | SplitTest::Alternating(_) => Questions::Any,
        });
        let questions = questions.max().unwrap_or(Questions::Thresholds);
        let mut walker = Self { steps: Vec::new(), values: Vec::new(), questions };
        if questions != Questions::Any {
            tree.nodes().iter().for_each(|node| walker.push(node, tree.outputs().len()));
        }
        walker
    }

    fn push(&mut self, node: &Node, leaf_width: usize) {
        let here = self.steps.len() as u32;
        let mut step = Step { threshold: f64::NAN, levels: 0, column: 0, next: [here; 3] };
        match node {
            Node::Leaf { values, .. } => self.values.extend(values),
            Node::Branch { split, left, right, .. } => {
                self.values.resize(self.values.len() + leaf_width, 0.0);
                let missing = if split.missing_left() { left } else { right };
                step.next = [right, left, missing].map(|&child| child as u32);
                step.column = split.column() as u32;
                match split.test() {
                    SplitTest::AtMost(threshold) => step.threshold = limit(*threshold),
                    SplitTest::Levels(levels) => step.levels = levels.iter().map(|l| 1 << l).sum(),
                    SplitTest::Alternating(_) => unreachable!("such a tree is not laid out"),
                }
            }
        }
        self.steps.push(step);
    }

    /// Adds the leaves of `tree`, which this was made from, to each raw sum's `sums`.
    pub fn add(
        &self,
        tree: &Tree,
        (cells, width): (&[f64], usize),
        sums: &mut [[f64; BLOCK_ROWS]],
    ) {
        let sums = &mut sums[tree.outputs()];
        let leaf_width = sums.len();
        let mut add = |row: usize, values: &[f64]| {
            sums.iter_mut().zip(values).for_each(|(sums, value)| sums[row] += value);
        };
        for (cells, first) in cells.chunks(LANES * width).zip((0..).step_by(LANES)) {
            let leaves = match self.questions {
                _ if cells.len() < LANES * width => None,
                Questions::Thresholds => Some(self.leaves::<false>(cells, width)),
                Questions::FewLevels => Some(self.leaves::<true>(cells, width)),
                Questions::Any => None,
            };
            match leaves {
                Some(leaves) => ((first..).zip(leaves))
                    .for_each(|(row, leaf)| add(row, &self.values[leaf as usize * leaf_width..])),
                None => ((first..).zip(cells.chunks_exact(width)))
                    .for_each(|(row, cells)| add(row, tree.leaf_values(cells))),
            }
        }
    }

    #[inline]
    fn leaves<const LEVELS: bool>(&self, cells: &[f64], width: usize) -> [u32; LANES] {
        let mut nodes = [0; LANES];
        loop {
            let mut moved = 0;
            for (lane, node) in nodes.iter_mut().enumerate() {
                let step = &self.steps[*node as usize];
                let cell = cells[lane * width + step.column as usize];
                let mut left = cell <= step.threshold;
                if LEVELS {
                    let listed = step.levels.unbounded_shr(cell as u32) & 1 == 1;
                    left |= listed & (cell >= 0.0);
                }
                let next = step.next[select_unpredictable(cell.is_nan(), 2, usize::from(left))];
                moved |= next ^ *node;
                *node = next;
            }
            if moved == 0 {
                return nodes;
            }
        }
    }
}
