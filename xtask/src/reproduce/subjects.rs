//! The data sets, each with its split and its black box.

use anyhow::Result;
use xai_core::{Model, Table, predict};
use xai_datasets::{Dataset, TrainTest};
use xai_eval::TestSet;
use xai_models::{DecisionTree, GridSearch, NaiveBayes, NearestNeighbours, RandomForest};

use super::lab::{Lab, mean};

const ARTIFICIAL_ROWS: usize = 2000;

/// The row of the divorce data, counted from 0, that the thesis explains in Tables 2.2 to 2.4.
pub const THESIS_ROW: usize = 152;

type Generator = fn(usize, u64) -> xai_datasets::Result<Dataset>;

pub struct Subject {
    pub whole: Dataset,
    pub split: TrainTest,
    pub model: Box<dyn Model + Sync>,
    pub model_description: String,
    pub test_set: TestSet,
    pub accuracy: Option<f64>,
}

impl Subject {
    fn new(
        whole: &Dataset,
        split: TrainTest,
        model: Box<dyn Model + Sync>,
        description: &str,
    ) -> Result<Self> {
        let predicted = predict(&model, split.test.table())?.labels();
        let accuracy =
            mean(predicted.iter().zip(split.test.labels()).map(|(a, b)| f64::from(a == b)));
        let test_set = TestSet::new(&model, split.test.table())?;
        Ok(Self {
            whole: whole.clone(),
            split,
            model,
            model_description: description.into(),
            test_set,
            accuracy,
        })
    }

    pub fn name(&self) -> &str {
        self.whole.name()
    }

    pub fn train(&self) -> &Table {
        self.split.train.table()
    }

    pub fn test(&self) -> &Table {
        self.split.test.table()
    }

    /// Whether the thesis has figures for this set.
    pub fn is_divorce(&self) -> bool {
        self.name() == "divorce"
    }
}

/// condInd, xor, cross and groups.
pub fn artificial(lab: &Lab) -> Result<Vec<Subject>> {
    let generators =
        [xai_datasets::cond_ind, xai_datasets::xor, xai_datasets::cross, xai_datasets::groups];
    let subject = |(index, generate): (usize, Generator)| {
        let whole = generate(ARTIFICIAL_ROWS, lab.seed)?;
        let split = whole.split(ARTIFICIAL_ROWS / 2, lab.seed)?;
        let (rows, labels, classes) = (split.train.table(), split.train.labels(), whole.classes());
        let (model, description): (Box<dyn Model + Sync>, _) = match index {
            0 => (Box::new(NaiveBayes::bernoulli().fit(rows, labels, classes)?), "naive Bayes"),
            1 => (
                Box::new(DecisionTree::builder().seed(lab.seed).fit(rows, labels, classes)?),
                "tree",
            ),
            2 => (
                Box::new(
                    RandomForest::builder().trees(50).seed(lab.seed).fit(rows, labels, classes)?,
                ),
                "forest",
            ),
            _ => (
                Box::new(NearestNeighbours::builder().neighbours(5).fit(rows, labels, classes)?),
                "5-NN",
            ),
        };
        Subject::new(&whole, split, model, description)
    };
    generators.into_iter().enumerate().map(subject).collect()
}

pub fn breast_cancer(lab: &Lab) -> Result<Subject> {
    with_searched_forest(lab, &xai_datasets::breast_cancer())
}

pub fn iris(lab: &Lab) -> Result<Subject> {
    with_searched_forest(lab, &xai_datasets::iris())
}

/// With the forest that the thesis's own grid search chose.
pub fn divorce(lab: &Lab, whole: &Dataset) -> Result<Subject> {
    let split = whole.split_keeping(113, lab.seed, &[THESIS_ROW])?;
    let model = forest(lab, (50, 4), split.train.table(), split.train.labels(), whole)?;
    Subject::new(whole, split, Box::new(model), "forest of 50 trees of depth 4")
}

fn with_searched_forest(lab: &Lab, whole: &Dataset) -> Result<Subject> {
    let split = whole.split(whole.table().len() * 2 / 3, lab.seed)?;
    let grid = [25, 50].into_iter().flat_map(|trees| [2, 4, 6].map(|depth| (trees, depth)));
    let fit = |&shape: &_, rows: &_, labels: &_| forest(lab, shape, rows, labels, whole);
    let found = GridSearch::new().seed(lab.seed).run(
        grid,
        split.train.table(),
        split.train.labels(),
        fit,
    )?;
    let (trees, depth) = found.best;
    let description = format!("forest of {trees} trees of depth {depth}, chosen by grid search");
    Subject::new(whole, split, Box::new(found.model), &description)
}

pub fn forest(
    lab: &Lab,
    (trees, depth): (usize, usize),
    rows: &Table,
    labels: &[usize],
    data: &Dataset,
) -> xai_core::Result<RandomForest> {
    RandomForest::builder().trees(trees).max_depth(depth).seed(lab.seed).fit(
        rows,
        labels,
        data.classes(),
    )
}
