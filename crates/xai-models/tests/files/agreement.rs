//! Every booster gives its library's own numbers.

use serde_json::json;
use xai_core::{Node, Tree, TreeEnsemble};
use xai_models::{Format, Model, ModelFile, Scale, predict};

use crate::fixture::{Expected, answers, assert_close, bytes, edited, models, open, with_value};

fn boosters() -> impl Iterator<Item = (String, Expected, TreeEnsemble)> {
    [models("xgboost"), models("lightgbm")].into_iter().flatten().map(|(case, file)| {
        let expected = Expected::of(&case);
        let model = open(&file).bind(&expected.schema).unwrap_or_else(|e| panic!("{file}: {e}"));
        (file, expected, model.ensemble().unwrap().clone())
    })
}

#[test]
fn margins_are_the_librarys() {
    for (file, expected, trees) in boosters() {
        let margins = trees.margins().predict(expected.table().values()).unwrap();
        assert_close(&file, &margins, &expected.margins);
    }
}

#[test]
fn predictions_are_the_librarys() {
    for (file, expected, trees) in boosters() {
        let table = expected.table();
        let checked = predict(&trees, &table).unwrap();
        let mut ours = trees.predict(table.values()).unwrap();
        if file.contains("hinge") || file.contains("softmax") {
            let labels = Vec::from_iter(checked.labels().into_iter().map(|label| label as f64));
            assert_eq!(labels, expected.predictions.concat(), "{file}");
            continue;
        }
        if file.contains("one-against-all") {
            assert_eq!(trees.outputs().scale(), Scale::Margin);
            ours.mapv_inplace(|margin| 1.0 / (1.0 + (-margin).exp()));
        }
        assert_close(&file, &ours, &expected.predictions);
    }
}

/// The mean of a tree's leaves for `output`, by cover, when only the columns in `known` are known.
fn expectation(tree: &Tree, row: &[f64], known: usize, output: usize) -> f64 {
    let (nodes, mut means) = (tree.nodes(), vec![0.0; tree.nodes().len()]);
    for (index, node) in nodes.iter().enumerate().rev() {
        means[index] = match *node {
            Node::Leaf { ref values, .. } => values[output - tree.outputs().start],
            Node::Branch { ref split, left, right, .. } if known >> split.column() & 1 == 1 => {
                means[if split.goes_left(row[split.column()]) { left } else { right }]
            }
            Node::Branch { left, right, cover, .. } => {
                (means[left] * nodes[left].cover() + means[right] * nodes[right].cover()) / cover
            }
        };
    }
    means[0]
}

/// Shapley values by their definition, and then the base.
fn enumerate(trees: &TreeEnsemble, row: &[f64], output: usize) -> Vec<f64> {
    let worth = |known| {
        let own = trees.trees().iter().filter(|tree| tree.outputs().contains(&output));
        trees.base()[output] + own.map(|tree| expectation(tree, row, known, output)).sum::<f64>()
    };
    let worths: Vec<f64> = (0..1 << row.len()).map(worth).collect();
    let factorial = |n: usize| (1..=n).product::<usize>() as f64;
    let value = |column: usize| {
        let gains = (0..worths.len()).filter(|known| known >> column & 1 == 0).map(|known| {
            let size = known.count_ones() as usize;
            let weight = factorial(size) * factorial(row.len() - size - 1) / factorial(row.len());
            weight * (worths[known | 1 << column] - worths[known])
        });
        gains.sum()
    };
    (0..row.len()).map(value).chain([worths[0]]).collect()
}

#[test]
fn covers_give_the_librarys_contributions() {
    for (file, expected, trees) in boosters() {
        let mut ours = Vec::new();
        for row in expected.table().rows() {
            ours.extend(
                (0..trees.base().len()).flat_map(|output| enumerate(&trees, row.cells(), output)),
            );
        }
        assert_close(&file, &ours, &expected.contributions.concat());
    }
}

#[test]
fn json_and_ubjson_give_the_same_trees() {
    for (case, file) in models("xgboost").into_iter().filter(|(_, file)| file.ends_with(".ubj")) {
        let (binary, text) = (open(&file), open(&format!("{case}/model.json")));
        assert_eq!((binary.format(), text.format()), (Format::XgboostUbjson, Format::XgboostJson));
        let schema = Expected::of(&case).schema;
        assert_eq!(
            binary.bind(&schema).unwrap().ensemble(),
            text.bind(&schema).unwrap().ensemble()
        );
    }
}

#[test]
fn a_base_score_is_read_in_every_spelling_and_through_the_link() {
    let base = |case, score| {
        let file = with_value(case, "/learner_model_param/base_score", score).unwrap();
        file.bind(&file.schema().unwrap()).unwrap().ensemble().unwrap().base().to_vec()
    };
    for score in [json!("2.5E-1"), json!("[2.5E-1]"), json!([0.25]), json!(0.25)] {
        assert_close("logit", &base("xgboost-binary", score.clone()), &[vec![-(3f64.ln())]]);
        assert_close("log", &base("xgboost-poisson", score.clone()), &[vec![-(4f64.ln())]]);
        assert_eq!(base("xgboost-multiclass", score), [0.25; 3]);
    }
    assert_eq!(base("xgboost-multiclass", json!("[1E0,-2E0,5E-1]")), [1.0, -2.0, 0.5]);
}

#[test]
fn the_label_of_logitraw_is_cut_where_xgbclassifier_cuts_it() {
    let expected = Expected::of("logitraw-labels");
    assert!(expected.margins.iter().any(|margin| 0.0 < margin[0] && margin[0] < 0.5));
    let model = open("logitraw-labels/model.json").bind(&expected.schema).unwrap();
    let labels = model.labels().unwrap();
    assert_eq!(labels.outputs().scale(), Scale::Label);
    let ours = labels.predict(expected.table().values()).unwrap();
    assert_eq!(Vec::from_iter(ours), expected.predictions.concat());

    let plain = open("xgboost-binary/model.json");
    assert!(plain.bind(&plain.schema().unwrap()).unwrap().labels().is_none());
}

#[test]
fn early_stopping_is_noted_and_can_be_overruled() {
    let file = open("xgboost-early-stopping/model.json");
    let schema = file.schema().unwrap();
    let (best, all) = (file.bind(&schema).unwrap(), file.with_all_rounds().bind(&schema).unwrap());
    // Training went on for two rounds, each of two trees for each of three classes.
    assert_eq!(all.ensemble().unwrap().trees().len(), best.ensemble().unwrap().trees().len() + 12);
    assert!(best.notes()[0].contains("stopped early") && all.notes().is_empty());
}

#[test]
fn an_objective_of_the_users_own_gives_raw_scores_and_says_so() {
    let file = edited("lightgbm-binary/model.txt", "objective=binary sigmoid:0.7\n", "").unwrap();
    let expected = Expected::of("lightgbm-binary");
    assert_close("raw", &answers(&file, &expected.table()), &expected.margins);
    assert!(file.bind(&expected.schema).unwrap().notes()[0].contains("raw scores"));
}

#[test]
fn an_editors_line_ends_and_byte_order_mark_change_nothing() {
    for (case, file) in
        [("lightgbm-categorical", "model.txt"), ("xgboost-categorical", "model.json")]
    {
        let text = String::from_utf8(bytes(&format!("{case}/{file}"))).unwrap();
        let saved = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
        let (file, expected) =
            (ModelFile::from_bytes(saved.as_bytes()).unwrap(), Expected::of(case));
        assert_close(case, &answers(&file, &expected.table()), &expected.predictions);
    }
}
