//! Least squares for a sum of step functions, one feature at a time.
//!
//! The features are drawn independently, so their steps are nearly orthogonal. A few sweeps over
//! them then reach the solution, and no matrix is needed.

use super::steps::Code;

/// One number for every possible code, so that no look-up needs a check.
type ByCode = [f64; 1 + Code::MAX as usize];
const ZEROS: ByCode = [0.0; _];

/// Only a design with hardly more samples than steps needs this many.
const MOST_SWEEPS: usize = 100;
/// A sweep that lowers the squared error by less than this share of one sample's has moved no step
/// by more than about a tenth of its standard error.
const SETTLED: f64 = 0.01;
/// Residuals whose squares are this share of the outputs' are rounding.
const ROUNDING: f64 = 1e-28;

/// The step of each sample for each feature. The first samples are fitted, and the rest held out.
pub(super) struct Design {
    codes: Vec<Vec<Code>>,
    fitted: usize,
    /// For each feature, the fitted samples on each of its steps.
    pub counts: Vec<Vec<f64>>,
}

/// The least squares solution. Only differences between one feature's heights mean anything.
pub(super) struct Fit {
    pub offset: f64,
    pub heights: Vec<Vec<f64>>,
    /// The sampling variance of each height, unless there are too few samples to tell.
    pub variances: Option<Vec<Vec<f64>>>,
}

impl Fit {
    /// The fit to `total` less each of the outputs that this one was fitted to.
    pub fn complement(&self, total: f64) -> Self {
        let negated = |heights: &Vec<f64>| heights.iter().map(|height| -height).collect();
        let heights = self.heights.iter().map(negated).collect();
        Self { offset: total - self.offset, heights, variances: self.variances.clone() }
    }
}

impl Design {
    /// `sizes` has each feature's number of codes.
    pub fn new(codes: Vec<Vec<Code>>, sizes: impl Iterator<Item = usize>, fitted: usize) -> Self {
        let ones = vec![1.0; fitted];
        let counts =
            codes.iter().zip(sizes).map(|(codes, size)| sums(codes, &ones, size)).collect();
        Self { codes, fitted, counts }
    }

    /// How many numbers are free to be fitted.
    pub fn parameters(&self) -> usize {
        1 + self.counts.iter().flatten().filter(|&&count| count > 0.0).count() - self.counts.len()
    }

    pub fn fit(&self, outputs: &[f64]) -> Fit {
        // The mean is measured from one output, so that a constant model leaves exactly nothing.
        let samples = self.fitted as f64;
        let offset = outputs[0] + outputs.iter().map(|y| y - outputs[0]).sum::<f64>() / samples;
        let mut residuals = Vec::from_iter(outputs.iter().map(|output| output - offset));
        let mut heights = Vec::from_iter(self.counts.iter().map(|steps| vec![0.0; steps.len()]));
        let (total, mut moves) = (sum_of_squares(&residuals), ZEROS);
        for _ in 0..MOST_SWEEPS {
            let mut gain = 0.0;
            for ((codes, counts), heights) in self.codes.iter().zip(&self.counts).zip(&mut heights)
            {
                for (code, sum) in sums(codes, &residuals, counts.len()).into_iter().enumerate() {
                    moves[code] = sum / counts[code].max(1.0);
                    heights[code] += moves[code];
                    gain += sum * moves[code];
                }
                residuals
                    .iter_mut()
                    .zip(codes)
                    .for_each(|(r, &code)| *r -= moves[usize::from(code)]);
            }
            let left = sum_of_squares(&residuals);
            if gain <= SETTLED * left / samples || left <= ROUNDING * total {
                break;
            }
        }
        Fit { offset, heights, variances: self.variances(residuals) }
    }

    /// The residuals are the surrogate's misfit and not noise of one size, so each step's variance
    /// comes from its own samples.
    fn variances(&self, mut residuals: Vec<f64>) -> Option<Vec<Vec<f64>>> {
        let (samples, parameters) = (self.fitted as f64, self.parameters() as f64);
        if 2.0 * parameters > samples {
            return None;
        }
        // Fitting makes the residuals too small by this factor. Chance overlap between the steps of
        // different features makes the heights vary more by the same one.
        let inflation = (samples / (samples - parameters)).powi(2);
        residuals.iter_mut().for_each(|residual| *residual *= *residual);
        // A step's height uses up one of its residuals. A typical one is added to the rest, or a
        // step with very few samples could seem exact by chance.
        let typical = residuals.iter().sum::<f64>() / samples;
        let of_feature = |(codes, counts): (&Vec<Code>, &Vec<f64>)| {
            let steps = sums(codes, &residuals, counts.len()).into_iter().zip(counts);
            let variance = |(sum, &count): (f64, &f64)| {
                inflation * (sum + typical) / (count * (count - 1.0)).max(1.0)
            };
            steps.map(variance).collect()
        };
        Some(self.codes.iter().zip(&self.counts).map(of_feature).collect())
    }

    /// The sum of `intercept` and the features' `heights` for each held-out sample.
    pub fn held_out<'a>(
        &self,
        intercept: f64,
        heights: impl Iterator<Item = &'a [f64]>,
    ) -> Vec<f64> {
        let mut values = vec![intercept; self.codes[0].len() - self.fitted];
        for (codes, heights) in self.codes.iter().zip(heights) {
            let samples = values.iter_mut().zip(&codes[self.fitted..]);
            samples.for_each(|(value, &code)| *value += heights[usize::from(code)]);
        }
        values
    }
}

/// The sum of the `numbers` that have each of the first `size` codes.
fn sums(codes: &[Code], numbers: &[f64], size: usize) -> Vec<f64> {
    // Half of the samples share one code. With one table, each would wait for the one before it.
    let mut tables = [ZEROS; 4];
    let ((codes, last_codes), (numbers, last_numbers)) =
        (codes[..numbers.len()].as_chunks::<4>(), numbers.as_chunks::<4>());
    for (codes, numbers) in codes.iter().zip(numbers) {
        for lane in 0..4 {
            tables[lane][usize::from(codes[lane])] += numbers[lane];
        }
    }
    for (&code, number) in last_codes.iter().zip(last_numbers) {
        tables[0][usize::from(code)] += number;
    }
    (0..size).map(|code| tables.iter().map(|table| table[code]).sum()).collect()
}

fn sum_of_squares(numbers: &[f64]) -> f64 {
    let numbers = ndarray::aview1(numbers);
    numbers.dot(&numbers)
}

#[cfg(test)]
mod tests {
    use ndarray::{Array1, Array2};
    use rand::RngExt;
    use xai_core::internal::{linalg::invert_spd, random::StreamKey};

    use super::*;

    #[test]
    fn the_sweeps_reach_the_solution_of_the_normal_equations() {
        let (samples, features, steps) = (403, 8, 5);
        let stream = &mut StreamKey::new(0, "backfit").stream();
        let mut feature =
            |_| Vec::from_iter((0..samples).map(|_| stream.random_range(0..steps as Code)));
        let codes = Vec::from_iter((0..features).map(&mut feature));
        let outputs = Array1::from_shape_fn(samples, |i| {
            f64::from(codes[0][i] * codes[1][i])
                + f64::from(codes[2][i]).sin()
                + stream.random::<f64>()
        });
        // The first step of each feature is the baseline, and the first column is the intercept.
        let place = |column: usize| ((column - 1) / (steps - 1), 1 + (column - 1) % (steps - 1));
        let dense = Array2::from_shape_fn((samples, 1 + features * (steps - 1)), |(i, column)| {
            f64::from(column == 0 || usize::from(codes[place(column).0][i]) == place(column).1)
        });
        let inverse = invert_spd(dense.t().dot(&dense).view()).unwrap();
        let exact = inverse.dot(&dense.t().dot(&outputs));

        let design = Design::new(codes, std::iter::repeat(steps), samples);
        assert_eq!(design.parameters(), exact.len());
        let Fit { heights, variances, .. } = design.fit(outputs.as_slice().unwrap());
        let variances = variances.unwrap();
        for column in 1..exact.len() {
            let (feature, step) = place(column);
            let gap = heights[feature][step] - heights[feature][0] - exact[column];
            assert!(gap.abs() < 0.05 * variances[feature][step].sqrt(), "{column}: {gap}");
        }
    }
}
