//! Every figure of a surrogate, worked out again from the samples that the model was shown.

use std::cell::RefCell;

use ndarray::{Array1, ArrayView2};
use xai_lime::{
    FnModel, InputFn, Lime, LimeBuilder, Masker, Outputs, Part, Sampling, Surrogate, SurrogateKind,
    Table,
};

const FITTED: usize = 200;

/// The samples of one feature as the surrogate sees them, the held-out ones last.
struct Samples {
    x: Array1<f64>,
    y: Array1<f64>,
    weights: Array1<f64>,
}

impl Samples {
    fn part(&self, range: ndarray::Slice) -> Self {
        let [x, y, weights] =
            [&self.x, &self.y, &self.weights].map(|all| all.slice(ndarray::s![range]).to_owned());
        Self { x, y, weights }
    }

    fn mean(&self, terms: &Array1<f64>) -> f64 {
        self.weights.dot(terms) / self.weights.sum()
    }
}

fn curve(x: f64) -> f64 {
    x * x * x
}

/// Explains x = `cell` where the data has mean 0 and standard deviation 1, under a kernel of width 1.
fn explain(settings: LimeBuilder, cell: f64) -> (Surrogate, Samples) {
    let first_batch = RefCell::new(None);
    let model = FnModel::new(Outputs::regression("y"), |rows: ArrayView2<'_, f64>| {
        first_batch.borrow_mut().get_or_insert_with(|| rows.column(0).to_owned());
        rows.column(0).mapv(curve)
    });
    let data = Table::builder().continuous("x", [-1.0, 1.0]).build().unwrap();
    let settings = settings.sampling(Sampling::Gaussian).samples(FITTED).kernel_width(1.0);
    let found = settings.build(&model, &data).unwrap().explain([cell]).unwrap();
    let x: Array1<f64> = first_batch.take().unwrap();
    let weights = x.mapv(|x| (-(x - cell).powi(2) / 2.0).exp());
    (found, Samples { y: x.mapv(curve), x, weights })
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-9, "{found} for {expected}");
}

#[test]
fn a_line_is_the_ridge_regression_of_its_samples() {
    // So far out that even the nearest sample weighs well under 1.
    let (cell, ridge) = (-3.5, 0.3);
    let (found, all) = explain(Lime::builder().ridge(ridge), cell);
    let (fit, held_out) = (all.part((..FITTED).into()), all.part((FITTED..).into()));
    let (x, y) = (&fit.x - fit.mean(&fit.x), &fit.y - fit.mean(&fit.y));
    let (spread, moment) = (fit.weights.dot(&x.pow2()), fit.weights.dot(&(&x * &y)));
    let slope = moment / (spread + ridge);
    let intercept = fit.mean(&fit.y) - slope * fit.mean(&fit.x);
    let error = (&fit.weights * &x * (&y - slope * &x)).pow2().sum().sqrt() / (spread + ridge);
    let effective = fit.weights.sum().powi(2) / fit.weights.pow2().sum();
    let margin =
        xai_core::internal::stats::t_95(effective - 2.0) * error + (moment / spread - slope).abs();

    let feature = &found.attribution.features[0];
    assert_close(found.attribution.base, intercept);
    assert_close(feature.attribution, slope * cell);
    assert_close(feature.std_error.unwrap(), error * cell.abs());
    assert_close(feature.margin_of_error.unwrap(), margin * cell.abs());
    assert_close(found.fidelity.effective_samples, effective);

    let misfit = held_out.mean(&(&held_out.y - slope * &held_out.x - intercept).pow2());
    let variance = held_out.mean(&(&held_out.y - held_out.mean(&held_out.y)).pow2());
    assert_close(found.fidelity.held_out_rmse, misfit.sqrt());
    assert_close(found.fidelity.held_out_r2, 1.0 - misfit / variance);
}

#[test]
fn a_tree_starts_from_the_weighted_mean_of_its_samples() {
    let (found, all) = explain(Lime::builder().surrogate(SurrogateKind::Tree), 1.5);
    let fit = all.part((..FITTED).into());
    assert_close(found.attribution.base, fit.mean(&fit.y));
}

struct Switches(Vec<Part>);

impl Masker for Switches {
    type Input = usize;

    fn parts(&self) -> &[Part] {
        &self.0
    }

    fn render(&self, present: &[bool]) -> usize {
        present.iter().filter(|&&on| on).count()
    }

    fn input_bytes(&self) -> usize {
        size_of::<usize>()
    }
}

#[test]
fn masks_hide_any_number_of_parts_alike_and_weigh_by_their_cosine() {
    let last_batch = RefCell::new(Vec::new());
    let model = InputFn::new(Outputs::regression("y"), |shown: &[usize]| {
        last_batch.replace(shown.to_vec());
        Vec::from_iter(shown.iter().map(|&count| count as f64))
    });
    let switches = Switches((0..4).map(|part| Part::new(part.to_string(), Vec::new())).collect());
    let found = Lime::builder().explain_masked(&model, &switches).unwrap();
    let shown = &last_batch.take()[..5000];
    for count in 0..=4 {
        // 1,000 are expected, with a standard deviation of 28.
        assert!(shown.iter().filter(|&&own| own == count).count().abs_diff(1000) < 120);
    }
    let distances = Array1::from_iter(shown.iter().map(|&count| 1.0 - (count as f64 / 4.0).sqrt()));
    let weights = (distances / 0.25).mapv(|distance| (-distance * distance / 2.0).exp());
    assert_close(found.fidelity.effective_samples, weights.sum().powi(2) / weights.pow2().sum());
}
