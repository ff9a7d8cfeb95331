//! Points as bin numbers, so that a split is found from a histogram.

use ndarray::ArrayView2;
use xai_core::{
    Schema,
    internal::bins::{SortedColumn, readable_edges},
};

/// How finely a numeric column can be split.
const BINS: usize = 128;

#[derive(Debug, Clone)]
pub(super) struct CodedColumn {
    /// Each point's bin or level. Missing is `missing_code`.
    pub codes: Vec<u32>,
    /// The edges between bins; `None` for categories.
    pub edges: Option<Vec<f64>>,
    /// One more than the last bin or level.
    pub missing_code: usize,
}

#[derive(Debug, Clone)]
pub(crate) struct CodedPoints {
    pub(super) columns: Vec<CodedColumn>,
}

impl CodedPoints {
    /// Points that are reference rows may have `weights`, which then place the bins' edges.
    pub fn new(schema: &Schema, points: ArrayView2<'_, f64>, weights: Option<&[f64]>) -> Self {
        let columns = schema.columns().iter().zip(points.columns()).map(|(column, cells)| {
            let (edges, missing_code) = match column.levels() {
                Some(levels) => (None, levels.len()),
                None => {
                    let sorted = SortedColumn::new(cells.iter().copied(), weights);
                    let edges = readable_edges(column, &sorted.values, sorted.quantile_edges(BINS));
                    let bins = edges.len() + 1;
                    (Some(edges), bins)
                }
            };
            let code = |&cell: &f64| match &edges {
                _ if cell.is_nan() => missing_code as u32,
                Some(edges) => edges.partition_point(|&edge| edge < cell) as u32,
                None => cell as u32,
            };
            CodedColumn { codes: cells.iter().map(code).collect(), edges, missing_code }
        });
        Self { columns: columns.collect() }
    }
}
