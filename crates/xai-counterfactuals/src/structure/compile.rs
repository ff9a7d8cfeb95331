//! A goal as thresholds on sums of trees or of terms, in the form that serves every row.

use std::{collections::HashMap, ops::Range, sync::Arc};

use xai_core::{
    Node as TreeNode, Split, SplitTest, Tree,
    internal::{
        form::{Form, Rising, Score, Source, Summand, Terms},
        split_limit,
    },
};

use crate::{freedom::Freedom, goal::Goal};

/// Past this many nodes over all the sums, the model is called instead.
const MOST_NODES: usize = 20_000_000;
/// The value of [`Node::test`] at a leaf.
pub(super) const LEAF: u32 = u32::MAX;

pub(crate) struct Structure {
    pub(super) requirements: Vec<Requirement>,
    pub(super) sums: Vec<Sum>,
    /// The distinct questions that the trees ask.
    pub(super) tests: Vec<Test>,
    /// For each feature, what the trees can tell apart in it.
    pub(super) distinctions: Vec<Distinctions>,
}

/// The curves of some sums must add up to `least`.
pub(super) struct Requirement {
    pub sums: Range<usize>,
    pub least: f64,
}

pub(super) struct Sum {
    pub constant: f64,
    pub curve: Option<Rising>,
    pub nodes: Vec<Node>,
    pub roots: Vec<u32>,
    pub line: Option<Line>,
}

pub(super) struct Line {
    terms: Arc<dyn Terms>,
    mix: Vec<f64>,
    /// For each feature, the term of each value in its lattice or of each of its entries.
    pub by_feature: Vec<Vec<f64>>,
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub test: u32,
    pub left: u32,
    pub right: u32,
    pub value: f64,
}

pub(super) struct Test {
    pub feature: usize,
    pub question: Question,
}

pub(super) enum Question {
    /// Whether a number is at most `threshold`. No number is at most NaN.
    AtMost { threshold: f64, missing_left: bool },
    /// A split on one of a listed feature's columns, which is at this place among them.
    Listed { split: Split, member: usize },
}

pub(super) enum Distinctions {
    /// Each threshold on a number in ascending order, with how many of its lattice's values are at most it.
    Thresholds(Vec<(f64, usize)>),
    /// For each entry, a number that it shares with those that every split sends the same way.
    Classes(Vec<usize>),
}

impl Structure {
    /// It is `None` if the form does not say enough about this goal, or is too large.
    pub fn new(form: &Form, goal: &Goal, freedoms: &[Freedom], columns: usize) -> Option<Self> {
        if form.only_ranks && !goal.is_about_rank {
            return None;
        }
        let mut compiler = Compiler::new(freedoms, columns);
        let (mut requirements, mut sums) = (Vec::new(), Vec::<Sum>::new());
        for inequality in &goal.inequalities {
            let sides = [(1.0, inequality.plus), (-1.0, inequality.minus)];
            let add = |score: Score, (sign, output): (f64, Option<usize>)| match output {
                Some(output) => score.plus(sign, &form.scores[output]),
                None => score,
            };
            let score = sides.into_iter().fold(Score::default(), add);
            let tie = 1e-13 * (2.0 + inequality.least.abs());
            let mut least =
                inequality.least - score.constant + if inequality.is_strict { tie } else { -tie };
            let first = sums.len();
            for summand in &score.summands {
                sums.push(compiler.sum(summand)?);
            }
            if let [only] = &mut sums[first..]
                && let Some(curve) = only.curve.take()
            {
                least = lowest_reaching(&*curve, least);
            }
            requirements.push(Requirement { sums: first..sums.len(), least });
        }
        let distinctions = compiler.distinctions();
        Some(Self { requirements, sums, tests: compiler.tests, distinctions })
    }

    pub fn has_line(&self) -> bool {
        self.sums.iter().any(|sum| sum.line.is_some())
    }
}

/// The lowest sum at which a rising curve reaches `least`, which is infinite if it never does.
fn lowest_reaching(curve: &dyn Fn(f64) -> f64, least: f64) -> f64 {
    let (mut low, mut high) = (-1e100, 1e100_f64);
    if curve(high) < least {
        return f64::INFINITY;
    }
    // Each pass halves the gap, and these take it below the spacing of floats.
    for _ in 0..450 {
        let middle = high.midpoint(low);
        (low, high) = if curve(middle) >= least { (low, middle) } else { (middle, high) };
    }
    high
}

impl Line {
    /// What each of these cells of a column adds to the sum.
    pub fn terms(&self, column: usize, cells: &[f64]) -> Option<Vec<f64>> {
        let terms = self.terms.terms(column, cells).ok()?;
        let mixed =
            Vec::from_iter(terms.chunks_exact(self.mix.len()).map(|own| dot(own, &self.mix)));
        mixed.iter().all(|term| term.is_finite()).then_some(mixed)
    }

    fn of_feature(&self, freedom: &Freedom) -> Option<Vec<f64>> {
        match freedom {
            Freedom::Numbers { column, lattice, .. } => {
                self.terms(*column, &Vec::from_iter(lattice.values()))
            }
            Freedom::Listed(listed) => {
                let mut totals = vec![0.0; listed.entries().len()];
                for (member, &column) in listed.columns.iter().enumerate() {
                    let cells = Vec::from_iter(listed.entries().map(|entry| entry[member]));
                    totals
                        .iter_mut()
                        .zip(self.terms(column, &cells)?)
                        .for_each(|(total, term)| *total += term);
                }
                Some(totals)
            }
        }
    }
}

fn dot(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(a, b)| a * b).sum()
}

struct Compiler<'a> {
    freedoms: &'a [Freedom],
    /// For each column, its feature, and its place among a listed feature's columns.
    owners: Vec<(usize, Option<usize>)>,
    tests: Vec<Test>,
    /// The test of each threshold on a column. Other splits are too rare or too varied to share.
    known: HashMap<(usize, u64, bool), u32>,
    nodes: usize,
}

impl<'a> Compiler<'a> {
    fn new(freedoms: &'a [Freedom], columns: usize) -> Self {
        let mut owners = vec![(0, None); columns];
        for (feature, freedom) in freedoms.iter().enumerate() {
            match freedom {
                Freedom::Numbers { column, .. } => owners[*column] = (feature, None),
                Freedom::Listed(listed) => {
                    let members = listed.columns.iter().enumerate();
                    members.for_each(|(member, &column)| owners[column] = (feature, Some(member)));
                }
            }
        }
        Self { freedoms, owners, tests: Vec::new(), known: HashMap::new(), nodes: 0 }
    }

    fn sum(&mut self, Summand { source, mix, curve }: &Summand) -> Option<Sum> {
        let mut sum = Sum {
            constant: 0.0,
            curve: curve.clone(),
            nodes: Vec::new(),
            roots: Vec::new(),
            line: None,
        };
        match source {
            Source::Line(terms) => {
                let mut line =
                    Line { terms: terms.clone(), mix: mix.clone(), by_feature: Vec::new() };
                line.by_feature =
                    self.freedoms.iter().map(|own| line.of_feature(own)).collect::<Option<_>>()?;
                (sum.constant, sum.line) = (dot(&terms.intercepts(), mix), Some(line));
            }
            Source::Trees(trees) => {
                sum.constant = dot(trees.base(), mix);
                let counts = |tree: &&Tree| mix[tree.outputs()].iter().any(|&weight| weight != 0.0);
                for tree in trees.trees().iter().filter(counts) {
                    self.nodes += tree.nodes().len();
                    if self.nodes > MOST_NODES {
                        return None;
                    }
                    sum.roots.push(sum.nodes.len() as u32);
                    self.add_tree(tree, &mix[tree.outputs()], &mut sum.nodes)?;
                }
            }
        }
        Some(sum)
    }

    fn add_tree(&mut self, tree: &Tree, mix: &[f64], nodes: &mut Vec<Node>) -> Option<()> {
        // The walks recurse once for each level.
        const DEEPEST: usize = 500;
        let first = nodes.len();
        nodes
            .resize(first + tree.nodes().len(), Node { test: LEAF, left: 0, right: 0, value: 0.0 });
        for (index, node) in tree.nodes().iter().enumerate() {
            match node {
                TreeNode::Leaf { values, .. } => nodes[first + index].value = dot(values, mix),
                TreeNode::Branch { split, left, right, .. } => {
                    let children = [left, right].map(|child| (first + child) as u32);
                    nodes[first + index] = self.branch(split, children, nodes)?;
                }
            }
        }
        (tree.depth() <= DEEPEST).then_some(())
    }

    /// The node of a split. One that sends several ranges of a number each way becomes a chain of
    /// thresholds, whose further nodes are added to `nodes`.
    fn branch(
        &mut self,
        split: &Split,
        [left, right]: [u32; 2],
        nodes: &mut Vec<Node>,
    ) -> Option<Node> {
        let (feature, member) = self.owners[split.column()];
        let node = |test, left, right| Node { test, left, right, value: 0.0 };
        let is_plain = !split.zero_is_missing();
        if let (&SplitTest::AtMost(threshold), true) = (split.test(), is_plain) {
            let test = self.threshold(split.column(), threshold, split.missing_left());
            return Some(node(test, left, right));
        }
        if let Some(member) = member {
            self.tests.push(Test {
                feature,
                question: Question::Listed { split: split.clone(), member },
            });
            return Some(node(self.tests.len() as u32 - 1, left, right));
        }
        let mut edges = match split.test() {
            &SplitTest::AtMost(threshold) => vec![threshold],
            SplitTest::Alternating(edges) => edges.clone(),
            SplitTest::Levels(levels) => {
                let around =
                    |&level: &u32| [0.0, 1.0].map(|more| (f64::from(level) + more).next_down());
                levels.iter().flat_map(around).collect()
            }
            _ => return None,
        };
        edges.extend([(-Split::ZERO).next_down(), Split::ZERO].into_iter().filter(|_| !is_plain));
        edges.sort_by(f64::total_cmp);
        let child = |cell: f64| if split.goes_left(cell) { left } else { right };
        let (mut rest, mut side_above) = (child(f64::INFINITY), child(f64::INFINITY));
        for edge in edges.into_iter().rev() {
            if std::mem::replace(&mut side_above, child(edge)) != child(edge) {
                nodes.push(node(self.threshold(split.column(), edge, false), child(edge), rest));
                rest = nodes.len() as u32 - 1;
            }
        }
        Some(node(self.threshold(split.column(), f64::NAN, true), child(f64::NAN), rest))
    }

    fn threshold(&mut self, column: usize, threshold: f64, missing_left: bool) -> u32 {
        let (feature, member) = self.owners[column];
        *self.known.entry((column, threshold.to_bits(), missing_left)).or_insert_with(|| {
            let question = match member {
                None => Question::AtMost { threshold: split_limit(threshold), missing_left },
                Some(member) => {
                    let split = Split::at_most(column, threshold).with_missing_left(missing_left);
                    Question::Listed { split, member }
                }
            };
            self.tests.push(Test { feature, question });
            self.tests.len() as u32 - 1
        })
    }

    fn distinctions(&self) -> Vec<Distinctions> {
        let empty = |freedom: &Freedom| match freedom {
            Freedom::Numbers { .. } => Distinctions::Thresholds(Vec::new()),
            Freedom::Listed(listed) => Distinctions::Classes(vec![0; listed.entries().len()]),
        };
        let mut all = Vec::from_iter(self.freedoms.iter().map(empty));
        for Test { feature, question } in &self.tests {
            match (question, &self.freedoms[*feature], &mut all[*feature]) {
                (
                    &Question::AtMost { threshold, .. },
                    Freedom::Numbers { lattice, .. },
                    Distinctions::Thresholds(own),
                ) => {
                    let count = || (threshold, lattice.count_while(|value| value <= threshold));
                    own.extend((!threshold.is_nan()).then(count));
                }
                (
                    Question::Listed { split, member },
                    Freedom::Listed(listed),
                    Distinctions::Classes(classes),
                ) => {
                    // Each class is parted by the split, and the parts are numbered as they are met.
                    let (mut numbers, mut count) = (vec![[None; 2]; classes.len()], 0);
                    for (class, entry) in classes.iter_mut().zip(listed.entries()) {
                        let side = usize::from(split.goes_left(entry[*member]));
                        *class = *numbers[*class][side].get_or_insert(count);
                        count = count.max(*class + 1);
                    }
                }
                _ => unreachable!("a test is of its feature's kind"),
            }
        }
        for own in &mut all {
            if let Distinctions::Thresholds(thresholds) = own {
                thresholds.sort_by(|a, b| a.0.total_cmp(&b.0));
            }
        }
        all
    }
}
