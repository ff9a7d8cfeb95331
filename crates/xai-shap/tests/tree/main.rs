//! Tree SHAP against answers that are worked out in other ways.

mod brute_force;
mod combinations;
mod exactness;
mod extremes;
mod libraries;
mod links;
mod random;
mod sampled;
mod usage;

/// Fails unless the lists agree to `tolerance` times the largest expected number, or 1 if that is
/// more.
#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    let scale = expected.iter().fold(1.0, |most: f64, x| most.max(x.abs()));
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance * scale, "{index}: {found}, not {expected}");
    }
}
