//! Linear SHAP on sparse rows. An absent entry's value is the same in every row, so it is kept once.

use xai_core::ndarray::ArrayView1;

use super::{
    SparseRows,
    listing::{LISTED, Listing, Share},
};

/// The values of one of a line's sums.
pub(super) struct SumOfTerms {
    weights: Vec<f64>,
    /// Each column's value where it is absent, which is minus its mean term.
    absent: Vec<f64>,
    absent_total: f64,
    /// The columns whose value is then not 0, the largest first.
    by_size: Vec<u32>,
    base: f64,
}

impl SumOfTerms {
    pub fn new(intercept: f64, weights: ArrayView1<'_, f64>, means: &[f64]) -> Self {
        let absent = Vec::from_iter(weights.iter().zip(means).map(|(w, mean)| 0.0 - w * mean));
        let size = |column: &u32| absent[*column as usize].abs();
        let mut by_size = Vec::from_iter((0..means.len() as u32).filter(|c| size(c) > 0.0));
        by_size.sort_by(|a, b| size(b).total_cmp(&size(a)));
        let absent_total: f64 = absent.iter().sum();
        let base = intercept - absent_total;
        Self { weights: weights.to_vec(), absent, absent_total, by_size, base }
    }

    /// Adds the rows, which get these `predictions`, to the listing.
    pub fn list(&self, rows: &SparseRows, predictions: ArrayView1<'_, f64>, listing: &mut Listing) {
        listing.shared = Some(self.absent.clone());
        for (row, &prediction) in predictions.iter().enumerate() {
            let (mut shares, mut total) = (Vec::new(), self.absent_total);
            for (column, cell) in rows.entries(row) {
                let term = self.weights[column as usize] * cell;
                shares.push(Share::exact(column, term + self.absent[column as usize]));
                total += term;
            }
            let lacked =
                self.by_size.iter().filter(|c| rows.columns(row).binary_search(c).is_err());
            shares.extend(lacked.take(LISTED).map(|&c| Share::exact(c, self.absent[c as usize])));
            let rest = |listed: &[Share], _: &[Share]| Share::exact(0, total - Share::sum(listed));
            listing.push([self.base, prediction], &mut shares, rest);
        }
    }
}

/// Each column's mean, where an absent entry counts as 0.
pub(super) fn column_means(rows: &SparseRows) -> Vec<f64> {
    let (mut sums, mut total) = (vec![0.0; rows.width()], 0.0);
    for row in 0..rows.len() {
        let weight = rows.weight(row);
        rows.entries(row).for_each(|(column, cell)| sums[column as usize] += weight * cell);
        total += weight;
    }
    sums.into_iter().map(|sum| sum / total).collect()
}
