use std::{collections::HashMap, io};

use xai_core::{Condition, Rule, Status};
use xai_report::{Adverse, CsvError, CsvWriter, ReasonCodes, Record};

use crate::fixtures::*;

fn written(records: &[Record]) -> String {
    let mut writer = CsvWriter::new(Vec::new());
    records.iter().for_each(|record| writer.write(record).unwrap());
    String::from_utf8(writer.finish().unwrap()).unwrap()
}

fn column(file: &str, name: &str) -> Vec<String> {
    let lines =
        csv::Reader::from_reader(file.as_bytes()).into_deserialize::<HashMap<String, String>>();
    lines.map(|line| line.unwrap()[name].clone()).collect()
}

#[test]
fn the_three_kinds_of_file() {
    let mut reasons = CsvWriter::new(Vec::new());
    let codes = ReasonCodes::new("declined", Adverse::Higher).reason("=Income", ["income", "年収"]);
    reasons.write_reasons(0, &codes.reasons(&applicant()).unwrap()).unwrap();
    let favoured = shares(&[("income", -0.1, Some(0.2)), ("年収", 0.0, Some(0.0))]);
    reasons.write_reasons(1, &codes.reasons(&favoured).unwrap()).unwrap();
    let files = [
        written(&[Record::new(0, applicant()), Record::new(1, linear(0.2))]),
        written(&records([Status::Certified, Status::NotReached].map(anchor))),
        String::from_utf8(reasons.finish().unwrap()).unwrap(),
    ];
    assert_eq!(files.each_ref().map(|file| column(file, "row").len()), [10, 2, 3]);
    insta::assert_snapshot!(files.join("\n"));
}

#[test]
fn formulas_stay_text_and_negative_numbers_stay_numbers() {
    let names = ["=1+1", "+1", "-A1", "@SUM(A1)", " =1", "\t=1", "a;=1+1", "'a", "a,\"b\""];
    let safe = ["'=1+1", "'+1", "'-A1", "'@SUM(A1)", "' =1", "\\t=1", "a;'=1+1", "''a", "a,\"b\""];
    let mut attribution = shares(&names.map(|name| (name, -1e-300 / 3.0, None)));
    attribution.output = "=1+1".into();
    (attribution.features[0].value, attribution.features[1].value) = ("=1+1".into(), (-2.5).into());
    let file = written(&records([attribution]));
    assert_eq!(column(&file, "feature"), safe);
    assert_eq!(column(&file, "value")[..2], ["'=1+1", "-2.5"]);
    assert_eq!(column(&file, "output")[0], "'=1+1");
    assert_eq!(column(&file, "attribution")[0].parse(), Ok(-1e-300 / 3.0));
    assert_eq!(column(&file, "std_error")[0], "");

    let mut anchor = anchor(Status::Certified);
    anchor.rule = Rule::new([Condition::missing("=1+1")]);
    assert_eq!(column(&written(&records([anchor])), "rule"), ["'=1+1 is missing"]);
}

#[test]
fn a_file_holds_one_kind() {
    let mut writer = CsvWriter::new(Vec::new());
    writer.write(&Record::new(0, applicant())).unwrap();
    assert!(matches!(
        writer.write(&Record::new(1, anchor(Status::Certified))),
        Err(CsvError::Record(_))
    ));
    assert_eq!(writer.finish().unwrap(), written(&records([applicant()])).as_bytes());
}

#[test]
fn lines_stream_out_and_a_failure_keeps_its_kind() {
    let is_full = |error| matches!(error, CsvError::Io(e) if e.kind() == io::ErrorKind::WriteZero);
    let (mut space, record) = ([0; 16], Record::new(0, applicant()));
    let mut writer = CsvWriter::new(&mut space[..]);
    assert!(is_full((0..100).try_for_each(|_| writer.write(&record)).unwrap_err()));
    drop(writer);
    let mut writer = CsvWriter::new(&mut space[..]);
    writer.write(&record).unwrap();
    assert!(is_full(writer.finish().unwrap_err()));
}

#[test]
fn only_a_file_that_begins_with_a_realistic_rule_has_its_columns() {
    let plain = anchor(Status::Certified);
    let mut realistic = plain.clone();
    (realistic.measured_on, realistic.independent_precision) =
        (xai_core::MeasuredOn::RealRows, Some(0.5));
    let [plain, realistic] = [plain, realistic].map(|rule| Record::new(0, rule));

    let mut writer = CsvWriter::new(Vec::new());
    [&realistic, &plain].into_iter().for_each(|record| writer.write(record).unwrap());
    let text = String::from_utf8(writer.finish().unwrap()).unwrap();
    let ends = [",warnings,measured_on,independent_precision", ",real_rows,0.5", ",samples,"];
    assert!(text.lines().zip(ends).all(|(line, end)| line.ends_with(end)), "{text}");

    let mut writer = CsvWriter::new(Vec::new());
    writer.write(&plain).unwrap();
    assert!(writer.write(&realistic).unwrap_err().to_string().contains("realistic rules first"));
}
