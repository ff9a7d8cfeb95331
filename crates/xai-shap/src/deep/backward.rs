//! Passing an output's change back through the layers, for every pair of a row and a reference row.
//!
//! The reference rows fill the lanes of the matrix products. Their forward pass is repeated for each
//! tile of explained rows, which costs little and saves keeping every unit's value for all of them.

use std::ops::Range;

use rayon::prelude::*;
use xai_core::{
    Activation, Network, Result,
    internal::{
        evaluator::Resources,
        forward::{Pass, Units},
        lanes::{LANES, Lanes, Matrix},
        shapley::Background,
        simd::{Instructions, from_fn},
    },
};

use super::{
    head::Head,
    rescale::{Point, slopes_between},
};

/// The reference rows are cut into at most this many parts, which threads may take in any order.
/// The cut depends on nothing else, so neither does the order in which numbers are added.
const MOST_PARTS: usize = 64;
const FEWEST_ROWS_IN_PART: usize = 256;

#[derive(Debug)]
pub(super) struct Backward {
    pub network: Network,
    pub background: Background,
    pub head: Head,
    /// Each layer's weights, from its units to its inputs.
    transposes: Vec<Matrix>,
}

/// One explained row's way through the network.
pub(super) struct Path {
    inputs: Vec<f64>,
    /// For each layer's units. A layer without an activation has none.
    layers: Vec<Vec<Point>>,
    head: Vec<Point>,
    /// The raw sums whose outputs are explained.
    pub wanted: Vec<usize>,
}

/// Memory that is used again for each pair of a row and a block of reference rows.
#[derive(Default)]
struct Scratch {
    layer_slopes: Vec<Vec<Lanes>>,
    head_slopes: Vec<Lanes>,
    multipliers: Vec<Lanes>,
    spare: Vec<Lanes>,
}

/// Up to [`LANES`] reference rows, after their forward pass.
struct Block<'a> {
    pass: Pass<'a>,
    head: Units,
    /// Each row's share of the reference data, which is 0 in a spare lane.
    weights: Lanes,
}

impl Backward {
    pub fn new(network: &Network, background: Background, head: Head) -> Self {
        let transposes = network.layers().iter().map(|layer| Matrix::new(layer.weights().t()));
        Self { network: network.clone(), background, head, transposes: transposes.collect() }
    }

    pub fn path(&self, cells: &[f64], wanted: Vec<usize>) -> Result<Path> {
        let mut pass = Pass::new(&self.network, Instructions::Widest);
        pass.run(cells)?;
        let layers = self.network.layers().iter().zip(&pass.layers).map(|(layer, units)| {
            let activation = layer.activation();
            let bent = if activation == Activation::Identity { &[] } else { &units.before[..] };
            bent.iter().map(|sum| Point::on(|x| activation.apply(x), sum[0])).collect()
        });
        let arguments = self.head.arguments(pass.raw_sums(0).collect()).into_iter().enumerate();
        let head = arguments.map(|(index, at)| Point::on(|x| self.head.curve(index, x), at));
        Ok(Path {
            inputs: pass.inputs.iter().map(|input| input[0]).collect(),
            layers: layers.collect(),
            head: head.collect(),
            wanted,
        })
    }

    /// For each path, and for each of its wanted sums in turn, every column's share.
    pub fn shares(&self, paths: &[Path], resources: &Resources) -> Result<Vec<Vec<f64>>> {
        let count = self.background.weights().len();
        let size = count.div_ceil(MOST_PARTS).max(FEWEST_ROWS_IN_PART).next_multiple_of(LANES);
        let parts = (0..count).into_par_iter().step_by(size);
        let parts =
            parts.map(|start| self.against(paths, start..count.min(start + size), resources));
        let mut parts = parts.collect::<Result<Vec<_>>>()?.into_iter();
        let mut totals = parts.next().expect("there is a reference row");
        for part in parts {
            let pairs = totals.iter_mut().flatten().zip(part.iter().flatten());
            pairs.for_each(|(total, share)| *total += share);
        }
        Ok(totals)
    }

    /// What the distinct reference rows in `part` add to the shares.
    fn against(
        &self,
        paths: &[Path],
        part: Range<usize>,
        resources: &Resources,
    ) -> Result<Vec<Vec<f64>>> {
        let zeros = |path: &Path| vec![0.0; path.wanted.len() * path.inputs.len()];
        let mut shares = Vec::from_iter(paths.iter().map(zeros));
        let pass = Pass::new(&self.network, Instructions::Widest);
        let mut block = Block { pass, head: Units::default(), weights: [0.0; LANES] };
        let mut scratch = Scratch::default();
        scratch.layer_slopes.resize(self.transposes.len(), Vec::new());
        for start in part.clone().step_by(LANES) {
            resources.check_cancelled()?;
            self.load(start..part.end.min(start + LANES), &mut block)?;
            for (path, shares) in paths.iter().zip(&mut shares) {
                self.add_shares(path, &block, &mut scratch, shares);
            }
        }
        Ok(shares)
    }

    fn load(&self, rows: Range<usize>, block: &mut Block<'_>) -> Result<()> {
        // A spare lane repeats a real row, whose numbers are known to be finite.
        let row_in =
            |lane: usize| self.background.rows().row((rows.start + lane).min(rows.end - 1));
        block
            .pass
            .run(&std::array::from_fn::<_, LANES, _>(|lane| row_in(lane).cells()).concat())?;
        let weights = &self.background.weights()[rows.clone()];
        block.weights = from_fn(|lane| weights.get(lane).copied().unwrap_or(0.0));

        let Units { before, after } = &mut block.head;
        for lane in 0..LANES {
            let arguments = self.head.arguments(block.pass.raw_sums(lane).collect());
            before.resize(arguments.len(), [0.0; LANES]);
            after.resize(arguments.len(), [0.0; LANES]);
            for (index, argument) in arguments.into_iter().enumerate() {
                before[index][lane] = argument;
                after[index][lane] = self.head.curve(index, argument);
            }
        }
        Ok(())
    }

    fn add_shares(
        &self,
        path: &Path,
        block: &Block<'_>,
        scratch: &mut Scratch,
        shares: &mut [f64],
    ) {
        let Scratch { layer_slopes, head_slopes, multipliers, spare } = scratch;
        slopes_between(&path.head, &block.head, head_slopes);
        for (index, slopes) in layer_slopes.iter_mut().enumerate() {
            slopes_between(&path.layers[index], &block.pass.layers[index], slopes);
        }
        for (&sum, shares) in path.wanted.iter().zip(shares.chunks_exact_mut(path.inputs.len())) {
            self.head.multipliers(sum, head_slopes, multipliers);
            for (transpose, slopes) in self.transposes.iter().zip(&*layer_slopes).rev() {
                scale(multipliers, slopes);
                transpose.multiply(Instructions::Widest, multipliers, spare);
                std::mem::swap(multipliers, spare);
            }
            add_weighted_changes(&path.inputs, block, multipliers, shares);
        }
    }
}

/// Multiplies each unit's multipliers by its slopes, if the layer has any.
fn scale(multipliers: &mut [Lanes], slopes: &[Lanes]) {
    let (multipliers, slopes) = (multipliers.as_flattened_mut(), slopes.as_flattened());
    Instructions::Widest.run(
        #[inline(always)]
        || {
            for (multiplier, slope) in multipliers.iter_mut().zip(slopes) {
                *multiplier *= slope;
            }
        },
    );
}

/// Adds each input's distance from the reference rows, times its multipliers, to its share.
fn add_weighted_changes(
    inputs: &[f64],
    block: &Block<'_>,
    multipliers: &[Lanes],
    shares: &mut [f64],
) {
    let columns = inputs.iter().zip(&block.pass.inputs).zip(multipliers);
    for (share, ((own, others), multipliers)) in shares.iter_mut().zip(columns) {
        let [a, b, c, d, e, f, g, h]: Lanes =
            from_fn(|lane| block.weights[lane] * multipliers[lane] * (own - others[lane]));
        // Adding in pairs lets the processor do several additions at once.
        *share += ((a + e) + (c + g)) + ((b + f) + (d + h));
    }
}
