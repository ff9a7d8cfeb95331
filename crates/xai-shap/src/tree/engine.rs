//! What is derived from an ensemble, and the choice of a method for a batch.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use xai_core::internal::simd::Instructions;
use xai_core::{
    Result, Schema, Table, TreeEnsemble,
    internal::{construct, evaluator::Resources},
};

use super::{
    TreeShapBuilder,
    plan::Plan,
    quadrature::{Points, rule, rule_size},
    reference::Reference,
    shape::{Shape, Term},
    tables::Tables,
};

/// Path-dependent tables take about as long to build as this many rows take to walk.
const ROWS_WORTH_TABLES: usize = 512;

/// The same for interventional tables, in pairs of a row and a reference row.
const PAIRS_WORTH_TABLES: usize = 1024;

/// With fewer rows than this on either side, classes are too small to repay finding them.
const ROWS_WORTH_CLASSES: usize = 16;

/// How a batch is explained. It depends on the settings and the batch's size, never on threads or on
/// what was explained before.
#[derive(Debug, Clone, Copy)]
pub(super) struct Method {
    pub tables: bool,
    /// Whether interventional values that are not in tables come from pairing classes of rows.
    pub classes: bool,
}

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
    always_tables: bool,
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

    /// The mean of a raw sum's trees with every feature absent.
    pub fn mean(&self, sum: usize) -> Result<f64> {
        let Some(reference) = &self.reference else {
            return Ok(self.terms(sum).map(Term::cover_mean).sum());
        };
        // If even one row needs tables, they are built now, and their counts give the mean.
        let plan = self.plan_by(sum, self.method(1))?;
        let walk = |&term| self.resources.check_cancelled().map(|()| reference.mean(term));
        let walked = plan.walked.iter().map(walk).sum::<Result<f64>>()?;
        Ok(plan.tables.map_or(0.0, Tables::reference_mean) + walked)
    }

    /// The quickest way to explain a raw sum for this many rows. Builds the tables if it needs them.
    pub fn plan(&self, sum: usize, rows: usize) -> Result<Plan<'_>> {
        let method = self.method(rows);
        let tables = method.tables || (self.always_tables && rows > 0);
        self.plan_by(sum, Method { tables, ..method })
    }

    /// What is quickest if the tables have yet to be built.
    fn method(&self, rows: usize) -> Method {
        match self.reference.as_deref().map(Reference::rows) {
            None => Method { tables: rows >= ROWS_WORTH_TABLES, classes: false },
            Some(others) => Method {
                tables: rows.saturating_mul(others) >= PAIRS_WORTH_TABLES,
                classes: rows.min(others) >= ROWS_WORTH_CLASSES,
            },
        }
    }

    pub fn plan_by(&self, sum: usize, method: Method) -> Result<Plan<'_>> {
        let tables = method.tables.then(|| self.tables(sum)).transpose()?;
        let walked = match tables {
            Some(tables) => tables.rest(self.terms(sum)),
            None => self.terms(sum).collect(),
        };
        Ok(Plan::new(self, tables, walked, method.classes))
    }

    /// The quadrature that is exact for a tree, or for the part that its tables leave out, which
    /// always has its longest path.
    pub fn rule(&self, term: Term<'_>) -> &[Points] {
        &self.rules[&rule_size(term.shape.most_features)]
    }

    fn terms(&self, sum: usize) -> impl Iterator<Item = Term<'_>> {
        self.sums[sum].terms.iter().map(|&(tree, value)| self.shapes[tree].term(value))
    }

    fn tables(&self, sum: usize) -> Result<&Tables> {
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
