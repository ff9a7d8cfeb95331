//! The choice of a method for a batch.

use super::{engine::Engine, reference::Reference};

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

impl Method {
    pub const WALK: Self = Self { tables: false, classes: false };

    /// The quickest for this many rows.
    pub fn for_rows(engine: &Engine, rows: usize) -> Self {
        let method = Self::counting_set_up(engine, rows);
        Self { tables: method.tables || (engine.always_tables && rows > 0), ..method }
    }

    /// The quickest if the tables have yet to be built.
    pub fn counting_set_up(engine: &Engine, rows: usize) -> Self {
        match engine.reference.as_deref().map(Reference::rows) {
            None => Self { tables: rows >= ROWS_WORTH_TABLES, classes: false },
            Some(others) => Self {
                tables: rows.saturating_mul(others) >= PAIRS_WORTH_TABLES,
                classes: rows.min(others) >= ROWS_WORTH_CLASSES,
            },
        }
    }
}
