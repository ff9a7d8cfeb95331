//! Confidence bounds on a share of successes.

use statrs::function::beta::beta_reg;

/// Samples of a rule, and how many of them got the label.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    pub hits: u64,
    pub samples: u64,
}

impl Tally {
    pub fn mean(self) -> f64 {
        self.hits as f64 / self.samples.max(1) as f64
    }

    /// The least q with n·KL(mean, q) ≤ β (equation 1.7 of the thesis).
    pub fn kl_lower(self, beta: f64) -> f64 {
        bisect(self.mean(), 0.0, |q| self.is_within(q, beta))
    }

    /// The greatest such q.
    pub fn kl_upper(self, beta: f64) -> f64 {
        bisect(self.mean(), 1.0, |q| self.is_within(q, beta))
    }

    /// Whether `q` lies between the two KL bounds.
    pub fn is_within(self, q: f64, beta: f64) -> bool {
        self.samples as f64 * divergence(self.mean(), q) <= beta
    }

    /// Clopper and Pearson's bound, which is above the true share with a chance of at most `risk`.
    pub fn exact_lower(self, risk: f64) -> f64 {
        exact_lower(self.hits as f64, (self.samples - self.hits) as f64, risk)
    }

    /// Likewise from above.
    pub fn exact_upper(self, risk: f64) -> f64 {
        exact_upper(self.hits as f64, (self.samples - self.hits) as f64, risk)
    }
}

fn exact_lower(hits: f64, misses: f64, risk: f64) -> f64 {
    if hits == 0.0 {
        return 0.0;
    }
    bisect(hits / (hits + misses), 0.0, |q| beta_reg(hits, misses + 1.0, q) >= risk)
}

/// Clopper and Pearson's upper bound, for counts that need not be whole. Given shares of an effective
/// number of weighted rows, it is Korn and Graubard's bound.
pub(crate) fn exact_upper(hits: f64, misses: f64, risk: f64) -> f64 {
    1.0 - exact_lower(misses, hits, risk)
}

/// KL-LUCB's exploration rate β for this many arms in round `round`, from 1.
pub(crate) fn exploration_rate(arms: usize, round: usize, delta: f64) -> f64 {
    const ALPHA: f64 = 1.1;
    const K: f64 = 405.5;
    let rate = (K * arms as f64 * (round as f64).powf(ALPHA) / delta).ln();
    rate + rate.ln()
}

/// The Kullback-Leibler divergence between two coins.
fn divergence(p: f64, q: f64) -> f64 {
    let term = |p: f64, q: f64| if p == 0.0 { 0.0 } else { p * (p / q).ln() };
    term(p, q) + term(1.0 - p, 1.0 - q)
}

/// Where `holds` stops being true between `inside` and `outside`, erring outwards by under 1e-9.
fn bisect(mut inside: f64, mut outside: f64, holds: impl Fn(f64) -> bool) -> f64 {
    while (inside - outside).abs() > 1e-9 {
        let middle = (inside + outside) / 2.0;
        *(if holds(middle) { &mut inside } else { &mut outside }) = middle;
    }
    outside
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tallies() -> impl Iterator<Item = Tally> {
        [(1, 2), (7, 10), (95, 100), (3, 400), (6170, 6400)]
            .into_iter()
            .map(|(hits, samples)| Tally { hits, samples })
    }

    #[test]
    fn kl_bounds_have_closed_forms_at_the_ends() {
        let (all, none) = (Tally { hits: 50, samples: 50 }, Tally { hits: 0, samples: 50 });
        let edge = (-3.0_f64 / 50.0).exp();
        assert!((all.kl_lower(3.0) - edge).abs() < 1e-8);
        assert!((none.kl_upper(3.0) - (1.0 - edge)).abs() < 1e-8);
        assert_eq!((all.kl_upper(3.0), none.kl_lower(3.0)), (1.0, 0.0));
        assert!(Tally::default().kl_lower(3.0) == 0.0 && Tally::default().kl_upper(3.0) == 1.0);
    }

    /// n·KL is the log of the likelihood ratio, so the bounds are where a scan of it crosses β.
    #[test]
    fn kl_bounds_match_a_scan_of_the_likelihood() {
        for (tally, beta) in tallies().zip([0.5, 2.3, 14.0, 9.0, 5.0]) {
            let (hits, misses) = (tally.hits as f64, (tally.samples - tally.hits) as f64);
            let likelihood = |q: f64| hits * q.ln() + misses * (1.0 - q).ln();
            let grid = (1..1_000_000).map(|step| f64::from(step) / 1e6);
            let within: Vec<f64> =
                grid.filter(|&q| likelihood(tally.mean()) - likelihood(q) <= beta).collect();
            assert!((tally.kl_lower(beta) - within[0]).abs() < 2e-6, "{tally:?}");
            assert!((tally.kl_upper(beta) - within[within.len() - 1]).abs() < 2e-6, "{tally:?}");
        }
    }

    #[test]
    fn exact_bounds_leave_the_stated_binomial_tail() {
        let chance_of = |hits: std::ops::RangeInclusive<u64>, samples: u64, q: f64| -> f64 {
            let ways =
                |k: u64| (0..k).map(|i| ((samples - i) as f64 / (i + 1) as f64).ln()).sum::<f64>();
            hits.map(|k| {
                (ways(k) + k as f64 * q.ln() + (samples - k) as f64 * (1.0 - q).ln()).exp()
            })
            .sum()
        };
        for tally @ Tally { hits, samples } in tallies() {
            let above = chance_of(hits..=samples, samples, tally.exact_lower(0.005));
            let below = chance_of(0..=hits, samples, tally.exact_upper(0.005));
            assert!((above - 0.005).abs() < 1e-7 && (below - 0.005).abs() < 1e-7, "{tally:?}");
        }
    }

    #[test]
    fn the_exploration_rate_is_kaufmanns() {
        // ln(405.5 · 12 · 3^1.1 / 0.1) = 12.0011, and its logarithm is 2.4850.
        assert!((exploration_rate(12, 3, 0.1) - 14.4861).abs() < 1e-3);
    }
}
