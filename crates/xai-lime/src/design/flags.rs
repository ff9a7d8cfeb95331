//! A design of zeros and ones, with five features to a byte.
//!
//! A sum over the samples is taken from histograms of those bytes, so one addition for each sample
//! stands for the 25 products of two groups' features.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2};
use xai_core::{
    Op,
    internal::{predicate::Predicate, simd::Instructions},
};

const GROUP: usize = 5;
const CODES: usize = 1 << GROUP;

/// The weight of the samples that have each code in a group.
type Histogram = [f64; CODES];
/// A number for each code, and each feature in its group.
type Offsets = [[f64; GROUP]; CODES];

/// For each code of one group, the histogram of another.
type Joint = [Histogram; CODES];

/// The first group jointly with each other one, and every group's histogram, which follows from that.
struct Counts {
    with_first: Vec<Joint>,
    histograms: Vec<Histogram>,
}

pub(crate) struct Flags {
    instructions: Instructions,
    features: usize,
    /// For each group, each sample's code. There are at least two, as they are counted in pairs.
    groups: Vec<Vec<u8>>,
}

impl Flags {
    /// A feature is 1 where all its `tests` hold. `columns` is columns × samples.
    pub fn new(
        instructions: Instructions,
        tests: &[&[Predicate]],
        columns: ArrayView2<'_, f64>,
    ) -> Self {
        let mut flags = Self::zeros(instructions, tests.len(), columns.ncols());
        for (codes, tests) in flags.groups.iter_mut().zip(tests.chunks(GROUP)) {
            codes.fill((1 << tests.len()) - 1);
            for (bit, tests) in tests.iter().enumerate() {
                for &test in *tests {
                    let cells = columns.row(test.column).to_slice().expect("made row by row");
                    instructions.run(
                        #[inline(always)]
                        || clear_failures(codes, bit, cells, test),
                    );
                }
            }
        }
        flags
    }

    fn zeros(instructions: Instructions, features: usize, samples: usize) -> Self {
        let groups = vec![vec![0; samples]; features.div_ceil(GROUP).max(2)];
        Self { instructions, features, groups }
    }

    pub fn select(&self, features: &[usize]) -> Self {
        let mut chosen = Self::zeros(self.instructions, features.len(), self.groups[0].len());
        for (place, &feature) in features.iter().enumerate() {
            let (from, to) = (1 << (feature % GROUP), 1 << (place % GROUP));
            let codes = chosen.groups[place / GROUP].iter_mut().zip(&self.groups[feature / GROUP]);
            codes.for_each(|(new, old)| *new |= if old & from == 0 { 0 } else { to });
        }
        chosen
    }

    /// For each sample, how many of its features are 1.
    pub fn ones(&self) -> Vec<u32> {
        let mut ones = vec![0; self.groups[0].len()];
        self.instructions.run(
            #[inline(always)]
            || {
                for codes in &self.groups {
                    for (ones, code) in ones.iter_mut().zip(codes) {
                        *ones += code.count_ones();
                    }
                }
            },
        );
        ones
    }

    pub fn moments(&self, weights: &[f64], centre: ArrayView1<'_, f64>) -> Array1<f64> {
        let histograms = self.groups.iter().map(|codes| histogram(codes, weights));
        let moment = |f: usize, zeros: f64, ones: f64| ones * (1.0 - centre[f]) - zeros * centre[f];
        self.of_each_feature(histograms, moment)
    }

    pub fn means_and_scatter(&self, weights: &[f64]) -> (Array1<f64>, Array2<f64>) {
        let counts = self.count(weights);
        let mean = |_, zeros, ones| ones / (zeros + ones);
        let means = self.of_each_feature(counts.histograms.iter().copied(), mean);
        let scatter = self.scatter_of(&counts, weights, means.view());
        (means, scatter)
    }

    pub fn width(&self) -> usize {
        self.features
    }

    pub fn means_and_spreads(&self, weights: &[f64]) -> (Array1<f64>, Array1<f64>) {
        let histograms = Vec::from_iter(self.groups.iter().map(|codes| histogram(codes, weights)));
        let of_sides = |number: fn(f64, f64) -> f64| {
            self.of_each_feature(histograms.iter().copied(), |_, zeros, ones| number(zeros, ones))
        };
        (
            of_sides(|zeros, ones| ones / (zeros + ones)),
            of_sides(|zeros, ones| zeros * ones / (zeros + ones)),
        )
    }

    pub fn scatter_times(
        &self,
        weights: &[f64],
        centre: ArrayView1<'_, f64>,
        slopes: ArrayView1<'_, f64>,
    ) -> Array1<f64> {
        let mut pulls = self.combine_first(weights.len(), slopes, centre);
        pulls.iter_mut().zip(weights).for_each(|(pull, weight)| *pull *= weight);
        self.moments(&pulls, centre)
    }

    pub fn scatter(&self, weights: &[f64], centre: ArrayView1<'_, f64>) -> Array2<f64> {
        self.scatter_of(&self.count(weights), weights, centre)
    }

    pub fn combine(&self, slopes: ArrayView1<'_, f64>, centre: ArrayView1<'_, f64>) -> Vec<f64> {
        self.combine_first(self.groups[0].len(), slopes, centre)
    }

    fn combine_first(
        &self,
        samples: usize,
        slopes: ArrayView1<'_, f64>,
        centre: ArrayView1<'_, f64>,
    ) -> Vec<f64> {
        let (mut sums, slopes) = (vec![0.0; samples], slopes.to_vec());
        for (group, (codes, offsets)) in self.groups.iter().zip(self.offsets(centre)).enumerate() {
            let slopes = || slopes.iter().skip(group * GROUP);
            let terms: Histogram = offsets.map(|x| slopes().zip(x).map(|(a, b)| a * b).sum());
            sums.iter_mut().zip(codes).for_each(|(sum, &code)| *sum += terms[index(code)]);
        }
        sums
    }

    fn count(&self, weights: &[f64]) -> Counts {
        let with_first = Vec::from_iter((1..self.groups.len()).map(|g| self.joint(0, g, weights)));
        let of_first = with_first[0].map(|histogram| histogram.iter().sum());
        let histograms = [of_first].into_iter().chain(with_first.iter().map(of_second)).collect();
        Counts { with_first, histograms }
    }

    fn scatter_of(
        &self,
        counts: &Counts,
        weights: &[f64],
        centre: ArrayView1<'_, f64>,
    ) -> Array2<f64> {
        let offsets = self.offsets(centre);
        let mut scatter = Array2::zeros((self.features, self.features));
        let mut write = |first: usize, second: usize, left: &Offsets| {
            let block = products(left, &offsets[second]);
            for (sums, row) in block.iter().zip(first * GROUP..self.features) {
                for (&sum, column) in sums.iter().zip(second * GROUP..self.features) {
                    (scatter[[row, column]], scatter[[column, row]]) = (sum, sum);
                }
            }
        };
        for (group, (histogram, own)) in counts.histograms.iter().zip(&offsets).enumerate() {
            write(
                group,
                group,
                &std::array::from_fn(|code| own[code].map(|x| x * histogram[code])),
            );
        }
        for (second, with_first) in (1..).zip(&counts.with_first) {
            write(0, second, &self.fold(with_first, &offsets[0]));
            for (first, own) in offsets.iter().enumerate().take(second).skip(1) {
                write(first, second, &self.fold(&self.joint(first, second, weights), own));
            }
        }
        scatter
    }

    /// A number made of each feature's index, the weight of its zeros, and that of its ones.
    fn of_each_feature(
        &self,
        histograms: impl Iterator<Item = Histogram>,
        number: impl Fn(usize, f64, f64) -> f64,
    ) -> Array1<f64> {
        let mut numbers = Vec::with_capacity(self.features);
        for (histogram, first) in histograms.zip((0..self.features).step_by(GROUP)) {
            for (bit, feature) in (first..self.features).take(GROUP).enumerate() {
                let side = |one| {
                    (0..CODES)
                        .filter(|code| code >> bit & 1 == one)
                        .map(|code| histogram[code])
                        .sum()
                };
                numbers.push(number(feature, side(0), side(1)));
            }
        }
        numbers.into()
    }

    fn joint(&self, first: usize, second: usize, weights: &[f64]) -> Joint {
        let mut joint = [[0.0; CODES]; CODES];
        for ((&a, &b), weight) in self.groups[first].iter().zip(&self.groups[second]).zip(weights) {
            joint[index(a)][index(b)] += weight;
        }
        joint
    }

    /// For each code of the second group, the weighted sum of the first group's `offsets`.
    fn fold(&self, joint: &Joint, offsets: &Offsets) -> Offsets {
        let mut sums = [[0.0; CODES]; GROUP];
        self.instructions.run(
            #[inline(always)]
            || {
                for (feature, sums) in sums.iter_mut().enumerate() {
                    for (histogram, offsets) in joint.iter().zip(offsets) {
                        for (sum, weight) in sums.iter_mut().zip(histogram) {
                            *sum += weight * offsets[feature];
                        }
                    }
                }
            },
        );
        std::array::from_fn(|code| std::array::from_fn(|feature| sums[feature][code]))
    }

    /// Each group's features less their `centre`.
    fn offsets(&self, centre: ArrayView1<'_, f64>) -> Vec<Offsets> {
        let of_group = |group: usize| {
            let centre: [f64; GROUP] =
                std::array::from_fn(|bit| *centre.get(group * GROUP + bit).unwrap_or(&0.0));
            let offset = |code: usize, bit: usize| f64::from(code >> bit & 1 == 1) - centre[bit];
            std::array::from_fn(|code| std::array::from_fn(|bit| offset(code, bit)))
        };
        (0..self.groups.len()).map(of_group).collect()
    }
}

/// The remainder spares a bounds check.
#[inline(always)]
fn index(code: u8) -> usize {
    usize::from(code) % CODES
}

/// Neighbouring samples go to different copies, as an addition waits for the last to the same place.
fn histogram(codes: &[u8], weights: &[f64]) -> Histogram {
    let mut copies = [[0.0; CODES]; 8];
    let ((codes, last_codes), (weights, last_weights)) =
        (codes[..weights.len()].as_chunks::<8>(), weights.as_chunks::<8>());
    let mut add = |codes: &[u8], weights: &[f64]| {
        for ((copy, &code), weight) in copies.iter_mut().zip(codes).zip(weights) {
            copy[index(code)] += weight;
        }
    };
    codes.iter().zip(weights).for_each(|(codes, weights)| add(codes, weights));
    add(last_codes, last_weights);
    std::array::from_fn(|code| copies.iter().map(|copy| copy[code]).sum())
}

fn of_second(joint: &Joint) -> Histogram {
    let mut sums = [0.0; CODES];
    for histogram in joint {
        sums.iter_mut().zip(histogram).for_each(|(sum, weight)| *sum += weight);
    }
    sums
}

/// leftᵀ · right. The sums advance together, as an addition waits for the last to the same sum.
fn products(left: &Offsets, right: &Offsets) -> [[f64; GROUP]; GROUP] {
    let mut block = [[0.0; GROUP]; GROUP];
    for (left, right) in left.iter().zip(right) {
        for (sums, a) in block.iter_mut().zip(left) {
            sums.iter_mut().zip(right).for_each(|(sum, b)| *sum += a * b);
        }
    }
    block
}

/// One loop for each comparison, so that each is vectorised.
#[inline(always)]
fn clear_failures(codes: &mut [u8], bit: usize, cells: &[f64], test: Predicate) {
    #[inline(always)]
    fn clear(codes: &mut [u8], without: u8, cells: &[f64], holds: impl Fn(f64) -> bool) {
        for (code, &cell) in codes.iter_mut().zip(cells) {
            *code &= if holds(cell) { u8::MAX } else { without };
        }
    }
    let (without, operand) = (!(1 << bit), test.operand);
    match test.op {
        Op::AtMost => clear(codes, without, cells, |cell| cell <= operand),
        Op::Above => clear(codes, without, cells, |cell| cell > operand),
        Op::Equals => clear(codes, without, cells, |cell| cell == operand),
        _ => clear(codes, without, cells, |cell| test.accepts(cell)),
    }
}
