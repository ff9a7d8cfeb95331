//! Bin edges that separate classes.

use xai_core::internal::{bins::short_threshold, lottery::tickets};

/// Up to eight bins, as in the `lime` package.
const DEPTH: usize = 3;

/// The thresholds of an entropy tree on one column, ascending. `weights` are those of the rows.
pub(crate) fn entropy_edges(
    cells: impl Iterator<Item = f64>,
    labels: &[usize],
    weights: Option<&[f64]>,
) -> Vec<f64> {
    let mut classes = labels.to_vec();
    classes.sort_unstable();
    classes.dedup();
    let class_of = |label: &usize| classes.partition_point(|class| class < label);
    // Whole numbers leave exactly nothing of a class once all its rows have been taken away.
    let weights = weights.map_or_else(|| vec![1; labels.len()], tickets);
    let point = |(cell, (label, weight))| Point { cell, class: class_of(label), weight };
    let points = cells.zip(labels.iter().zip(weights)).map(point);
    let mut points = Vec::from_iter(points.filter(|point| !point.cell.is_nan()));
    points.sort_by(|a, b| a.cell.total_cmp(&b.cell));
    let mut edges = Vec::new();
    split(&points, classes.len(), DEPTH, &mut edges);
    edges
}

#[derive(Clone, Copy)]
struct Point {
    cell: f64,
    class: usize,
    weight: u64,
}

fn split(points: &[Point], classes: usize, depth: usize, edges: &mut Vec<f64>) {
    if depth == 0 || points.iter().all(|point| point.class == points[0].class) {
        return;
    }
    let (mut below, mut above) = (vec![0; classes], vec![0; classes]);
    points.iter().for_each(|point| above[point.class] += point.weight);
    let mut best: Option<(f64, usize)> = None;
    for cut in 1..points.len() {
        let Point { cell, class, weight } = points[cut - 1];
        below[class] += weight;
        above[class] -= weight;
        if cell < points[cut].cell {
            let cost = total_entropy(&below) + total_entropy(&above);
            if best.is_none_or(|(least, _)| cost < least) {
                best = Some((cost, cut));
            }
        }
    }
    if let Some((_, cut)) = best {
        split(&points[..cut], classes, depth - 1, edges);
        edges.push(short_threshold(points[cut - 1].cell, points[cut].cell));
        split(&points[cut..], classes, depth - 1, edges);
    }
}

/// The entropy of these class counts, times their sum.
fn total_entropy(counts: &[u64]) -> f64 {
    let total = counts.iter().sum::<u64>() as f64;
    let present = counts.iter().filter(|&&count| count > 0).map(|&count| count as f64);
    present.map(|count| count * (total / count).ln()).sum()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_cost_is_shannons_entropy() {
        // One and a half bits for each of four labels.
        assert!((super::total_entropy(&[2, 1, 0, 1]) - 6.0 * 2_f64.ln()).abs() < 1e-12);
    }
}
