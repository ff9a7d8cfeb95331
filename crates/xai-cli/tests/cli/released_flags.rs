//! Every flag that a release had is still taken, with its values and its default.
//!
//! The test asks the parser and not the help, so a flag or a value may live on as a hidden alias.
//! With `XAI_RECORD` set to a version, the listing of that version is written if there is none.

use std::{env, fs};

use serde::{Deserialize, Serialize};

use crate::{
    harness::Folder,
    released_commands::{released, releases},
};

#[derive(Serialize, Deserialize)]
struct Flag {
    /// The subcommand, which is empty for a flag of `xai` itself.
    command: String,
    name: String,
    takes_value: bool,
    required: bool,
    /// A default that the help describes in several words is left to the released command lines.
    default: Option<String>,
    choices: Vec<String>,
}

/// What `xai -h` and each subcommand's `-h` show.
fn flags_in_help(folder: &Folder) -> Vec<Flag> {
    let help = folder.xai("-h").succeeded().stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = (listed.take_while(|line| !line.is_empty()))
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|command| !["", "help"].contains(command));
    [""].into_iter().chain(commands).flat_map(|command| flags_of(folder, command)).collect()
}

fn flags_of(folder: &Folder, command: &str) -> Vec<Flag> {
    let help = folder.xai(&format!("{command} -h")).succeeded().stdout;
    let usage = help.lines().find(|line| line.starts_with("Usage:")).unwrap();
    // A wrapped line may start with a dash too, but is indented further than a flag.
    let entries = help.replace("\n      -", "\n  -");
    let mut flags = Vec::new();
    for entry in entries.split("\n  -").skip(1).map(|entry| format!("-{entry}")) {
        let head = entry.lines().next().unwrap().split("  ").next().unwrap();
        let text = Vec::from_iter(entry.split_whitespace()).join(" ");
        let note =
            |label: &str| Some(text.split_once(&format!("[{label}: "))?.1.split_once(']')?.0);
        let list = |label| note(label).into_iter().flat_map(|list| list.split(", "));
        let names = head.split([' ', ',']).filter(|word| word.starts_with('-'));
        flags.extend(names.chain(list("alias")).chain(list("aliases")).map(|name| Flag {
            command: command.into(),
            name: name.into(),
            takes_value: head.contains('<'),
            required: usage.split(' ').any(|word| word == name),
            default: note("default").map(Into::into),
            choices: list("possible values").map(Into::into).collect(),
        }));
    }
    flags
}

fn faults_of(then: &Flag, now: Option<&Flag>, folder: &Folder) -> Vec<String> {
    let Flag { command, name, .. } = then;
    // The help is printed only if everything before it parses, so nothing is run.
    let takes = |value: &str| folder.xai(&format!("{command} {name} {value} -h")).code == Some(0);
    let mut faults = Vec::new();
    if then.takes_value {
        let outcome = folder.xai(&format!("{command} {name}=?? -h"));
        let is_unknown = outcome.stderr.contains("unexpected");
        faults.extend(is_unknown.then(|| "is gone, or takes no value".into()));
    } else if !takes("") {
        faults.push("is gone, or needs a value".into());
    }
    let refused = then.choices.iter().filter(|choice| !takes(choice));
    faults.extend(refused.map(|choice| format!("no longer takes {choice}")));
    if let Some((now, default)) = now.zip(then.default.as_deref()) {
        let stated = now.default.as_deref().and_then(|text| text.split([' ', ',']).next());
        let number = |text: &str| text.parse::<f64>().ok();
        let is_same_number =
            number(default).is_some() && stated.and_then(number) == number(default);
        if stated != Some(default) && !is_same_number {
            faults.push(format!("had the default {default}, and its help now gives {stated:?}"));
        }
    }
    faults
}

fn record(version: &str, folder: &Folder) {
    let listing = released().join(version).join("flags.jsonl");
    let lines = flags_in_help(folder).into_iter().map(|mut flag| {
        flag.default = flag.default.filter(|text| !text.contains(' ') && !text.starts_with("--"));
        serde_json::to_string(&flag).unwrap() + "\n"
    });
    if !listing.exists() {
        fs::write(listing, String::from_iter(lines)).unwrap();
    }
}

#[test]
fn every_released_flag_is_still_taken_and_no_other_is_required() {
    let folder = Folder::empty();
    if let Ok(version) = env::var("XAI_RECORD") {
        record(&version, &folder);
    }
    let today = flags_in_help(&folder);
    let is_same = |a: &Flag, b: &Flag| (&a.command, &a.name) == (&b.command, &b.name);
    let mut faults = Vec::new();
    for release in releases() {
        let listing = fs::read_to_string(release.join("flags.jsonl")).unwrap();
        let flags: Vec<Flag> = listing.lines().map(|l| serde_json::from_str(l).unwrap()).collect();
        for then in &flags {
            let found = faults_of(then, today.iter().find(|now| is_same(now, then)), &folder);
            faults.extend(found.iter().map(|f| format!("xai {} {} {f}", then.command, then.name)));
        }
        for now in today.iter().filter(|now| now.required) {
            let is_new_command = flags.iter().all(|then| then.command != now.command);
            if !is_new_command && !flags.iter().any(|then| is_same(now, then) && then.required) {
                faults.push(format!("xai {} {} is now required", now.command, now.name));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
