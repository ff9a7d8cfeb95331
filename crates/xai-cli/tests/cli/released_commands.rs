//! The command lines that were written against each release still give the same results.

#[path = "../../../../xtask/tests/workspace/agreement.rs"]
mod agreement;

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use crate::harness::{Folder, Outcome};

pub fn released() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released")
}

/// The folder of each release.
pub fn releases() -> Vec<PathBuf> {
    let folders = Vec::from_iter(fs::read_dir(released()).unwrap().map(|e| e.unwrap().path()));
    assert!(!folders.is_empty());
    folders
}

#[test]
fn every_released_command_line_gives_what_it_gave() {
    for release in releases() {
        let folder = Folder::empty();
        for file in fs::read_dir(&release).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), folder.path(file.file_name().to_str().unwrap())).unwrap();
        }
        let script = folder.read("commands.txt");
        let lines = script.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let results = Vec::from_iter(lines.map(|line| (line.to_owned(), run(line, &folder))));
        agreement::assert_all_agree(&results, &release.join("commands.jsonl"));
    }
}

/// What a script could rely on. A table or a page is for people, so it only has to be there.
fn run(line: &str, folder: &Folder) -> Value {
    let (line, input) = line.split_once(" < ").map_or((line, None), |(a, b)| (a, Some(b)));
    let mut command = folder.command(line.strip_prefix("xai ").unwrap());
    if let Some(name) = input {
        command.stdin(fs::File::open(folder.path(name)).unwrap());
    }
    let outcome = Outcome::of(&mut command);
    if outcome.code != Some(0) {
        eprintln!("{line}\n{}", outcome.stderr);
        return json!({ "exit code": outcome.code });
    }
    let file = line.split(' ').skip_while(|word| *word != "--out").nth(1);
    // A picture or a Parquet file is not text.
    let read = |name| String::from_utf8_lossy(&fs::read(folder.path(name)).unwrap()).into_owned();
    let output = file.map_or(outcome.stdout, read);
    let written = if output.starts_with('{') {
        output.lines().map(|line| of_json(serde_json::from_str(line).unwrap())).collect()
    } else if output.starts_with("row,") {
        of_csv(&output)
    } else {
        json!({ "is empty": output.is_empty(), "is a page": output.contains("<html") })
    };
    json!({ "exit code": 0, "written": written })
}

fn of_json(line: Value) -> Value {
    if line.get("seconds").is_some() {
        // The figures of `xai evaluate` are timed or sampled, so only their names are kept.
        return json!({ "method": line["method"], "fields": names_in(&line) });
    }
    json!({ "id": line["id"], "reasons": line["reason_codes"]["reasons"], "record": line })
}

fn names_in(value: &Value) -> Value {
    let fields = value.as_object().into_iter().flatten();
    Value::Object(fields.map(|(name, value)| (name.clone(), names_in(value))).collect())
}

fn of_csv(text: &str) -> Value {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let header = reader.headers().unwrap().clone();
    let rows = Vec::from_iter(reader.records().map(Result::unwrap));
    let columns = header.iter().enumerate().map(|(position, name)| {
        let cell = |text: &str| text.parse::<f64>().map_or(json!(text), Value::from);
        let may_change = ["model_rows", "verdict", "warnings"].contains(&name);
        let cells = rows.iter().filter(|_| !may_change).map(|row| cell(&row[position]));
        (name.to_owned(), json!({ "position": position, "cells": Vec::from_iter(cells) }))
    });
    Value::Object(columns.collect())
}
