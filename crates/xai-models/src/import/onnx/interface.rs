//! What a graph takes and gives.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use prost::Message;
use xai_core::{Error, Outputs, Result};

use super::proto::{self, BOOL, DOUBLE, FLOAT, INT32, INT64, Node, Outlet, STRING};
use crate::import::{
    InputColumn, MAX_COLUMNS, MAX_OUTPUTS, damaged,
    file::{Body, Contents},
    input::Takes,
    listed, numbered, unnamed_values, unsupported, within_limit,
};

/// A file with the way to call it.
#[derive(Clone)]
pub(in crate::import) struct Graph {
    pub(super) bytes: Arc<[u8]>,
    pub(super) inputs: Vec<Input>,
    pub(super) scores: Scores,
}

/// A tensor that holds one column or several.
#[derive(Debug, Clone)]
pub(super) struct Input {
    pub name: String,
    pub element: i32,
    /// `None` for a vector, which is one column.
    pub width: Option<usize>,
    /// Whether it was exported for one row at a time.
    pub single_row: bool,
}

/// The output that is explained.
#[derive(Debug, Clone)]
pub(super) struct Scores {
    pub name: String,
    pub width: usize,
    /// Where each class goes among the scores, if the output is a ZipMap.
    pub places: Option<HashMap<String, usize>>,
}

pub(in crate::import) fn read(bytes: &[u8]) -> Result<Contents> {
    let graph = decode(bytes)?;
    let inputs: Vec<Input> = free_inputs(&graph).into_iter().map(input).collect::<Result<_>>()?;
    let (scores, outputs) = scores(&graph)?;
    Ok(Contents {
        columns: columns(&inputs)?,
        outputs,
        body: Body::Onnx(Graph { bytes: bytes.into(), inputs, scores }),
        notes: Vec::new(),
    })
}

pub(super) fn decode(bytes: &[u8]) -> Result<proto::Graph> {
    let model = proto::Model::decode(bytes).map_err(|cause| damaged(cause.to_string()))?;
    let graph = model.graph.filter(|_| !model.opset_import.is_empty());
    let graph = graph.ok_or_else(|| damaged("it is cut short, or has no graph"))?;
    if graph.initializer.iter().any(|constant| constant.data_location != 0) {
        return Err(unsupported("an ONNX model with its weights in other files"));
    }
    Ok(graph)
}

/// Older files list their constants among their inputs.
pub(super) fn free_inputs(graph: &proto::Graph) -> Vec<&Outlet> {
    let constants: HashSet<&str> = graph.initializer.iter().map(|c| c.name.as_str()).collect();
    graph.input.iter().filter(|outlet| !constants.contains(outlet.name.as_str())).collect()
}

fn input(outlet: &Outlet) -> Result<Input> {
    let name = outlet.name.clone();
    let refuse = |why| Error::Unsupported(format!("the ONNX input {:?} {why}", outlet.name));
    let element =
        outlet.element().filter(|e| [FLOAT, DOUBLE, INT32, INT64, BOOL, STRING].contains(e));
    let element = element
        .ok_or_else(|| refuse("is not a tensor of float, double, int32, int64, bool or string"))?;
    let (rows, width) = match outlet.sizes()[..] {
        [rows] => (rows, None),
        [rows, width @ Some(_)] => (rows, width),
        _ => return Err(refuse("is not a table of rows with a stated number of columns")),
    };
    if rows.is_some_and(|rows| rows > 1) {
        return Err(refuse("has a fixed number of rows; export it for any number"));
    }
    Ok(Input { name, element, width, single_row: rows.is_some() })
}

/// A lone input's name, such as `float_input`, is not a column's.
fn columns(inputs: &[Input]) -> Result<Vec<InputColumn>> {
    let count = inputs.iter().map(|input| input.width.unwrap_or(1)).fold(0, usize::saturating_add);
    let mut columns = Vec::with_capacity(within_limit(count, MAX_COLUMNS, "columns")?);
    for Input { name, element, width, .. } in inputs {
        let takes = if *element == STRING { Takes::Text } else { Takes::Number };
        let width = width.unwrap_or(1);
        let name = |index| if width == 1 { name.clone() } else { format!("{name}[{index}]") };
        columns.extend((0..width).map(|index| InputColumn {
            name: (inputs.len() > 1).then(|| name(index).into()),
            takes: takes.clone(),
        }));
    }
    Ok(columns)
}

/// The one output that is not a label, and what it means.
fn scores(graph: &proto::Graph) -> Result<(Scores, Outputs)> {
    let is_label = |outlet: &&Outlet| matches!(outlet.element(), Some(INT32 | INT64 | STRING));
    let (labels, others): (Vec<&Outlet>, Vec<&Outlet>) = graph.output.iter().partition(is_label);
    let [outlet] = others[..] else {
        let names = listed(&Vec::from_iter(graph.output.iter().map(|outlet| &outlet.name)));
        return Err(Error::Unsupported(format!(
            "an ONNX model needs exactly one output of scores, but this has {} among [{names}]",
            others.len()
        )));
    };
    let (name, producer) = (outlet.name.clone(), producer(graph, &outlet.name));
    let operation = producer.map_or("", |node| &node.op_type);
    if let Some(classes) = producer.filter(|_| operation == "ZipMap").and_then(Node::classes) {
        let width = within_limit(classes.len(), MAX_OUTPUTS, "outputs")?;
        let places = Some(classes.iter().cloned().zip(0..).collect());
        return Ok((Scores { name, width, places }, Outputs::probabilities(classes)));
    }
    let classes = labels.first().and_then(|label| self::producer(graph, &label.name)?.classes());
    let width = match (outlet.element(), &outlet.sizes()[..], &classes) {
        (Some(FLOAT | DOUBLE), [_], _) => 1,
        (Some(FLOAT | DOUBLE), &[_, Some(width)], _) => width,
        (Some(FLOAT | DOUBLE), [] | [_, None], Some(classes)) => classes.len(),
        _ => {
            return Err(Error::Unsupported(format!(
                "the ONNX output {name:?} is neither a ZipMap nor rows of a stated number of floats"
            )));
        }
    };
    let width = within_limit(width, MAX_OUTPUTS, "outputs")?;
    // A label beside one number, as an outlier detector gives, does not make that a probability.
    let outputs = match classes {
        Some(classes) if classes.len() == width && width > 1 => Outputs::probabilities(classes),
        _ if width > 1 && (operation == "Softmax" || !labels.is_empty()) => {
            Outputs::probabilities(numbered(width))
        }
        _ => unnamed_values(width),
    };
    Ok((Scores { name, width, places: None }, outputs))
}

/// The node that computes a value, looking past copies. Nodes are stored in the order they run.
pub(super) fn producer<'a>(graph: &'a proto::Graph, mut value: &'a str) -> Option<&'a Node> {
    for node in graph.node.iter().rev() {
        if node.output.iter().any(|output| output == value) {
            match (node.op_type.as_str(), node.input.first()) {
                ("Identity" | "Cast", Some(source)) => value = source,
                _ => return Some(node),
            }
        }
    }
    None
}
