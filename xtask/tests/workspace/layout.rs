//! The crates' dependencies on each other.

use std::process::Command;

use serde_json::Value;

fn packages() -> Vec<Value> {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--format-version=1", "--no-deps", "--offline"])
        .output()
        .unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    metadata["packages"].as_array().unwrap().clone()
}

#[test]
fn the_crates_require_the_exact_versions_of_each_other() {
    let packages = packages();
    let dependencies = packages.iter().flat_map(|p| p["dependencies"].as_array().unwrap());
    // A dependency by path alone has the requirement "*", and is never published.
    let ours = dependencies.filter(|d| d["path"].is_string() && d["req"] != "*");
    let requirements = Vec::from_iter(ours.map(|dependency| dependency["req"].as_str().unwrap()));
    assert!(!requirements.is_empty());
    assert!(requirements.iter().all(|version| version.starts_with('=')), "{requirements:?}");
}

#[test]
fn a_library_crate_depends_on_xai_core_alone() {
    let packages = packages();
    let is_ours = |name: &Value| packages.iter().any(|package| package["name"] == *name);
    let composes = |package: &&Value| {
        let names = ["xai-methods", "xai-cli", "xai-py", "xai-benches", "xtask"];
        names.iter().any(|name| package["name"] == *name)
    };

    let libraries: Vec<&Value> = packages.iter().filter(|package| !composes(package)).collect();
    assert_eq!(libraries.len(), 10);
    for library in libraries {
        let dependencies = library["dependencies"].as_array().unwrap().iter();
        let ours = dependencies
            .filter(|dependency| dependency["kind"] != "dev" && is_ours(&dependency["name"]));
        let names: Vec<&Value> = ours.map(|dependency| &dependency["name"]).collect();
        let expected: &[&str] = if library["name"] == "xai-core" { &[] } else { &["xai-core"] };
        assert_eq!(names, expected, "{}", library["name"]);
    }
}
