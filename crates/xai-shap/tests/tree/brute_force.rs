//! Shapley values and interactions from their definitions, by listing every coalition.

use xai_shap::{Node, Table, TreeEnsemble};

/// The worth of each coalition, whose members are the bits of its index.
pub struct Game(Vec<f64>);

impl Game {
    pub fn interventional(model: &TreeEnsemble, data: &Table, row: &[f64], sum: usize) -> Self {
        Self::new(model, |present| {
            let score = |other: &[f64]| {
                let cell =
                    |column: usize| if present[column] { row[column] } else { other[column] };
                let hybrid: Vec<f64> = (0..row.len()).map(cell).collect();
                expectation(model, &hybrid, &vec![true; row.len()], sum)
            };
            let weights = data.weights().map_or(vec![1.0; data.len()], <[f64]>::to_vec);
            let terms = data.rows().zip(&weights).map(|(row, weight)| weight * score(row.cells()));
            terms.sum::<f64>() / weights.iter().sum::<f64>()
        })
    }

    pub fn path_dependent(model: &TreeEnsemble, row: &[f64], sum: usize) -> Self {
        Self::new(model, |present| expectation(model, row, present, sum))
    }

    fn new(model: &TreeEnsemble, worth: impl Fn(&[bool]) -> f64) -> Self {
        let features = model.schema().features();
        let worth = |coalition: usize| {
            let mut present = vec![false; model.schema().columns().len()];
            for (index, feature) in features.iter().enumerate() {
                feature.columns().iter().for_each(|&c| present[c] = coalition >> index & 1 == 1);
            }
            worth(&present)
        };
        Self((0..1 << features.len()).map(worth).collect())
    }

    pub fn base_and_prediction(&self) -> [f64; 2] {
        [self.0[0], self.0[self.0.len() - 1]]
    }

    pub fn values(&self) -> Vec<f64> {
        let value = |i: usize| self.mean_without(1 << i, |s| self.0[s | 1 << i] - self.0[s]);
        (0..self.players()).map(value).collect()
    }

    /// The matrix, row after row.
    pub fn interactions(&self) -> Vec<f64> {
        let half = |i: usize, j: usize| {
            let (i, j, v) = (1 << i, 1 << j, &self.0);
            self.mean_without(i | j, |s| v[s | i | j] - v[s | i] - v[s | j] + v[s]) / 2.0
        };
        let (players, values) = (self.players(), self.values());
        let entry = |i: usize, j: usize| match i == j {
            true => values[i] - (0..players).filter(|&k| k != i).map(|k| half(i, k)).sum::<f64>(),
            false => half(i, j),
        };
        (0..players * players).map(|index| entry(index / players, index % players)).collect()
    }

    fn players(&self) -> usize {
        self.0.len().ilog2() as usize
    }

    /// The mean over the coalitions of the other players, each size counting equally.
    fn mean_without(&self, left_out: usize, effect: impl Fn(usize) -> f64) -> f64 {
        let factorial = |n: u32| (1..=n).map(f64::from).product::<f64>();
        let others = self.players() as u32 - left_out.count_ones();
        let weight = |size| factorial(size) * factorial(others - size) / factorial(others + 1);
        let coalitions = (0..self.0.len()).filter(|s| s & left_out == 0);
        coalitions.map(|s| weight(s.count_ones()) * effect(s)).sum()
    }
}

fn expectation(model: &TreeEnsemble, row: &[f64], present: &[bool], sum: usize) -> f64 {
    let trees = model.trees().iter().filter(|tree| tree.outputs().contains(&sum));
    let means =
        trees.map(|tree| descend(tree.nodes(), 0, row, present, sum - tree.outputs().start));
    model.base()[sum] + means.sum::<f64>()
}

fn descend(nodes: &[Node], index: usize, row: &[f64], present: &[bool], value: usize) -> f64 {
    let child = |index| descend(nodes, index, row, present, value);
    match nodes[index] {
        Node::Leaf { ref values, .. } => values[value],
        Node::Branch { ref split, left, right, .. } if present[split.column()] => {
            child(if split.goes_left(row[split.column()]) { left } else { right })
        }
        Node::Branch { left, right, cover: 0.0, .. } => (child(left) + child(right)) / 2.0,
        Node::Branch { left, right, cover, .. } => {
            (nodes[left].cover() * child(left) + nodes[right].cover() * child(right)) / cover
        }
    }
}
