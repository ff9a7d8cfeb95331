//! One tree, checked to be one.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Split;
use crate::{Error, Result};

/// A node of a [`Tree`].
///
/// Its cover is the weight of the training rows that reached it, as the source recorded it: a
/// count, or a sum of second derivatives. It may be 0, and two children's covers add up to their
/// parent's only to the source's rounding.
///
/// There will never be a third kind of node, so a match on these two is complete.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Node {
    /// A node with two children.
    Branch {
        /// Which rows go left.
        split: Split,
        /// The left child's index in [`Tree::nodes`].
        left: usize,
        /// The right child's index.
        right: usize,
        /// The training weight that reached this node.
        cover: f64,
    },
    /// A node with an answer.
    Leaf {
        /// What it adds to each of the raw sums in [`Tree::outputs`].
        values: Vec<f64>,
        /// The training weight that reached this node.
        cover: f64,
    },
}

impl Node {
    /// The training weight that reached this node.
    pub fn cover(&self) -> f64 {
        match *self {
            Self::Branch { cover, .. } | Self::Leaf { cover, .. } => cover,
        }
    }
}

/// A binary tree whose leaves add to a run of an ensemble's raw sums.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "StoredTree")]
pub struct Tree {
    first_output: usize,
    nodes: Vec<Node>,
    #[serde(skip)]
    leaf_width: usize,
    #[serde(skip)]
    depth: usize,
}

impl Tree {
    /// A tree whose leaves add their values to the raw sums from `first_output` on.
    ///
    /// # Errors
    /// Unless the root comes first, every other node comes after its one parent, all leaves have
    /// equally many values, all numbers are finite, and no cover is negative.
    pub fn new(first_output: usize, nodes: Vec<Node>) -> Result<Self> {
        let count = nodes.len();
        let leaf_width = match nodes.last() {
            Some(Node::Leaf { values, .. }) if !values.is_empty() => values.len(),
            _ => return Err(Error::Format("a tree must end in a leaf with a value".into())),
        };
        if u32::try_from(count).is_err() || first_output.checked_add(leaf_width).is_none() {
            return Err(Error::Format("a tree has too many nodes or outputs".into()));
        }
        let mut depths = vec![None; count];
        depths[0] = Some(0);
        for (index, node) in nodes.iter().enumerate() {
            let fault = |cause: &str| Error::Format(format!("node {index} {cause}"));
            let depth = depths[index].ok_or_else(|| fault("has no parent before it"))?;
            if !(0.0..f64::INFINITY).contains(&node.cover()) {
                return Err(fault("has a cover that is negative or not finite"));
            }
            match node {
                Node::Leaf { values, .. } if values.len() != leaf_width => {
                    return Err(fault("has another number of values than the last leaf"));
                }
                Node::Leaf { values, .. } if !values.iter().all(|value| value.is_finite()) => {
                    return Err(fault("has a value that is not finite"));
                }
                Node::Leaf { .. } => {}
                Node::Branch { split, left, right, .. } => {
                    split.fault().map_or(Ok(()), |cause| Err(fault(cause)))?;
                    for &child in [left, right] {
                        match depths.get_mut(child) {
                            Some(unseen @ None) => *unseen = Some(depth + 1),
                            Some(_) => return Err(fault("leads to a node that is reached twice")),
                            None => return Err(fault("has a child that does not exist")),
                        }
                    }
                }
            }
        }
        let depth = depths.into_iter().flatten().max().unwrap_or(0);
        Ok(Self { first_output, nodes, leaf_width, depth })
    }

    /// The nodes. The root is first and children follow their parent, so a loop from the last to
    /// the first sees every child before its parent.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The indices of the raw sums that each leaf's values add to.
    pub fn outputs(&self) -> Range<usize> {
        self.first_output..self.first_output + self.leaf_width
    }

    /// The most branches on a path from the root to a leaf.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The values of the leaf that `row` reaches. Its cells must be in the model's order and coding.
    ///
    /// # Panics
    /// If a split asks for a column that `row` lacks, as indexing a slice does.
    pub fn leaf_values(&self, row: &[f64]) -> &[f64] {
        let mut index = 0;
        loop {
            match &self.nodes[index] {
                Node::Leaf { values, .. } => return values,
                Node::Branch { split, left, right, .. } => {
                    index = if split.goes_left(row[split.column()]) { *left } else { *right };
                }
            }
        }
    }

    /// The splits of all branches.
    pub fn splits(&self) -> impl Iterator<Item = &Split> + Clone {
        self.nodes.iter().filter_map(|node| match node {
            Node::Branch { split, .. } => Some(split),
            Node::Leaf { .. } => None,
        })
    }
}

/// The stored form, which goes through the constructor's checks when it is read.
#[derive(Deserialize)]
struct StoredTree {
    first_output: usize,
    nodes: Vec<Node>,
}

impl TryFrom<StoredTree> for Tree {
    type Error = Error;

    fn try_from(stored: StoredTree) -> Result<Self> {
        Self::new(stored.first_output, stored.nodes)
    }
}
