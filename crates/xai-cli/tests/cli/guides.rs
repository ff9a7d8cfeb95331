//! The README and the command-line guide show what `xai` really prints.

use std::{fs, path::Path, process::Command};

use tempfile::TempDir;

/// Runs the commands of a page's `console` blocks in order, in a folder that has only docs/example.
///
/// A command starts with `$ xai`, and continues on the next line after a backslash. The lines up to
/// the next command must be its standard error, followed by its standard output.
fn run(page: &str) -> TempDir {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let folder = TempDir::new().unwrap();
    let example = folder.path().join("docs/example");
    fs::create_dir_all(&example).unwrap();
    for file in fs::read_dir(root.join("docs/example")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), example.join(file.file_name())).unwrap();
    }
    // The README is read in the repository's root, and the guide starts by leaving it.
    let directory = if page == "README.md" { folder.path() } else { &example };

    let text = fs::read_to_string(root.join(page)).unwrap().replace("\r\n", "\n");
    let text = text.replace("\\\n", " ");
    let blocks = text.split("```console\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let steps = Vec::from_iter(blocks.flat_map(|block| block.split("$ xai ").skip(1)));
    assert!(!steps.is_empty(), "{page} has no command");
    for step in steps {
        let (arguments, shown) = step.split_once('\n').unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_xai"));
        command.args(arguments.split_whitespace()).current_dir(directory);
        let output = command.output().unwrap();
        let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
        assert!(output.status.success(), "xai {arguments}\n{printed}");
        assert!(lines(&printed) == lines(shown), "xai {arguments}\nprints:\n{printed}");
    }
    folder
}

fn lines(text: &str) -> Vec<&str> {
    text.trim_end().lines().map(str::trim_end).collect()
}

#[test]
fn the_readme_shows_what_is_printed() {
    run("README.md");
}

#[test]
fn the_guide_shows_what_is_printed_and_writes_its_page() {
    let folder = run("docs/guide-command-line.md");
    let page = fs::read_to_string(folder.path().join("docs/example/declined.html")).unwrap();
    assert!(page.contains("late_payments"));
}

#[test]
fn the_page_on_reviews_shows_what_is_printed() {
    run("docs/review.md");
}
