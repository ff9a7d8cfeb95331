//! Bin edges that separate classes.

use xai_core::internal::bins::short_threshold;

/// Up to eight bins, as in the `lime` package.
const DEPTH: usize = 3;

/// The thresholds of an entropy tree on one column, ascending.
pub(crate) fn entropy_edges(cells: impl Iterator<Item = f64>, labels: &[usize]) -> Vec<f64> {
    let mut classes = labels.to_vec();
    classes.sort_unstable();
    classes.dedup();
    let class_of = |label: &usize| classes.partition_point(|class| class < label);
    let pairs = cells.zip(labels.iter().map(class_of));
    let mut pairs: Vec<(f64, usize)> = pairs.filter(|(cell, _)| !cell.is_nan()).collect();
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut edges = Vec::new();
    split(&pairs, classes.len(), DEPTH, &mut edges);
    edges
}

fn split(pairs: &[(f64, usize)], classes: usize, depth: usize, edges: &mut Vec<f64>) {
    if depth == 0 || pairs.iter().all(|pair| pair.1 == pairs[0].1) {
        return;
    }
    let (mut below, mut above) = (vec![0.0; classes], vec![0.0; classes]);
    pairs.iter().for_each(|&(_, class)| above[class] += 1.0);
    let mut best: Option<(f64, usize)> = None;
    for cut in 1..pairs.len() {
        let (cell, class) = pairs[cut - 1];
        below[class] += 1.0;
        above[class] -= 1.0;
        if cell < pairs[cut].0 {
            let cost = total_entropy(&below) + total_entropy(&above);
            if best.is_none_or(|(least, _)| cost < least) {
                best = Some((cost, cut));
            }
        }
    }
    if let Some((_, cut)) = best {
        split(&pairs[..cut], classes, depth - 1, edges);
        edges.push(short_threshold(pairs[cut - 1].0, pairs[cut].0));
        split(&pairs[cut..], classes, depth - 1, edges);
    }
}

/// The entropy of these class counts, times their sum.
fn total_entropy(counts: &[f64]) -> f64 {
    let total: f64 = counts.iter().sum();
    counts.iter().filter(|&&count| count > 0.0).map(|count| count * (total / count).ln()).sum()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_cost_is_shannons_entropy() {
        // One and a half bits for each of four labels.
        assert!((super::total_entropy(&[2.0, 1.0, 0.0, 1.0]) - 6.0 * 2_f64.ln()).abs() < 1e-12);
    }
}
