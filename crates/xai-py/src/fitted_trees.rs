//! An ensemble from the parallel arrays in which scikit-learn keeps its trees.

use std::collections::HashMap;

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use xai_core::{Error, Node, Result, Split, Tree, TreeEnsemble};
use xai_methods::Subject;

use crate::{errors::Raises, json, model::Model, table::Table};

/// One tree, with an entry per node in each array. A leaf has a negative `left`.
#[derive(FromPyObject)]
pub struct TreeArrays<'py> {
    first_output: usize,
    single_precision: bool,
    left: PyReadonlyArray1<'py, i64>,
    right: PyReadonlyArray1<'py, i64>,
    feature: PyReadonlyArray1<'py, i64>,
    threshold: PyReadonlyArray1<'py, f64>,
    missing_left: PyReadonlyArray1<'py, bool>,
    cover: PyReadonlyArray1<'py, f64>,
    values: PyReadonlyArray2<'py, f64>,
    /// The levels that go left at each node that splits by category, and so has no threshold.
    left_levels: HashMap<usize, Vec<u32>>,
}

/// Where the table keeps one of the model's features, and the number that each level stands for.
type Source = (usize, Option<Vec<f64>>);

/// The model of tables like `data` that these trees make.
#[pyfunction]
pub fn fitted_trees(
    data: &Table,
    sources: Vec<Source>,
    outputs: &str,
    link: &str,
    base: Vec<f64>,
    trees: Vec<TreeArrays<'_>>,
) -> Raises<Model> {
    let trees = trees.iter().map(|tree| tree.read(&sources)).collect::<Result<_>>()?;
    let (schema, outputs) = (data.0.schema().clone(), json::read(outputs)?);
    Ok(Subject::of_trees(TreeEnsemble::new(schema, outputs, json::read(link)?, base, trees)?)
        .into())
}

impl TreeArrays<'_> {
    fn read(&self, sources: &[Source]) -> Result<Tree> {
        let nodes = (0..self.left.as_array().len()).map(|index| self.node(index, sources));
        let unfit = || Error::Format("a tree does not fit the data's columns".into());
        Tree::new(self.first_output, nodes.collect::<Option<_>>().ok_or_else(unfit)?)
    }

    fn node(&self, index: usize, sources: &[Source]) -> Option<Node> {
        let position = |array: &PyReadonlyArray1<'_, i64>| usize::try_from(*array.get(index)?).ok();
        let cover = *self.cover.get(index)?;
        let Some(left) = position(&self.left) else {
            let values = self.values.as_array();
            return (index < values.nrows())
                .then(|| Node::Leaf { values: values.row(index).to_vec(), cover });
        };
        let stored = *self.threshold.get(index)?;
        // An infinite threshold parts missing cells from all others.
        let threshold = if self.single_precision { last_going_left(stored) } else { stored };
        let threshold = threshold.clamp(f64::MIN, f64::MAX);
        let (column, numbers) = sources.get(position(&self.feature)?)?;
        let split = match (self.left_levels.get(&index), numbers) {
            (Some(levels), _) => Split::levels(*column, levels.iter().copied()),
            // Infinite training values leave such thresholds, which no cell is at most.
            (None, None) if threshold.is_nan() => Split::levels(*column, []),
            (None, None) => Split::at_most(*column, threshold),
            (None, Some(numbers)) => {
                let going_left = (0..).zip(numbers).filter(|(_, number)| **number <= threshold);
                Split::levels(*column, going_left.map(|(level, _)| level))
            }
        };
        let split = split.with_missing_left(*self.missing_left.get(index)?);
        Some(Node::Branch { split, left, right: position(&self.right)?, cover })
    }
}

/// The largest number that is at most `threshold` once it is rounded to 32 bits.
fn last_going_left(threshold: f64) -> f64 {
    if !threshold.is_finite() {
        return threshold;
    }
    let nearest = threshold as f32;
    let below = if f64::from(nearest) > threshold { nearest.next_down() } else { nearest };
    let halfway = f64::from(below).midpoint(f64::from(below.next_up()));
    if halfway as f32 == below { halfway } else { halfway.next_down() }
}
