//! A CatBoost file that is damaged, oversized or not exactly readable is refused with its cause.

use serde_json::{Value, json};
use xai_models::{Error, ModelFile, Result};

use crate::fixture::{assert_refused, bytes, edited};

const SMALL: &str = "catboost-combinations-small/model.json";

fn changed(file: &str, change: impl FnOnce(&mut Value)) -> Result<ModelFile> {
    let mut document: Value = serde_json::from_slice(&bytes(file)).unwrap();
    change(&mut document);
    ModelFile::from_bytes(&serde_json::to_vec(&document).unwrap())
}

fn with_value(pointer: &str, value: Value) -> Result<ModelFile> {
    changed(SMALL, |document| *document.pointer_mut(pointer).unwrap() = value)
}

fn first_table(document: &mut Value) -> &mut Value {
    document["ctr_data"].as_object_mut().unwrap().values_mut().next().unwrap()
}

#[test]
fn the_binary_format_is_told_how_to_become_json() {
    assert_refused(ModelFile::from_bytes(b"CBM1\x10\0\0\0"), r#"format="json""#);
}

#[test]
fn what_cannot_be_read_exactly_is_refused_by_name() {
    let with_features =
        |kind: &str| changed(SMALL, |document| document["features_info"][kind] = json!([{}]));
    let cut_twice = changed(SMALL, |document| {
        let list = &mut document["model_info"]["params"]["cat_feature_params"]["simple_ctrs"];
        list[1] = list[0].clone();
        list[1]["target_binarization"]["border_count"] = json!(3);
    });
    let listed_twice = changed(SMALL, |document| {
        let ctrs = document["features_info"]["ctrs"].as_array_mut().unwrap();
        ctrs.push(ctrs.last().unwrap().clone());
    });
    let nested = changed(SMALL, |document| {
        let trees = document.as_object_mut().unwrap().remove("oblivious_trees").unwrap();
        let stump = |split| json!({"split": split, "left": {"value": 0}, "right": {"value": 1}});
        document["trees"] = trees[0]["splits"].as_array().unwrap().iter().map(stump).collect();
    });
    for (outcome, cause) in [
        (with_features("text_features"), "text features"),
        (with_features("embedding_features"), "embedding features"),
        (edited(SMALL, "Logloss", "RMSEWithUncertainty"), "\"RMSEWithUncertainty\""),
        (with_value("/model_info/params", Value::Null), "a sum of models"),
        (cut_twice, "cut the target differently"),
        (edited(SMALL, "Logloss", "MultiLogloss"), "several targets"),
        (listed_twice, "two tables"),
        (nested, "non-symmetric"),
    ] {
        assert!(matches!(outcome, Err(Error::Unsupported(_))), "{cause}: {outcome:?}");
        assert_refused(outcome, cause);
    }
}

#[test]
fn damage_is_named() {
    let split = json!({"split_index": 0, "split_type": "OnlineCtr"});
    for (pointer, value, cause) in [
        ("/oblivious_trees", json!([]), "either oblivious_trees or trees"),
        ("/oblivious_trees/1/splits", json!(vec![split; 64]), "tree 1: its depth is 64"),
        ("/oblivious_trees/0/leaf_values", json!([1, 2, 3]), "3 values for 8 leaves"),
        ("/oblivious_trees/1/leaf_values", json!(vec![0; 16]), "other outputs"),
        ("/oblivious_trees/0/leaf_weights/0", json!(-1), "weights"),
        ("/oblivious_trees/0/splits/0/split_index", json!(u64::MAX), "features_info lists"),
        ("/oblivious_trees/0/splits/0/split_index", json!(1), "features_info lists"),
        (
            "/features_info/categorical_features/1/flat_feature_index",
            json!(4_000_000_000_u64),
            "numbered",
        ),
        ("/features_info/ctrs/0/target_border_idx", json!(u64::MAX), "statistic"),
        ("/features_info/ctrs/0/elements/0/cat_feature_index", json!(1), "does not fit"),
        ("/features_info/ctrs/0/ctr_type", json!("Novel"), "Novel"),
        ("/ctr_data", json!({}), "lacks the counts"),
        ("/scale_and_bias", json!([1, [1, 2]]), "bias"),
        ("/model_info/class_params/class_to_label", json!([0, 1e18]), "class_params"),
    ] {
        assert_refused(with_value(pointer, value), cause);
    }
    for (field, value, cause) in [
        ("/hash_stride", json!(0), "does not fit"),
        ("/hash_stride", json!(u64::MAX), "does not fit"),
        ("/hash_map/0", json!(5), "keys and counts"),
        ("/hash_map/1", json!(-5), "keys and counts"),
        ("/hash_map/0", json!("x"), "64-bit"),
    ] {
        let outcome =
            changed(SMALL, |document| *first_table(document).pointer_mut(field).unwrap() = value);
        assert_refused(outcome, cause);
    }
    assert_refused(edited("catboost-threshold/model.json", "\"0.3\"", "\"1.3\""), "threshold");
    let whole = bytes(SMALL);
    assert_refused(ModelFile::from_bytes(&whole[..whole.len() / 2]), "cut short");
}

#[test]
fn a_file_cannot_ask_for_much_more_work_than_its_size() {
    let endless = format!(r#"{{"trees":[{}"#, r#"{"left":"#.repeat(1_000_000));
    assert_refused(ModelFile::from_bytes(endless.as_bytes()), "recursion limit");

    let wide = json!([{"splits": null, "leaf_values": vec![0; 10_001]}]);
    assert_refused(with_value("/oblivious_trees", wide), "10001 outputs");

    // Each of many splits would be answered for each of many keys.
    let outcome = changed(SMALL, |document| {
        let identifier =
            document["features_info"]["ctrs"][0]["identifier"].as_str().unwrap().to_owned();
        let entries = (0..50_000).flat_map(|key| [json!(key.to_string()), json!(1), json!(1)]);
        document["ctr_data"][identifier]["hash_map"] = entries.collect();
        document["features_info"]["ctrs"][0]["borders"] = (0..5000).collect();
        let split =
            |index| json!({"split_index": index, "border": index, "split_type": "OnlineCtr"});
        let stump = |index| json!({"splits": [split(index)], "leaf_values": [0, 1]});
        document["oblivious_trees"] = (0..5000).map(stump).collect();
    });
    assert_refused(outcome, "counts behind its splits");
}
