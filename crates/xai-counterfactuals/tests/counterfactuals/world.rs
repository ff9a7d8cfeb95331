//! Small random problems, and their answers by trying every row.

use std::sync::Arc;

use rand::{RngExt, seq::IndexedRandom};
use xai_core::{
    Node, Split, Tree, TreeLink,
    internal::{
        form::{Form, Score, Source, Terms},
        random::{Stream, StreamKey},
    },
};
use xai_counterfactuals::{
    ndarray::{Array2, ArrayView2},
    *,
};

pub const NAMES: [&str; 5] = ["a", "b", "c", "job", "d"];
pub const JOBS: [&str; 4] = ["clerk", "nurse", "pilot", "smith"];
const JOB: usize = 3;
/// The numbers run from 0 to this.
const HIGHEST: i32 = 7;

pub fn stream(seed: u64) -> Stream {
    StreamKey::new(seed, "test").stream()
}

pub fn data() -> Table {
    let column = |stride: i32| (0..40).map(move |row| row * stride % 41 % (HIGHEST + 1));
    let table = Table::builder().integer("a", column(1)).integer("b", column(7));
    let table = table.integer("c", column(13)).categorical("job", (0..40).map(|row| JOBS[row % 4]));
    table.integer("d", column(29)).build().unwrap()
}

pub fn random_row(random: &mut Stream, may_lack: bool) -> Vec<f64> {
    let cell = |column| match random.random_range(0..=if column == JOB { 3 } else { HIGHEST }) {
        _ if may_lack && random.random_bool(0.05) => f64::NAN,
        cell => f64::from(cell),
    };
    (0..5).map(cell).collect()
}

fn random_split(random: &mut Stream) -> Split {
    let column = random.random_range(0..5);
    let threshold = f64::from(random.random_range(0..2 * HIGHEST)) / 2.0;
    let split = match random.random_range(0..12) {
        _ if column == JOB => Split::levels(JOB, (0..4).filter(|_| random.random_bool(0.5))),
        0 => Split::alternating(column, vec![threshold, threshold + 2.0]),
        2 => Split::at_most(column, threshold).with_zero_as_missing(true),
        _ => Split::at_most(column, threshold),
    };
    split.with_missing_left(random.random_bool(0.5))
}

fn random_tree(
    random: &mut Stream,
    first_output: usize,
    leaf: impl Fn(&mut Stream) -> Vec<f64>,
) -> Tree {
    let branches = (1 << random.random_range(1..=4)) - 1;
    let node = |index: usize| match index < branches {
        true => Node::Branch {
            split: random_split(random),
            left: 2 * index + 1,
            right: 2 * index + 2,
            cover: 1.0,
        },
        false => Node::Leaf { values: leaf(random), cover: 1.0 },
    };
    Tree::new(first_output, (0..=2 * branches).map(node).collect()).unwrap()
}

pub fn booster(random: &mut Stream, outputs: Outputs, link: TreeLink, sums: usize) -> TreeEnsemble {
    let tree =
        |index| random_tree(random, index % sums, |random| vec![random.random_range(-1.0..1.0)]);
    let trees = (0..6 * sums).map(tree).collect();
    TreeEnsemble::new(data().schema().clone(), outputs, link, vec![0.0; sums], trees).unwrap()
}

/// Four trees that vote, so that ties are common.
pub fn forest(random: &mut Stream) -> TreeEnsemble {
    let vote = |random: &mut Stream| {
        if random.random_bool(0.5) { vec![0.25, 0.0] } else { vec![0.0, 0.25] }
    };
    let trees = (0..4).map(|_| random_tree(random, 0, vote)).collect();
    TreeEnsemble::new(
        data().schema().clone(),
        two_classes(),
        TreeLink::Identity,
        vec![0.0; 2],
        trees,
    )
    .unwrap()
}

pub fn two_classes() -> Outputs {
    Outputs::probabilities(["no", "yes"])
}

/// A table of what each cell adds to one sum.
struct Points(Vec<Vec<f64>>);

impl Terms for Points {
    fn intercepts(&self) -> Vec<f64> {
        vec![0.0]
    }

    fn terms(&self, column: usize, cells: &[f64]) -> Result<Vec<f64>> {
        Ok(cells.iter().map(|&cell| self.0[column][cell as usize]).collect())
    }
}

/// The mean of a scorecard's probability and of some boosters', as a vote or a calibration's folds give.
pub struct Committee {
    outputs: Outputs,
    points: Arc<Points>,
    boosters: Vec<TreeEnsemble>,
}

impl Committee {
    pub fn new(random: &mut Stream, boosters: usize) -> Self {
        let mut column = |_| Vec::from_iter((0..=HIGHEST).map(|_| random.random_range(-1.0..1.0)));
        let points = Arc::new(Points((0..5).map(&mut column).collect()));
        let member = |_| booster(random, two_classes(), TreeLink::Sigmoid { scale: 1.0 }, 1);
        Self { outputs: two_classes(), points, boosters: (0..boosters).map(member).collect() }
    }
}

impl Model for Committee {
    fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        let mut total = Array2::from_shape_fn((rows.nrows(), 1), |(row, _)| {
            let sum: f64 =
                (0..5).map(|column| self.points.0[column][rows[[row, column]] as usize]).sum();
            1.0 / (1.0 + (-sum).exp())
        });
        for booster in &self.boosters {
            total += &booster.predict(rows)?;
        }
        Ok(total / (1 + self.boosters.len()) as f64)
    }

    fn form(&self) -> Option<Form> {
        let line = Form::of_sums(Source::Line(self.points.clone()), 1)
            .linked(TreeLink::Sigmoid { scale: 1.0 })?;
        let share = 1.0 / (1 + self.boosters.len()) as f64;
        let mut mean = Score::default().plus(share, &line.scores[0]);
        for booster in &self.boosters {
            mean = mean.plus(share, &booster.form()?.scores[1]);
        }
        Form { scores: vec![mean], only_ranks: false }.giving(&self.outputs)
    }
}

/// Constraints, in a form that does not rest on the crate's own.
#[derive(Debug)]
pub struct Rules {
    /// For each column: `fixed`, `increase_only`, `decrease_only` or nothing.
    ways: Vec<&'static str>,
    /// For each column, the values that it may be changed to.
    allowed: Vec<Vec<f64>>,
    scales: Vec<f64>,
    max_changes: usize,
    pub settings: CounterfactualsBuilder,
}

impl Rules {
    pub fn random(random: &mut Stream) -> Self {
        let ways = ["fixed", "increase_only", "decrease_only", "", "", "", ""];
        let ways = Vec::from_iter((0..5).map(|_| *ways.choose(random).unwrap()));
        let scales = Vec::from_iter((0..5).map(|_| *[0.5, 1.0, 2.0, 3.7].choose(random).unwrap()));
        let (mut allowed, mut ranges, mut steps) = (Vec::new(), Vec::new(), Vec::new());
        for (column, name) in NAMES.into_iter().enumerate() {
            let (low, high) = (random.random_range(0..3), random.random_range(4..=HIGHEST));
            let step = *[1, 1, 1, 2].choose(random).unwrap();
            let values = (low..=high).filter(|value| value % step == 0).map(f64::from);
            allowed.push(if column == JOB { vec![2.0, 0.0, 3.0] } else { values.collect() });
            if column != JOB && ways[column] != "fixed" {
                ranges.push((name, [f64::from(low), f64::from(high)]));
                steps.push((name, f64::from(step)));
            }
        }
        let named =
            |way| Vec::from_iter((0..5).filter(|&own| ways[own] == way).map(|own| NAMES[own]));
        let levels = (ways[JOB] != "fixed").then_some(("job", ["pilot", "clerk", "smith"]));
        let max_changes = *[1, 2, 3, 5, 5].choose(random).unwrap();
        let settings = Counterfactuals::builder().fixed(named("fixed")).allowed_levels(levels);
        let settings = settings.level_order([("job", JOBS.into_iter().rev())]);
        let settings =
            settings.increase_only(named("increase_only")).decrease_only(named("decrease_only"));
        let settings = settings.ranges(ranges).steps(steps).max_changes(max_changes);
        let settings = settings.scales(NAMES.into_iter().zip(scales.iter().copied()));
        Self { ways, allowed, scales, max_changes, settings }
    }

    /// The cost of changing one row to another, if that is allowed.
    pub fn cost(&self, from: &[f64], to: &[f64]) -> Option<f64> {
        let changed =
            Vec::from_iter((0..5).filter(|&own| from[own].to_bits() != to[own].to_bits()));
        let cost = |&column: &usize| {
            self.allowed[column].contains(&to[column]).then_some(())?;
            // The jobs rise in the opposite order to their codes.
            let (rises, size) = match column {
                JOB => ((!from[JOB].is_nan()).then(|| to[JOB] < from[JOB]), 1.0),
                _ => (Some(to[column] > from[column]), (to[column] - from[column]).abs()),
            };
            let is_allowed = match self.ways[column] {
                "fixed" => false,
                "" => true,
                way => rises == Some(way == "increase_only"),
            };
            (is_allowed && !size.is_nan()).then_some(size / self.scales[column])
        };
        changed.iter().map(cost).sum::<Option<f64>>().filter(|_| changed.len() <= self.max_changes)
    }

    /// The least cost of a row whose scores are `wanted`, by trying them all.
    pub fn least_cost(
        &self,
        model: &dyn Model,
        row: &[f64],
        wanted: impl Fn(&[f64]) -> bool,
    ) -> Option<f64> {
        let mut rows = vec![row.to_vec()];
        for column in 0..5 {
            let with =
                |row: &Vec<f64>, cell| [&row[..column], &[cell], &row[column + 1..]].concat();
            let others = rows
                .iter()
                .flat_map(|row| self.allowed[column].iter().map(move |&cell| with(row, cell)));
            let others =
                Vec::from_iter(others.filter(|other| {
                    other[column] != row[column] && self.cost(row, other).is_some()
                }));
            rows.extend(others);
        }
        let scored =
            predict(model, &Table::from_rows(data().schema().clone(), &rows).unwrap()).unwrap();
        let scores = scored.scores();
        let working = rows.iter().zip(scores.rows()).filter(|(_, scores)| wanted(&scores.to_vec()));
        working.map(|(other, _)| self.cost(row, other).unwrap()).reduce(f64::min)
    }
}
