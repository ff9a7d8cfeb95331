use proptest::{prelude::*, test_runner::RngSeed};
use xai_report::{Adverse, Doubt, Doubt::*, Error, ReasonCodes, Reasons, WarningKind};

use crate::fixtures::*;

const EXACT: Option<f64> = Some(0.0);

fn codes() -> ReasonCodes {
    ReasonCodes::new("declined", Adverse::Higher)
}

fn top(count: usize, features: &[(&str, f64, Option<f64>)]) -> Reasons {
    codes().top(count).reasons(&shares(features)).unwrap()
}

fn listed(reasons: &Reasons) -> Vec<(&str, &[Doubt])> {
    reasons.reasons.iter().map(|reason| (&*reason.wording, &reason.doubts[..])).collect()
}

#[test]
fn only_adverse_features_are_reasons_in_either_direction() {
    let features =
        [("a", 0.1, EXACT), ("b", -0.5, EXACT), ("c", 0.3, EXACT), ("noise", 1e-17, EXACT)];
    let higher = top(4, &features);
    assert_eq!(listed(&higher), [("c", &[][..]), ("a", &[])]);
    assert!(higher.no_worse_than_reference && !higher.is_settled());
    let lower = ReasonCodes::new("declined", Adverse::Lower).reasons(&shares(&features)).unwrap();
    assert_eq!((listed(&lower), lower.reasons[0].attribution), (vec![("b", &[][..])], -0.5));
    assert!(lower.is_settled());
}

#[test]
fn a_group_nets_its_features_and_adds_their_margins() {
    let codes = codes().reason("Finances", ["income"]).reason("Finances", ["debt"]);
    let reasons = codes.reference("approved applicants").reasons(&applicant()).unwrap();
    let first = &reasons.reasons[0];
    assert!((first.attribution - 0.26).abs() < 1e-15);
    assert!((first.margin_of_error.unwrap() - 0.06).abs() < 1e-15);
    let json = serde_json::to_string_pretty(&reasons).unwrap();
    assert_eq!(serde_json::from_str::<Reasons>(&json).unwrap(), reasons);
    insta::assert_snapshot!(format!("{reasons}\n\n{json}"));
}

#[test]
fn ties_go_by_wording_whatever_the_order_or_the_rounding() {
    for features in
        [[("b", 0.1 + 0.2, EXACT), ("a", 0.3, EXACT)], [("a", 0.3, EXACT), ("b", 0.3, EXACT)]]
    {
        let reasons = top(1, &features);
        assert_eq!(listed(&reasons), [("a", &[MayNotBeInTop, OrderUncertain][..])]);
        assert_eq!(reasons.contenders, ["b".into()]);
    }
}

#[test]
fn a_gap_that_independent_errors_would_settle_is_still_in_doubt() {
    // √(0.03² + 0.03²) < 0.05 < 0.03 + 0.03
    let reasons = top(2, &[("a", 0.3, Some(0.03)), ("b", 0.25, Some(0.03))]);
    assert_eq!(listed(&reasons), [("a", &[OrderUncertain][..]), ("b", &[OrderUncertain])]);
}

#[test]
fn a_noisy_feature_far_down_the_list_casts_doubt_on_the_top() {
    let reasons = top(1, &[("a", 0.3, EXACT), ("b", 0.2, EXACT), ("noisy", -0.1, Some(0.5))]);
    assert_eq!(listed(&reasons), [("a", &[MayNotBeInTop, OrderUncertain][..])]);
    assert_eq!(reasons.contenders, ["noisy".into()]);
}

#[test]
fn an_interval_across_zero_is_flagged_from_either_side() {
    assert_eq!(listed(&top(2, &[("a", 0.01, Some(0.02))])), [("a", &[MayNotBeAdverse][..])]);
    let none = top(2, &[("a", -0.01, Some(0.02))]);
    assert!(none.reasons.is_empty() && !none.is_settled());
    assert!(none.to_string().ends_with("Could also belong in the list: a."));
}

#[test]
fn an_unknown_error_or_a_poor_fit_settles_nothing() {
    let reasons = top(1, &[("a", 0.9, EXACT), ("b", -0.4, None)]);
    assert_eq!(listed(&reasons), [("a", &[UnknownError, MayNotBeInTop, OrderUncertain][..])]);
    let poor =
        codes().reasons(&warned(shares(&[("a", 0.3, EXACT)]), WarningKind::PoorFit)).unwrap();
    assert!(!poor.is_settled() && poor.to_string().contains("POOR FIT"));
}

#[test]
fn a_mapping_that_does_not_fit_is_an_error() {
    let refusal = |codes: ReasonCodes| codes.reasons(&applicant()).unwrap_err().to_string();
    let refusals = [
        refusal(codes().reason("Low income", ["incme"])),
        refusal(codes().reason("A", ["age"]).reason("B", ["age"])),
        refusal(codes().reason("A", [""; 0])),
        refusal(codes().reason("debt", ["income"])),
        refusal(ReasonCodes::new("approved", Adverse::Lower)),
    ];
    insta::assert_snapshot!(refusals.join("\n"));
    assert!(matches!(codes().top(0).reasons(&applicant()), Err(Error::Setting { .. })));
}

#[test]
fn a_missing_value_is_a_doubt_that_nothing_hides() {
    for (value, margin) in
        [(f64::NAN.into(), EXACT), (f64::NAN.into(), None), ("3, missing".into(), EXACT)]
    {
        let mut row = shares(&[("income", 0.3, margin)]);
        row.features[0].value = value;
        let reasons = codes().reason("Income too low", ["income"]).reasons(&row).unwrap();
        assert!(reasons.reasons[0].doubts.contains(&MissingValue) && !reasons.is_settled());
        assert!(reasons.to_string().contains("a value is missing"));
    }
}

#[test]
fn reasons_state_the_prediction_and_the_stored_reference_group() {
    let stored = compared_with(applicant(), "good payers");
    let text = codes().reasons(&stored).unwrap().to_string();
    assert!(
        text.contains("with good payers\nThe model gives 0.670, from a base of 0.500."),
        "{text}"
    );
    let named = codes().reference("others").reasons(&stored).unwrap();
    assert_eq!(named.reference.as_deref(), Some("others"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..ProptestConfig::default() })]

    #[test]
    fn what_is_not_flagged_holds_at_every_corner_of_the_intervals(
        features in prop::collection::vec((-1.0..1.0, 0.0..0.2), 5),
        count in 1..5usize,
    ) {
        let named = || ["a", "b", "c", "d", "e"].into_iter().zip(&features);
        let given = top(count, &named().map(|(n, f)| (n, f.0, Some(f.1))).collect::<Vec<_>>());
        for corner in 0..32 {
            let sign = |bit: usize| f64::from((corner >> bit) & 1) * 2.0 - 1.0;
            let mut truth: Vec<_> = named().zip(0..).map(|((n, f), bit)| (n, f.0 + sign(bit) * f.1)).collect();
            truth.retain(|(_, share)| *share > 0.0);
            truth.sort_by(|a, b| b.1.total_cmp(&a.1));
            for (rank, (name, doubts)) in listed(&given).into_iter().enumerate() {
                match truth.iter().position(|(true_name, _)| *true_name == name) {
                    None => prop_assert!(doubts.contains(&MayNotBeAdverse)),
                    Some(place) if place >= count => prop_assert!(doubts.contains(&MayNotBeInTop)),
                    Some(place) => prop_assert!(place == rank || doubts.contains(&OrderUncertain)),
                }
            }
            for (name, _) in truth.into_iter().take(count) {
                let is_listed = listed(&given).iter().any(|reason| reason.0 == name);
                prop_assert!(is_listed || given.contenders.contains(&name.into()));
            }
        }
    }
}
