//! The choice of a method for a batch.

use super::{engine::Engine, reference::Reference};

/// Path-dependent tables take about as long to build as this many rows take to walk.
const ROWS_WORTH_TABLES: usize = 512;

/// The same for interventional tables, in pairs of a row and a reference row.
const PAIRS_WORTH_TABLES: usize = 1024;

/// With fewer rows than this on either side, classes are too small to repay finding them.
const ROWS_WORTH_CLASSES: usize = 16;

/// From this many reference rows on, sets of them repay visiting every node.
const LARGE_REFERENCE: usize = 1024;

/// Classing a large reference takes about as long as this many rows take with sets.
const MOST_ROWS_WITH_SETS: usize = 128;

/// How a batch is explained. It depends on the settings and the batch's size, never on threads or on
/// what was explained before.
#[derive(Debug, Clone, Copy)]
pub(super) struct Method {
    pub tables: bool,
    /// Whether interventional values that are not in tables come from sets of reference rows.
    pub sets: bool,
    /// Whether those that are left come from pairing classes of rows.
    pub classes: bool,
}

impl Method {
    pub const WALK: Self = Self { tables: false, sets: false, classes: false };
    pub const SETS: Self = Self { sets: true, ..Self::WALK };

    /// The quickest for this many rows of a raw sum.
    pub fn for_rows(engine: &Engine, sum: usize, rows: usize) -> Self {
        let method = Self::counting_set_up(engine, sum, rows);
        let always = engine.always_tables && rows > 0 && !method.spares_tables(engine, sum);
        Self { tables: method.tables || always, ..method }
    }

    /// The quickest if the tables have yet to be built.
    pub fn counting_set_up(engine: &Engine, sum: usize, rows: usize) -> Self {
        let Some(others) = engine.reference.as_deref().map(Reference::rows) else {
            return Self { tables: rows >= ROWS_WORTH_TABLES, ..Self::WALK };
        };
        let method = Self {
            tables: rows.saturating_mul(others) >= PAIRS_WORTH_TABLES,
            sets: others >= LARGE_REFERENCE && rows <= MOST_ROWS_WITH_SETS,
            classes: rows.min(others) >= ROWS_WORTH_CLASSES,
        };
        Self { tables: method.tables && !method.spares_tables(engine, sum), ..method }
    }

    /// Where most paths are too long for a table, sets take the short ones too at little more cost.
    fn spares_tables(self, engine: &Engine, sum: usize) -> bool {
        let leaves = engine.leaves(sum);
        self.sets && 2 * leaves.long > leaves.all
    }
}
