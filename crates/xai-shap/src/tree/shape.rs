//! A tree laid out for the walks: in depth-first order, with features in place of columns.

use xai_core::{Node, Tree};

use super::question::Question;

/// A branch. Its left child is the next place.
#[derive(Debug, Clone)]
pub(super) struct Fork {
    pub question: Question,
    pub column: u32,
    pub feature: u32,
    /// The right child's place.
    pub right: u32,
    /// The feature's position among the distinct features on the path from the root.
    pub slot: u32,
    /// The depth just below the nearest fork above on the same feature, or 0 if there is none.
    pub earlier: u32,
    /// The left and the right child's share of the cover.
    pub shares: [f64; 2],
}

/// A node, and where it stands.
#[derive(Debug, Clone)]
pub(super) struct Place {
    pub depth: u32,
    /// How many distinct features the forks above ask about.
    pub features_above: u32,
    /// `None` at a leaf.
    pub fork: Option<Fork>,
}

/// A tree's places, each before its left and then its right subtree.
#[derive(Debug)]
pub(super) struct Shape {
    pub places: Vec<Place>,
    /// For each raw sum that the tree adds to, a value for each place; 0 at forks.
    values: Vec<f64>,
    pub depth: usize,
    /// The most distinct features on one path.
    pub most_features: usize,
    pub takes_zero_for_missing: bool,
}

/// A tree's part in one raw sum.
#[derive(Debug, Clone, Copy)]
pub(super) struct Term<'a> {
    pub shape: &'a Shape,
    /// By place.
    pub values: &'a [f64],
}

impl Shape {
    pub fn new(tree: &Tree, feature_of_columns: &[usize]) -> Self {
        let nodes = tree.nodes();
        let mut places: Vec<Place> = Vec::with_capacity(nodes.len());
        let mut values = vec![0.0; nodes.len() * tree.outputs().len()];
        // The places of the forks above, and for each feature the depth below the last of them.
        let mut path: Vec<usize> = Vec::new();
        let mut latest = vec![0; feature_of_columns.len()];
        let mut waiting = vec![(0, 0, 0)];
        while let Some((node, depth, features_above)) = waiting.pop() {
            for left_behind in path.drain(depth as usize..).rev() {
                let fork = places[left_behind].as_fork();
                latest[fork.feature as usize] = fork.earlier;
            }
            let here = places.len();
            if let Some(parent) = path.last().and_then(|&parent| places[parent].fork.as_mut()) {
                // The right child comes second, and so has the last word.
                parent.right = here as u32;
            }
            let fork = match &nodes[node] {
                Node::Leaf { values: leaf, .. } => {
                    for (output, &value) in leaf.iter().enumerate() {
                        values[output * nodes.len() + here] = value;
                    }
                    None
                }
                &Node::Branch { ref split, left, right, .. } => {
                    let feature = feature_of_columns[split.column()];
                    let earlier = std::mem::replace(&mut latest[feature], depth + 1);
                    let (slot, features_below) = match earlier as usize {
                        0 => (features_above, features_above + 1),
                        below => (places[path[below - 1]].as_fork().slot, features_above),
                    };
                    path.push(here);
                    waiting.extend([right, left].map(|child| (child, depth + 1, features_below)));
                    Some(Fork {
                        question: Question::new(split),
                        column: split.column() as u32,
                        feature: feature as u32,
                        right: 0,
                        slot,
                        earlier,
                        shares: shares(nodes[left].cover(), nodes[right].cover()),
                    })
                }
            };
            places.push(Place { depth, features_above, fork });
        }
        let most_features = places.iter().map(|place| place.features_above as usize).max();
        let takes_zero_for_missing = (nodes.iter())
            .any(|node| matches!(node, Node::Branch { split, .. } if split.zero_is_missing()));
        let (depth, most_features) = (tree.depth(), most_features.unwrap_or(0));
        Self { places, values, depth, most_features, takes_zero_for_missing }
    }

    /// The part that the leaves' values with this index play.
    pub fn term(&self, output: usize) -> Term<'_> {
        let count = self.places.len();
        Term { shape: self, values: &self.values[output * count..][..count] }
    }
}

impl Place {
    /// The fork of a place that has children.
    pub fn as_fork(&self) -> &Fork {
        self.fork.as_ref().expect("a place with children is a fork")
    }
}

impl Term<'_> {
    /// The values of the leaves.
    pub fn leaves(self) -> impl Iterator<Item = f64> {
        let places = self.shape.places.iter().zip(self.values);
        places.filter(|(place, _)| place.fork.is_none()).map(|(_, &value)| value)
    }

    /// The distance from the lowest leaf to the highest.
    pub fn range(self) -> f64 {
        let widen = |(low, high): (f64, f64), leaf: f64| (low.min(leaf), high.max(leaf));
        let (low, high) = self.leaves().fold((f64::INFINITY, f64::NEG_INFINITY), widen);
        high - low
    }

    /// The mean of the leaves, weighted by the shares of the cover that lead to them.
    pub fn cover_mean(self) -> f64 {
        let mut means = self.values.to_vec();
        for (index, place) in self.shape.places.iter().enumerate().rev() {
            if let Some(Fork { shares, right, .. }) = place.fork {
                means[index] = shares[0] * means[index + 1] + shares[1] * means[right as usize];
            }
        }
        means[0]
    }

    /// This tree with a leaf of 0 in place of each subtree whose root is marked in `cut`.
    pub fn without(self, cut: &[bool]) -> Shape {
        let (mut places, mut values) = (Vec::new(), Vec::new());
        let mut moved_to = vec![0; cut.len()];
        let mut cut_depth = u32::MAX;
        for (index, place) in self.shape.places.iter().enumerate() {
            if place.depth <= cut_depth {
                cut_depth = if cut[index] { place.depth } else { u32::MAX };
                moved_to[index] = places.len() as u32;
                places.push(Place { fork: place.fork.clone().filter(|_| !cut[index]), ..*place });
                values.push(if cut[index] { 0.0 } else { self.values[index] });
            }
        }
        for fork in places.iter_mut().filter_map(|place| place.fork.as_mut()) {
            fork.right = moved_to[fork.right as usize];
        }
        Shape { places, values, ..*self.shape }
    }
}

/// The parent's own cover is not the divisor: it is their sum only to the source's rounding, and
/// shares that do not add up to 1 would give values that do not add up to the prediction.
fn shares(left: f64, right: f64) -> [f64; 2] {
    let larger = left.max(right);
    if larger == 0.0 {
        return [0.5; 2];
    }
    let (left, right) = (left / larger, right / larger);
    [left / (left + right), right / (left + right)]
}
