//! Points with the model's scores.

use std::sync::OnceLock;

use ndarray::{Array2, ArrayView2, Axis, aview1, s};
use xai_core::Schema;

use crate::tree::CodedPoints;

/// The first samples are for fitting, and the rest are held out. Other layouts of the points are
/// made when they are first asked for, and then serve every row.
#[derive(Debug)]
pub(crate) struct Samples {
    columns: Array2<f64>,
    /// Outputs × samples.
    scores: Array2<f64>,
    pub fitted: usize,
    points: OnceLock<Array2<f64>>,
    coded: OnceLock<CodedPoints>,
}

impl Samples {
    pub fn new(points: Array2<f64>, scores: Array2<f64>, fitted: usize) -> Self {
        let (columns, scores) = (transposed(&points), transposed(&scores));
        Self { columns, scores, fitted, points: points.into(), coded: OnceLock::new() }
    }

    /// A copy in which some samples, by index, are other points with other scores.
    pub fn with<'a>(&self, changes: impl Iterator<Item = (usize, &'a [f64], &'a [f64])>) -> Self {
        let (mut columns, mut scores) = (self.columns.clone(), self.scores.clone());
        for (sample, point, its_scores) in changes {
            columns.column_mut(sample).assign(&aview1(point));
            scores.column_mut(sample).assign(&aview1(its_scores));
        }
        Self {
            columns,
            scores,
            fitted: self.fitted,
            points: OnceLock::new(),
            coded: OnceLock::new(),
        }
    }

    pub fn outputs(&self) -> usize {
        self.scores.nrows()
    }

    /// Each sample's score for one output.
    pub fn scores(&self, output: usize) -> &[f64] {
        self.scores.row(output).to_slice().expect("made row by row")
    }

    /// Columns × samples.
    pub fn columns(&self) -> ArrayView2<'_, f64> {
        self.columns.view()
    }

    /// Samples × columns.
    pub fn points(&self) -> ArrayView2<'_, f64> {
        self.points.get_or_init(|| transposed(&self.columns)).view()
    }

    pub fn held_out_points(&self) -> ArrayView2<'_, f64> {
        self.points().slice_move(s![self.fitted.., ..])
    }

    /// The fitted points, as a tree is grown on them.
    pub fn coded(&self, schema: &Schema) -> &CodedPoints {
        let fitted = self.points().slice_move(s![..self.fitted, ..]);
        self.coded.get_or_init(|| CodedPoints::new(schema, fitted, None))
    }
}

fn transposed(matrix: &Array2<f64>) -> Array2<f64> {
    // A few rows at a time stay in the cache, as a whole column of a wide matrix would not.
    const ROWS: usize = 16;
    let mut flipped = Array2::zeros((matrix.ncols(), matrix.nrows()));
    let pieces = flipped.axis_chunks_iter_mut(Axis(1), ROWS);
    for (mut piece, rows) in pieces.zip(matrix.axis_chunks_iter(Axis(0), ROWS)) {
        piece.assign(&rows.t());
    }
    flipped
}
