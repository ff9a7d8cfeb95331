//! What cannot be read exactly is refused, and the message says why.

use serde_json::json;
use xai_models::{Error, ModelFile};

use crate::fixture::{assert_refused, bytes, edited, with_value};

const TREE: &str = "/gradient_booster/model/trees/0";

#[test]
fn other_kinds_of_file_are_named() {
    for (content, cause) in [
        (&b""[..], "empty"),
        (b"\x80\x04\x95", "pickle"),
        (b"PK\x03\x04", "archive"),
        (b"binf\0\0", "binary format"),
        (b"[{\"nodeid\": 0}]", "dump"),
        (b"age,income\n1,2\n", "not a model"),
        (br#"{"name": "tree", "version": "v4", "tree_info": []}"#, "save_model"),
    ] {
        assert_refused(ModelFile::from_bytes(content), cause);
    }
    assert_refused(ModelFile::open("no such file"), "cannot be read");
    #[cfg(not(feature = "onnx"))]
    assert_refused(ModelFile::from_bytes(&bytes("onnx-zipmap/model.onnx")), "feature `onnx`");
}

#[test]
fn what_is_unsupported_is_refused_by_name() {
    let (xgboost, lightgbm) = ("xgboost-categorical/model.json", "lightgbm-binary/model.txt");
    let two_targets = "xgboost-two-targets/model.json";
    for (file, from, to, cause) in [
        (xgboost, "binary:logistic", "reg:novel", "\"reg:novel\""),
        (xgboost, "\"name\":\"gbtree\"", "\"name\":\"gblinear\"", "\"gblinear\""),
        (xgboost, "\"version\":[3,4", "\"version\":[1,2", "XGBoost 1.2"),
        (xgboost, "\"version\":[3,4", "\"version\":[4,0", "XGBoost 4.0"),
        (xgboost, "\"version\":[3,4", "\"version\":[3,1", "not ASCII"),
        (two_targets, "reg:squarederror", "reg:quantileerror", "several outputs"),
        ("xgboost-vector-leaves/model.json", "sum_hessian", "absent", "multi_output_tree"),
        (lightgbm, "binary sigmoid:0.7", "novel", "\"novel\""),
        (lightgbm, "sigmoid:0.7", "sigmoid:0.7 novel", "novel"),
        (lightgbm, "is_linear=0", "is_linear=1", "linear_tree"),
        (lightgbm, "version=v4", "version=v5", "\"v5\""),
        (lightgbm, "end of parameters\n", "end of parameters\nparser:\n", "parser"),
    ] {
        let outcome = edited(file, from, to);
        assert!(matches!(outcome, Err(Error::Unsupported(_))), "{to}: {outcome:?}");
        assert_refused(outcome, cause);
    }
}

#[test]
fn a_damaged_xgboost_file_is_refused() {
    for (pointer, value, cause) in [
        (format!("{TREE}/left_children/1"), json!(0), "reached twice"),
        (format!("{TREE}/left_children/0"), json!(9999), "does not exist"),
        (format!("{TREE}/left_children/0"), json!(-1), "cannot be reached"),
        (format!("{TREE}/split_indices/0"), json!(77), "column 77"),
        (format!("{TREE}/sum_hessian"), json!([1.0]), "should describe"),
        (format!("{TREE}/sum_hessian/0"), json!("NaN"), "cover"),
        (format!("{TREE}/categories_sizes/0"), json!(1u64 << 60), "garbled"),
        (format!("{TREE}/categories/0"), json!(50), "the code 50"),
        (format!("{TREE}/id"), json!(1), "out of order"),
        ("/gradient_booster/model/tree_info/0".into(), json!(1), "raw sum 1"),
        ("/gradient_booster/model/cats/enc/1/offsets/1".into(), json!(2), "garbled"),
        ("/learner_model_param/base_score".into(), json!("[1E-1,2E-1]"), "base_score"),
        ("/learner_model_param/base_score".into(), json!("1E0"), "base probability of 1"),
        ("/attributes".into(), json!({"best_iteration": "8"}), "best round"),
    ] {
        assert_refused(with_value("xgboost-categorical", &pointer, value), cause);
    }
}

#[test]
fn a_damaged_lightgbm_file_is_refused() {
    let file = "lightgbm-categorical/model.txt";
    let text = String::from_utf8(bytes(file)).unwrap();
    let line = |key| text.lines().find(|line| line.starts_with(key)).unwrap();
    for (from, to, cause) in [
        (line("left_child="), "left_child=0 0 0 0 0 0", "tree 0: a node is reached twice"),
        (line("left_child="), "left_child=6 0 0 0 0 0", "does not exist"),
        (line("leaf_value="), "leaf_value=nan 1 1 1 1 1 1", "not finite"),
        (line("leaf_value="), "leaf_value=0,5", "cannot hold \"0,5\""),
        ("tree_sizes=", "tree_sizes=1 ", "should have 11"),
        ("Tree=1\n", "", "given twice"),
        ("[30, -4, 7, 1]", "[30]", "does not fit"),
    ] {
        assert_refused(edited(file, from, to), cause);
    }
}

#[test]
fn a_claim_of_great_size_costs_nothing() {
    let huge = "999999999999999";
    for pointer in [
        "/learner_model_param/num_feature",
        "/learner_model_param/num_class",
        "/gradient_booster/model/gbtree_model_param/num_trees",
        &format!("{TREE}/tree_param/num_nodes"),
    ] {
        assert_refused(with_value("xgboost-multiclass", pointer, json!(huge)), huge);
    }
    for key in ["max_feature_idx=", "num_tree_per_iteration=", "num_leaves=", "num_cat="] {
        assert_refused(
            edited("lightgbm-categorical/model.txt", key, &format!("{key}{huge}")),
            huge,
        );
    }
    let endless = b"#L\x7f\xff\xff\xff\xff\xff\xff\xff";
    assert_refused(ModelFile::from_bytes(&[&b"{i\x01a[$Z"[..], endless].concat()), "typed array");
    assert_refused(ModelFile::from_bytes(&[&b"{i\x01a[$d"[..], endless].concat()), "cut short");

    let sparse = tempfile::NamedTempFile::new().unwrap();
    sparse.as_file().set_len((1 << 30) + 1).unwrap();
    assert_refused(ModelFile::open(sparse.path()), "limit of 1 GiB");
}

#[test]
fn deep_nesting_does_not_exhaust_the_stack() {
    let nested = |start: &[u8]| ModelFile::from_bytes(&[start, &[b'['; 1_000_000]].concat());
    assert_refused(nested(b"{i\x01a"), "nested too deeply");
    assert_refused(nested(b"{\"version\":"), "recursion limit");
    assert_refused(nested(b"{\"a\":"), "cut short");
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    for file in
        ["xgboost-codes/model.json", "xgboost-codes/model.ubj", "lightgbm-ordered/model.txt"]
    {
        let whole = bytes(file);
        let whole = whole.trim_ascii_end();
        for length in 0..whole.len() {
            let cut = &whole[..length];
            // That is a whole file of LightGBM's command line, which knows no level names.
            let complete = cut.trim_ascii_end().ends_with(b"end of parameters");
            assert_eq!(ModelFile::from_bytes(cut).is_ok(), complete, "{file} cut at {length}");
        }
    }
}
