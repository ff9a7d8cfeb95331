use xai_core::Status;
use xai_report::{Error, Terminal};

use crate::fixtures::*;

#[test]
fn each_kind_of_explanation() {
    let terminal = Terminal::new().top(3);
    let unsound = [linear(0.2).into(), anchor(Status::BudgetSpent).into()];
    let all = one_of_each_kind().into_iter().chain(unsound);
    let mut texts: Vec<_> =
        all.map(|explanation| terminal.explanation(&explanation).unwrap()).collect();
    texts.push(terminal.summary(&summary(&records((0..30).map(member)))).unwrap());
    insta::assert_snapshot!(texts.join("\n\n"));
}

#[test]
fn bars_are_in_proportion_and_on_the_side_of_their_sign() {
    let shares =
        shares(&[("up", 0.2, Some(0.0)), ("down", -0.1, Some(0.0)), ("unsure", 0.1, Some(0.05))]);
    let text = Terminal::new().explanation(&shares.into()).unwrap();
    let sides = |name: &str, ink: char| {
        let line = text.lines().find(|line| line.trim_start().starts_with(name)).unwrap();
        let (left, right) = line.split_once('│').unwrap();
        (left.matches(ink).count(), right.matches(ink).count())
    };
    // 31 cells span 0.3.
    assert_eq!([sides("up", '█'), sides("down", '█')], [(0, 21), (10, 0)]);
    assert_eq!(['█', '▒', '─'].map(|ink| sides("unsure", ink).1), [5, 5, 6]);
}

#[test]
fn a_small_error_is_not_printed_as_none_nor_an_unknown_one() {
    let shares = shares(&[("a", 0.2, Some(1e-9)), ("b", 0.1, None)]);
    let text = Terminal::new().explanation(&shares.into()).unwrap();
    assert!(text.contains("+0.200 ± 0.001") && text.contains("+0.100 (error unknown)"), "{text}");
}

#[test]
fn settings_out_of_range_are_refused() {
    for terminal in [Terminal::new().top(0), Terminal::new().width(39), Terminal::new().width(1001)]
    {
        assert!(matches!(terminal.explanation(&applicant().into()), Err(Error::Setting { .. })));
    }
}

#[test]
fn a_rule_with_no_condition_speaks_only_of_the_reference_rows() {
    let rule = anchor(xai_core::Status::NoConditionNeeded).into();
    let text = Terminal::new().width(200).explanation(&rule).unwrap();
    assert!(text.contains("nearly any row like the reference rows"), "{text}");
}
