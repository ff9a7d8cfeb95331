//! Comparing 64-bit cells as a library does that first rounds them to 32 bits.

/// The largest 64-bit number that is below `threshold` once it is rounded to 32 bits.
pub(super) fn largest_below(threshold: f32) -> f64 {
    let halfway = f64::from(threshold.next_down()).midpoint(threshold.into());
    let largest = if (halfway as f32) < threshold { halfway } else { halfway.next_down() };
    largest.clamp(f64::MIN, f64::MAX)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use xai_core::internal::random::StreamKey;

    use super::*;

    #[test]
    fn the_threshold_is_the_last_number_that_xgboost_sends_left() {
        let mut stream = StreamKey::new(0, "thresholds").stream();
        let random = (0..100_000).map(|_| f32::from_bits(stream.random()));
        let edges = [0.0, -0.0, 1.0, -1.0, 1e-45, -1e-45, f32::MIN_POSITIVE, f32::MAX];
        for threshold in random.chain(edges).filter(|t| t.is_finite() && *t != f32::MIN) {
            let last = largest_below(threshold);
            assert!((last as f32) < threshold && last.next_up() as f32 >= threshold, "{threshold}");
        }
        assert_eq!([f32::NEG_INFINITY, f32::INFINITY].map(largest_below), [f64::MIN, f64::MAX]);
    }
}
