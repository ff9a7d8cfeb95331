//! One of XGBoost's trees.

use std::collections::HashMap;

use xai_core::{Node, Result, Split, Tree};

use super::{
    count,
    document::{Float, StoredTree},
};
use crate::import::{booster::assemble, damaged, narrow::largest_below, unsupported};

/// XGBoost holds codes as 32-bit floats, and takes one from here on to be in no set.
const CODE_LIMIT: u32 = 1 << 24;

/// The tree with its leaves multiplied by `weight`.
pub(super) fn convert(stored: &StoredTree, first_output: usize, weight: f64) -> Result<Tree> {
    let nodes = count(&stored.tree_param.num_nodes)?;
    let leaf_width = count(&stored.tree_param.size_leaf_vector)?.max(1);
    if leaf_width > 1 && (stored.leaf_weights.is_none() || stored.sum_hessian.is_empty()) {
        return Err(unsupported("a multi_output_tree model from an XGBoost that stores no covers"));
    }
    let lengths = [
        stored.left_children.len(),
        stored.right_children.len(),
        stored.split_indices.len(),
        stored.split_conditions.len(),
        stored.split_type.len(),
        stored.default_left.len(),
        stored.sum_hessian.len(),
    ];
    if lengths.iter().any(|&length| length != nodes) {
        return Err(damaged(format!("it should describe {nodes} nodes")));
    }
    let sets = category_sets(stored)?;
    // Each is taken once, so that a small file cannot stand for a huge model.
    let vectors = stored.leaf_weights.as_deref().unwrap_or_default().chunks_exact(leaf_width);
    let mut vectors: Vec<Option<&[Float]>> = vectors.map(Some).collect();

    let tree = assemble(first_output, nodes, |node| {
        let cover = stored.sum_hessian[node].0.into();
        let child = |children: &[i32]| usize::try_from(children[node]).unwrap_or(usize::MAX);
        let (left, right) = (child(&stored.left_children), child(&stored.right_children));
        if stored.left_children[node] == -1 {
            let values = match leaf_width {
                1 => Some(&stored.split_conditions[node..=node]),
                _ => vectors.get_mut(right).and_then(Option::take),
            };
            let values = values.ok_or_else(|| damaged(format!("leaf {node} has no values")))?;
            let values = values.iter().map(|value| f64::from(value.0) * weight).collect();
            return Ok(Node::Leaf { values, cover });
        }
        let (column, missing_left) =
            (stored.split_indices[node] as usize, stored.default_left[node] != 0);
        match (stored.split_type[node], sets.get(&node)) {
            (0, _) => {
                let split = Split::at_most(column, largest_below(stored.split_conditions[node].0));
                Ok(Node::Branch {
                    split: split.with_missing_left(missing_left),
                    left,
                    right,
                    cover,
                })
            }
            // XGBoost sends the listed categories right, so the sides change places.
            (1, Some(codes)) => {
                let split =
                    Split::levels(column, codes.iter().copied()).with_missing_left(!missing_left);
                Ok(Node::Branch { split, left: right, right: left, cover })
            }
            _ => Err(damaged(format!("node {node} has neither a threshold nor categories"))),
        }
    })?;
    let pruned = stored.tree_param.num_deleted.as_deref().map_or(Ok(0), count)?;
    if nodes - tree.nodes().len() != pruned {
        return Err(damaged("it has nodes that cannot be reached"));
    }
    Ok(tree)
}

/// The listed categories, by node.
fn category_sets(stored: &StoredTree) -> Result<HashMap<usize, &[u32]>> {
    let faulty = || damaged("its sets of categories are garbled");
    if stored.categories.iter().any(|&code| code >= CODE_LIMIT) {
        return Err(faulty());
    }
    let spans = stored.categories_segments.iter().zip(&stored.categories_sizes);
    let (mut sets, mut rest) = (HashMap::new(), &stored.categories[..]);
    for (&node, (&start, &size)) in stored.categories_nodes.iter().zip(spans) {
        let follows_the_last = start == stored.categories.len() - rest.len();
        sets.insert(node, rest.split_off(..size).filter(|_| follows_the_last).ok_or_else(faulty)?);
    }
    Ok(sets)
}
