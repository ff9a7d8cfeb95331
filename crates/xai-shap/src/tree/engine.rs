//! What is derived from an ensemble, and kept between batches.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use rayon::prelude::*;
use xai_core::{
    Result, Schema, Table, TreeEnsemble,
    internal::{construct, evaluator::Resources, simd::Instructions},
};

use super::{
    TreeShapBuilder,
    quadrature::{Points, rule, rule_size},
    reference::Reference,
    shape::{Shape, Term},
    slabs::Slab,
    tables::{BITS, Tables},
};

/// The trees behind one raw sum.
#[derive(Debug, Default)]
struct Sum {
    /// Each tree's index, and which of its leaves' values counts.
    terms: Vec<(usize, usize)>,
    tables: OnceLock<Tables>,
    leaves: Leaves,
    reach: OnceLock<(Vec<usize>, f64)>,
}

/// Numbers of leaves.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Leaves {
    pub all: usize,
    /// Those whose paths have too many distinct features for a table.
    pub long: usize,
}

/// Clones share the trees and their tables.
#[derive(Debug, Clone)]
pub(super) struct Engine {
    shapes: Arc<[Shape]>,
    sums: Arc<[Sum]>,
    /// By size, those that the path-dependent walk may need.
    rules: Arc<BTreeMap<usize, Vec<Points>>>,
    slabs: Arc<OnceLock<Vec<Slab>>>,
    /// For each sum.
    table_memory: usize,
    pub always_tables: bool,
    pub reference: Option<Arc<Reference>>,
    pub resources: Resources,
    pub instructions: Instructions,
    pub width: usize,
    pub features: usize,
}

impl Engine {
    pub fn new(
        ensemble: &TreeEnsemble,
        schema: &Schema,
        background: Option<&Table>,
        settings: &TreeShapBuilder,
    ) -> Self {
        let owners = construct::feature_of_columns(schema);
        let shapes: Vec<_> =
            ensemble.trees().par_iter().map(|tree| Shape::new(tree, &owners)).collect();
        let mut sums: Vec<_> = ensemble.base().iter().map(|_| Sum::default()).collect();
        for (index, tree) in ensemble.trees().iter().enumerate() {
            let leaves = || shapes[index].places.iter().filter(|place| place.fork.is_none());
            let long = leaves().filter(|leaf| leaf.features_above as usize > BITS).count();
            for (value, sum) in tree.outputs().enumerate() {
                sums[sum].terms.push((index, value));
                sums[sum].leaves.all += shapes[index].places.len().div_ceil(2);
                sums[sum].leaves.long += long;
            }
        }
        let mut rules = BTreeMap::new();
        for shape in shapes.iter().filter(|_| background.is_none()) {
            let size = rule_size(shape.most_features);
            rules.entry(size).or_insert_with(|| rule(size));
        }
        Self {
            table_memory: settings.table_memory / sums.len(),
            always_tables: settings.always_tables,
            shapes: shapes.into(),
            sums: sums.into(),
            rules: rules.into(),
            slabs: Arc::default(),
            reference: background.map(|data| Reference::new(data).into()),
            resources: settings.resources.clone(),
            instructions: Instructions::Widest,
            width: owners.len(),
            features: schema.features().len(),
        }
    }

    /// The quadrature that is exact for a tree, or for the part that its tables leave out, which
    /// always has its longest path.
    pub fn rule(&self, term: Term<'_>) -> &[Points] {
        &self.rules[&rule_size(term.shape.most_features)]
    }

    pub fn terms(&self, sum: usize) -> impl Iterator<Item = Term<'_>> {
        self.sums[sum].terms.iter().map(|&(tree, value)| self.shapes[tree].term(value))
    }

    /// The rows of `reference`, which is the engine's own. They are cut if this is the first call.
    pub fn slabs(&self, reference: &Reference) -> &[Slab] {
        self.slabs.get_or_init(|| {
            let largest = self.shapes.iter().max_by_key(|shape| shape.places.len());
            largest.map_or(Vec::new(), |guide| Slab::cut(reference, guide))
        })
    }

    pub fn leaves(&self, sum: usize) -> Leaves {
        self.sums[sum].leaves
    }

    /// The features that a sum's trees split on, and the widest [range](Term::range) of one tree.
    pub fn reach(&self, sum: usize) -> (&[usize], f64) {
        let (features, range) = self.sums[sum].reach.get_or_init(|| {
            let mut is_used = vec![false; self.features];
            let places = self.terms(sum).flat_map(|term| &term.shape.places);
            places
                .flat_map(|place| &place.fork)
                .for_each(|fork| is_used[fork.feature as usize] = true);
            let used = (0..self.features).filter(|&feature| is_used[feature]).collect();
            (used, self.terms(sum).map(Term::range).fold(0.0, f64::max))
        });
        (features, *range)
    }

    /// What two raw sums always add up to, but for rounding, as a forest's two probabilities do.
    pub fn constant_total(&self) -> Option<f64> {
        let [first, second] = &self.sums[..] else { return None };
        if first.terms.len() != self.shapes.len() || second.terms.len() != self.shapes.len() {
            return None;
        }
        let total_of = |shape: &Shape| {
            let (first, second) = (shape.term(0), shape.term(1));
            let slack = 64.0 * f64::EPSILON * first.range().min(second.range());
            let mut totals = first.leaves().zip(second.leaves()).map(|(a, b)| a + b);
            let total = totals.next().filter(|total| (total + slack).is_finite())?;
            totals.all(|other| (other - total).abs() <= slack).then_some(total)
        };
        let totals: Option<Vec<f64>> = self.shapes.par_iter().map(total_of).collect();
        Some(totals?.iter().sum())
    }

    /// Builds them if this is the first call.
    pub fn tables(&self, sum: usize) -> Result<&Tables> {
        let cell = &self.sums[sum].tables;
        if let Some(tables) = cell.get() {
            return Ok(tables);
        }
        // Not built inside the cell: a rayon thread that waits may take up another task that wants
        // the same tables, and would then wait for itself.
        let (reference, memory) = (self.reference.as_deref(), self.table_memory);
        let built =
            Tables::new(self.terms(sum), reference, memory, self.instructions, &self.resources)?;
        Ok(cell.get_or_init(|| built))
    }
}
