//! The plots of one explanation.

use xai_core::Status;
use xai_report::{Error, Explanation, Plot, Terminal, Warning, WarningKind};

use crate::{
    fixtures::*,
    picture::{Picture, assert_near},
};

fn natural(explanation: impl Into<Explanation>) -> Picture {
    Picture::of(&Plot::new().explanation(&explanation.into()).unwrap())
}

fn levels(picture: &Picture) -> Vec<[f64; 2]> {
    picture.bars("plain").into_iter().map(|[from, to]| [(from + to) / 2.0; 2]).collect()
}

#[test]
fn a_waterfall_steps_from_the_base_to_the_prediction_with_the_rest_summed() {
    let svg = Plot::new().top(3).waterfall(&applicant().into()).unwrap();
    let picture = Picture::of(&svg);
    assert_near(&picture.bars("raises"), &[[0.5, 0.8], [0.6, 0.7]], 1e-3);
    assert_near(&picture.bars("lowers"), &[[0.6, 0.8], [0.67, 0.7]], 1e-3);
    assert_near(&levels(&picture), &[[0.5; 2], [0.67; 2]], 1e-3);
    assert_near(&picture.whiskers(), &[[0.75, 0.85], [0.59, 0.61]], 1e-3);
    assert!(picture.words().contains("2 other features -0.030 ± 0.030"));
    insta::assert_snapshot!(svg);
}

#[test]
fn shares_that_fall_short_of_the_prediction_show_the_gap() {
    let picture = natural(linear(0.9).attribution);
    assert_near(&picture.bars("neutral"), &[[0.67, 0.9]], 1e-3);
    assert!(picture.words().contains("Not attributed to any feature +0.230"));
}

#[test]
fn a_surrogates_shares_lead_to_its_own_value_not_the_models() {
    let picture = Picture::of(&Plot::new().waterfall(&linear(0.9).into()).unwrap());
    assert_near(&levels(&picture), &[[0.5; 2], [0.67; 2], [0.9; 2]], 1e-3);
    assert!(picture.words().contains("Surrogate's value 0.670 Model's prediction 0.900"));
    assert!(picture.bars("neutral").is_empty());
}

#[test]
fn weights_start_at_zero_and_have_95_percent_whiskers() {
    let picture = natural(linear(0.9));
    assert_near(&picture.bars("lowers"), &[[-0.4, 0.0]], 1e-3);
    // Student's t with 10 degrees of freedom is 2.228.
    assert_near(&picture.whiskers(), &[[-0.5114, -0.2886], [0.1777, 0.2223]], 1e-3);
    assert!(picture.words().contains("income, per sd (-0.0200 per unit)"));
}

#[test]
fn a_trees_path_steps_from_its_root_to_its_leaf() {
    let picture = natural(tree(0.9));
    assert_near(&picture.bars("raises"), &[[0.5, 0.8]], 1e-3);
    assert_near(&picture.bars("lowers"), &[[0.67, 0.8]], 1e-3);
    let widths: Vec<_> = picture.bars("neutral").iter().map(|[from, to]| to - from).collect();
    assert!((widths[0] / widths[1] - 3.0).abs() < 0.01);
    assert!(picture.words().contains("housing is not rent -0.130"));
}

#[test]
fn an_anchor_card_keeps_thresholds_whole_and_rounds_bounds_outwards() {
    let picture = natural(anchor(Status::Certified));
    let bars = [97.0, 99.96, 40.0, 0.0, 30.0].map(|precision| [0.0, precision]);
    assert_near(&picture.bars("neutral"), &bars, 0.1);
    assert_near(&picture.whiskers(), &[[95.1, 98.0]], 0.1);
    for words in ["IF 0.00123456 < income <= 30", "(95.0% to 98.1%)", ">99.9%", "not measured"] {
        assert!(picture.words().contains(words), "{words}");
    }
}

#[test]
fn what_is_unsound_says_so_first_and_has_no_solid_bar() {
    let mut wrong_at_row = linear(0.99);
    wrong_at_row.attribution = warned(wrong_at_row.attribution, WarningKind::WrongAtRow);
    let mut contradicted = anchor(Status::Certified);
    contradicted.run.warnings.push(Warning::new(WarningKind::Uncertified, "unconfirmed"));
    let shares_alone = wrong_at_row.attribution.clone().into();
    let poor = [linear(0.3).into(), tree(-2.0).into(), wrong_at_row.into(), shares_alone];
    let statuses = [Status::Accepted, Status::NotReached, Status::BudgetSpent];
    let uncertified = statuses.map(anchor).into_iter().chain([contradicted]).map(Explanation::from);
    let cases =
        poor.map(|e| (e, "POOR FIT")).into_iter().chain(uncertified.map(|e| (e, "NOT CERTIFIED")));
    for (explanation, headline) in cases {
        let text = Terminal::new().explanation(&explanation).unwrap();
        assert_eq!(text.lines().nth(1).unwrap(), format!("!!! {headline}"));
        assert!(!text.contains('█'));
        let picture = natural(explanation);
        assert_eq!(picture.all("text").nth(1).unwrap().text, headline);
        assert!(
            picture.all("rect").filter(|r| r.is("solid")).all(|r| r.is("bad") || r.is("plain"))
        );
    }
    for sound in one_of_each_kind() {
        assert!(!natural(sound).all("rect").any(|rect| rect.is("bad") || rect.is("hollow")));
    }
}

#[test]
fn a_certified_anchor_with_a_warning_is_not_shown_as_plainly_sound() {
    let mut anchor = anchor(Status::Certified);
    anchor.run.warnings.push(Warning::new(WarningKind::WorseOnRealRows, MARKUP));
    let picture = natural(anchor);
    assert!(picture.words().contains(&format!("Certified, but with warnings Warning: {MARKUP}")));
    assert!(!picture.all("rect").any(|rect| rect.is("good")));
}

#[test]
fn a_waterfall_refuses_an_anchor() {
    let refused = Plot::new().waterfall(&anchor(Status::Certified).into());
    assert!(matches!(refused, Err(Error::Unsupported(_))));
}

#[test]
fn the_explainers_warning_alone_decides_a_poor_fit() {
    let mut accepted = linear(0.3);
    accepted.attribution.run.warnings.clear();
    let words = natural(accepted).words();
    assert!(words.contains("R² is 0.30") && !words.contains("POOR FIT"), "{words}");
}
