//! Choosing a linear surrogate's features.

use ndarray::{Array1, Array2, ArrayView1, Axis};
use serde::{Deserialize, Serialize};
use xai_core::{Result, internal::stats::argmax};

use super::{
    Regression, lasso,
    ridge::{Response, submatrix},
};

/// How a linear surrogate's features are chosen, as in the `lime` package.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Selection {
    /// `Forward` for up to six features, and `HighestWeights` for more.
    #[default]
    Auto,
    /// One at a time, each time the one that improves the weighted fit most.
    Forward,
    /// Those that add most at the explained row in a fit to all features: the largest products of
    /// a weight and the row's encoded value.
    HighestWeights,
    /// Those in use at the last point of the Lasso path that has few enough.
    LassoPath,
}

impl Selection {
    /// Up to `most` columns in ascending order. A weight of 1 in the regression is `unit`.
    pub(crate) fn choose(
        self,
        regression: &Regression<'_>,
        response: &Response,
        row: ArrayView1<'_, f64>,
        most: usize,
        unit: f64,
    ) -> Result<Vec<usize>> {
        let columns = regression.varying();
        if columns.len() <= most {
            return Ok(columns);
        }
        let gram = submatrix(regression.gram.view(), &columns);
        let moments = response.moments.select(Axis(0), &columns);
        let mut chosen = match (self, most) {
            (Self::Forward, _) | (Self::Auto, ..=6) => forward(gram, moments, most),
            (Self::LassoPath, _) => lasso::select(&gram, &moments, most),
            (Self::HighestWeights | Self::Auto, _) => {
                let weights = regression.inverse(&columns, 0.01 * unit)?.dot(&moments);
                let size = |&place: &usize| (weights[place] * row[columns[place]]).abs();
                let mut places: Vec<usize> = (0..columns.len()).collect();
                places.sort_by(|a, b| size(b).total_cmp(&size(a)));
                places[..most].to_vec()
            }
        };
        chosen.sort_unstable();
        Ok(chosen.into_iter().map(|place| columns[place]).collect())
    }
}

/// Each step takes the column that removes the most squared error, and projects it out of the rest.
fn forward(mut gram: Array2<f64>, mut moments: Array1<f64>, most: usize) -> Vec<usize> {
    let floors = gram.diag().mapv(|variance| 1e-10 * variance);
    let mut chosen = Vec::new();
    while chosen.len() < most {
        let is_new = |column: usize| gram[[column, column]] > floors[column];
        let gain = |c: usize| if is_new(c) { moments[c].powi(2) / gram[[c, c]] } else { -1.0 };
        let best = argmax((0..moments.len()).map(gain));
        if !is_new(best) {
            break;
        }
        let pivot = gram.row(best).to_owned();
        let slope = moments[best] / pivot[best];
        moments.scaled_add(-slope, &pivot);
        for (mut row, overlap) in gram.rows_mut().into_iter().zip(&pivot) {
            row.scaled_add(-overlap / pivot[best], &pivot);
        }
        chosen.push(best);
    }
    chosen
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use xai_core::internal::random::StreamKey;

    use super::*;
    use crate::design::Design;

    #[test]
    fn forward_selection_is_the_greedy_refit() {
        for seed in 0..20 {
            let mut stream = StreamKey::new(seed, "forward").stream();
            let mut random =
                |shape| Array2::from_shape_fn(shape, |_| stream.random_range(-1.0..1.0));
            let design = random((60, 7)).dot(&random((7, 7)));
            let outputs = random((60, 1)).column(0).to_vec();
            let dense = Design::Dense(design.clone());
            let regression = Regression::new(&dense, &[1.0; 60]);
            let response = regression.response(&outputs);

            let mut expected: Vec<usize> = Vec::new();
            for _ in 0..4 {
                let error_with = |&column: &usize| {
                    let columns = expected.iter().copied().chain([column]).collect();
                    let line = regression.fit(&response, columns, 0.0).unwrap();
                    let fitted = design.select(Axis(1), &line.columns).dot(&line.weights);
                    (fitted + line.intercept - ndarray::aview1(&outputs)).pow2().sum()
                };
                let others = (0..7).filter(|column| !expected.contains(column));
                expected
                    .push(others.min_by(|a, b| error_with(a).total_cmp(&error_with(b))).unwrap());
            }
            assert_eq!(forward(regression.gram.clone(), response.moments.clone(), 4), expected);
        }
    }
}
