//! Submodular pick in the terminal and on the page.

use xai_core::Status;
use xai_lime::SubmodularPick;
use xai_report::{Error, HtmlReport, Record, Terminal};

use crate::{fixtures::*, html::filled};

fn section(report: HtmlReport, records: &[Record]) -> String {
    let page = filled(report, records).render().unwrap();
    let section = page.rsplit_once(">Picked rows<").unwrap().1;
    section.split("<h2").next().unwrap().into()
}

#[test]
fn the_page_picks_what_the_library_does_in_any_order_of_arrival() {
    let members: Vec<_> = (0..500).map(member).collect();
    let pick = SubmodularPick::new(2).top_features(1).among(&members).unwrap();
    let mut records = records(members);
    records.reverse();
    let section = section(HtmlReport::new("Test").pick(2).pick_features(1), &records);
    let number = |after: &str| after.split_once(':').unwrap().0.parse().unwrap();
    assert_eq!(
        section.split("<title>Row ").skip(1).map(number).collect::<Vec<usize>>(),
        pick.indices()
    );
    assert!(section.contains(&format!("Coverage: {:.1}%", pick.coverage * 100.0)));
    assert!(section.contains("Not covered: gappy.") && !section.contains("<b>"));
    insta::assert_snapshot!(Terminal::new().pick(&pick).unwrap());
}

#[test]
fn the_link_to_the_pick_leads_to_its_section() {
    let page = filled(HtmlReport::new("Test").pick(1), &records([applicant()])).render().unwrap();
    assert!(page.contains("href=\"#picked-rows\"") && page.contains("id=\"picked-rows\""));
}

#[test]
fn a_picked_row_keeps_its_verdict() {
    let section = section(HtmlReport::new("Test").pick(1), &records([linear(0.1)]));
    assert!(section.contains("POOR FIT") && section.contains("1 explanation with a warning"));
}

#[test]
fn a_record_that_the_pick_refuses_leaves_the_report_unchanged() {
    let mut report = filled(HtmlReport::new("Test").pick(1), &records([applicant()]));
    let (before, mut other) = (report.render().unwrap(), applicant());
    other.run.method = "other".into();
    for record in [Record::new(1, other), Record::new(1, anchor(Status::Certified))] {
        assert!(matches!(report.push(&record), Err(Error::Unsupported(_))));
    }
    assert_eq!(report.render().unwrap(), before);
    assert!(matches!(report.pick(2).render(), Err(Error::Setting { .. })));
    let none = HtmlReport::new("Test").pick(0).push(&Record::new(0, applicant()));
    assert!(matches!(none, Err(Error::Setting { .. })));
}
