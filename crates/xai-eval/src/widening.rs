//! Adding columns that no model should need.

use ndarray::{Array2, s};
use xai_core::{Column, Result, Schema, Table, internal::weights::carried_over};

/// The table with more columns. `cell` gets a row's index, and is called for each new cell.
pub(crate) fn append_columns(
    table: &Table,
    added: &[Column],
    mut cell: impl FnMut(usize) -> f64,
) -> Result<Table> {
    let old = table.schema();
    let mut schema = Schema::new(old.columns().iter().chain(added).cloned())?;
    for feature in old.features() {
        let names: Vec<_> =
            feature.columns().iter().map(|&column| old.columns()[column].name()).collect();
        if names != [feature.name()] {
            schema = schema.with_group(feature.name(), names)?;
        }
    }
    let width = old.columns().len();
    let mut values = Array2::zeros((table.len(), width + added.len()));
    values.slice_mut(s![.., ..width]).assign(&table.values());
    values
        .slice_mut(s![.., width..])
        .indexed_iter_mut()
        .for_each(|((row, _), new)| *new = cell(row));
    Ok(carried_over(table, Table::new(schema, values)?))
}
