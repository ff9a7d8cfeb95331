//! The words on a plot are those that a person would write.

use std::sync::Arc;

use xai_core::{Condition, Rule, Status, SurrogateModel, internal::construct};
use xai_report::{Attribution, Explanation, HtmlReport, Plot, Scale, Terminal, Value};

use crate::{
    fixtures::{anchor, applicant, member, records, shares, summary, tree},
    picture::{Picture, assert_near},
};

fn text(explanation: impl Into<Explanation>) -> String {
    let lines = Terminal::new().width(400).explanation(&explanation.into()).unwrap();
    lines.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn page(explanations: impl IntoIterator<Item: Into<Explanation>>) -> String {
    let mut report = HtmlReport::new("Labels");
    records(explanations).iter().for_each(|record| report.push(record).unwrap());
    report.render().unwrap()
}

fn about(output: &str, scale: Scale) -> Attribution {
    let mut shares = applicant();
    (shares.output, shares.scale) = (output.into(), scale);
    shares
}

#[test]
fn an_output_is_named_with_its_scale_in_a_phrase() {
    for (output, scale, phrase) in [
        ("value", Scale::Value, "the prediction"),
        ("price", Scale::Value, "the predicted price"),
        ("2", Scale::Value, "output 2"),
        ("claims (margin)", Scale::Value, "the margin of the predicted claims"),
        ("1", Scale::Margin, "the margin of class 1"),
        ("True", Scale::Probability, "the probability of class True"),
        ("declined", Scale::LogOdds, "the log-odds of declined"),
        ("nan", Scale::Label, "the decision for nan"),
    ] {
        let shares = about(output, scale);
        assert!(text(shares.clone()).starts_with(&format!("Why {phrase} is 0.670")), "{phrase}");
        let global = Terminal::new().summary(&summary(&records([shares]))).unwrap();
        assert!(global.starts_with(&format!("What moves {phrase}\n")), "{global}");
    }
    let mut rule = anchor(Status::Certified);
    rule.label = "0".into();
    assert!(text(rule.clone()).starts_with("Rule for class 0"));
    assert!(text(rule).contains("the model predicts class 0 in"));
}

#[test]
fn a_failed_test_is_written_as_what_is_true_of_the_row() {
    for (condition, own, expected) in [
        (Condition::at_most("income", 16.0), 20.0.into(), "income > 16 +"),
        (Condition::above("income", 16.0), 10.0.into(), "income <= 16 +"),
        (Condition::at_most("income", 16.0), Value::Missing, "income is missing +"),
        (Condition::missing("income"), 20.0.into(), "income is not missing +"),
        (Condition::equals("income", "low"), "high".into(), "income is not low +"),
        // A column of a group has no value of its own in the record.
        (Condition::at_most("wage", 16.0), 20.0.into(), "wage > 16 or missing +"),
    ] {
        let mut fitted = tree(0.9);
        let SurrogateModel::Tree(model) = &mut fitted.model else { unreachable!() };
        model.path = vec![construct::step(condition, false, 0.67)];
        fitted.attribution.features[1].value = own;
        assert!(text(fitted).contains(expected), "{expected}");
    }
}

#[test]
fn a_one_hot_group_shows_its_level_and_not_its_column() {
    for (stored, level) in [
        ("cat__purpose_used car", "used car"),
        ("steps__cat__purpose_a__b", "a__b"),
        ("purpose_used car", "used car"),
        ("purpose=used car", "used car"),
        ("multi_purpose_van", "multi_purpose_van"),
        ("purpose_", "purpose_"),
    ] {
        let mut row = shares(&[("purpose", 0.1, Some(0.0))]);
        row.features[0].value = stored.into();
        assert!(text(row.clone()).contains(&format!("purpose = {level} +")), "{stored}");
        let by_level = Plot::new().dependence(&summary(&records([row])), "purpose").unwrap();
        assert!(Picture::of(&by_level).words().contains(&format!(" {level} (1 row)")), "{stored}");
    }
}

#[test]
fn an_error_that_is_none_or_unknown_is_said_in_words() {
    let row = shares(&[("exact", 0.3, Some(0.0)), ("unknown", 0.1, None)]);
    assert!(text(row.clone()).contains("+0.100 (error unknown)"));
    let html = page([row]);
    for words in [">Mean margin of error<", ">0 (exact)<", ">not known<", "0.100 (error unknown)"] {
        assert!(html.contains(words), "{words}");
    }
    assert!(!html.contains("± ?") && !page((0..30).map(member)).contains(" points)"));
}

#[test]
fn names_that_differ_only_in_the_middle_get_different_labels() {
    for half in [30, 75, 81, 5000] {
        let names = ["debit", "credit"].map(|own| format!("{0}_{own}_{0}", "x".repeat(half)));
        let labels = names.clone().map(|name| text(shares(&[(&name, 0.1, Some(0.0))])));
        assert_ne!(labels[0], labels[1]);
        assert_eq!(labels[0].contains(&names[0]), half <= 75);
        assert!(labels[0].len() < 600);
    }
}

#[test]
fn every_view_keeps_a_rule_on_a_right_to_left_name_in_order() {
    let name = "\u{5d2}\u{5d9}\u{5dc}";
    let mut rule = anchor(Status::Certified);
    rule.rule = Rule::new([Condition::above(name, 30.0), Condition::at_most(name, 40.0)]);
    let picture = Picture::of(&Plot::new().explanation(&rule.clone().into()).unwrap());
    for view in [text(rule.clone()), picture.words(), page([rule])] {
        assert!(view.contains(name));
        assert_eq!(view.matches(name).count(), view.matches(&format!("{name}\u{200e} ")).count());
    }
}

#[test]
fn a_margin_that_is_log_odds_is_also_shown_as_a_probability_against_the_cut_off() {
    let mut row = about("declined", Scale::Margin);
    assert!(!text(row.clone()).contains("probability"), "a margin need not be log-odds");
    Arc::make_mut(&mut row.run.settings).insert("margin".into(), "log-odds".into());
    // 1 / (1 + exp(-0.67)) is 0.6615.
    let expected =
        "Model's prediction (probability 0.662) 0.670 Default cut-off (probability 0.5) 0 ";
    assert!(text(row.clone()).contains(expected), "{}", text(row));
    let picture = Picture::of(&Plot::new().waterfall(&row.clone().into()).unwrap());
    let marks = picture.all("line").filter(|line| line.is("caution"));
    let marks = Vec::from_iter(marks.map(|line| [picture.read_x(line.number("x1")); 2]));
    assert_near(&marks, &[[0.0; 2]; 8], 1e-3);

    for (margin, written) in [(-0.0004, "0.4999"), (-9.0, "below 0.001"), (40.0, "above 0.999")] {
        row.prediction = margin;
        assert!(text(row.clone()).contains(&format!("prediction (probability {written})")));
    }
}
