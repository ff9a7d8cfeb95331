//! An order of levels in which neighbours have similar rows.
//!
//! A level's *profile* is how its rows are spread over the bins of every other column. The levels are
//! sorted along the direction in which their profiles differ most.

use ndarray::{Array1, Array2, Axis as ArrayAxis};
use xai_core::internal::stats::argmax;

use crate::{axis::Axis, study::Shared};

const POWER_ITERATIONS: usize = 100;

pub fn put_similar_together(shared: &Shared, axis: &mut Axis<'_>) {
    if axis.points.len() <= 2 {
        return;
    }
    let similarity = similarities(shared, axis);
    let mut direction: Array1<f64> = similarity.row(argmax(similarity.diag().to_vec())).to_owned();
    for _ in 0..POWER_ITERATIONS {
        direction = similarity.dot(&direction);
        direction /= direction.dot(&direction).sqrt().max(f64::MIN_POSITIVE);
    }
    let mut order = Vec::from_iter(0..axis.points.len());
    order.sort_by(|&a, &b| direction[a].total_cmp(&direction[b]));
    axis.points = order.into_iter().map(|point| axis.points[point].clone()).collect();
}

/// The inner products of the centred profiles: levels × levels.
fn similarities(shared: &Shared, axis: &Axis<'_>) -> Array2<f64> {
    let (levels, points) = (axis.points.len(), axis.nearest_points());
    let mut products = Array2::zeros((levels, levels));
    let width = shared.data.schema().columns().len();
    for column in (0..width).filter(|column| !axis.columns.contains(column)) {
        let (bins, codes) = (shared.bins(column), &shared.distinct(column).codes);
        let mut profiles = Array2::<f64>::zeros((levels, bins.count()));
        for ((&own, &other), weight) in axis.distinct.codes.iter().zip(codes).zip(&shared.weights) {
            if let Some(point) = points[own as usize] {
                profiles[[point, bins.of_code[other as usize]]] += weight;
            }
        }
        profiles /= &profiles.sum_axis(ArrayAxis(1)).insert_axis(ArrayAxis(1));
        if !bins.has_levels {
            // Neighbouring bins of numbers are alike, which cumulative shares reflect.
            profiles.accumulate_axis_inplace(ArrayAxis(1), |before, own| *own += before);
            profiles /= (bins.count() as f64).sqrt();
        }
        profiles -= &profiles.mean_axis(ArrayAxis(0)).expect("there are levels");
        products += &profiles.dot(&profiles.t());
    }
    products
}
