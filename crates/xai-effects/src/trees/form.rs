//! The form in which rows' raw sums are kept: as they are, or as their exponentials.
//!
//! Most links start by taking an exponential, which for every row at every point would cost more than
//! all the trees. The exponential of a sum is the product of those of its leaves, which are few.

use xai_core::{Node, TreeEnsemble, TreeLink, internal::simd::exp_of_negative};

use crate::bits::BLOCK_ROWS;

/// One number for each row of a block.
pub type Lanes = [f64; BLOCK_ROWS];

/// The exponential of a number up to this size is neither infinite nor short of digits.
const LARGEST_EXPONENT: f64 = 690.0;

pub trait Form: Copy + Sync {
    /// A sum of 0.
    const NOTHING: f64;

    /// A sum in this form.
    fn of(self, sum: f64) -> f64;

    /// Adds two sums that are in this form.
    fn join(first: f64, second: f64) -> f64;

    /// Applies the `link` to each row's `sums`.
    fn outputs(link: TreeLink, sums: &[Lanes], outputs: &mut [Lanes]);
}

#[derive(Clone, Copy)]
pub struct Plain;

impl Form for Plain {
    const NOTHING: f64 = 0.0;

    fn of(self, sum: f64) -> f64 {
        sum
    }

    #[inline(always)]
    fn join(first: f64, second: f64) -> f64 {
        first + second
    }

    #[inline(always)]
    fn outputs(link: TreeLink, sums: &[Lanes], outputs: &mut [Lanes]) {
        if let TreeLink::Sigmoid { scale } = link {
            for (output, sum) in outputs.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
                let small = exp_of_negative(-(scale * sum).abs());
                *output = if *sum < 0.0 { small } else { 1.0 } / (1.0 + small);
            }
            return;
        }
        let mut own = vec![0.0; sums.len()];
        for row in 0..BLOCK_ROWS {
            own.iter_mut().zip(sums).for_each(|(own, lanes)| *own = lanes[row]);
            link.apply(&mut own);
            outputs.iter_mut().zip(&own).for_each(|(lanes, own)| lanes[row] = *own);
        }
    }
}

#[derive(Clone, Copy)]
pub struct Exponential {
    scale: f64,
}

impl Exponential {
    /// This form, if the link starts with an exponential and no product of leaves can overflow.
    pub fn for_trees(ensemble: &TreeEnsemble) -> Option<Self> {
        let scale = match ensemble.link() {
            TreeLink::Sigmoid { scale } => scale,
            TreeLink::Softmax | TreeLink::Exp => 1.0,
            _ => return None,
        };
        let mut reaches = Vec::from_iter(ensemble.base().iter().map(|base| base.abs()));
        for tree in ensemble.trees() {
            let leaves = tree.nodes().iter().filter_map(|node| match node {
                Node::Leaf { values, .. } => Some(values),
                Node::Branch { .. } => None,
            });
            let largest =
                leaves.flatten().fold(0.0, |largest: f64, value| largest.max(value.abs()));
            // While a row changes leaves, its sum may hold both.
            reaches[tree.outputs()].iter_mut().for_each(|reach| *reach += 2.0 * largest);
        }
        reaches.iter().all(|reach| scale * reach < LARGEST_EXPONENT).then_some(Self { scale })
    }
}

impl Form for Exponential {
    const NOTHING: f64 = 1.0;

    fn of(self, sum: f64) -> f64 {
        (self.scale * sum).exp()
    }

    #[inline(always)]
    fn join(first: f64, second: f64) -> f64 {
        first * second
    }

    #[inline(always)]
    fn outputs(link: TreeLink, sums: &[Lanes], outputs: &mut [Lanes]) {
        match link {
            TreeLink::Sigmoid { .. } => {
                for (output, odds) in outputs.as_flattened_mut().iter_mut().zip(sums.as_flattened())
                {
                    *output = odds / (1.0 + odds);
                }
            }
            TreeLink::Softmax => {
                let mut totals = [0.0; BLOCK_ROWS];
                for lanes in sums {
                    totals.iter_mut().zip(lanes).for_each(|(total, own)| *total += own);
                }
                for (outputs, lanes) in outputs.iter_mut().zip(sums) {
                    for row in 0..BLOCK_ROWS {
                        outputs[row] = lanes[row] / totals[row];
                    }
                }
            }
            _ => outputs.copy_from_slice(sums),
        }
    }
}
