//! The values of a raw sum, by whichever method suits each tree.

use std::collections::BTreeMap;

use xai_core::{
    Result, Schema, Table, TreeEnsemble,
    internal::{construct, evaluator::Resources},
};

use super::{
    columns::Columns,
    cover_walk::CoverWalk,
    hybrid_walk::HybridWalk,
    quadrature::{Points, rule, rule_size},
    shape::{Shape, Term},
};

/// What is derived from an ensemble and its reference data.
#[derive(Debug)]
pub(super) struct Engine {
    shapes: Vec<Shape>,
    /// For each raw sum, the trees that add to it and which of their leaves' values does.
    sums: Vec<Vec<(usize, usize)>>,
    reference: Option<Columns>,
    rules: BTreeMap<usize, Vec<Points>>,
    width: usize,
    features: usize,
}

impl Engine {
    pub fn new(ensemble: &TreeEnsemble, schema: &Schema, reference: Option<&Table>) -> Self {
        let owners = construct::feature_of_columns(schema);
        let shapes: Vec<_> =
            ensemble.trees().iter().map(|tree| Shape::new(tree, &owners)).collect();
        let mut sums = vec![Vec::new(); ensemble.base().len()];
        for (index, tree) in ensemble.trees().iter().enumerate() {
            tree.outputs().enumerate().for_each(|(value, sum)| sums[sum].push((index, value)));
        }
        let mut rules = BTreeMap::new();
        for size in shapes.iter().map(|shape| rule_size(shape.most_features)) {
            rules.entry(size).or_insert_with(|| rule(size));
        }
        let width = owners.len();
        let reference =
            reference.map(|table| Columns::new(table.values().to_slice().unwrap(), width));
        Self { shapes, sums, reference, rules, width, features: schema.features().len() }
    }

    fn terms(&self, sum: usize) -> impl Iterator<Item = Term<'_>> {
        self.sums[sum].iter().map(|&(tree, value)| self.shapes[tree].term(value))
    }

    pub fn cover_mean(&self, sum: usize) -> f64 {
        self.terms(sum).map(Term::cover_mean).sum()
    }

    /// Rows × features.
    pub fn values(&self, sum: usize, cells: &[f64], resources: &Resources) -> Result<Vec<f64>> {
        let mut values = vec![0.0; cells.len() / self.width * self.features];
        for (row, values) in cells.chunks(self.width).zip(values.chunks_mut(self.features)) {
            resources.check_cancelled()?;
            self.walk::<false>(sum, row, values, &mut []);
        }
        Ok(values)
    }

    pub fn walk<const PAIRS: bool>(
        &self,
        sum: usize,
        row: &[f64],
        values: &mut [f64],
        pairs: &mut [f64],
    ) {
        if let Some(reference) = &self.reference {
            let mut walk = HybridWalk::new(reference, self.features);
            return self.terms(sum).for_each(|term| walk.add::<PAIRS>(term, row, values, pairs));
        }
        let mut walk = CoverWalk::<1>::default();
        for term in self.terms(sum) {
            for points in &self.rules[&rule_size(term.shape.most_features)] {
                walk.add::<PAIRS>(
                    term,
                    points,
                    row.as_chunks().0,
                    values.as_chunks_mut().0,
                    pairs.as_chunks_mut().0,
                );
            }
        }
    }
}
