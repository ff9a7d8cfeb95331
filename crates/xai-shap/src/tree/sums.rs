//! Which of an ensemble's raw sums is behind which output.

use xai_core::{Error, Result};

/// Each output has a raw sum of its own, except that two classes may share one with opposite signs.
#[derive(Debug, Clone)]
pub(crate) struct Sums {
    /// What each raw sum is with every feature absent.
    bases: Vec<f64>,
    outputs: usize,
    /// Whether the first output has a sum of its own, but its values are the second's negated.
    is_mirrored: bool,
}

impl Sums {
    pub fn new(bases: Vec<f64>, outputs: usize) -> Result<Self> {
        require_finite(&bases)?;
        Ok(Self { bases, outputs, is_mirrored: false })
    }

    /// If two sums add up to a constant, only the second has to be explained.
    pub fn mirrored(self, is_mirrored: bool) -> Self {
        Self { is_mirrored, ..self }
    }

    pub fn count(&self) -> usize {
        self.bases.len()
    }

    pub fn output_count(&self) -> usize {
        self.outputs
    }

    pub fn behind(&self, output: usize) -> usize {
        if self.is_shared() { self.count() - 1 } else { output }
    }

    /// The output whose values are those of a raw sum that is behind any.
    pub fn output_of(&self, sum: usize) -> usize {
        if self.is_shared() { 1 } else { sum }
    }

    /// The raw sums behind distinct outputs, each once.
    pub fn behind_all(&self, outputs: &[usize]) -> impl Iterator<Item = usize> {
        let count = if self.is_shared() { 1 } else { self.count() };
        outputs.iter().take(count).map(|&output| self.behind(output))
    }

    /// A number of the raw sum behind `output`, as that output's.
    pub fn signed(&self, output: usize, value: f64) -> f64 {
        let sign = if self.is_shared() && output == 0 { -1.0 } else { 1.0 };
        // Adding 0 keeps −0 out of results.
        sign * value + 0.0
    }

    pub fn base(&self, output: usize) -> f64 {
        if self.is_mirrored {
            return self.bases[output] + 0.0;
        }
        self.signed(output, self.bases[self.behind(output)])
    }

    fn is_shared(&self) -> bool {
        self.is_mirrored || self.count() < self.outputs
    }
}

pub(crate) fn require_finite(numbers: &[f64]) -> Result<()> {
    if numbers.iter().all(|number| number.is_finite()) {
        return Ok(());
    }
    Err(Error::Numeric("the values are not finite; are the leaves too large?".into()))
}
