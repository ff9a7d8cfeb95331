//! `--skip-bad-rows`, and the error for a bad row without it.

use serde_json::Value;

use crate::harness::*;

fn numbers(records: &[Value]) -> Vec<u64> {
    records.iter().map(|record| record["row"].as_u64().unwrap()).collect()
}

/// A model of counts whose prediction overflows where `a` and `b` are both above 10.
fn overflowing() -> Folder {
    let folder = Folder::empty();
    let model = "tree\nversion=v4\nnum_class=1\nnum_tree_per_iteration=1\nlabel_index=0\n\
        max_feature_idx=1\nobjective=poisson\nfeature_names=a b\nfeature_infos=[0:99] [0:99]\n\n\
        Tree=0\nnum_leaves=3\nnum_cat=0\nsplit_feature=0 1\nsplit_gain=1 1\nthreshold=10 10\n\
        decision_type=2 2\nleft_child=-1 -2\nright_child=1 -3\nleaf_value=0 1 1000\n\
        leaf_weight=1 1 1\nleaf_count=1 1 1\ninternal_value=0 0\ninternal_weight=3 2\n\
        internal_count=3 2\nis_linear=0\nshrinkage=1\n\nend of trees\n\
        parameters:\nend of parameters\npandas_categorical:null\n";
    folder.write("model", model);
    folder
}

#[test]
fn rows_that_cannot_be_read_are_named_or_listed() {
    let folder = Folder::of("xgboost-categorical");
    let header = "case,age,city,job,branch,debt\n";
    let good = ["A,1,Oslo,smith,7,0\n", "D,0,Bern,clerk,1,2\n", "F,2,Bern,nurse,1,1\n"];
    let bad = ["B,old,Oslo,smith,7,0\n", "<C>,1,Oslo,pilot,7,0\n", "E,1,Oslo\n"];
    folder.write("good.csv", [header, &good.concat()].concat());
    folder.write("all.csv", [header, good[0], bad[0], bad[1], good[1], bad[2], good[2]].concat());
    folder.write("one.csv", [header, good[0], bad[0]].concat());
    for input in ["--data data.csv --rows", "--data"] {
        let run =
            |flags: &str| folder.xai(&format!("explain --model model --id case {input} {flags}"));
        run("one.csv").assert_fails(1, "error: row 1 (id B): one.csv, line 3, column \"age\"");
        run("all.csv").assert_fails(1, "--skip-bad-rows");

        let outcome = run("all.csv --skip-bad-rows --format jsonl");
        for line in [
            "skipped: row 1 (id B): all.csv, line 3, column \"age\": \"old\" is not a number",
            "skipped: row 2 (id <C>): all.csv, line 4, column \"job\": \"pilot\" is not one of",
            "skipped: row 4 (id E): all.csv, line 6: the header on line 1 calls for 6 fields",
            "warning: 3 bad rows were skipped",
        ] {
            assert!(outcome.stderr.contains(line), "{}", outcome.stderr);
        }
        let records = outcome.lines();
        assert_eq!(numbers(&records), [0, 3, 5]);
        assert_same_shares(&records, &run("good.csv --format jsonl").lines());

        let page = run("all.csv --skip-bad-rows --format html").succeeded().stdout;
        assert!(page.contains("Skipped row 1 (id B)") && !page.contains("<C>"));
        for (choice, rows) in
            [("--row 1,5", &[5][..]), ("--first 4", &[0, 3]), ("--row-id D", &[3])]
        {
            let records = run(&format!("all.csv --skip-bad-rows --format jsonl {choice}")).lines();
            assert_eq!(numbers(&records), rows);
        }
        run("all.csv --skip-bad-rows --row-id B")
            .assert_fails(1, "every row to explain was skipped");
    }
    let reference =
        folder.xai("explain --model model --data all.csv --rows good.csv --skip-bad-rows");
    reference.assert_fails(1, "no row of --data is skipped");

    let evaluate = "evaluate --model model --data data.csv --method tree-path --rows all.csv";
    let outcome = folder.xai(&format!("{evaluate} --skip-bad-rows")).succeeded();
    assert!(outcome.stdout.contains("all 3 rows") && outcome.stderr.contains("3 bad rows"));
}

#[test]
fn a_whole_chunk_of_bad_rows_does_not_end_the_run() {
    let folder = Folder::of("xgboost-binary");
    folder.write("rows.csv", format!("age,net income,debt\n{}1,2,3\n", "1,2,x\n".repeat(130)));
    let flags = "--rows rows.csv --skip-bad-rows --output probability --threads 1";
    assert_eq!(numbers(&folder.records(flags)), [130]);
    let outcome = folder.explain(&format!("{flags} --format html")).succeeded();
    assert_eq!(outcome.stderr.matches("skipped: row").count(), 130);
    assert_eq!(outcome.stdout.matches("Skipped row").count(), 50);
}

#[test]
fn a_row_on_which_the_model_fails_is_named_with_the_input_or_skipped() {
    let folder = overflowing();
    folder.write("data.csv", "a,b\n1,2\n3,4\n");
    folder.write("rows.csv", "case,a,b\nA,1,1\nB,20,1\nC,20,30\nD,2,2\nE,50,50\n");
    let flags = "--rows rows.csv --id case --output value";
    let outcome = folder.explain(flags);
    outcome.assert_fails(1, "row 2 (id C): the model returned inf");
    outcome.assert_fails(1, "the input was a = 20, b = 30");
    let records = folder.records(&format!("{flags} --skip-bad-rows"));
    assert_eq!(records, folder.records(&format!("{flags} --row 0,1,3")));

    // A row can be sound, and fail only when it is mixed with a reference row.
    folder.write("data.csv", "a,b\n1,2\n3,40\n");
    let outcome = folder.explain(&format!("{flags} --row 0,1"));
    outcome.assert_fails(1, "row 1 (id B): the model returned inf");
    outcome.assert_fails(1, "the input was a = 20, b = 40");
}

#[test]
fn a_reference_row_on_which_the_model_fails_is_named_or_left_out() {
    let folder = overflowing();
    folder.write("data.csv", "a,b\n1,2\n20,30\n3,4\n");
    folder.explain("--output value").assert_fails(1, "error: row 1: the model returned inf");
    folder.explain("--output value --rows data.csv").assert_fails(1, "in --data, row 1: ");
    let records = folder.records("--output value --skip-bad-rows");
    assert_eq!(numbers(&records), [0, 2]);
    assert_eq!(records[0]["settings"]["reference"], "the 2 reference rows");
}
