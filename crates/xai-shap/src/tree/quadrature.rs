//! Gauss-Legendre quadrature from 0 to 1.

use std::f64::consts::PI;

/// The points that are worked on together.
pub(super) const POINTS: usize = 4;

/// Some of a rule's points.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Points {
    /// The chance that a feature is present.
    pub present: [f64; POINTS],
    /// 1 − `present`.
    pub absent: [f64; POINTS],
    pub weight: [f64; POINTS],
}

/// How many [`Points`] it takes to integrate over a path with this many distinct features.
pub(super) fn rule_size(features: usize) -> usize {
    features.div_ceil(2 * POINTS).max(1)
}

/// The rule that is exact for polynomials of a degree below 2 × [`POINTS`] × `size`.
pub(super) fn rule(size: usize) -> Vec<Points> {
    let count = size * POINTS;
    let mut rule = vec![Points::default(); size];
    for index in 0..count / 2 {
        let mut root = (PI * (index as f64 + 0.75) / (count as f64 + 0.5)).cos();
        // That guess is good to two digits, and each of Newton's steps doubles them.
        for _ in 0..5 {
            let (value, slope) = legendre(count, root);
            root -= value / slope;
        }
        let weight = 1.0 / ((1.0 - root) * (1.0 + root) * legendre(count, root).1.powi(2));
        for (index, root) in [(index, root), (count - 1 - index, -root)] {
            let (points, point) = (&mut rule[index / POINTS], index % POINTS);
            points.present[point] = (1.0 - root) / 2.0;
            points.absent[point] = (1.0 + root) / 2.0;
            points.weight[point] = weight;
        }
    }
    rule
}

/// The Legendre polynomial of this degree at `x`, and its slope there.
fn legendre(degree: usize, x: f64) -> (f64, f64) {
    let (mut lower, mut value) = (1.0, x);
    for n in (2..=degree).map(|n| n as f64) {
        (lower, value) = (value, ((2.0 * n - 1.0) * x * value - (n - 1.0) * lower) / n);
    }
    (value, degree as f64 * (lower - x * value) / ((1.0 - x) * (1.0 + x)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powers_are_integrated_exactly() {
        for features in [1, 8, 9, 30, 500] {
            let rule = rule(rule_size(features));
            for power in 0..features as i32 {
                let terms = rule.iter().flat_map(|points| points.present.iter().zip(points.weight));
                let integral: f64 = terms.map(|(t, weight)| weight * t.powi(power)).sum();
                assert!(
                    (integral - 1.0 / f64::from(power + 1)).abs() < 1e-14,
                    "{features} {power}"
                );
            }
        }
    }
}
