//! The leaves that can still be reached within a box of options and a cost.

use super::{
    Progress,
    compile::{LEAF, Node},
    options::Options,
    problem::{Fork, Problem},
};

/// A set of options for each axis, and the cheapest point among them.
pub(super) struct Region {
    pub open: Vec<Options>,
    pub point: Vec<u32>,
    pub cost: f64,
    /// How much more a point may cost than `point` does. It must cost less than that.
    pub room: f64,
    /// How many more features a point may change.
    pub spare_changes: usize,
}

/// A leaf is reached only by these options of an axis.
#[derive(Clone, Copy)]
pub(super) struct Condition {
    pub axis: usize,
    pub options: Options,
}

#[derive(Clone, Copy)]
pub(super) struct Leaf {
    pub value: f64,
    /// Where its conditions end.
    end: u32,
    /// The costliest of them that the region's point does not meet. The point's own leaf has none.
    pub needs: Option<u32>,
}

/// The live leaves of one sum.
#[derive(Default)]
pub(super) struct Leaves {
    /// What is added by the trees that have one leaf left, and by the sum's own constant.
    pub settled: f64,
    leaves: Vec<Leaf>,
    pub conditions: Vec<Condition>,
    /// Where each of the other trees' leaves end.
    tree_ends: Vec<u32>,
}

impl Leaves {
    /// All the leaves of some trees that `region` can reach. It is `None` if the budget ends first.
    pub fn of_trees(
        problem: &Problem<'_>,
        sum: usize,
        region: &Region,
        progress: &mut Progress<'_>,
    ) -> Option<Self> {
        let sum = &problem.structure.sums[sum];
        let all = Self { settled: sum.constant, ..Self::default() };
        let mut descent = Descent {
            problem,
            nodes: &sum.nodes,
            region,
            open: region.open.clone(),
            narrowed: Vec::new(),
            all,
            work: 0,
        };
        for &root in &sum.roots {
            descent.visit(root, 0.0, 0);
            descent.all.tree_ends.push(descent.all.leaves.len() as u32);
            progress.work += std::mem::take(&mut descent.work);
            if progress.is_spent() {
                return None;
            }
        }
        Some(descent.all)
    }

    /// Becomes those leaves of `wider` that `region` can reach. It returns the steps that this took.
    pub fn narrow(&mut self, wider: &Self, problem: &Problem<'_>, region: &Region) -> u64 {
        self.settled = wider.settled;
        self.leaves.clear();
        self.conditions.clear();
        self.tree_ends.clear();
        let mut start = 0;
        for tree in wider.trees() {
            let (first_leaf, first_condition) = (self.leaves.len(), self.conditions.len());
            for leaf in tree {
                let conditions = &wider.conditions[start..leaf.end as usize];
                start = leaf.end as usize;
                self.add(leaf.value, conditions, problem, region);
            }
            if let [only] = self.leaves[first_leaf..] {
                self.settled += only.value;
                self.leaves.truncate(first_leaf);
                self.conditions.truncate(first_condition);
            } else {
                self.tree_ends.push(self.leaves.len() as u32);
            }
        }
        (wider.leaves.len() + wider.conditions.len()) as u64
    }

    #[inline]
    fn add(
        &mut self,
        value: f64,
        conditions: &[Condition],
        problem: &Problem<'_>,
        region: &Region,
    ) {
        let first = self.conditions.len();
        let (mut extra, mut changes, mut needs, mut costliest) = (0.0, 0, None, -1.0);
        for &Condition { axis, options } in conditions {
            let (open, own) = (region.open[axis], problem.axes[axis].own);
            let options = options.and(open);
            if options.is_empty() {
                return self.conditions.truncate(first);
            }
            if options == open {
                continue;
            }
            let (cheapest, now) = (options.cheapest(own), region.point[axis]);
            if cheapest != now {
                let more = problem.cost(axis, cheapest) - problem.cost(axis, now);
                (extra, changes) = (extra + more, changes + usize::from(now == own));
                if more > costliest {
                    (costliest, needs) = (more, Some(self.conditions.len() as u32));
                }
            }
            self.conditions.push(Condition { axis, options });
        }
        if extra < region.room && changes <= region.spare_changes {
            self.leaves.push(Leaf { value, end: self.conditions.len() as u32, needs });
        } else {
            self.conditions.truncate(first);
        }
    }

    /// The live leaves of each tree that is not settled.
    pub fn trees(&self) -> impl Iterator<Item = &[Leaf]> {
        let starts = [0].into_iter().chain(self.tree_ends.iter().copied());
        starts.zip(&self.tree_ends).map(|(start, &end)| &self.leaves[start as usize..end as usize])
    }
}

/// The value of the leaf that the region's point reaches.
pub(super) fn own_value(tree: &[Leaf]) -> f64 {
    tree.iter().find(|leaf| leaf.needs.is_none()).expect("the point reaches a leaf").value
}

struct Descent<'a> {
    problem: &'a Problem<'a>,
    nodes: &'a [Node],
    region: &'a Region,
    /// The options that come down the path so far.
    open: Vec<Options>,
    /// The axes on which those are fewer than the region's.
    narrowed: Vec<usize>,
    all: Leaves,
    work: u64,
}

impl Descent<'_> {
    fn visit(&mut self, index: u32, extra: f64, changes: usize) {
        let (node, problem) = (self.nodes[index as usize], self.problem);
        self.work += 1;
        if node.test == LEAF {
            let conditions =
                self.narrowed.iter().map(|&axis| Condition { axis, options: self.open[axis] });
            self.all.conditions.extend(conditions);
            self.work += self.narrowed.len() as u64;
            let end = self.all.conditions.len() as u32;
            return self.all.leaves.push(Leaf { value: node.value, end, needs: None });
        }
        let Fork { axis, left, right } = problem.forks[node.test as usize];
        let (before, own) = (self.open[axis], problem.axes[axis].own);
        let was = before.cheapest(own);
        for (child, side) in [(node.left, left), (node.right, right)] {
            let options = before.and(side);
            if options.is_empty() {
                continue;
            }
            let now = options.cheapest(own);
            let extra = extra + (problem.cost(axis, now) - problem.cost(axis, was));
            let changes = changes + usize::from(was == own && now != own);
            if extra < self.region.room && changes <= self.region.spare_changes {
                let is_first = before == self.region.open[axis] && options != before;
                self.narrowed.extend(is_first.then_some(axis));
                self.open[axis] = options;
                self.visit(child, extra, changes);
                self.open[axis] = before;
                self.narrowed.truncate(self.narrowed.len() - usize::from(is_first));
            }
        }
    }
}
