//! Rules on parts that are each present with a chance of ½.

use xai_anchors::{Anchor, Anchors, InputFn, Masker, Outputs, Part, Status};

struct Switches(Vec<Part>);

impl Masker for Switches {
    type Input = Vec<bool>;

    fn parts(&self) -> &[Part] {
        &self.0
    }

    fn render(&self, present: &[bool]) -> Vec<bool> {
        present.to_vec()
    }

    fn input_bytes(&self) -> usize {
        self.0.len()
    }
}

fn explain(precision: f64, f: fn(&[bool]) -> bool) -> Anchor {
    let model = InputFn::new(Outputs::labels(["no", "yes"]), |masks: &[Vec<bool>]| {
        Vec::from_iter(masks.iter().map(|mask| usize::from(f(mask))))
    });
    let switches = Switches((0..6).map(|part| Part::new(part.to_string(), Vec::new())).collect());
    Anchors::builder().precision(precision).explain_masked(&model, &switches).unwrap()
}

#[test]
fn two_parts_cover_a_quarter_of_the_masks() {
    let found = explain(0.95, |on| on[1] && on[4]);
    assert_eq!((found.status, found.coverage), (Status::Certified, 0.25));
    // Four standard errors of 1,000 masks.
    assert!((found.base_rate - 0.25).abs() < 0.055, "{found}");
}

#[test]
fn no_condition_is_needed_only_by_the_base_rates_lower_bound() {
    let always = explain(0.95, |_| true);
    assert_eq!(always.status, Status::NoConditionNeeded);
    // 1,000 masks without a miss, at a twentieth of δ.
    assert!((always.precision_lower - 0.0025_f64.powf(1e-3)).abs() < 1e-8);
    assert_ne!(explain(0.995, |_| true).status, Status::NoConditionNeeded);
}
