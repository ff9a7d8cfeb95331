//! The random part of the samples, which does not depend on the explained row.

use rand::RngExt;
use xai_core::internal::random::Stream;

use super::steps::{Code, OWN, Steps, key};
use crate::{encoding::rows_of, neighbourhood::Neighbourhood};

/// For each sample, the features that keep the row's value, and reference values for the others.
#[derive(Debug, Clone)]
pub(super) struct Draws {
    count: usize,
    /// Samples × columns.
    cells: Vec<f64>,
    is_kept: Vec<bool>,
    /// Features × samples.
    keys: Vec<u64>,
    codes: Vec<Code>,
}

impl Draws {
    pub fn new(
        neighbourhood: &Neighbourhood,
        features: &[Steps],
        count: usize,
        stream: &mut Stream,
    ) -> Self {
        let points = neighbourhood.draw(count, stream);
        let (width, mut is_kept) = (points.ncols(), vec![false; points.len()]);
        let (mut keys, mut codes) = (Vec::new(), Vec::new());
        for steps in features {
            for (point, is_kept) in rows_of(&points.view()).zip(is_kept.chunks_exact_mut(width)) {
                let keeps: bool = stream.random();
                steps.columns.iter().for_each(|&column| is_kept[column] = keeps);
                let step = steps.step_of(point).expect("every reference value has a step");
                keys.push(key(&steps.columns, point));
                codes.push(if keeps { OWN } else { 1 + step as Code });
            }
        }
        Self { count, cells: points.into_raw_vec_and_offset().0, is_kept, keys, codes }
    }

    /// Appends the cells of one sample near `row`.
    pub fn write(&self, sample: usize, row: &[f64], cells: &mut Vec<f64>) {
        let span = sample * row.len()..(sample + 1) * row.len();
        let drawn = self.cells[span.clone()].iter().zip(&self.is_kept[span]);
        // The choice is a coin toss, so a branch would be mispredicted half of the time.
        cells.extend(drawn.zip(row).map(|((drawn, &is_kept), own)| {
            f64::from_bits(std::hint::select_unpredictable(is_kept, own.to_bits(), drawn.to_bits()))
        }));
    }

    /// For each feature, the step of each sample near `row`.
    pub fn codes(&self, features: &[Steps], row: &[f64]) -> Vec<Vec<Code>> {
        let drawn = self.keys.chunks_exact(self.count).zip(self.codes.chunks_exact(self.count));
        let of_feature = |(steps, (keys, codes)): (&Steps, (&[u64], &[Code]))| {
            let own = key(&steps.columns, row);
            keys.iter()
                .zip(codes)
                .map(|(&key, &code)| if key == own { OWN } else { code })
                .collect()
        };
        features.iter().zip(drawn).map(of_feature).collect()
    }
}
