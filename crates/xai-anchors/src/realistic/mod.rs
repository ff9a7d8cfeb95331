//! Realistic sampling: rules whose precision is measured on real rows, or on rows like them.
//!
//! The reference rows are split in two. One part gives the thresholds and the generator, and is
//! searched together with generated rows. The other part is held out, and only ever tests rules.

mod certificate;
mod copies;
mod generator;
mod grid;
mod moves;
mod partition;
mod pool;
mod proxies;
mod rule_set;
mod search;
mod split;
mod summary;

use std::collections::HashMap;

use xai_core::{
    Result, Table,
    internal::{evaluator::Evaluator, random::StreamKey},
};

pub(crate) use self::split::Split;
use self::{generator::Generator, grid::Grid, pool::Pool};
use crate::{AnchorsBuilder, bits::Bits, cache::Cache};

/// Each of the two pools of generated rows takes this share of the budget.
const POOL_SHARE: f64 = 0.25;
/// Real rows are repeated until they are about this share of the generated ones that are searched. The
/// search would otherwise pass over the few real misses that go on to veto its rule.
const LEAST_REAL_SHARE: f64 = 0.15;
/// The most cells in a pool, which bounds its memory on wide tables.
const MOST_POOL_CELLS: usize = 1 << 23;

/// The scored rows that serve every explained row.
#[derive(Debug)]
pub(crate) struct Realistic {
    grid: Grid,
    /// Real and generated rows, in which rules are searched for.
    searched: Pool,
    /// The grid's slot for each cell of those rows.
    slots: Vec<u32>,
    /// Further generated rows, which only test rules.
    generated: Pool,
    /// The reference rows that only test rules.
    held_out: Bits,
    /// The position of one held-out row with each set of values.
    held_out_by_values: HashMap<StreamKey, usize>,
    /// Counts of the searched rows that meet a rule, which many explained rows ask for.
    histograms: Cache,
    model_rows: u64,
}

impl Realistic {
    /// `labels` are the model's classes for the reference `data` that `split` was made from.
    pub fn new(
        split: Split,
        data: &Table,
        labels: &[usize],
        evaluator: &Evaluator<'_>,
        settings: &AnchorsBuilder,
    ) -> Result<Self> {
        let budget = settings.budget.expect("the builder fills in the budget");
        let most_rows = (MOST_POOL_CELLS / data.schema().columns().len()).max(1000);
        let count = ((budget as f64 * POOL_SHARE) as usize).min(most_rows);
        let Split { searched, fitted, held_out, grid, .. } = split;
        let key = |purpose| StreamKey::new(settings.seed, purpose);
        let generator = Generator::fit(&fitted, &grid, key("generator"));
        let bytes = settings.resources.cache_memory / 8;

        let copies = ((count as f64 * LEAST_REAL_SHARE) as usize / searched.len()).max(1);
        let real = searched
            .iter()
            .cycle()
            .take(copies * searched.len())
            .map(|&row| (data.row(row).cells(), labels[row]));
        let drawn = generator.draw(count, key("searched rows"))?;
        let searched = Pool::new(&drawn, real, evaluator, &grid, bytes, key("order"))?;
        let drawn = generator.draw(count, key("testing rows"))?;
        let generated = Pool::new(&drawn, [], evaluator, &grid, bytes, key("order"))?;
        Ok(Self {
            slots: grid.slots_of(searched.rows()),
            histograms: Cache::new(bytes, 2 * grid.slot_count()),
            held_out_by_values: held_out
                .iter()
                .map(|&row| (key_of(data.row(row).cells()), row))
                .collect(),
            held_out: Bits::of(data.len(), held_out),
            model_rows: 2 * count as u64,
            grid,
            searched,
            generated,
        })
    }
}

fn key_of(row: &[f64]) -> StreamKey {
    StreamKey::new(0, "values").with_row(row)
}
