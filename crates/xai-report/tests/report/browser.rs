//! The report and the plots as Chromium lays them out. `browser.html` does the measuring.

use std::{fs, path::Path, process::Command};

use serde_json::{Value as Json, json};
use xai_report::{Adverse, HtmlReport, ReasonCodes, Svg};

use crate::{
    fixtures::{MARKUP, member, records},
    hard_cases,
    html::filled,
};

fn page() -> String {
    let mut explanations = hard_cases::explanations();
    // Each is given a method of its own, as their features differ.
    for (index, explanation) in explanations.iter_mut().enumerate() {
        if let xai_report::Explanation::Attribution(attribution) = explanation {
            attribution.run.method = format!("case {index}").into();
        }
    }
    let population = (0..20).map(member).map(|mut member| {
        member.output = "score".into();
        member.into()
    });
    let report = HtmlReport::new(MARKUP).fact("model", "a/long/path".repeat(20)).note(MARKUP);
    let report = report.reason_codes(ReasonCodes::new("declined", Adverse::Higher));
    filled(report, &records(explanations.into_iter().chain(population))).render().unwrap()
}

#[cfg(unix)]
fn is_root(own_directory: &Path) -> bool {
    std::os::unix::fs::MetadataExt::uid(&own_directory.metadata().unwrap()) == 0
}

#[cfg(not(unix))]
fn is_root(_: &Path) -> bool {
    false
}

fn measured(directory: &Path, dark: bool) -> Vec<Json> {
    let profile = tempfile::tempdir().unwrap();
    let output = Command::new("chromium")
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"])
        .args(["--disable-background-networking", "--disable-component-update"])
        .args(["--host-resolver-rules=MAP * ~NOTFOUND", "--allow-file-access-from-files"])
        .args(["--hide-scrollbars", "--dump-dom"])
        .args(is_root(profile.path()).then_some("--no-sandbox"))
        .arg(format!("--blink-settings=preferredColorScheme={}", u8::from(!dark)))
        .arg(format!("--user-data-dir={}", profile.path().display()))
        .arg(directory.join("browser.html"))
        .output()
        .expect("chromium should be on the PATH");
    let (dom, log) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(!log.contains("Content Security Policy"), "{log}");
    let findings =
        dom.split_once("<pre id=\"findings\">").and_then(|(_, rest)| rest.split_once("</pre>"));
    serde_json::from_str(findings.expect(&log).0).expect(&log)
}

#[test]
#[ignore = "needs chromium on the PATH"]
fn nothing_is_cut_off_overlapped_faint_or_fetched_on_a_phone_or_a_desktop_in_either_scheme() {
    // Left in place, to be looked at.
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("browser");
    fs::create_dir_all(&directory).unwrap();
    let page = page();
    let plots: String = hard_cases::pictures().iter().map(Svg::to_string).collect();
    let plots = plots + &crate::white_box::deepest_tree().to_string();
    let plots = format!("<!DOCTYPE html><meta charset=\"utf-8\">{plots}");
    for (name, html) in
        [("page", &*page), ("plots", &plots), ("browser", include_str!("browser.html"))]
    {
        fs::write(directory.join(name).with_extension("html"), html).unwrap();
    }
    for dark in [false, true] {
        let [phone, desktop, alone] = &measured(&directory, dark)[..] else { panic!() };
        for (found, html) in [(phone, &page), (desktop, &page), (alone, &plots)] {
            assert_eq!(found["faults"], json!([]));
            assert_eq!(found["plots"], html.matches("<svg").count());
            for count in ["stillClosed", "sidewaysScroll", "injected", "requests"] {
                assert_eq!(found[count], 0, "{count}");
            }
            assert!(found["text"].as_str().unwrap().contains(MARKUP));
            assert_eq!(found["darkPlots"], dark);
        }
        assert_eq!(phone["darkPage"], dark);
    }
}
