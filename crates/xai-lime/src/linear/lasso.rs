//! The Lasso path by least angle regression (Efron and others, 2004), from a Gram matrix.
//!
//! `overlaps` gives one column of that matrix. Only those of the columns on the path are asked for.

use std::collections::{BTreeMap, btree_map::Entry};

use ndarray::{Array1, Array2, Axis};
use xai_core::{
    Result,
    internal::{linalg::invert_spd, stats::argmax},
};

/// The columns in use at the last knot that has at most `most`.
pub(super) fn select(
    overlaps: impl Fn(usize) -> Result<Array1<f64>>,
    moments: &Array1<f64>,
    most: usize,
) -> Result<Vec<usize>> {
    let in_use = |weights: &Array1<f64>| -> Vec<usize> {
        (0..weights.len()).filter(|&column| weights[column] != 0.0).collect()
    };
    // Columns do leave the path, but it does not come back from this many.
    let knots = path(overlaps, moments, 2 * most + 10)?;
    Ok(knots.iter().map(in_use).rfind(|columns| columns.len() <= most).unwrap_or_default())
}

/// The weights at each knot, from all zero until the fit is complete or `most` columns are in use.
fn path(
    overlaps: impl Fn(usize) -> Result<Array1<f64>>,
    moments: &Array1<f64>,
    most: usize,
) -> Result<Vec<Array1<f64>>> {
    let mut known = BTreeMap::<usize, Array1<f64>>::new();
    let mut weights = Array1::zeros(moments.len());
    let mut knots = vec![weights.clone()];
    let mut active = vec![argmax(moments.iter().map(|moment| moment.abs()))];
    let mut penalty = moments[active[0]].abs();
    let negligible = 1e-10 * penalty;
    let mut just_left = None;
    while penalty > negligible && active.len() <= most && knots.len() < 10 * most {
        let mut gram = Array2::zeros((moments.len(), active.len()));
        for (place, &column) in active.iter().enumerate() {
            gram.column_mut(place).assign(match known.entry(column) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(overlaps(column)?),
            });
        }
        let Some(inverse) = invert_spd(gram.select(Axis(0), &active).view()) else { break };
        let correlations = moments - &gram.dot(&weights.select(Axis(0), &active));
        let direction = inverse.dot(&correlations.select(Axis(0), &active).signum());
        let slopes = gram.dot(&direction);

        // The penalty falls until a column's correlation catches up with it, or a weight hits 0.
        let (mut step, mut changing) = (penalty, None);
        let mut consider = |distance: f64, least: f64, column: usize| {
            if distance > least && distance < step {
                (step, changing) = (distance.max(0.0), Some(column));
            }
        };
        for column in (0..moments.len()).filter(|column| !active.contains(column)) {
            let least = if just_left == Some(column) { negligible } else { -negligible };
            for sign in [1.0, -1.0].into_iter().filter(|sign| sign * slopes[column] < 1.0) {
                let gap = penalty - sign * correlations[column];
                consider(gap / (1.0 - sign * slopes[column]), least, column);
            }
        }
        for (&column, rate) in active.iter().zip(&direction) {
            consider(-weights[column] / rate, 0.0, column);
        }

        active.iter().zip(&direction).for_each(|(&column, rate)| weights[column] += step * rate);
        penalty -= step;
        just_left = changing.filter(|column| active.contains(column));
        match just_left {
            Some(leaving) => {
                active.retain(|&column| column != leaving);
                weights[leaving] = 0.0;
            }
            None => active.extend(changing),
        }
        knots.push(weights.clone());
    }
    Ok(knots)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use xai_core::internal::random::StreamKey;

    use super::*;

    fn coordinate_descent(gram: &Array2<f64>, moments: &Array1<f64>, penalty: f64) -> Array1<f64> {
        let mut weights = Array1::<f64>::zeros(moments.len());
        for column in (0..moments.len()).cycle().take(60_000) {
            let own = gram[[column, column]];
            let pull = moments[column] - gram.row(column).dot(&weights) + own * weights[column];
            weights[column] = pull.signum() * (pull.abs() - penalty).max(0.0) / own;
        }
        weights
    }

    #[test]
    fn every_knot_solves_the_lasso_and_the_last_is_least_squares() {
        let mut paths_that_drop_a_column = 0;
        for seed in 0..30 {
            let mut stream = StreamKey::new(seed, "lasso").stream();
            let mut random =
                |shape| Array2::from_shape_fn(shape, |_| stream.random_range(-1.0..1.0));
            let design = random((12, 6)) + random((12, 1)) * 1.5;
            let moments = design.t().dot(&random((12, 1)).column(0));
            let gram = design.t().dot(&design);

            let knots = path(|at| Ok(gram.row(at).to_owned()), &moments, 100).unwrap();
            let penalty_at =
                |weights| (&moments - &gram.dot(weights)).abs().fold(0.0, |a: f64, &b| a.max(b));
            for knot in &knots {
                let difference = knot - &coordinate_descent(&gram, &moments, penalty_at(knot));
                assert!(difference.iter().all(|x| x.abs() < 1e-7), "seed {seed}: {difference}");
            }
            assert!(penalty_at(knots.last().unwrap()) < 1e-9);
            paths_that_drop_a_column += usize::from(knots.len() > 7);
        }
        assert!(paths_that_drop_a_column > 0);
    }
}
