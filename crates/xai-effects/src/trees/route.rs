//! The nodes that one curve has to visit, in order.
//!
//! A leaf adds its value at a set of points. That is recorded as *edges*: the value is added where a
//! run of the points starts and taken off where it ends, and a running sum restores it. Points with no
//! edge between them have equal sums, and share a *slot*.

use std::ops::Range;

use xai_core::{Node, Split, Table, Tree, TreeEnsemble};

use super::{answers::Answers, form::Form, tally::Tally};
use crate::{
    bits::{self, BLOCK_ROWS, Block},
    dependence::Points,
};

/// Where a run of points starts, or has just ended.
#[derive(Clone, Copy)]
pub struct Edge {
    pub slot: usize,
    pub ends: bool,
}

/// A leaf's value and its negation, in the [`Form`] in which sums are kept.
pub type Amount = [f64; 2];

/// The move from a branch to one of its children.
struct Step<'a> {
    split: &'a Split,
    answer: Option<u32>,
    /// All ones for the right child, and 0 for the left.
    flip: u64,
    is_free: bool,
    /// The depth of the branch.
    depth: usize,
    /// The child's set of points.
    set: usize,
    /// The place of the first step that is not below this one.
    end: usize,
    /// If the child is a leaf, the first sum that it adds to, and the places of its amounts.
    leaf: Option<(usize, Range<usize>)>,
}

/// Some of the points.
struct Set {
    points: Vec<usize>,
    /// Its edges, but for one at the first point.
    edges: Vec<Edge>,
}

/// The rows that are at a node.
#[derive(Clone, Copy, Default)]
pub struct Arrivals {
    /// Those that come at the node's points.
    moved: Block,
    /// Those that come with their own values.
    own: Block,
}

pub struct Route<'a> {
    steps: Vec<Step<'a>>,
    /// The first has every point, and stands for there being no free split above.
    sets: Vec<Set>,
    amounts: Vec<Amount>,
    pub slots: usize,
    pub slot_of_point: Vec<usize>,
}

impl<'a> Route<'a> {
    pub fn new(
        ensemble: &'a TreeEnsemble,
        answers: &Answers,
        points: &Points,
        form: impl Form,
    ) -> Self {
        let count = points.cells.len();
        let all = Set { points: Vec::from_iter(0..count), edges: Vec::new() };
        let mut route = Self {
            steps: Vec::new(),
            sets: vec![all],
            amounts: Vec::new(),
            slots: 1,
            slot_of_point: vec![0],
        };
        let mut places = vec![None; ensemble.schema().columns().len()];
        points.columns.iter().enumerate().for_each(|(place, &column)| places[column] = Some(place));
        for (tree, answers) in ensemble.trees().iter().zip(&answers.places) {
            route.add_tree(tree, answers, points, &places);
        }
        route.amounts.iter_mut().for_each(|amount| *amount = amount.map(|value| form.of(value)));

        // Until now, each point has been a slot of its own.
        let mut has_edge = vec![false; count];
        route.sets.iter().flat_map(|set| &set.edges).for_each(|edge| has_edge[edge.slot] = true);
        for &has_edge in &has_edge[1..] {
            route.slots += usize::from(has_edge);
            route.slot_of_point.push(route.slots - 1);
        }
        for edge in route.sets.iter_mut().flat_map(|set| &mut set.edges) {
            edge.slot = route.slot_of_point[edge.slot];
        }
        route
    }

    /// `places` has each free column's place among a point's cells.
    fn add_tree(
        &mut self,
        tree: &'a Tree,
        answers: &[Option<u32>],
        points: &Points,
        places: &[Option<usize>],
    ) {
        let nodes = tree.nodes();
        let mut leads_to_free = vec![false; nodes.len()];
        for (index, node) in nodes.iter().enumerate().rev() {
            if let Node::Branch { split, left, right, .. } = node {
                leads_to_free[index] = places[split.column()].is_some()
                    || leads_to_free[*left]
                    || leads_to_free[*right];
            }
        }
        // Each entry is a branch, its depth, its set, and whether its left child is meant.
        let mut waiting = vec![(0, 0, 0, false), (0, 0, 0, true)];
        let mut open: Vec<usize> = Vec::new();
        while let Some((index, depth, set, is_left)) = waiting.pop() {
            let Node::Branch { split, left, right, .. } = &nodes[index] else { continue };
            let (child, place) = (if is_left { *left } else { *right }, places[split.column()]);
            if set == 0 && place.is_none() && !leads_to_free[child] {
                continue;
            }
            let end = self.steps.len();
            open.drain(depth..).for_each(|step| self.steps[step].end = end);
            open.push(end);
            let set = place.map_or(set, |place| {
                self.narrow(set, points.cells.len(), |point| {
                    split.goes_left(points.cells[point][place]) == is_left
                })
            });
            let leaf = match &nodes[child] {
                Node::Leaf { values, .. } => {
                    self.amounts.extend(values.iter().map(|&value| [value, -value]));
                    Some((
                        tree.outputs().start,
                        self.amounts.len() - values.len()..self.amounts.len(),
                    ))
                }
                Node::Branch { .. } => None,
            };
            let (answer, is_free) = (answers[index], place.is_some());
            let flip = if is_left { 0 } else { u64::MAX };
            self.steps.push(Step { split, answer, flip, is_free, depth, set, end, leaf });
            waiting.extend([false, true].map(|is_left| (child, depth + 1, set, is_left)));
        }
        let end = self.steps.len();
        open.into_iter().for_each(|step| self.steps[step].end = end);
    }

    /// The set of those points of `set` that pass a `test`, of `count` points in all.
    fn narrow(&mut self, set: usize, count: usize, test: impl Fn(usize) -> bool) -> usize {
        let points = Vec::from_iter(self.sets[set].points.iter().copied().filter(|&p| test(p)));
        if set != 0 && points.len() == self.sets[set].points.len() {
            return set;
        }
        let runs = points.chunk_by(|a, b| a + 1 == *b);
        let edges = runs.flat_map(|run| [(run[0], false), (run[run.len() - 1] + 1, true)]);
        let edges = edges.filter(|(point, _)| (1..count).contains(point));
        let edges = edges.map(|(slot, ends)| Edge { slot, ends }).collect();
        self.sets.push(Set { points, edges });
        self.sets.len() - 1
    }

    /// Room for the rows at each depth.
    pub fn stack(&self) -> Vec<Arrivals> {
        vec![Arrivals::default(); self.steps.iter().map(|step| step.depth).max().unwrap_or(0) + 2]
    }

    /// Sends one block of `rows` down every tree, and tells `tally` how their sums change.
    #[inline(always)]
    pub fn walk(
        &self,
        data: &Table,
        answers: &Answers,
        rows: Range<usize>,
        stack: &mut [Arrivals],
        tally: &mut impl Tally,
    ) {
        let mut all = Block::default();
        (0..rows.len()).for_each(|row| all[row / 64] |= 1 << (row % 64));
        stack[0] = Arrivals { moved: all, own: all };
        let (mut next, known) = (0, &answers.lefts[rows.start / BLOCK_ROWS][..]);
        while let Some(step) = self.steps.get(next) {
            let Arrivals { moved, own } = stack[step.depth];
            let lefts = match step.answer {
                Some(answer) => known[answer as usize],
                None => ask(step.split, data, rows.start, if step.is_free { &own } else { &moved }),
            };
            let set = &self.sets[step.set];
            let own = combine(own, lefts, |own, left| own & (left ^ step.flip));
            let moved = match step.is_free {
                // No point leads here, but the rows' own leaves must still be taken off their sums.
                true if set.points.is_empty() => own,
                true => moved,
                false => combine(moved, lefts, |moved, left| moved & (left ^ step.flip)),
            };
            if moved.iter().fold(0, |any, word| any | word) == 0 {
                next = step.end;
                continue;
            }
            next += 1;
            let Some((first_sum, places)) = step.leaf.clone() else {
                stack[step.depth + 1] = Arrivals { moved, own };
                continue;
            };
            let amounts = &self.amounts[places];
            if set.points.first() == Some(&0) {
                let others = combine(moved, own, |moved, own| moved & !own);
                tally.add(&others, &[Edge { slot: 0, ends: false }], first_sum, amounts);
            } else {
                tally.add(&own, &[Edge { slot: 0, ends: true }], first_sum, amounts);
            }
            if !set.edges.is_empty() {
                tally.add(&moved, &set.edges, first_sum, amounts);
            }
        }
    }
}

#[inline(always)]
fn combine(mut first: Block, second: Block, operation: impl Fn(u64, u64) -> u64) -> Block {
    for word in 0..first.len() {
        first[word] = operation(first[word], second[word]);
    }
    first
}

/// Those of the `rows` of the block that begins at row `first` which go left.
fn ask(split: &Split, data: &Table, first: usize, rows: &Block) -> Block {
    let mut lefts = Block::default();
    bits::for_each(rows, |row| {
        let goes_left = split.goes_left(data.row(first + row)[split.column()]);
        lefts[row / 64] |= u64::from(goes_left) << (row % 64);
    });
    lefts
}
