use std::{collections::BTreeMap, sync::Arc};

use xai_core::{Condition, Rule, Status};
use xai_report::{Adverse, Error, HtmlReport, ReasonCodes, Record, WarningKind};

use crate::fixtures::*;

pub fn filled(mut report: HtmlReport, records: &[Record]) -> HtmlReport {
    records.iter().for_each(|record| report.push(record).unwrap());
    report
}

fn page(records: &[Record]) -> String {
    filled(HtmlReport::new("Test"), records).render().unwrap()
}

/// The body without its pictures.
fn outline(page: &str) -> String {
    let body = page.split_once("<body>").unwrap().1;
    body.split("<svg")
        .map(|part| part.split("</svg>").last().unwrap())
        .collect::<Vec<_>>()
        .join("[plot]")
}

fn shown_rows(page: &str) -> Vec<u64> {
    let number = |after: &str| after.split_once(':').unwrap().0.parse().unwrap();
    page.split("<summary>Row ").skip(1).map(number).collect()
}

#[test]
fn a_page_with_everything() {
    let mut first = warned(applicant(), WarningKind::Clipped);
    first.run.settings = Arc::new(BTreeMap::from([(MARKUP.into(), MARKUP.into())]));
    let mut poor = linear(0.1);
    poor.attribution.run.method = "lime".into();
    let anchors = [Status::Certified, Status::NotReached].map(|status| anchor(status).into());
    let all = [xai_report::Explanation::from(first), poor.into()].into_iter().chain(anchors);
    let codes =
        ReasonCodes::new("declined", Adverse::Higher).reason(MARKUP, ["income"]).reference(MARKUP);
    let report = HtmlReport::new(MARKUP).fact(MARKUP, MARKUP).note(MARKUP).reason_codes(codes);
    let page = filled(report, &records(all)).render().unwrap();
    assert!(!page.contains("<b>") && !page.contains("script>"));
    insta::assert_snapshot!(outline(&page));
}

#[test]
fn outputs_are_never_averaged_together() {
    let about = |output: &str, share| {
        let mut attribution = shares(&[("a", share, Some(0.0))]);
        attribution.output = output.into();
        attribution
    };
    let page = page(&records([about("cat", 0.1), about("dog", -0.4), about("cat", 0.3)]));
    let (cat, dog) = page.split_once("<h3>Probability of dog: 1 row").unwrap();
    assert!(cat.contains("<h3>Probability of cat: 2 rows") && cat.contains(">+0.200</td>"));
    assert!(dog.contains(">-0.400</td>"));
}

#[test]
fn rows_are_drawn_from_the_whole_file_and_warnings_are_never_under_represented() {
    // One row in `every` has a warning, or all but that one.
    for (every, inverted, expected) in
        [(2000, false, 3), (50, false, 25), (10, true, 45), (1, false, 50)]
    {
        let is_warned = |row: u64| (row % every == every - 1) != inverted;
        let explain = |row| {
            if is_warned(row) { warned(member(row), WarningKind::Clipped) } else { member(row) }
        };
        let page = page(&records((0..6000).map(explain)));
        let rows = shown_rows(&page);
        assert_eq!(
            (rows.len(), rows.iter().filter(|&&row| is_warned(row)).count()),
            (50, expected)
        );
        assert!((15..=35).contains(&rows.iter().filter(|&&row| row < 3000).count()), "{rows:?}");
        assert!(page.contains("counted in the totals above: 5,950."));
    }
}

#[test]
fn the_order_of_the_records_changes_nothing() {
    let mut records = records((0..1500).map(member));
    let forwards = page(&records);
    records.reverse();
    assert!(forwards == page(&records));
}

#[test]
fn neither_the_state_nor_the_page_grows_from_ten_to_a_hundred_thousand_rows() {
    let mut report = HtmlReport::new("Test");
    let [small, large] = [0..10_000, 10_000..100_000].map(|rows| {
        rows.for_each(|row| report.push(&Record::new(row, member(row))).unwrap());
        // `Debug` prints everything that the report holds.
        [format!("{report:?}").len() as f64, report.render().unwrap().len() as f64]
    });
    assert!(large[0] < small[0] * 1.05 && large[1] < small[1] * 1.05, "{small:?} {large:?}");
    assert!(large[1] < 600_000.0);
}

#[test]
fn many_outputs_are_listed_up_to_a_limit_that_the_page_states() {
    let class = |index: u64| {
        let mut attribution = shares(&[("a", 0.1, None)]);
        attribution.output = index.to_string().into();
        attribution
    };
    let mut report =
        filled(HtmlReport::new("Test").row_sections(0), &records((0..2000).map(class)));
    assert!(matches!(report.push(&Record::new(0, class(2000))), Err(Error::Setting { .. })));
    let page = report.render().unwrap();
    assert!(page.contains("Of 2000 outputs, the 6 commonest are plotted."));
    assert_eq!(page.matches("<svg").count(), 6 * 3);
}

#[test]
fn a_rule_is_counted_in_any_order_of_its_conditions_and_apart_by_status() {
    let mut reversed = anchor(Status::Certified);
    reversed.rule = Rule::new(reversed.rule.conditions().iter().rev().cloned());
    reversed.precision_lower = 0.96;
    let page = page(&records([reversed, anchor(Status::Certified), anchor(Status::NotReached)]));
    let rules: Vec<_> = page.lines().filter(|line| line.contains("housing = rent and")).collect();
    assert_eq!(rules.len(), 2);
    assert!(
        [">Certified: ", ">2<", ">95.0%<"].iter().all(|cell| rules[0].contains(cell)),
        "{rules:?}"
    );
    assert!(rules[1].contains("NOT CERTIFIED") && rules[1].contains(">1<"));
}

#[test]
fn a_common_rule_is_found_among_more_distinct_ones_than_are_kept() {
    let explain = |row: u32| {
        let mut anchor = anchor(Status::Certified);
        let common = row >= 15_000 && row.is_multiple_of(10);
        anchor.rule =
            Rule::new([Condition::equals("x", if common { -1.0 } else { f64::from(row) })]);
        anchor
    };
    let page = page(&records((0..25_000).map(explain)));
    let first = page.lines().find(|line| line.contains(">Certified: x = ")).unwrap();
    assert!(first.contains("x = -1<") && first.contains(">1,000<"), "{first}");
    assert!(page.contains("any count may be short by up to 2,"));
}

#[test]
fn the_counts_of_reasons_say_how_many_rows_are_not_worse_off() {
    let report =
        || HtmlReport::new("Test").reason_codes(ReasonCodes::new("declined", Adverse::Higher));
    let page = |offsets: [f64; 2]| {
        let rows = offsets.map(|offset| shares(&[("a", 0.1, Some(0.0)), ("b", offset, Some(0.0))]));
        filled(report(), &records(rows)).render().unwrap()
    };
    assert!(page([0.0, -0.3]).contains("mean: 1 (50.0%) of the rows"));
    assert!(!page([0.0, -0.05]).contains("No worse off"));
}

#[test]
fn a_refused_record_leaves_no_trace() {
    let codes = ReasonCodes::new("declined", Adverse::Higher);
    let mut report = filled(HtmlReport::new("Test").reason_codes(codes), &records([applicant()]));
    let before = report.render().unwrap();
    assert!(report.push(&Record::new(1, warned(member(1), WarningKind::Clipped))).is_err());
    assert!(before == report.render().unwrap());
}

#[test]
fn no_records_and_bad_or_late_settings_are_errors() {
    let (new, record) = (|| HtmlReport::new("Test"), Record::new(0, applicant()));
    assert!(matches!(new().render(), Err(Error::NoRows { .. })));
    let late = filled(new(), std::slice::from_ref(&record)).row_sections(5);
    for mut report in [new().top(0), new().row_sections(usize::MAX), late] {
        assert!(matches!(report.push(&record), Err(Error::Setting { .. })));
        assert!(matches!(report.render(), Err(Error::Setting { .. })));
    }
}
