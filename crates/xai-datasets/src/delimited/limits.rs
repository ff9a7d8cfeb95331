//! The bounds on what is read. `docs/tables.md` lists them.

pub const COLUMNS: usize = 10_000;
pub const RECORD_BYTES: usize = 1 << 20;
pub const DEFAULT_CELLS: usize = 50_000_000;

/// Spellings of levels in one column.
pub const LEVELS: usize = 10_000;
pub const LEVEL_BYTES: usize = 1_000;
/// Memory for the levels of all columns together.
pub const ALL_LEVELS_BYTES: usize = 64 << 20;

/// How much of a file's start decides its layout, kinds and decimal marks.
pub const SAMPLE_BYTES: usize = 4 * RECORD_BYTES;
pub const SAMPLE_RECORDS: usize = 1_000;

/// The bad rows that a whole table may have, since the reason for each is kept.
pub const SKIPPED_ROWS: usize = 100_000;
