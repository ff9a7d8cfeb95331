//! A tree that stands in for a model.

use xai_core::{Error, Explanation, Result, TreeSurrogate};

use super::Outline;
use crate::{
    Plot, Svg, check,
    verdict::Verdict,
    wording::{self, Digits, percent},
};

pub(in crate::plot) fn draw(plot: &Plot, explanation: &Explanation) -> Result<Svg> {
    check::explanation(explanation)?;
    if let Explanation::Surrogate(fitted) = explanation
        && let Some(tree) = fitted.model.as_tree()
    {
        let (output, verdict) = (wording::output(&fitted.attribution), Verdict::of(explanation));
        return draw_nodes(
            plot,
            tree,
            &format!("Tree surrogate of {output} near this row"),
            verdict,
        );
    }
    Err(Error::Unsupported("this plot needs a tree surrogate".into()))
}

pub(in crate::plot) fn draw_global(plot: &Plot, tree: &TreeSurrogate, output: &str) -> Result<Svg> {
    draw_nodes(plot, tree, &format!("Tree surrogate of {}", wording::name(output)), None)
}

fn draw_nodes(
    plot: &Plot,
    tree: &TreeSurrogate,
    title: &str,
    verdict: Option<Verdict>,
) -> Result<Svg> {
    let (nodes, children) = (&tree.nodes, checked_children(tree)?);
    check::numbers("a value in the tree", nodes.iter().map(|node| node.value))?;
    check::within("a weight in the tree", nodes.iter().map(|node| node.weight), 0.0, 1.0 + 1e-9)?;
    let mut path = Vec::from_iter((!tree.path.is_empty()).then_some(0));
    for (depth, step) in tree.path.iter().enumerate() {
        let split = nodes[path[depth]].split.as_ref().filter(|s| s.condition == step.condition);
        let split =
            split.ok_or_else(|| Error::Format("the row's path is not in the tree".into()))?;
        path.push(if step.holds { split.yes } else { split.no });
    }
    let digits = Digits::of(nodes.iter().map(|node| node.value - nodes[0].value));
    let describe = |index: usize| {
        let (value, weight) = (digits.level(nodes[index].value), percent(nodes[index].weight));
        match &nodes[index].split {
            Some(split) => {
                [format!("{}?", split.condition), format!("Mean {value} · {weight} of the weight")]
            }
            None => [value, format!("{weight} of the weight")],
        }
    };
    let note = "A leaf is the surrogate's value, not the model's. A missing value answers no, \
                unless the question names it.";
    Outline { children, describe, path }.draw(plot, title, verdict.as_ref(), note)
}

/// The fields are public and may come from a file, so they must be shown to be a tree.
fn checked_children(tree: &TreeSurrogate) -> Result<Vec<Option<[usize; 2]>>> {
    let children: Vec<_> =
        tree.nodes.iter().map(|n| n.split.as_ref().map(|s| [s.yes, s.no])).collect();
    let follow = |(parent, pair): (usize, &Option<[usize; 2]>)| {
        pair.iter().flatten().all(|&child| child > parent)
    };
    let mut reached: Vec<usize> = children.iter().flatten().flatten().copied().chain([0]).collect();
    reached.sort_unstable();
    if children.iter().enumerate().all(follow) && reached.into_iter().eq(0..children.len()) {
        return Ok(children);
    }
    Err(Error::Format("the surrogate's nodes do not form a tree".into()))
}
