//! The crates' dependencies on each other.

use std::process::Command;

use serde_json::Value;

#[test]
fn a_library_crate_depends_on_xai_core_alone() {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--format-version=1", "--no-deps", "--offline"])
        .output()
        .unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    let is_ours = |name: &Value| packages.iter().any(|package| package["name"] == *name);
    let composes = |package: &&Value| {
        ["xai-cli", "xai-py", "xai-benches", "xtask"].iter().any(|name| package["name"] == *name)
    };

    let libraries: Vec<&Value> = packages.iter().filter(|package| !composes(package)).collect();
    assert_eq!(libraries.len(), 8);
    for library in libraries {
        let dependencies = library["dependencies"].as_array().unwrap().iter();
        let ours = dependencies
            .filter(|dependency| dependency["kind"] != "dev" && is_ours(&dependency["name"]));
        let names: Vec<&Value> = ours.map(|dependency| &dependency["name"]).collect();
        let expected: &[&str] = if library["name"] == "xai-core" { &[] } else { &["xai-core"] };
        assert_eq!(names, expected, "{}", library["name"]);
    }
}
