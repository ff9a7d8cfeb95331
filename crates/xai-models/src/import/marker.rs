//! A number that stands for a missing value, as under XGBoost's `missing=-999`.
//!
//! A split has one threshold, so it cannot send one number away from its neighbours. Where a split
//! would send the marker the wrong way, two plain splits above it first set apart the marker, and
//! the cells beyond the marker. Each of those gets its own copy of the subtree, and all other cells
//! go on to the original.
//!
//! A copy keeps its covers in proportion, but so small that it counts for nothing when the column
//! is absent. Path-dependent Tree SHAP therefore gives the values of the original tree.

use std::{collections::VecDeque, rc::Rc};

use xai_core::{Error, Node, Result, Split, SplitTest, Tree};

use super::narrow::largest_below;

/// The most nodes that the copies may add to a model.
const MAX_ADDED_NODES: usize = 4_000_000;

/// A copy's share of the original's cover. As a power of 2 it changes no proportion.
const COPY_WEIGHT: f64 = 1.0 / (1_u64 << 44) as f64;

/// The cells that equal the marker once they are rounded to 32 bits.
#[derive(Debug, Clone, Copy)]
pub(super) struct Marker {
    pub value: f32,
    /// The last cell below those.
    below: f64,
    /// The last of those.
    last: f64,
}

/// Which cells of a column can reach a node.
#[derive(Clone, Copy)]
enum Reaching {
    Marker,
    Below,
    Above,
    /// Those on the other side of the marker, and missing ones.
    Rest,
}

/// A node that is yet to be written.
#[derive(Clone)]
struct Pending {
    /// The node of the original tree that it stands for.
    index: usize,
    /// What is known of the columns that splits above it have sorted.
    known: Rc<[(usize, Reaching)]>,
    weight: f64,
    /// Whether the cells beyond the marker have left, and the marker itself is to leave next.
    is_half_sorted: bool,
}

impl Marker {
    pub fn new(value: f32) -> Self {
        Self { value, below: largest_below(value), last: largest_below(value.next_up()) }
    }

    pub fn covers(self, cell: f64) -> bool {
        cell as f32 == self.value
    }

    /// Trees that send the marker the way of missing cells, in the columns that `holds_numbers`.
    pub fn rewrite(
        self,
        trees: &[Tree],
        holds_numbers: impl Fn(usize) -> bool,
    ) -> Result<Vec<Tree>> {
        let mut room = MAX_ADDED_NODES;
        let rewrite = |tree: &Tree| {
            room += tree.nodes().len();
            let nodes = self.rewritten(tree.nodes(), &holds_numbers, room).ok_or_else(|| {
                Error::Unsupported(format!(
                    "the trees are too deep to be read with {} as their marker of missing values; \
                     make such cells missing in the table instead, and state NaN as the marker",
                    self.value
                ))
            })?;
            room -= nodes.len();
            Tree::new(tree.outputs().start, nodes)
        };
        trees.iter().map(rewrite).collect()
    }

    /// `None` if there would be more than `room` nodes.
    fn rewritten(
        self,
        original: &[Node],
        holds_numbers: impl Fn(usize) -> bool,
        room: usize,
    ) -> Option<Vec<Node>> {
        let root = Pending { index: 0, known: Rc::new([]), weight: 1.0, is_half_sorted: false };
        let (mut nodes, mut waiting) = (Vec::new(), VecDeque::from([root]));
        while let Some(mut pending) = waiting.pop_front() {
            // Its parent's shares must stay as they were, even if its own split is left out.
            let cover = original[pending.index].cover() * pending.weight;
            while let Node::Branch { split, left, right, .. } = &original[pending.index]
                && let Some(goes_left) =
                    pending.of(split.column()).and_then(|r| self.side(split, r))
            {
                pending.index = if goes_left { *left } else { *right };
            }
            let (split, left, right) = match &original[pending.index] {
                Node::Branch { split, left, right, .. } => (split, *left, *right),
                Node::Leaf { values, .. } => {
                    nodes.push(Node::Leaf { values: values.clone(), cover });
                    continue;
                }
            };
            let misleads = split.goes_left(self.value.into()) != split.missing_left();
            let column = split.column();
            let (split, children) =
                if misleads && holds_numbers(column) && pending.of(column).is_none() {
                    self.sort(split, pending)
                } else {
                    (split.clone(), [left, right].map(|index| Pending { index, ..pending.clone() }))
                };
            waiting.extend(children);
            let right = nodes.len() + waiting.len();
            if right >= room {
                return None;
            }
            nodes.push(Node::Branch { split, left: right - 1, right, cover });
        }
        Some(nodes)
    }

    /// The next of the two splits that go above `split`, with its left and right child.
    fn sort(self, split: &Split, pending: Pending) -> (Split, [Pending; 2]) {
        let column = split.column();
        // The cells beyond the marker, seen from the threshold, all go one way at this split.
        let leaves_left = match split.test() {
            SplitTest::AtMost(threshold) => self.last <= *threshold,
            _ => true,
        };
        let knowing = |reaching, weight| Pending {
            known: pending.known.iter().copied().chain([(column, reaching)]).collect(),
            weight: pending.weight * weight,
            is_half_sorted: false,
            ..pending
        };
        let (leaving, staying) = if pending.is_half_sorted {
            (Reaching::Marker, knowing(Reaching::Rest, 1.0))
        } else {
            let beyond = if leaves_left { Reaching::Below } else { Reaching::Above };
            (beyond, Pending { is_half_sorted: true, ..pending.clone() })
        };
        let leaving = knowing(leaving, COPY_WEIGHT);
        let threshold = if leaves_left == pending.is_half_sorted { self.last } else { self.below };
        let split = Split::at_most(column, threshold).with_missing_left(!leaves_left);
        (split, if leaves_left { [leaving, staying] } else { [staying, leaving] })
    }

    /// Whether all the cells `reaching` a split go left, if they all go one way.
    fn side(self, split: &Split, reaching: Reaching) -> Option<bool> {
        match (reaching, split.test()) {
            (Reaching::Marker, _) => Some(split.missing_left()),
            (Reaching::Below, SplitTest::AtMost(threshold)) if self.below <= *threshold => {
                Some(true)
            }
            (Reaching::Below, SplitTest::Levels(_)) if self.below < 0.0 => Some(false),
            (Reaching::Above, SplitTest::AtMost(threshold)) if *threshold <= self.last => {
                Some(false)
            }
            _ => None,
        }
    }
}

impl Pending {
    fn of(&self, column: usize) -> Option<Reaching> {
        self.known.iter().find(|(known, _)| *known == column).map(|&(_, reaching)| reaching)
    }
}
