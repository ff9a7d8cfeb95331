//! Sums and multiples of ensembles as one ensemble, which Tree SHAP can read.

use xai_core::{Model, Node, Outputs, Result, Tree, TreeEnsemble, TreeLink};

use super::Term;

/// The ensemble whose raw sum k is `scale` × that of `ensemble` + `shift`, by the k-th of `maps`.
pub(super) fn scaled(
    ensemble: &TreeEnsemble,
    maps: &[[f64; 2]],
    outputs: Outputs,
) -> Result<TreeEnsemble> {
    let base = ensemble.base().iter().zip(maps).map(|(base, [scale, shift])| scale * base + shift);
    let trees = ensemble.trees().iter().map(|tree| {
        let maps = &maps[tree.outputs()];
        let scale = |values: &[f64]| values.iter().zip(maps).map(|(v, map)| v * map[0]).collect();
        with_leaves(tree, tree.outputs().start, scale)
    });
    let (schema, trees) = (ensemble.schema().clone(), trees.collect::<Result<_>>()?);
    TreeEnsemble::new(schema, outputs, TreeLink::Identity, base.collect(), trees)
}

/// The weighted sum of one or more ensembles that have no link.
pub(super) fn sum(terms: &[Term<&TreeEnsemble>], outputs: Outputs) -> Result<TreeEnsemble> {
    let (mut base, mut trees) = (vec![0.0; outputs.names().len()], Vec::new());
    for &Term { part, weight, skipped, first_output } in terms {
        // Two classes may share one sum, of which the first class has the negation.
        let is_shared = part.base().len() < part.outputs().names().len();
        let scores = |first_sum: usize, sums: &[f64]| {
            let all = if is_shared { vec![-sums[0], sums[0]] } else { sums.to_vec() };
            let counted = all.into_iter().skip(skipped.saturating_sub(first_sum));
            Vec::from_iter(counted.map(|score| weight * score))
        };
        let own = scores(0, part.base());
        base[first_output..].iter_mut().zip(own).for_each(|(base, own)| *base += own);
        for tree in part.trees().iter().filter(|t| is_shared || t.outputs().end > skipped) {
            let first_sum = tree.outputs().start;
            let first = first_output + first_sum.saturating_sub(skipped);
            trees.push(with_leaves(tree, first, |values| scores(first_sum, values))?);
        }
    }
    TreeEnsemble::new(terms[0].part.schema().clone(), outputs, TreeLink::Identity, base, trees)
}

fn with_leaves(
    tree: &Tree,
    first_output: usize,
    change: impl Fn(&[f64]) -> Vec<f64>,
) -> Result<Tree> {
    let node = |node: &Node| match node {
        Node::Leaf { values, cover } => Node::Leaf { values: change(values), cover: *cover },
        Node::Branch { .. } => node.clone(),
    };
    Tree::new(first_output, tree.nodes().iter().map(node).collect())
}
