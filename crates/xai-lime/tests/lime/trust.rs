//! The figures and warnings that say how far a surrogate can be trusted.

use xai_core::internal::stats::Moments;
use xai_lime::{Kernel, Lime, LimeBuilder, SurrogateKind, WarningKind};

use crate::{explain, term, uniform};

fn parity(x: &[f64]) -> f64 {
    f64::from((x[0] > 0.5) != (x[1] > 0.5))
}

#[test]
fn a_model_that_a_line_cannot_follow_gets_a_warning_and_a_tree_does_not() {
    let (data, row) = (uniform(1000, 3), [0.6, 0.4, 0.5]);
    let line = explain(LimeBuilder::thesis(), parity, &data, &row);
    assert!(line.fidelity.held_out_r2 < 0.2);
    assert!((line.fidelity.error_at_row - (line.local_prediction - 1.0)).abs() < 1e-12);
    assert!(line.attribution.run.has_warning(WarningKind::PoorFit));
    assert!(line.attribution.run.has_warning(WarningKind::WrongAtRow));
    insta::assert_snapshot!(line);

    let tree = explain(Lime::builder().surrogate(SurrogateKind::Tree), parity, &data, &row);
    assert!(tree.fidelity.held_out_r2 > 0.9 && tree.attribution.run.warnings.is_empty(), "{tree}");
}

#[test]
fn the_fit_is_measured_on_samples_that_were_not_fitted() {
    // A tree with many leaves memorises a hash, but cannot predict it.
    let hash = |x: &[f64]| (1e6 * (x[0] + x[1])).sin();
    let settings = Lime::builder().surrogate(SurrogateKind::Tree).max_leaves(256).samples(1000);
    assert!(explain(settings, hash, &uniform(1000, 2), &[0.5, 0.5]).fidelity.held_out_r2 < 0.0);
}

#[test]
fn held_out_r2_is_the_share_of_variance_that_the_kept_feature_has() {
    let settings = LimeBuilder::thesis().kernel(Kernel::Uniform).max_features(1).samples(50_000);
    let data = xai_lime::Table::from_array(ndarray::array![[-1.0, -1.0], [1.0, 1.0]]).unwrap();
    let found = explain(settings, |x| 2.0 * x[0] + x[1], &data, &[0.0, 0.0]).fidelity;
    assert!((found.held_out_r2 - 0.8).abs() < 0.015 && (found.held_out_rmse - 1.0).abs() < 0.03);
    assert_eq!(found.effective_samples, 50_000.0);
}

#[test]
fn standard_errors_match_the_spread_between_seeds() {
    let (data, row) = (uniform(500, 3), [0.8, 0.3, 0.6]);
    for settings in [Lime::builder(), LimeBuilder::thesis()] {
        let runs: Vec<_> = (0..300)
            .map(|seed| explain(settings.clone().samples(600).seed(seed), parity, &data, &row))
            .collect();
        for feature in ["x0", "x2"] {
            let weights: Moments = runs.iter().map(|run| term(run, feature).weight).collect();
            let claimed: Moments = runs.iter().map(|run| term(run, feature).std_error).collect();
            // The spread of 300 draws is itself known to 4%.
            assert!((claimed.mean() / weights.variance().sqrt() - 1.0).abs() < 0.15, "{feature}");
        }
    }
}

#[test]
fn a_far_off_row_or_a_narrow_kernel_gets_a_warning_and_no_nan() {
    let data = uniform(200, 2);
    for (settings, row) in [
        (LimeBuilder::thesis(), [1e6, 0.5]),
        (LimeBuilder::thesis().kernel_width(0.01), [0.5, 0.5]),
        (LimeBuilder::thesis().surrogate(SurrogateKind::Tree), [1e6, 0.5]),
    ] {
        let found = explain(settings, |x| x[0], &data, &row);
        assert!(found.attribution.run.has_warning(WarningKind::FewSamples), "{found}");
        assert!(found.fidelity.effective_samples < 10.0 && found.fidelity.held_out_r2.is_finite());
    }
}

#[test]
fn the_interval_of_a_rare_level_allows_for_the_ridge_penalty() {
    let mut values = uniform(3000, 10).values().to_owned();
    values
        .column_mut(0)
        .iter_mut()
        .enumerate()
        .for_each(|(row, flag)| *flag = f64::from(row % 300 == 0));
    let data = xai_lime::Table::from_array(values).unwrap();
    let found = explain(Lime::builder(), |x| x[0], &data, data.row(0).cells());
    let (low, high) = found.attribution.features[0].interval().unwrap();
    assert!(found.attribution.values()[0] < 0.95 && low < 1.0 && 1.0 < high, "{found}");
}

#[test]
fn samples_that_never_get_the_rows_output_are_not_a_perfect_fit() {
    let found = explain(
        Lime::builder(),
        |x| f64::from(x.iter().all(|&x| x > 0.9)),
        &uniform(500, 6),
        &[0.95; 6],
    );
    assert!(
        found.fidelity.held_out_r2 == 0.0
            && found.attribution.run.has_warning(WarningKind::PoorFit)
    );
}
