//! Matrix products for a few rows at a time.
//!
//! Each row has a *lane* of its own, and every lane goes through the same operations in the same
//! order. A row's result therefore does not depend on its neighbours or on the processor, which a
//! general matrix library does not promise.

use ndarray::ArrayView2;

use super::simd::{Instructions, from_fn};

/// How many rows are worked on together.
pub const LANES: usize = 8;

/// One number for each of those rows.
pub type Lanes = [f64; LANES];

/// How many sums grow side by side. With more, they would not fit in AVX2's registers.
const PANEL: usize = 4;

/// A matrix of weights, laid out in the order in which a product reads it.
#[derive(Debug, Clone)]
pub struct Matrix {
    inputs: usize,
    sums: usize,
    /// For each panel of sums in turn, the weights of every input. The last is padded with zeros.
    panels: Vec<[f64; PANEL]>,
}

impl Matrix {
    /// `weights` has a row for each input and a column for each sum, and at least one of each.
    pub fn new(weights: ArrayView2<'_, f64>) -> Self {
        let (inputs, sums) = weights.dim();
        let mut panels = Vec::with_capacity(inputs * sums.div_ceil(PANEL));
        for first in (0..sums).step_by(PANEL) {
            panels.extend(weights.rows().into_iter().map(|row| {
                from_fn::<PANEL>(|offset| row.get(first + offset).copied().unwrap_or(0.0))
            }));
        }
        Self { inputs, sums, panels }
    }

    /// Replaces `sums` with the weighted sums of `inputs`.
    pub fn multiply(&self, instructions: Instructions, inputs: &[Lanes], sums: &mut Vec<Lanes>) {
        assert_eq!(inputs.len(), self.inputs);
        sums.clear();
        instructions.run(
            #[inline(always)]
            || {
                for panel in self.panels.chunks_exact(self.inputs) {
                    sums.extend_from_slice(&panel_sums(panel, inputs));
                }
            },
        );
        sums.truncate(self.sums);
    }
}

#[inline(always)]
fn panel_sums(panel: &[[f64; PANEL]], inputs: &[Lanes]) -> [Lanes; PANEL] {
    // Sums with names of their own stay in registers, where an array of them might not.
    let [mut first, mut second, mut third, mut fourth] = [[0.0; LANES]; PANEL];
    for (weights, input) in panel.iter().zip(inputs) {
        first = plus_weighted(first, weights[0], input);
        second = plus_weighted(second, weights[1], input);
        third = plus_weighted(third, weights[2], input);
        fourth = plus_weighted(fourth, weights[3], input);
    }
    [first, second, third, fourth]
}

#[inline(always)]
fn plus_weighted(mut sum: Lanes, weight: f64, input: &Lanes) -> Lanes {
    for lane in 0..LANES {
        sum[lane] += weight * input[lane];
    }
    sum
}
