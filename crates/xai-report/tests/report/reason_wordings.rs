//! High and low forms, and withheld features.

use proptest::{prelude::*, test_runner::RngSeed};
use xai_core::internal::medians::medians;
use xai_report::{
    Adverse, Attribution, Doubt::*, HtmlReport, Reason, ReasonCodes, Record, Schema, Table, Value,
};

use crate::fixtures::*;

const EXACT: Option<f64> = Some(0.0);

fn codes() -> ReasonCodes {
    ReasonCodes::new("declined", Adverse::Higher)
}

fn amount(value: f64, median: Option<f64>) -> Attribution {
    let mut row = shares(&[("amount", 0.3, EXACT)]);
    (row.features[0].value, row.features[0].reference_median) = (value.into(), median);
    row
}

fn first(codes: &ReasonCodes, row: &Attribution) -> Reason {
    codes.reasons(row).unwrap().reasons.remove(0)
}

fn column(values: &[f64]) -> Table {
    Table::from_rows(Schema::continuous(["amount"]).unwrap(), values.iter().map(|&x| [x])).unwrap()
}

#[test]
fn a_form_is_used_only_on_its_own_side_of_a_known_median() {
    let codes = codes().reason("Amount", ["amount"]).high("Too high", ["amount"]);
    let both = codes.clone().low("Too low", ["amount"]);
    for (codes, value, median, wording, doubts) in [
        (&both, 6.0, Some(5.0), "Too high", &[][..]),
        (&both, f64::INFINITY, Some(5.0), "Too high", &[]),
        (&both, 4.0, Some(5.0), "Too low", &[]),
        (&both, 5.0, Some(5.0), "Amount", &[]),
        (&codes, 4.0, Some(5.0), "Amount", &[]),
        (&both, f64::NAN, Some(5.0), "Amount", &[MissingValue]),
        (&both, 6.0, None, "Amount", &[UnknownMedian]),
    ] {
        let reason = first(codes, &amount(value, median));
        assert_eq!((&*reason.wording, &reason.doubts[..]), (wording, doubts), "{value}");
    }
    let text = both.reasons(&amount(1.0, Some(0.1_f64.midpoint(0.2)))).unwrap().to_string();
    assert!(text.contains("amount = 1 (median 0.15)"), "{text}");
}

#[test]
fn the_reference_rows_supply_only_the_medians_that_a_record_lacks() {
    let codes = codes().high("High", ["amount"]).low("Low", ["amount"]);
    let codes = codes.medians_of(&column(&[1.0, 2.0, 9.0]));
    assert_eq!(&*first(&codes, &amount(3.0, None)).wording, "High");
    assert_eq!(&*first(&codes, &amount(3.0, Some(5.0))).wording, "Low");
}

#[test]
fn a_group_takes_the_form_on_which_its_adverse_features_agree() {
    let codes =
        codes().reason("Loan", ["a", "b"]).high("Large", ["a", "b"]).low("Small", ["a", "b"]);
    // The values are 1 and 2.
    for (share_of_b, median_of_b, wording) in
        [(0.1, 0.0, "Large"), (0.1, 3.0, "Loan"), (0.1, 2.0, "Loan"), (-0.1, 3.0, "Large")]
    {
        let mut row = shares(&[("a", 0.3, EXACT), ("b", share_of_b, EXACT)]);
        row.features[0].reference_median = Some(0.0);
        row.features[1].reference_median = Some(median_of_b);
        assert_eq!(&*first(&codes, &row).wording, wording);
    }
}

#[test]
fn a_withheld_reason_gives_up_its_place_and_flags_the_row() {
    let row = shares(&[("a", 0.4, EXACT), ("age", 0.3, EXACT), ("b", 0.2, EXACT)]);
    let codes = codes().withhold(["age"]);
    let two = codes.clone().top(2).reasons(&row).unwrap();
    assert_eq!(Vec::from_iter(two.reasons.iter().map(|r| &*r.wording)), ["a", "b"]);
    assert!(two.is_flagged() && !two.is_settled() && two.contenders.is_empty());
    assert!(two.to_string().ends_with("FLAGGED: age is withheld, and would have been reason 2."));
    assert!(codes.clone().top(1).reasons(&row).unwrap().is_settled());

    let mut page = HtmlReport::new("").reason_codes(codes);
    page.push(&Record::new(0, row)).unwrap();
    assert!(page.render().unwrap().contains("have been listed: age in 1 row."));
}

#[test]
fn withheld_features_with_one_wording_are_ranked_by_their_sum() {
    let row = shares(&[("a", 0.4, EXACT), ("age", 0.3, EXACT), ("born", 0.3, EXACT)]);
    let codes = codes().top(1).reason("Age", ["age", "born"]).withhold(["age", "born"]);
    let withheld = codes.reasons(&row).unwrap().withheld;
    assert_eq!((&*withheld[0].wording, withheld[0].rank), ("Age", Some(1)));
}

#[test]
fn forms_and_withheld_features_that_do_not_fit_are_errors() {
    for (codes, cause) in [
        (codes().withhold(["Age"]), "\"Age\" is withheld, but is not a feature"),
        (codes().low("Low", ["incme"]), "\"incme\" has a high or a low form, but is not a"),
        (codes().high("High", ["housing"]), "its value (own) is not a number"),
        (codes().high("A", ["age"]).high("B", ["age"]), "more than one high form"),
        (codes().high("A", ["age", "debt"]), "which the reason \"age\" has too"),
        (codes().high("debt", ["age"]), "which the reason \"debt\" has too"),
        (codes().reason("A", ["age", "debt"]).withhold(["age"]), "withhold both"),
    ] {
        let error = codes.reasons(&applicant()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(applicant().features[3].value, Value::Missing);
    assert!(codes().high("High", ["年収"]).reasons(&applicant()).is_ok());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..ProptestConfig::default() })]

    #[test]
    fn a_weighted_median_is_that_of_the_repeated_rows(
        rows in prop::collection::vec((prop::option::of(0..9), 0..4usize), 1..12),
    ) {
        let cell = |value: Option<i32>| value.map_or(f64::NAN, f64::from);
        let repeated = Vec::from_iter(rows.iter().flat_map(|&(x, n)| vec![cell(x); n]));
        prop_assume!(!repeated.is_empty());
        let mut sorted = Vec::from_iter(repeated.iter().copied().filter(|x| !x.is_nan()));
        sorted.sort_by(f64::total_cmp);
        let count = sorted.len();
        let expected = (count > 0).then(|| (sorted[(count - 1) / 2] + sorted[count / 2]) / 2.0);

        let values = Vec::from_iter(rows.iter().map(|row| cell(row.0)));
        let weighted = column(&values).with_weights(rows.iter().map(|row| row.1 as f64 * 0.1));
        prop_assert_eq!(medians(&weighted.unwrap()), [expected]);
        prop_assert_eq!(medians(&column(&repeated)), [expected]);
    }

    #[test]
    fn an_unflagged_row_has_no_withheld_reason_at_any_corner_of_the_intervals(
        features in prop::collection::vec((-1.0..1.0, 0.0..0.2), 5),
        count in 1..5usize,
    ) {
        let named = ["a", "b", "c", "d", "e"].into_iter().zip(&features);
        let row = shares(&Vec::from_iter(named.map(|(name, f)| (name, f.0, Some(f.1)))));
        let given = codes().top(count).withhold(["a"]).reasons(&row).unwrap();
        let mut shown = given.reasons.iter().map(|r| &r.wording).chain(&given.contenders);
        prop_assert!(shown.all(|wording| &**wording != "a"));
        // The corner at which `a` ranks highest.
        let most = features[0].0 + features[0].1;
        let ahead = features[1..].iter().filter(|f| f.0 - f.1 > most).count();
        prop_assert_eq!(given.is_flagged(), most > 0.0 && ahead < count);
    }
}
