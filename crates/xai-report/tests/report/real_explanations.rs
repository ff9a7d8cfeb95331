//! What the explainers really return, after a trip through JSON.

use xai_anchors::Anchors;
use xai_lime::{Lime, SurrogateKind};
use xai_report::{Adverse, Explanation, Plot, ReasonCodes, Record, Table};
use xai_shap::{FnModel, Model, Outputs, Shap};

use crate::picture::{Picture, assert_near};

fn grid() -> Table {
    let (a, b) = ((0..400).map(|i| i % 20), (0..400).map(|i| i / 20));
    Table::builder().integer("a", a).integer("b", b).build().unwrap()
}

fn score(of: fn(f64, f64) -> f64) -> impl Model {
    FnModel::new(Outputs::regression("score"), move |rows| {
        rows.outer_iter().map(|row| of(row[0], row[1])).collect::<Vec<_>>()
    })
}

fn stored(explanation: impl Into<Explanation>) -> Explanation {
    Record::from_json(&Record::new(0, explanation).to_json()).unwrap().explanation
}

#[test]
fn shapley_values_of_a_line_are_drawn_where_arithmetic_puts_them() {
    let shap = Shap::new(score(|a, b| 2.0 * a - b), &grid()).unwrap();
    let picture =
        Picture::of(&Plot::new().waterfall(&stored(shap.explain([19.0, 15.0]).unwrap())).unwrap());
    assert_near(&picture.bars("raises"), &[[9.5, 28.5]], 0.02);
    assert_near(&picture.bars("lowers"), &[[23.0, 28.5]], 0.02);
}

#[test]
fn the_reference_group_decides_the_reasons() {
    let reasons = |reference: &Table| {
        let shap = Shap::new(score(|a, b| a + b), reference).unwrap();
        let codes = ReasonCodes::new("score", Adverse::Lower);
        let reasons = codes.reasons(&shap.explain([5.0, 12.0]).unwrap()).unwrap();
        assert!(reasons.is_settled());
        reasons.reasons.iter().map(|reason| reason.wording.to_string()).collect::<Vec<_>>()
    };
    assert_eq!(reasons(&grid()), ["a"]);
    assert_eq!(reasons(&grid().select(380..400).unwrap()), ["b", "a"]);
}

#[test]
fn surrogates_of_a_chequerboard_are_marked_poor_and_those_of_a_step_are_not() {
    for kind in [SurrogateKind::Linear, SurrogateKind::Tree, SurrogateKind::Additive] {
        let is_poor = |model| {
            let lime = Lime::builder().surrogate(kind).build(score(model), &grid()).unwrap();
            let explanation = stored(lime.explain([18.0, 4.0]).unwrap());
            let words = Picture::of(&Plot::new().waterfall(&explanation).unwrap()).words();
            assert!(!words.contains("Not attributed"), "{words}");
            words.contains("POOR FIT")
        };
        assert!(is_poor(|a, b| (a + b) % 2.0) && !is_poor(|a, _| f64::from(a > 14.0)), "{kind:?}");
    }
}

#[test]
fn an_additive_surrogate_sums_the_rest_and_shows_its_first_curves() {
    let model = score(|a, b| 4.0 * f64::from(a > 9.0) - 2.0 * f64::from(b > 9.0));
    let lime = Lime::builder().surrogate(SurrogateKind::Additive).build(model, &grid()).unwrap();
    let mut explanation = stored(lime.explain([18.0, 15.0]).unwrap());
    let words = Picture::of(&Plot::new().top(1).explanation(&explanation).unwrap()).words();
    for part in ["Additive surrogate", "+2.00", "1 other feature", "1.00", "What a adds"] {
        assert!(words.contains(part), "{words}");
    }
    assert!(!words.contains("What b adds") && !words.contains("Not attributed"), "{words}");

    let Explanation::Surrogate(fitted) = &mut explanation else { panic!("LIME made it") };
    let xai_core::SurrogateModel::Additive(sum) = &mut fitted.model else { panic!("as was asked") };
    sum.curves[0].steps[3].value = f64::NAN;
    assert!(Plot::new().explanation(&explanation).is_err());
}

#[test]
fn an_anchor_card_states_what_was_asked_for() {
    let model = FnModel::new(Outputs::labels(["no", "yes"]), |rows| {
        rows.column(0).mapv(|a| f64::from(a > 14.0))
    });
    let anchors = Anchors::builder().precision(0.99).delta(0.1).build(model, &grid()).unwrap();
    let card = Plot::new().explanation(&stored(anchors.explain([18.0, 4.0]).unwrap())).unwrap();
    let words = Picture::of(&card).words();
    for part in ["Certified", "IF a > 14", "precision 99%, at 90% confidence", "Coverage: 25.0%"] {
        assert!(words.contains(part), "{words}");
    }
}
