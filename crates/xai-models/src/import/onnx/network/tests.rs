//! Graphs that need no runtime. The Python package's tests compare real exports with the runtime.

use ndarray::array;
use prost::Message;
use rand::RngExt;
use xai_core::{
    FnModel, Model, Network, Outputs, Result, Schema, Table, internal::random::StreamKey,
};

use super::{read, require_agreement};
use crate::import::{
    contents::Body,
    matching::Source,
    onnx::{
        self,
        proto::{self, Constant, Dimension, FLOAT, Node, Outlet, Shape, TensorType, Type},
    },
};

fn table(name: &str, width: i64) -> Outlet {
    let dimensions = vec![Dimension { size: 0 }, Dimension { size: width }];
    let tensor = TensorType { element: FLOAT, shape: Some(Shape { dimensions }) };
    Outlet { name: name.into(), kind: Some(Type { tensor: Some(tensor) }) }
}

fn node(op_type: &str, inputs: &[&str], output: &str) -> Node {
    let input = inputs.iter().map(|&name| name.into()).collect();
    Node { input, output: vec![output.into()], op_type: op_type.into(), ..Node::default() }
}

fn constant(name: &str, sizes: &[i64], floats: &[f32]) -> Constant {
    let (name, sizes, floats) = (name.into(), sizes.into(), floats.into());
    Constant { name, sizes, floats, element: FLOAT, ..Constant::default() }
}

/// A file that makes one column `y` of the columns `x`.
fn file(width: i64, node: Vec<Node>, initializer: Vec<Constant>) -> Vec<u8> {
    let (input, output) = (vec![table("x", width)], vec![table("y", 1)]);
    let graph = Some(proto::Graph { node, initializer, input, output });
    proto::Model { graph, opset_import: vec![vec![16, 17]] }.encode_to_vec()
}

fn network(file: &[u8]) -> Result<Network> {
    let contents = onnx::read(file)?;
    let Body::Onnx(graph) = &contents.body else { unreachable!("it is an ONNX file") };
    let columns = 0..contents.columns.len();
    let schema = Schema::continuous(columns.clone().map(|column| format!("x{column}")))?;
    read(graph, &schema, &Vec::from_iter(columns.map(Source::unchanged)), &contents.outputs)
}

/// max(0, 2·x0 − x1 + 1), with any `weights` in place of 2 and −1.
fn one_unit(weights: Constant) -> Vec<u8> {
    let nodes = vec![node("Gemm", &["x", "w", "b"], "sum"), node("Relu", &["sum"], "y")];
    file(2, nodes, vec![weights, constant("b", &[1], &[1.0])])
}

#[track_caller]
fn assert_refused(file: &[u8], cause: &str) {
    let message = network(file).unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_reading_is_trusted_only_if_the_runtime_answers_alike() {
    let network = network(&one_unit(constant("w", &[2, 1], &[2.0, -1.0]))).unwrap();
    let rows = Table::new(network.schema().clone(), array![[3.0, 1.0], [0.0, 5.0]]).unwrap();
    assert_eq!(network.predict(rows.values()).unwrap(), array![[6.0], [0.0]]);
    let runtime =
        |first: f64| FnModel::new(Outputs::regression("prediction"), move |_| array![first, 0.0]);
    require_agreement(&network, &runtime(6.000_001), &rows).unwrap();
    let refusal = require_agreement(&network, &runtime(6.1), &rows).unwrap_err().to_string();
    assert!(refusal.contains("reference row 0, where ONNX Runtime gives 6.1"), "{refusal}");
}

#[test]
fn damaged_tensors_are_named() {
    for sizes in [[2, 2], [2, -1], [-2, -1], [1 << 40, 1 << 40], [2, 1 << 40], [0, 0]] {
        assert_refused(&one_unit(constant("w", &sizes, &[2.0, -1.0])), "\"w\" has the shape");
    }
    assert_refused(&one_unit(constant("w", &[2, 0], &[])), "but 0 numbers");
    assert_refused(&one_unit(constant("w", &[2, 1], &[2.0, f32::NAN])), "\"w\" holds NaN");
    assert_refused(&one_unit(constant("w", &[3, 1], &[1.0; 3])), "Gemm has a constant whose shape");
    assert_refused(&one_unit(constant("v", &[2, 1], &[1.0; 2])), "\"w\" is no tensor");
    let cut = Constant { raw: vec![0; 9], ..constant("w", &[2, 1], &[]) };
    assert_refused(&one_unit(cut), "\"w\" has the shape");
}

#[test]
fn a_small_file_cannot_ask_for_much_memory() {
    let doubling = Vec::from_iter((0..100).map(|_| node("Concat", &["x", "x"], "x")));
    let nodes = doubling.into_iter().chain([node("Relu", &["x"], "y")]).collect();
    assert_refused(&file(1, nodes, Vec::new()), "far larger than its file");
    assert_refused(&file(30_000, vec![node("Relu", &["x"], "y")], Vec::new()), "far larger");
}

#[test]
fn a_changed_byte_gets_an_error_or_a_network_and_never_a_panic() {
    let nodes = vec![
        node("Sub", &["x", "b"], "c"),
        node("MatMul", &["c", "w"], "s"),
        node("Sigmoid", &["s"], "g"),
        node("Mul", &["s", "g"], "h"),
        node("Gemm", &["h", "v", "b"], "y"),
    ];
    let weights = constant("w", &[2, 2], &[1.0, 2.0, 3.0, 4.0]);
    let constants = vec![weights, constant("v", &[2, 1], &[1.0, -1.0]), constant("b", &[], &[0.5])];
    let original = file(2, nodes, constants);
    let stream = &mut StreamKey::new(0, "networks").stream();
    let outcomes = (0..5000).map(|_| {
        let mut mutant = original.clone();
        let (to, from) =
            (stream.random_range(0..mutant.len()), stream.random_range(0..mutant.len()));
        mutant[to] = if stream.random() { mutant[from] } else { stream.random() };
        network(&mutant).is_ok()
    });
    let read = outcomes.filter(|&is_read| is_read).count();
    assert!(0 < read && read < 2500, "{read} were read");
}
