//! What is derived from an ensemble, and kept between batches.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use xai_core::{
    Result, Schema, Table, TreeEnsemble,
    internal::{construct, evaluator::Resources, simd::Instructions},
};

use super::{
    TreeShapBuilder,
    quadrature::{Points, rule, rule_size},
    reference::Reference,
    shape::{Shape, Term},
    tables::Tables,
};

/// The trees behind one raw sum.
#[derive(Debug, Default)]
struct Sum {
    /// Each tree's index, and which of its leaves' values counts.
    terms: Vec<(usize, usize)>,
    tables: OnceLock<Tables>,
}

/// Clones share the trees and their tables.
#[derive(Debug, Clone)]
pub(super) struct Engine {
    shapes: Arc<[Shape]>,
    sums: Arc<[Sum]>,
    /// By size, those that the path-dependent walk may need.
    rules: Arc<BTreeMap<usize, Vec<Points>>>,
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
            ensemble.trees().iter().map(|tree| Shape::new(tree, &owners)).collect();
        let mut sums: Vec<_> = ensemble.base().iter().map(|_| Sum::default()).collect();
        for (index, tree) in ensemble.trees().iter().enumerate() {
            tree.outputs()
                .enumerate()
                .for_each(|(value, sum)| sums[sum].terms.push((index, value)));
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
