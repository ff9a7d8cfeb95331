//! Growing a tree, the best split first.

use std::ops::{Add, Sub};

use xai_core::{
    Op,
    internal::{predicate::Predicate, stats::argmax},
};

use super::{CodedPoints, Node, Split, coded::CodedColumn};

/// A leaf's value should not be one stray sample's.
const FEWEST_IN_LEAF: usize = 5;

#[derive(Debug, Clone, Copy, Default)]
struct Sums {
    count: usize,
    weight: f64,
    weighted_output: f64,
}

impl Add for Sums {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            weight: self.weight + other.weight,
            weighted_output: self.weighted_output + other.weighted_output,
        }
    }
}

impl Sub for Sums {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            count: self.count - other.count,
            weight: self.weight - other.weight,
            weighted_output: self.weighted_output - other.weighted_output,
        }
    }
}

impl Sums {
    fn mean(self) -> f64 {
        self.weighted_output / self.weight
    }
}

/// A way to split a leaf: the points whose code is in `codes` meet the predicate.
struct Candidate {
    predicate: Predicate,
    codes: std::ops::Range<usize>,
    gain: f64,
}

struct Leaf {
    node: usize,
    points: Vec<u32>,
    best: Candidate,
}

struct Grower<'a> {
    points: &'a CodedPoints,
    outputs: &'a [f64],
    weights: &'a [f64],
    nodes: Vec<Node>,
    open: Vec<Leaf>,
}

pub(super) fn grow(
    points: &CodedPoints,
    outputs: &[f64],
    weights: &[f64],
    leaves: usize,
) -> Vec<Node> {
    let mut grower = Grower { points, outputs, weights, nodes: Vec::new(), open: Vec::new() };
    grower.add_node(
        (0..outputs.len() as u32).filter(|&point| weights[point as usize] > 0.0).collect(),
    );
    while !grower.open.is_empty() && grower.nodes.len() < 2 * leaves - 1 {
        let leaf = grower.open.remove(argmax(grower.open.iter().map(|leaf| leaf.best.gain)));
        let Candidate { predicate, codes, gain } = leaf.best;
        let column = &points.columns[predicate.column].codes;
        let (yes, no) =
            leaf.points.iter().partition(|&&p| codes.contains(&(column[p as usize] as usize)));
        grower.nodes[leaf.node].split = Some(Split { predicate, gain, yes: grower.nodes.len() });
        grower.add_node(yes);
        grower.add_node(no);
    }
    grower.nodes
}

impl Grower<'_> {
    fn add_node(&mut self, points: Vec<u32>) {
        // Measured from one of its outputs, so that a pure node has no gain at all.
        let origin = self.outputs[points[0] as usize];
        let own_sums = |&point: &u32| {
            let (weight, output) = (self.weights[point as usize], self.outputs[point as usize]);
            Sums { count: 1, weight, weighted_output: weight * (output - origin) }
        };
        let sums: Vec<Sums> = points.iter().map(own_sums).collect();
        let total = sums.iter().copied().fold(Sums::default(), Sums::add);
        self.nodes.push(Node { value: origin + total.mean(), weight: total.weight, split: None });
        if sums.iter().all(|own| own.weighted_output == 0.0) {
            return;
        }
        let mut best = None;
        for (index, column) in self.points.columns.iter().enumerate() {
            let mut histogram = vec![Sums::default(); column.missing_code + 1];
            for (&point, &own) in points.iter().zip(&sums) {
                let bin = &mut histogram[column.codes[point as usize] as usize];
                *bin = *bin + own;
            }
            improve(&mut best, index, column, &histogram, total);
        }
        self.open.extend(best.map(|best| Leaf { node: self.nodes.len() - 1, points, best }));
    }
}

/// Replaces `best` if one of this column's splits beats it.
fn improve(
    best: &mut Option<Candidate>,
    index: usize,
    column: &CodedColumn,
    histogram: &[Sums],
    total: Sums,
) {
    let mut consider = |op, operand, codes, yes: Sums| {
        let no = total - yes;
        // The second test keeps out a side whose weight is lost in the subtraction's rounding.
        if yes.count.min(no.count) < FEWEST_IN_LEAF
            || yes.weight.min(no.weight) < 1e-9 * total.weight
        {
            return;
        }
        let gain = yes.weight * no.weight / total.weight * (yes.mean() - no.mean()).powi(2);
        if best.as_ref().is_none_or(|best| gain > best.gain) {
            *best = Some(Candidate {
                predicate: Predicate { column: index, op, operand },
                codes,
                gain,
            });
        }
    };
    let last = column.missing_code;
    let missing = histogram[last];
    consider(Op::Missing, 0.0, last..last + 1, missing);
    let Some(edges) = &column.edges else {
        (0..last).for_each(|level| {
            consider(Op::Equals, level as f64, level..level + 1, histogram[level])
        });
        return;
    };
    let mut below = Sums::default();
    for (bin, &edge) in edges.iter().enumerate().filter(|&(bin, _)| histogram[bin].count > 0) {
        below = below + histogram[bin];
        consider(Op::AtMost, edge, 0..bin + 1, below);
        // A missing cell fails either test, so the two differ in the side that it joins.
        if missing.count > 0 {
            consider(Op::Above, edge, bin + 1..last, total - below - missing);
        }
    }
}
