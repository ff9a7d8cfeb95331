//! The flags of the methods' settings agree with the runs and with the manual.

use xai_methods::Method;

use crate::harness::*;

#[test]
fn a_default_in_the_help_is_the_one_that_a_run_uses() {
    let folder = Folder::of("xgboost-binary");
    let help = folder.xai("explain -h").succeeded().stdout;
    let help = Vec::from_iter(help.split_whitespace()).join(" ");
    let mut compared = 0;
    for method in [Method::Lime, Method::LimeTree, Method::Anchors] {
        let record = folder.records(&format!("--method {method} --first 1")).remove(0);
        let settings = method.settings().into_iter().filter(|s| method.flags().contains(&s.name));
        // A record leaves out the default sampling of Anchors, which its first release did not name.
        let settings = settings.filter(|s| (method, s.name) != (Method::Anchors, "sampling"));
        for setting in settings.filter(|s| s.default.is_string() || s.default.is_number()) {
            let used = record["settings"][setting.name].as_str();
            let used = used.map_or_else(|| record[setting.name].to_string(), Into::into);
            let (_, text) =
                help.split_once(&format!("--{} <", setting.name.replace('_', "-"))).unwrap();
            let (_, default) = text.split_once("[default: ").unwrap();
            assert!(default.starts_with(&format!("{used}]")), "{} is {used}", setting.name);
            compared += 1;
        }
    }
    assert!(compared >= 9);
}

#[test]
fn the_manual_lists_each_method_with_its_own_flags() {
    let manual = include_str!("../../../../docs/command-line.md");
    let table = manual.split_once("| `--method` |").unwrap().1.split("\n\n").next().unwrap();
    for method in Method::ALL {
        let cells = |line| Vec::from_iter(str::split(line, '|'));
        let names_it = |cells: &Vec<&str>| cells[1].contains(&format!("`{method}`"));
        let line = table.lines().map(cells).find(names_it).unwrap();
        let own = method.flags().iter().filter(|name| !["seed", "budget"].contains(name));
        let own = Vec::from_iter(own.map(|name| format!("`--{}`", name.replace('_', "-"))));
        assert_eq!(line[3].trim(), own.join(", "), "{method}");
    }
}

#[test]
fn a_count_may_have_an_exponent() {
    let folder = Folder::of("xgboost-binary");
    let flags = "--method lime --first 1 --budget";
    assert_eq!(folder.records(&format!("{flags} 1e3")), folder.records(&format!("{flags} 1000")));
    folder
        .explain(&format!("{flags} 100.5"))
        .assert_fails(2, "--budget is 100.5, but must be a whole");
}

#[test]
fn a_report_keeps_what_a_later_release_stored() {
    let folder = Folder::of("xgboost-binary");
    let mut record = folder.records("--first 1 --id age").remove(0);
    record["warnings"] = serde_json::json!([{"kind": "later", "message": "take care", "level": 2}]);
    record["cutoff"] = 0.3.into();
    folder.write("later.jsonl", record.to_string());
    let outcome = folder.xai("report later.jsonl --format jsonl");
    assert_eq!(outcome.stdout.matches(r#""id":"#).count(), 1);
    assert_eq!(outcome.lines(), [record]);
    assert!(folder.xai("report later.jsonl").succeeded().stdout.contains("take care"));
}
