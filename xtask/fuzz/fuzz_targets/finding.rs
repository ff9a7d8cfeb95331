//! A stored finding of a review is refused, or can be shown in every form without a panic.

#![no_main]

use libfuzzer_sys::fuzz_target;
use xai_core::review::Finding;
use xai_report::{Plot, Terminal, review_page};

const SEEDS: &str = include_str!("../../tests/released/v2/findings.jsonl");

fuzz_target!(init: xai_fuzz::seed("finding", SEEDS.lines()), |bytes: &[u8]| {
    let Ok(finding) = Finding::from_json(&String::from_utf8_lossy(bytes)) else { return };
    Finding::from_json(&finding.to_json()).expect("what was read can be stored again");
    _ = Terminal::new().finding(&finding, None);
    _ = Plot::new().finding(&finding, None);
    _ = review_page(&finding, "Review", &[]);
});
