//! The sums at a point, and at every point that differs from it in one feature, from one pass.
//!
//! The pass follows the point down each tree. Wherever one feature could take the other branch, it
//! follows that too, with all other features as they are.

use super::{
    compile::{LEAF, Node},
    options::Options,
    problem::{Fork, Problem},
};

pub(super) struct Sweep<'a> {
    problem: &'a Problem<'a>,
    /// The options that each axis may move to. They include the point's own.
    pub open: Vec<Options>,
    /// Each sum at the point.
    pub sums: Vec<f64>,
    /// For each sum, what each open option adds to it.
    pub gains: Vec<Vec<f64>>,
    /// The open options that would still have come down the path so far.
    on_path: Vec<Options>,
    path: Vec<(usize, Options, u32)>,
}

impl<'a> Sweep<'a> {
    pub fn new(problem: &'a Problem<'a>) -> Self {
        let count = problem.structure.sums.len();
        let gains = vec![vec![0.0; problem.costs.len() + 1]; count];
        Self {
            problem,
            open: Vec::new(),
            sums: vec![0.0; count],
            gains,
            on_path: Vec::new(),
            path: Vec::new(),
        }
    }

    /// Looks around `point` at what costs less than `limit`, and returns the steps that this took.
    pub fn around(&mut self, point: &[u32], limit: f64) -> u64 {
        let problem = self.problem;
        let (cost, changes) = problem.price(point);
        let open = |(axis, &option): (usize, &u32)| {
            let is_barred = option == problem.axes[axis].own && changes >= problem.max_changes;
            let within = problem.within(axis, limit - cost + problem.cost(axis, option));
            match problem.only(axis, option) {
                only if is_barred => only,
                only => Options {
                    start: within.start.min(only.start),
                    end: within.end.max(only.end),
                    mask: within.mask | only.mask,
                },
            }
        };
        self.open.clear();
        self.open.extend(point.iter().enumerate().map(open));
        self.on_path.clone_from(&self.open);
        (0..self.sums.len()).map(|sum| self.pass(sum, point)).sum()
    }

    /// The positions among all options of those that are open on an axis, and of any between them.
    fn span(&self, axis: usize) -> std::ops::Range<usize> {
        let (own, open) = (self.problem.axes[axis], self.open[axis]);
        own.offset + open.start as usize..own.offset + open.end.min(own.len) as usize
    }

    fn pass(&mut self, index: usize, point: &[u32]) -> u64 {
        let (problem, mut gains) = (self.problem, std::mem::take(&mut self.gains[index]));
        let (sum, terms) = (&problem.structure.sums[index], &problem.terms[index]);
        let (mut total, mut work) = (sum.constant, 0);
        for (axis, &option) in point.iter().enumerate() {
            let span = self.span(axis);
            work += span.len() as u64;
            if terms.is_empty() {
                gains[span].fill(0.0);
            } else {
                let own = terms[problem.axes[axis].offset + option as usize];
                total += own;
                gains[span.clone()]
                    .iter_mut()
                    .zip(&terms[span])
                    .for_each(|(gain, term)| *gain = term - own);
            }
        }
        let mut walk = Walk {
            problem,
            nodes: &sum.nodes,
            point,
            open: &self.open,
            gains: &mut gains,
            own: 0.0,
            work,
        };
        for &root in &sum.roots {
            let mut node = sum.nodes[root as usize];
            while node.test != LEAF {
                let Fork { axis, left, right } = problem.forks[node.test as usize];
                let (taken, other, next, away) = match left.contains(point[axis]) {
                    true => (left, right, node.left, node.right),
                    false => (right, left, node.right, node.left),
                };
                let leaving = self.on_path[axis].and(other);
                if !leaving.is_empty() {
                    self.path.push((axis, leaving, away));
                    self.on_path[axis] = self.on_path[axis].and(taken);
                }
                (node, walk.work) = (sum.nodes[next as usize], walk.work + 1);
            }
            (walk.own, total) = (node.value, total + node.value);
            for (axis, leaving, away) in self.path.drain(..) {
                self.on_path[axis] = self.open[axis];
                walk.follow(away, axis, leaving);
            }
        }
        let work = walk.work;
        // An ordered axis has so far held only the places where its gain changes.
        for axis in
            (0..point.len()).filter(|&axis| terms.is_empty() && problem.axes[axis].is_ordered)
        {
            gains[self.span(axis)].iter_mut().fold(0.0, |before, gain| {
                *gain += before;
                *gain
            });
        }
        (self.sums[index], self.gains[index]) = (total, gains);
        work
    }
}

struct Walk<'a> {
    problem: &'a Problem<'a>,
    nodes: &'a [Node],
    point: &'a [u32],
    open: &'a [Options],
    gains: &'a mut [f64],
    /// The value of the leaf that the point itself reaches.
    own: f64,
    work: u64,
}

impl Walk<'_> {
    /// Adds the gains of the leaves below a node that these options of one axis reach.
    fn follow(&mut self, index: u32, moving: usize, mut options: Options) {
        let mut node = self.nodes[index as usize];
        while node.test != LEAF {
            let Fork { axis, left, right } = self.problem.forks[node.test as usize];
            let mut goes_left = left.contains(self.point[axis]);
            if axis == moving {
                let (to_left, to_right) = (options.and(left), options.and(right));
                goes_left = !to_left.is_empty();
                if goes_left && !to_right.is_empty() {
                    self.follow(node.right, moving, to_right);
                }
                options = if goes_left { to_left } else { to_right };
            }
            node = self.nodes[if goes_left { node.left } else { node.right } as usize];
            self.work += 1;
        }
        let (axis, gain) = (self.problem.axes[moving], node.value - self.own);
        let gains = &mut self.gains[axis.offset..];
        if axis.is_ordered {
            gains[options.start as usize] += gain;
            if options.end < self.open[moving].end {
                gains[options.end as usize] -= gain;
            }
        } else {
            options.each_bit().for_each(|option| gains[option as usize] += gain);
        }
        self.work += 1;
    }
}
