//! Weighted means and shares, with their 95% intervals.
//!
//! Weights are those of a survey: a heavy row stands for more of the population, but is still one
//! observation. So a mean's variance is the sum of the squares of the rows' *influences*, each of which
//! is a row's share of the weight times its distance from the mean.

use xai_core::{
    internal::{stats::t_95, weights::effective_rows},
    review::Measure,
};

/// A number that was estimated from rows.
#[derive(Debug, Clone, Copy)]
pub struct Estimate {
    pub value: f64,
    /// It is `None` if there was only one row.
    pub variance: Option<f64>,
    /// The degrees of freedom of that variance.
    freedom: f64,
}

impl Estimate {
    /// The mean of `numbers`, one for each of the `weights`.
    pub fn mean(numbers: impl Iterator<Item = f64> + Clone, weights: &[f64]) -> Self {
        let (value, total) = (mean(numbers.clone(), weights), weights.iter().sum::<f64>());
        let rows = effective_rows(weights.iter().copied());
        if rows < 1.0 + 1e-9 {
            return Self { value, variance: None, freedom: 1.0 };
        }
        let influences = numbers.zip(weights).map(|(x, weight)| weight / total * (x - value));
        let estimate = Self::of_influences(value, influences).widened(rows / (rows - 1.0));
        Self { freedom: estimate.freedom.min(rows - 1.0), ..estimate }
    }

    /// An estimate whose error is the sum of independent `influences`.
    pub fn of_influences(value: f64, influences: impl Iterator<Item = f64> + Clone) -> Self {
        let variance: f64 = influences.clone().map(|x| x * x).sum();
        // A variance that comes from a few rows is itself uncertain, however many rows there are.
        let (count, unevenness) = influences
            .fold((0.0, 0.0), |(count, sum), x| (count + 1.0, sum + (x * x / variance).powi(2)));
        let freedom = 2.0 / (unevenness - 1.0 / count).max(0.0);
        Self { value, variance: Some(variance), freedom: freedom.min(count - 1.0) }
    }

    /// The same with `factor` times the variance.
    pub fn widened(self, factor: f64) -> Self {
        Self { variance: self.variance.map(|variance| variance * factor), ..self }
    }

    /// The same, with an interval no narrower than one that is judged from so many `rows`.
    pub fn judged_from(self, rows: f64) -> Self {
        Self { freedom: self.freedom.min((rows - 1.0).max(1.0)), ..self }
    }

    /// This plus `factor` times an independent estimate.
    pub fn plus(self, factor: f64, other: Self) -> Self {
        let value = self.value + factor * other.value;
        let (Some(own), Some(added)) = (self.variance, other.widened(factor * factor).variance)
        else {
            return Self { value, variance: None, freedom: 1.0 };
        };
        // These are Welch and Satterthwaite's degrees of freedom.
        let share = if own + added > 0.0 { own / (own + added) } else { 0.5 };
        let inverse = share.powi(2) / self.freedom + (1.0 - share).powi(2) / other.freedom;
        Self { value, variance: Some(own + added), freedom: 1.0 / inverse }
    }

    fn margin(self) -> Option<f64> {
        self.variance.map(|variance| t_95(self.freedom) * variance.sqrt())
    }

    pub fn measure(self) -> Measure {
        let value = self.value + 0.0;
        Measure::from_parts(value, self.margin().map(|margin| (value - margin, value + margin)))
    }

    /// The root of a mean of squares. Such a mean is skewed, so the interval is even in its logarithm.
    pub fn root(self) -> Measure {
        let root = self.value.sqrt();
        let factor = |margin: f64| if root > 0.0 { (margin / self.value / 2.0).exp() } else { 1.0 };
        Measure::from_parts(root, self.margin().map(factor).map(|by| (root / by, root * by)))
    }
}

/// The weighted mean of `numbers`. That of equal numbers is exactly their value.
pub fn mean(numbers: impl Iterator<Item = f64> + Clone, weights: &[f64]) -> f64 {
    let first = numbers.clone().next().unwrap_or_default();
    let distances = numbers.zip(weights).map(|(x, weight)| weight * (x - first));
    first + distances.sum::<f64>() / weights.iter().sum::<f64>()
}

/// The weighted share of rows that are `marked`, with Wilson's interval, which holds for rare marks too.
pub fn share(marked: impl Iterator<Item = bool> + Clone, weights: &[f64]) -> Measure {
    let estimate = Estimate::mean(marked.map(f64::from), weights);
    let share = estimate.value.clamp(0.0, 1.0);
    // This many rows of equal weight would give the share as steadily.
    let rows = match estimate.variance {
        Some(variance) if variance > 0.0 => share * (1.0 - share) / variance + 1.0,
        _ => effective_rows(weights.iter().copied()),
    };
    let prior = t_95(f64::INFINITY).powi(2) / rows;
    let centre = (share + prior / 2.0) / (1.0 + prior);
    let reach = (prior * share * (1.0 - share) + prior * prior / 4.0).sqrt() / (1.0 + prior);
    let interval = ((centre - reach).clamp(0.0, share), (centre + reach).clamp(share, 1.0));
    Measure::from_parts(share, Some(interval))
}

/// One [`share`] less another of other rows, with Newcombe's interval.
pub fn gap_of_shares(first: Measure, second: Measure) -> Measure {
    let gap = first.value - second.value;
    let interval = first.interval.zip(second.interval).map(|(a, b)| {
        let below = (first.value - a.0).hypot(b.1 - second.value);
        (gap - below, gap + (a.1 - first.value).hypot(second.value - b.0))
    });
    Measure::from_parts(gap, interval)
}
