//! A weighted regression tree with few leaves.

mod coded;
mod grow;
mod prune;

use std::sync::Arc;

use xai_core::{
    Schema, SurrogateModel,
    internal::{construct, predicate::Predicate},
};

pub(crate) use coded::CodedPoints;

/// The tree is grown this many times too large and then pruned, because a split may be worth
/// little until the ones below it are made.
const OVERGROWTH: usize = 4;

#[derive(Debug, Clone, Copy)]
struct Split {
    predicate: Predicate,
    /// The weighted squared error that it removes.
    gain: f64,
    /// The child where the predicate holds. The other comes next.
    yes: usize,
}

#[derive(Debug, Clone, Copy)]
struct Node {
    value: f64,
    weight: f64,
    split: Option<Split>,
}

/// The root is first, and children come after their parent.
pub(crate) struct Tree {
    nodes: Vec<Node>,
}

impl Tree {
    pub fn fit(points: &CodedPoints, outputs: &[f64], weights: &[f64], leaves: usize) -> Self {
        Self {
            nodes: prune::prune(&grow::grow(points, outputs, weights, OVERGROWTH * leaves), leaves),
        }
    }

    pub fn root_value(&self) -> f64 {
        self.nodes[0].value
    }

    pub fn leaves(&self) -> usize {
        self.nodes.len().div_ceil(2)
    }

    pub fn predict(&self, point: &[f64]) -> f64 {
        self.path(point).last().map_or(self.root_value(), |(.., value)| value)
    }

    /// Each test on a point's way down, whether it holds, and the value after it.
    pub fn path(&self, point: &[f64]) -> impl Iterator<Item = (Predicate, bool, f64)> {
        let mut node = 0;
        std::iter::from_fn(move || {
            let Split { predicate, yes, .. } = self.nodes[node].split?;
            let holds = predicate.holds(point);
            node = yes + usize::from(!holds);
            Some((predicate, holds, self.nodes[node].value))
        })
    }

    /// The tree by name, with the path of `row` if there is one.
    pub fn to_model(&self, schema: &Schema, row: Option<&[f64]>) -> SurrogateModel {
        let nodes = self.nodes.iter().map(|node| {
            let split = node.split.map(|s| (s.predicate.to_condition(schema), s.yes, s.yes + 1));
            construct::node(node.value, node.weight / self.nodes[0].weight, split)
        });
        let steps = row.into_iter().flat_map(|row| self.path(row));
        let steps = steps
            .map(|(test, holds, value)| construct::step(test.to_condition(schema), holds, value));
        construct::tree(nodes.collect(), steps.collect(), self.importances(schema))
    }

    fn importances(&self, schema: &Schema) -> Vec<(Arc<str>, f64)> {
        let owners = construct::feature_of_columns(schema);
        let mut gains = vec![0.0; schema.features().len()];
        for split in self.nodes.iter().filter_map(|node| node.split) {
            gains[owners[split.predicate.column]] += split.gain;
        }
        let total: f64 = gains.iter().sum();
        let used = schema.features().iter().zip(gains).filter(|&(_, gain)| gain > 0.0);
        let mut shares: Vec<_> =
            used.map(|(feature, gain)| (feature.name().into(), gain / total)).collect();
        shares.sort_by(|a: &(Arc<str>, f64), b| b.1.total_cmp(&a.1));
        shares
    }
}
