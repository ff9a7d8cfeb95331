use ndarray::{Array, Array1, Array2, Dimension};
use rand::{RngExt, seq::IndexedRandom};
use xai_core::internal::{
    predicate::Predicate,
    random::{Stream, StreamKey},
    simd::Instructions,
};

use super::{Design, Flags};
use crate::{
    Kernel,
    encoding::Encoding,
    kernel::{Distance, Weights},
    samples::Samples,
};

const CELLS: [f64; 4] = [f64::NAN, -1.0, 0.0, 2.0];

fn random_encoding(column: usize, stream: &mut Stream) -> Encoding {
    let cell = *CELLS.choose(stream).unwrap();
    Encoding::Holds(match stream.random_range(0..4) {
        0 => vec![Predicate::same_as(column, cell)],
        1 => vec![Predicate::above(column, -1.0), Predicate::at_most(column, 0.0)],
        2 => vec![Predicate::at_most(column, 0.0), Predicate::above(0, -2.0)],
        _ => Vec::new(),
    })
}

/// The same samples as flags, as flags without SIMD, and as plain numbers.
fn random_designs(features: usize, count: usize, stream: &mut Stream) -> [Design; 3] {
    let points = Array2::from_shape_fn((count, features), |_| *CELLS.choose(stream).unwrap());
    let samples = Samples::new(points, Array2::zeros((count, 1)), count);
    let encodings: Vec<_> = (0..features).map(|column| random_encoding(column, stream)).collect();
    let tests: Vec<_> = encodings.iter().flat_map(Encoding::predicates).collect();
    let portable = Design::Flags(Flags::new(Instructions::Portable, &tests, samples.columns()));
    [Design::new(&encodings, &samples), portable, Design::dense(&encodings, samples.points())]
}

#[track_caller]
fn check<D: Dimension>(designs: &[Design; 3], result: impl Fn(&Design) -> Array<f64, D>) {
    let [fast, portable, plain] = designs.each_ref().map(result);
    assert_eq!(fast, portable);
    assert_eq!(fast.shape(), plain.shape());
    assert!(fast.iter().zip(&plain).all(|(a, b)| (a - b).abs() < 1e-11), "{fast} {plain}");
}

#[test]
fn flags_give_the_sums_of_plain_numbers() {
    for seed in 0..60 {
        let stream = &mut StreamKey::new(seed, "flags").stream();
        let (features, count) = (stream.random_range(1..24), stream.random_range(2..300));
        let all = random_designs(features, count, stream);
        assert!(matches!(all[0], Design::Flags(_)));
        let some: Vec<usize> = (0..features).rev().filter(|_| stream.random()).collect();
        let chosen = all.each_ref().map(|design| design.select(&some));
        for (designs, features) in [(&all, features), (&chosen, some.len())] {
            let mut random = |size| Array1::from_shape_fn(size, |_| stream.random::<f64>());
            let (weights, centre, slopes) = (random(count - 1), random(features), random(features));
            let weights = weights.to_vec();
            check(designs, |design| design.means_and_scatter(&weights).0);
            check(designs, |design| design.means_and_scatter(&weights).1);
            check(designs, |design| design.moments(&weights, centre.view()));
            check(designs, |design| design.scatter(&weights, centre.view()));
            check(designs, |design| design.combine(slopes.view(), centre.view()).into());
            // Selection drops a feature only if its spread is exactly 0.
            check(designs, |design| {
                let scatter = design.means_and_scatter(&weights).1;
                scatter.diag().mapv(|spread| f64::from(spread == 0.0))
            });
        }
    }
}

#[test]
fn flags_get_the_weights_of_plain_numbers() {
    let designs = random_designs(13, 200, &mut StreamKey::new(0, "weights").stream());
    for distance in [Distance::Euclidean, Distance::Cosine] {
        for kernel in [Kernel::RootGaussian, Kernel::Gaussian, Kernel::Laplace, Kernel::Uniform] {
            check(&designs, |design| {
                let parts = Weights::of_samples(design, &[1.0; 13], 150, distance, kernel, 0.7);
                parts.iter().flat_map(|w| w.relative.iter().copied().chain([w.largest])).collect()
            });
        }
    }
}
