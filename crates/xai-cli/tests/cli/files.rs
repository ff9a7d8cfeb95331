//! Where results go.

use std::{fs, process::Stdio};

use crate::harness::*;

const FORMATS: &[&str] = &[
    "table",
    "jsonl",
    "csv",
    "html",
    #[cfg(feature = "parquet")]
    "parquet",
];

fn file_count(folder: &Folder) -> usize {
    fs::read_dir(folder.path("")).unwrap().count()
}

#[test]
fn the_extension_chooses_the_format() {
    let folder = Folder::of("xgboost-binary");
    for (name, format) in
        [("a.jsonl", "jsonl"), ("a.CSV", "csv"), ("a.html", "html"), ("a.txt", "table")]
    {
        assert_eq!(folder.explain(&format!("--out {name}")).succeeded().stdout, "");
        assert_eq!(folder.read(name), folder.explain(&format!("--format {format}")).stdout);
    }
    assert_eq!(folder.read("a.CSV").lines().count(), 1 + 66 * 3);
    assert!(folder.read("a.html").contains("the 66 reference rows, in data.csv"));
}

#[test]
fn a_run_that_fails_late_leaves_the_old_file() {
    let folder = Folder::of("xgboost-binary");
    let rows = "age,net income,debt\n".to_owned() + &"1,2,3\n".repeat(30_000) + "1,two,3\n";
    folder.write("rows.csv", rows);
    folder.write("old.csv", "kept");
    folder.explain("--rows rows.csv --out old.csv").assert_fails(1, "line 30002");
    assert_eq!((folder.read("old.csv").as_str(), file_count(&folder)), ("kept", 4));
}

#[test]
fn an_input_is_never_replaced_under_any_name() {
    let folder = Folder::of("xgboost-binary");
    let data = folder.read("data.csv");
    fs::hard_link(folder.path("data.csv"), folder.path("link.csv")).unwrap();
    folder.write("other.csv", &data);
    for flags in [
        "--out ./data.csv",
        "--out link.csv",
        "--out model",
        "--rows other.csv --out other.csv",
        "--reasons 1 --adverse lower --wording other.csv --out other.csv",
    ] {
        folder.explain(flags).assert_fails(2, "is one of the inputs");
    }
    assert_eq!(folder.read("data.csv"), data);
    folder.explain("--out absent/out.csv").assert_fails(1, "cannot write absent/out.csv");
}

#[test]
#[cfg(unix)]
fn a_replaced_file_stays_private_and_a_link_stays_a_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::of("xgboost-binary");
    folder.write("private.csv", "old");
    fs::set_permissions(folder.path("private.csv"), fs::Permissions::from_mode(0o600)).unwrap();
    symlink("private.csv", folder.path("link.csv")).unwrap();
    folder.explain("--out link.csv").succeeded();
    assert!(folder.path("link.csv").is_symlink() && folder.read("private.csv").starts_with("row,"));
    assert_eq!(
        fs::metadata(folder.path("private.csv")).unwrap().permissions().mode() & 0o777,
        0o600
    );
}

#[test]
#[cfg(target_os = "linux")]
fn standard_output_by_name_is_appended_to() {
    let folder = Folder::of("xgboost-binary");
    folder.write("log", "earlier\n");
    let log = fs::OpenOptions::new().append(true).open(folder.path("log")).unwrap();
    let mut command = folder.command("explain --model model --data data.csv --out /dev/stdout");
    Outcome::of(command.stdout(log)).succeeded();
    assert!(folder.read("log").starts_with("earlier\nCompared with"));
}

#[test]
fn a_closed_pipe_is_quiet() {
    let folder = Folder::of("xgboost-binary");
    folder.write("data.csv", "age,net income,debt\n1,2,3\n4,5,6\n");
    for format in FORMATS {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command =
            folder.command(&format!("explain --model model --data data.csv --format {format}"));
        assert_eq!(Outcome::of(command.stdout(Stdio::from(writer))).succeeded().stderr, "");
    }
}

#[test]
fn an_unknown_extension_needs_a_format() {
    let folder = Folder::of("xgboost-binary");
    folder.explain("--out o.xlsx").assert_fails(2, "give --format");
    folder
        .xai("evaluate --model model --data data.csv --out o.xlsx")
        .assert_fails(2, "give --format");
    assert!(!folder.path("o.xlsx").exists());
    folder.explain("--out o.dat --format csv").succeeded();
    assert!(folder.read("o.dat").starts_with("row,"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_write_error_names_its_file() {
    let folder = Folder::of("xgboost-binary");
    for format in FORMATS {
        for rows in ["--first 1", ""] {
            let outcome = folder.explain(&format!("--format {format} --out /dev/full {rows}"));
            outcome.assert_fails(1, "cannot write /dev/full: No space");
        }
    }
}
