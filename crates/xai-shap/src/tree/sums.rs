//! Which of an ensemble's raw sums is behind which output.

use xai_core::{Error, Result};

/// Each output has a raw sum of its own, except that two classes may share one with opposite signs.
#[derive(Debug, Clone)]
pub(crate) struct Sums {
    /// What each raw sum is with every feature absent.
    bases: Vec<f64>,
    outputs: usize,
}

impl Sums {
    pub fn new(bases: Vec<f64>, outputs: usize) -> Result<Self> {
        require_finite(&bases)?;
        Ok(Self { bases, outputs })
    }

    pub fn count(&self) -> usize {
        self.bases.len()
    }

    pub fn output_count(&self) -> usize {
        self.outputs
    }

    pub fn behind(&self, output: usize) -> usize {
        if self.is_shared() { 0 } else { output }
    }

    /// The raw sums behind distinct outputs, each once.
    pub fn behind_all(&self, outputs: &[usize]) -> impl Iterator<Item = usize> {
        outputs.iter().take(self.count()).map(|&output| self.behind(output))
    }

    /// A number of the raw sum behind `output`, as that output's.
    pub fn signed(&self, output: usize, value: f64) -> f64 {
        let sign = if self.is_shared() && output == 0 { -1.0 } else { 1.0 };
        // Adding 0 keeps −0 out of results.
        sign * value + 0.0
    }

    pub fn base(&self, output: usize) -> f64 {
        self.signed(output, self.bases[self.behind(output)])
    }

    fn is_shared(&self) -> bool {
        self.count() < self.outputs
    }
}

pub(crate) fn require_finite(numbers: &[f64]) -> Result<()> {
    if numbers.iter().all(|number| number.is_finite()) {
        return Ok(());
    }
    Err(Error::Numeric("the values are not finite; are the leaves too large?".into()))
}
