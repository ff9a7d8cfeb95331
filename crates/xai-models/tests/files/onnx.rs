//! ONNX files. The ignored tests need ONNX Runtime, at `ORT_DYLIB_PATH`.

use std::process::Command;

use xai_core::internal::random::StreamKey;
use xai_models::{Column, InputKind, Model, ModelFile, Outputs, Schema, Table, predict};

use crate::{
    fixture::{Expected, answers, assert_close, assert_refused, bytes, models, open},
    mutation::mutate,
};

const PIPELINE: &str = "onnx-pipeline/model.onnx";

#[test]
fn columns_and_classes_are_known_without_the_runtime() {
    let pipeline = open(PIPELINE);
    let columns = Vec::from_iter(pipeline.columns().iter().map(|c| (c.name().unwrap(), c.kind())));
    let (number, text) = (InputKind::Number, InputKind::Text);
    assert_eq!(columns, [("net_income", number), ("city", text), ("code", number)]);
    assert_eq!(pipeline.outputs(), &Outputs::probabilities(["low", "mid", "high"]));
    for file in ["onnx-zipmap/model.onnx", "onnx-tensor/model.onnx"].map(open) {
        assert_eq!(Vec::from_iter(file.columns().iter().map(|c| c.name())), [None; 3]);
        assert_eq!(file.outputs(), &Outputs::probabilities(["10", "-1", "2"]));
    }
    assert_eq!(open("onnx-one-row/model.onnx").outputs(), &Outputs::regression("prediction"));
    let numbers = Schema::continuous(["net income", "city", "code"]).unwrap();
    assert_refused(pipeline.bind(&numbers), "\"city\" holds numbers");
}

/// The runtime is loaded once in a process, so this runs itself again in one that has none.
#[test]
fn a_missing_runtime_gets_advice() {
    const ABSENT: &str = "no-such-library";
    if std::env::var("ORT_DYLIB_PATH").is_ok_and(|path| path == ABSENT) {
        let outcome = open(PIPELINE).bind(&Expected::of("onnx-pipeline").schema);
        return assert_refused(outcome, "pip install onnxruntime");
    }
    let mut again = Command::new(std::env::current_exe().unwrap());
    let output = again.arg("a_missing_runtime").env("ORT_DYLIB_PATH", ABSENT).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("1 passed"), "{report}");
}

#[test]
#[ignore = "needs ONNX Runtime"]
fn predictions_are_those_of_the_exported_model() {
    for (case, file) in models("onnx") {
        let expected = Expected::of(&case);
        let (file, table) = (open(&file), expected.table());
        assert_close(&case, &answers(&file, &table), &expected.predictions);
        assert_eq!(answers(&file, &table.select([]).unwrap()).nrows(), 0);
    }
}

#[test]
#[ignore = "needs ONNX Runtime"]
fn strings_are_padded_as_in_training_and_unknown_ones_are_noted() {
    let expected = Expected::of("onnx-strings");
    let model = open("onnx-strings/model.onnx").bind(&expected.schema).unwrap();
    let [insured, married] = model.notes() else { panic!("{:?}", model.notes()) };
    assert!(insured.contains(r#""insured": the model knows " yes", " no" with other padding"#));
    assert!(married.contains(r#""married": the model knows "yes ", "no " with other padding"#));

    let mut columns = Expected::of("onnx-pipeline").schema.columns().to_vec();
    columns[1] = Column::categorical("city", ["Bern", " Lima", "Olso"]);
    let model = open(PIPELINE).bind(&Schema::new(columns).unwrap()).unwrap();
    let [note] = model.notes() else { panic!("{:?}", model.notes()) };
    assert!(note.contains(r#"takes "Olso" for an unknown category"#), "{note}");
}

#[test]
#[ignore = "needs ONNX Runtime"]
fn threads_and_the_order_of_columns_change_nothing() {
    let expected = Expected::of("onnx-pipeline");
    let reversed = Schema::new(expected.schema.columns().iter().rev().cloned()).unwrap();
    let table = expected.table().aligned_to(&reversed).unwrap();
    let model = open(PIPELINE).bind(&reversed).unwrap();
    let many = table.select((0..table.len()).cycle().take(1000 * table.len())).unwrap();
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| predict(&model, &many).unwrap())
    };
    assert_eq!(on(1), on(8));
    assert_close("reversed", on(8).scores(), &vec![expected.predictions; 1000].concat());
}

#[test]
#[ignore = "needs ONNX Runtime"]
fn a_cell_that_a_tensor_cannot_hold_is_refused() {
    let table: Table = Expected::of("onnx-pipeline").table();
    let model = open(PIPELINE).bind(table.schema()).unwrap();
    for (column, cell, cause) in [
        (0, 1e300, "\"net income\" is 1e300"),
        (1, f64::NAN, "\"city\" is missing"),
        (2, f64::NAN, "\"code\" is missing"),
        (2, 0.5, "needs a whole number"),
    ] {
        let mut cells = table.values().to_owned();
        cells[[3, column]] = cell;
        let message = model.predict(cells.view()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
#[ignore = "needs ONNX Runtime"]
fn a_cut_or_mutated_graph_is_refused_or_runs() {
    let (original, table) = (bytes(PIPELINE), Expected::of("onnx-pipeline").table());
    let run = |file: &[u8]| predict(&ModelFile::from_bytes(file)?.bind(table.schema())?, &table);
    // The last bytes give the version of the ML operators, for which the runtime has a default.
    let needed = original.len() - b"B\x0e\n\nai.onnx.ml\x10\x01".len();
    assert!((0..needed).all(|length| run(&original[..length]).is_err()));

    let mut stream = StreamKey::new(0, "onnx").stream();
    let outcomes = (0..2000).map(|_| {
        let mut mutant = original.clone();
        mutate(&mut mutant, &mut stream);
        run(&mutant).is_ok()
    });
    let ran = outcomes.filter(|&ran| ran).count();
    assert!(0 < ran && ran < 1000, "{ran} ran");
}
