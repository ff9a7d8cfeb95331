//! Choosing a linear surrogate's features.

use ndarray::{Array1, ArrayView1, Axis};
use serde::{Deserialize, Serialize};
use xai_core::{
    Result,
    internal::{evaluator::Resources, stats::argmax},
};

use super::{Regression, lasso, ridge::Response};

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
        resources: &Resources,
    ) -> Result<Vec<usize>> {
        let columns = regression.varying();
        if columns.len() <= most {
            return Ok(columns);
        }
        let overlaps = |place: usize| {
            resources.check_cancelled()?;
            Ok(regression.overlaps(columns[place]).select(Axis(0), &columns))
        };
        let spreads = regression.spreads.select(Axis(0), &columns);
        let moments = response.moments.select(Axis(0), &columns);
        let mut chosen = match (self, most) {
            (Self::Forward, _) | (Self::Auto, ..=6) => forward(overlaps, spreads, moments, most)?,
            (Self::LassoPath, _) => lasso::select(overlaps, &moments, most)?,
            (Self::HighestWeights | Self::Auto, _) => {
                let weights = regression.solve(response, &columns, 0.01 * unit, resources)?;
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
/// `spreads` is the Gram matrix's diagonal, and `overlaps` gives one of its columns.
fn forward(
    overlaps: impl Fn(usize) -> Result<Array1<f64>>,
    mut spreads: Array1<f64>,
    mut moments: Array1<f64>,
    most: usize,
) -> Result<Vec<usize>> {
    let floors = &spreads * 1e-10;
    let mut chosen: Vec<(usize, Array1<f64>)> = Vec::new();
    while chosen.len() < most {
        let is_new = |column: usize| spreads[column] > floors[column];
        let gain = |c: usize| if is_new(c) { moments[c].powi(2) / spreads[c] } else { -1.0 };
        let best = argmax((0..moments.len()).map(gain));
        if !is_new(best) {
            break;
        }
        let mut pivot = overlaps(best)?;
        for (earlier, its_pivot) in &chosen {
            pivot.scaled_add(-its_pivot[best] / its_pivot[*earlier], its_pivot);
        }
        let slope = moments[best] / pivot[best];
        moments.scaled_add(-slope, &pivot);
        spreads.zip_mut_with(&pivot, |spread, overlap| *spread -= overlap / pivot[best] * overlap);
        spreads[best] = 0.0;
        chosen.push((best, pivot));
    }
    Ok(chosen.into_iter().map(|(column, _)| column).collect())
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::RngExt;
    use xai_core::internal::{predicate::Predicate, random::StreamKey};

    use super::*;
    use crate::{design::Design, encoding::Encoding, samples::Samples};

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
            let (overlaps, spreads) =
                (|at| Ok(regression.overlaps(at)), regression.spreads.clone());
            assert_eq!(forward(overlaps, spreads, response.moments.clone(), 4).unwrap(), expected);
        }
    }

    #[test]
    fn without_the_gram_matrix_the_same_line_is_fitted() {
        // The last has more features than samples.
        for (seed, features, count) in [(0, 40, 400), (1, 203, 900), (2, 150, 170), (3, 120, 80)] {
            let stream = &mut StreamKey::new(seed, "wide").stream();
            let mut points = Array2::from_shape_fn((count, features), |_| stream.random::<f64>());
            points.column_mut(3).fill(1.0);
            let slopes = Array1::from_shape_fn(features, |at| 1.0 / (1.0 + at as f64));
            let outputs = points.dot(&slopes).mapv(|sum| sum + 0.2 * stream.random::<f64>());
            let weights = Vec::from_iter((0..count - 10).map(|_| stream.random_range(0.2..1.0)));
            let bin = |column| Encoding::Holds(vec![Predicate::above(column, 0.7)]);
            let encodings = Vec::from_iter((0..features).map(bin));
            let samples = Samples::new(points.clone(), Array2::zeros((count, 1)), count);
            let row = Array1::ones(features);
            for design in [Design::new(&encodings, &samples), Design::Dense(points)] {
                let [whole, lazy] =
                    [true, false].map(|is| Regression::with_gram(&design, &weights, is));
                let ways = [Selection::Forward, Selection::HighestWeights, Selection::LassoPath];
                for (selection, sign) in ways.into_iter().flat_map(|way| [(way, 1.0), (way, -1.0)])
                {
                    let [expected, found] = [&whole, &lazy].map(|regression| {
                        let response =
                            regression.response(&(&outputs * sign).to_vec()[..weights.len()]);
                        let columns = selection.choose(
                            regression,
                            &response,
                            row.view(),
                            10,
                            1.0,
                            &Resources::default(),
                        );
                        regression.fit(&response, columns.unwrap(), 1.0).unwrap()
                    });
                    assert_eq!(found.columns, expected.columns, "{seed} {selection:?}");
                    let gaps =
                        [found.weights - expected.weights, found.std_errors - expected.std_errors];
                    assert!(gaps.iter().flatten().all(|gap| gap.abs() < 1e-10), "{gaps:?}");
                }
            }
        }
    }

    #[test]
    fn each_selection_stops_when_the_run_is_cancelled() {
        let stream = &mut StreamKey::new(0, "cancelled").stream();
        let design = Design::Dense(Array2::from_shape_fn((50, 200), |_| stream.random()));
        let (regression, resources) = (Regression::new(&design, &[1.0; 50]), Resources::default());
        let response = regression.response(&Vec::from_iter((0..50).map(f64::from)));
        resources.monitor.cancel();
        for selection in [Selection::Forward, Selection::HighestWeights, Selection::LassoPath] {
            let row = Array1::ones(200);
            let chosen = selection.choose(&regression, &response, row.view(), 10, 1.0, &resources);
            assert!(matches!(chosen, Err(xai_core::Error::Cancelled)));
        }
    }
}
