//! CatBoost's two kinds of tree, and their plain form.

use xai_core::{Node, Result, Split, Tree, internal::combinations::SymmetricTree};

use super::{
    document::{List, NestedTree, ObliviousTree, items},
    questions::Numbering,
    require_at_most,
};
use crate::import::{booster::in_tree, damaged, unsupported};

/// CatBoost's own limit.
const MOST_DEPTH: usize = 16;

/// A symmetric tree's leaf takes two bytes in a file, and about two hundred in a plain tree.
const MOST_LEAVES: usize = 10_000_000;

/// A tree that refers to the model's questions by their indices.
pub(super) enum FileTree {
    Symmetric {
        tree: SymmetricTree,
        /// The training weight in each leaf, or nothing.
        weights: Vec<f64>,
    },
    /// Each split has the index of its question in place of a column.
    Nested(Tree),
}

/// At least one tree, with its leaves multiplied by `scale`. All have equally many raw sums.
pub(super) fn read(
    symmetric: List<ObliviousTree>,
    nested: List<NestedTree>,
    scale: f64,
    numbering: &mut Numbering<'_>,
) -> Result<Vec<FileTree>> {
    let trees: Vec<FileTree> = match (symmetric.unwrap_or_default(), nested.unwrap_or_default()) {
        (symmetric, nested) if symmetric.is_empty() == nested.is_empty() => {
            return Err(damaged("it must have either oblivious_trees or trees"));
        }
        (symmetric, nested) if nested.is_empty() => {
            let mut leaves = 0;
            let read = |(index, tree): (usize, ObliviousTree)| {
                let (tree, weights) =
                    read_symmetric(tree, scale, numbering).map_err(in_tree(index))?;
                leaves += 1 << tree.questions.len();
                require_at_most(leaves, MOST_LEAVES, "leaves")?;
                Ok(FileTree::Symmetric { tree, weights })
            };
            symmetric.into_iter().enumerate().map(read).collect::<Result<_>>()?
        }
        (_, nested) => {
            let read = |(index, root): (usize, NestedTree)| {
                let mut nodes = Vec::new();
                let tree = push_nested(root, scale, numbering, &mut nodes)
                    .and_then(|_| Tree::new(0, nodes));
                tree.map(FileTree::Nested).map_err(in_tree(index))
            };
            nested.into_iter().enumerate().map(read).collect::<Result<_>>()?
        }
    };
    match trees.iter().position(|tree| tree.sums() != trees[0].sums()) {
        Some(index) => Err(damaged(format!("tree {index} has other outputs than the first"))),
        None => Ok(trees),
    }
}

fn read_symmetric(
    tree: ObliviousTree,
    scale: f64,
    numbering: &mut Numbering<'_>,
) -> Result<(SymmetricTree, Vec<f64>)> {
    let (splits, values) = (items(&tree.splits), tree.leaf_values);
    let depth = splits.len();
    if depth > MOST_DEPTH {
        return Err(damaged(format!("its depth is {depth}, but CatBoost's limit is {MOST_DEPTH}")));
    }
    let (leaves, weights) = (1 << depth, tree.leaf_weights.unwrap_or_default());
    if values.is_empty() || !values.len().is_multiple_of(leaves) {
        return Err(damaged(format!("it has {} values for {leaves} leaves", values.len())));
    }
    if ![0, leaves].contains(&weights.len()) || weights.iter().any(|&weight| weight < 0.0) {
        return Err(damaged("its weights are not one for each leaf, and at least 0"));
    }
    let sums = values.len() / leaves;
    let by_sum = (0..sums).flat_map(|sum| values[sum..].iter().step_by(sums));
    let values = Vec::from_iter(by_sum.map(|value| scale * value));
    if !values.iter().all(|value| value.is_finite()) {
        return Err(damaged("it has a value that is not finite"));
    }
    let questions = splits.iter().map(|split| numbering.question(split)).collect::<Result<_>>()?;
    Ok((SymmetricTree { questions, values }, weights))
}

/// Appends a subtree, and returns its root's index. The JSON parser has bounded its depth.
fn push_nested(
    tree: NestedTree,
    scale: f64,
    numbering: &mut Numbering<'_>,
    nodes: &mut Vec<Node>,
) -> Result<usize> {
    match tree {
        NestedTree::Leaf { mut values, weight } => {
            values.iter_mut().for_each(|value| *value *= scale);
            nodes.push(Node::Leaf { values, cover: weight });
            Ok(nodes.len() - 1)
        }
        NestedTree::Branch(branch) => {
            let (split, left, right) = *branch;
            let question = numbering.question(&split)?;
            if numbering.is_combination(question) {
                return Err(unsupported("a combination of categories in a non-symmetric tree"));
            }
            let root = reserve(nodes);
            let left = push_nested(left, scale, numbering, nodes)?;
            let right = push_nested(right, scale, numbering, nodes)?;
            nodes[root] = join(Split::at_most(question, 0.0), left, right, nodes);
            Ok(root)
        }
    }
}

/// Keeps a place for a branch, which comes before its children but is made after them.
fn reserve(nodes: &mut Vec<Node>) -> usize {
    nodes.push(Node::Leaf { values: Vec::new(), cover: 0.0 });
    nodes.len() - 1
}

fn join(split: Split, left: usize, right: usize, nodes: &[Node]) -> Node {
    Node::Branch { split, left, right, cover: nodes[left].cover() + nodes[right].cover() }
}

impl FileTree {
    pub fn sums(&self) -> usize {
        match self {
            Self::Symmetric { tree, .. } => tree.values_by_sum().len(),
            Self::Nested(tree) => tree.outputs().len(),
        }
    }

    /// Each question with the most branches that ask it in the plain form.
    pub fn questions(&self) -> Vec<(usize, usize)> {
        match self {
            Self::Symmetric { tree, .. } => tree
                .questions
                .iter()
                .rev()
                .enumerate()
                .map(|(level, &question)| (question, 1 << level))
                .collect(),
            Self::Nested(tree) => tree.splits().map(|split| (split.column(), 1)).collect(),
        }
    }

    /// The same function as an ordinary tree, given the split for each question.
    pub fn plain(&self, split_of: &impl Fn(usize) -> Split) -> Result<Tree> {
        let mut nodes = Vec::new();
        match self {
            Self::Symmetric { tree, weights } => {
                push_symmetric((tree, weights), split_of, 0, tree.questions.len(), &mut nodes);
            }
            Self::Nested(tree) => {
                nodes.extend_from_slice(tree.nodes());
                for node in &mut nodes {
                    if let Node::Branch { split, .. } = node {
                        *split = split_of(split.column());
                    }
                }
            }
        }
        Tree::new(0, nodes)
    }
}

/// Appends the subtree over `2^depth` leaves from `first` on, and returns its root's index. The last
/// question goes at the root, as it does in CatBoost's own path-dependent values.
fn push_symmetric(
    source @ (tree, weights): (&SymmetricTree, &[f64]),
    split_of: &impl Fn(usize) -> Split,
    first: usize,
    depth: usize,
    nodes: &mut Vec<Node>,
) -> usize {
    let (root, leaves) = (reserve(nodes), first..first + (1 << depth));
    // Most leaves of a deep tree had no training rows and are 0, and a run of equal ones is one leaf.
    let is_level =
        |values: &[f64]| values[leaves.clone()].iter().all(|&value| value == values[first]);
    nodes[root] = if tree.values_by_sum().all(is_level) {
        let values = tree.values_by_sum().map(|values| values[first]).collect();
        Node::Leaf { values, cover: weights.get(leaves).map_or(0.0, |own| own.iter().sum()) }
    } else {
        let left = push_symmetric(source, split_of, first, depth - 1, nodes);
        let right = push_symmetric(source, split_of, first + leaves.len() / 2, depth - 1, nodes);
        join(split_of(tree.questions[depth - 1]), left, right, nodes)
    };
    root
}
