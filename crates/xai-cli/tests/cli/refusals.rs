//! Exit codes, and the messages that go with them.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::harness::*;

fn refusals(code: i32, cases: &[(&str, &str)]) -> String {
    let refusal = |&(fixture, flags): &(&str, &str)| {
        let outcome = Folder::of(fixture).explain(flags);
        outcome.assert_fails(code, "error: ");
        assert_eq!(outcome.stdout, "");
        let error = &outcome.stderr[outcome.stderr.find("error: ").unwrap()..];
        format!("$ {flags}\n{}\n", error.split("\n\n").next().unwrap().trim_end())
    };
    cases.iter().map(refusal).collect()
}

#[test]
fn a_command_that_makes_no_sense_exits_with_2() {
    let binary = [
        "--method lime --target-error 0.1",
        "--method lime-tree --sampling deciles",
        "--precision 0.9",
        "--method tree-path --seed 1",
        "--method tree-path --reference-predicted 0",
        "--method tree-path --output probability",
        "--method anchors --class 1",
        "--method anchors --precision 1.5",
        "--method lime --kernel-width NaN",
        "--output probability --budget 1",
        "--target-error 0",
        "--output value",
        "--class yes",
        "--class-names a,b,c",
        "--model-columns debt,net~income,age",
        "--group money=salary",
        "--levels salary=a,b",
        "--reasons 3",
        "--reasons 3 --adverse higher",
        "--reasons 3 --adverse higher --class 1 --method lime",
        "--format csv --top 3",
        "--title Loans",
        "--separator x",
        "--threads 0",
        "--rows 3,4",
    ];
    let mut cases = binary.map(|flags| ("xgboost-binary", flags)).to_vec();
    cases.extend([
        ("xgboost-poisson", "--method anchors"),
        ("xgboost-poisson", "--output probability"),
        ("xgboost-logitraw", "--output probability"),
        ("xgboost-multiclass", "--reasons 3 --adverse higher --class 1"),
        ("xgboost-categorical", "--levels job=a,b,c,d"),
        ("lightgbm-binary", "--all-rounds"),
    ]);
    insta::assert_snapshot!(refusals(2, &cases));
}

#[test]
fn input_that_cannot_be_used_exits_with_1() {
    let cases = [
        ("xgboost-binary", "--row 66"),
        ("xgboost-binary", "--rows model"),
        ("xgboost-binary", "--ignore age"),
        ("xgboost-binary", "--model-columns a,b,c"),
        ("lightgbm-categorical", ""),
    ];
    insta::assert_snapshot!(refusals(1, &cases));
    let folder = Folder::of("xgboost-binary");
    folder.write("empty.csv", "age,net income,debt\n");
    folder.explain("--rows empty.csv").assert_fails(1, "empty.csv has no rows");
    folder.explain("--rows absent.csv").assert_fails(1, "absent.csv: ");
    folder.xai("explain --model data.csv --data data.csv").assert_fails(1, "data.csv: ");
}

#[test]
fn damaged_files_never_cause_a_panic() {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(0);
    let mut refused = 0;
    for trial in 0..120 {
        let folder = Folder::of(["xgboost-categorical", "lightgbm-binary"][trial % 2]);
        let name = ["model", "data.csv"][trial / 2 % 2];
        let mut bytes = folder.read(name).into_bytes();
        let place = random.random_range(0..bytes.len());
        match random.random_range(0..3) {
            0 => bytes.truncate(place),
            1 => bytes[place] = random.random(),
            _ => drop(bytes.splice(place..place, *b"9e307")),
        }
        folder.write(name, bytes);
        let method = ["shap", "tree-path", "sampling-shap", "lime", "anchors"][trial % 5];
        let outcome = folder.explain(&format!("--method {method} --first 2"));
        assert!(matches!(outcome.code, Some(0 | 1)), "trial {trial}: {}", outcome.stderr);
        refused += outcome.code.unwrap();
    }
    assert!(refused > 0);
}
