//! The column of `--data` that `--weights` names.

use anyhow::{Context, Result, anyhow, ensure};
use xai_core::{
    Table,
    internal::{text::row_label, weights::fault},
};

use super::Chunk;

/// The table of `data`, weighted by the `column` of `read`, which has the same rows.
pub fn weighted(data: &Chunk, read: &Table, column: &str) -> Result<Table> {
    let index = read.schema().index_of(column)?;
    let is_numeric = read.schema().columns()[index].levels().is_none();
    ensure!(is_numeric, "--weights: column {column:?} is read as categories, not as numbers");
    let (cells, context) = (read.values(), || format!("--weights {column}"));
    for (position, &weight) in cells.column(index).iter().enumerate() {
        // Rows may have been skipped, so a row's number in the file need not be its position.
        if let Some(fault) = fault(weight) {
            let row = row_label(data.numbers[position], data.id(position));
            return Err(anyhow!("in --data, row {row}: {fault}").context(context()));
        }
    }
    data.table.clone().with_weights(cells.column(index).to_vec()).with_context(context)
}
