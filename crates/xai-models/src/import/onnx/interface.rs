//! What a graph takes and gives.

use std::collections::HashSet;

use prost::Message;
use xai_core::{Error, Result};

use super::{
    graph::{Graph, Input},
    meaning::Meaning,
    proto::{self, BOOL, DOUBLE, FLOAT, INT32, INT64, Outlet, STRING},
    strings::vocabularies,
};
use crate::import::{
    InputColumn, MAX_COLUMNS,
    contents::{Body, Contents},
    damaged,
    input::Takes,
    unsupported, within_limit,
};

/// The name of an input is repeated in that of each of its columns.
const MAX_NAME_BYTES: u64 = 64 << 20;

pub(in crate::import) fn read(bytes: &[u8]) -> Result<Contents> {
    let graph = decode(bytes)?;
    let inputs: Vec<Input> = free_inputs(&graph).into_iter().map(input).collect::<Result<_>>()?;
    let Meaning { outputs, scores, label, why_no_class_scores } = Meaning::of(&graph)?;
    let note =
        why_no_class_scores.as_ref().map(|why| format!("{why}, so only its labels are used"));
    let columns = columns(&graph, &inputs)?;
    let graph = Graph { bytes: bytes.into(), inputs, scores, label, why_no_class_scores };
    Ok(Contents::new(columns, outputs, Body::Onnx(graph.into()), note))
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
fn columns(graph: &proto::Graph, inputs: &[Input]) -> Result<Vec<InputColumn>> {
    let count = inputs.iter().map(Input::columns).fold(0, usize::saturating_add);
    let mut columns = Vec::with_capacity(within_limit(count, MAX_COLUMNS, "columns")?);
    let is_named = inputs.len() > 1;
    let name_bytes = inputs.iter().map(|input| input.name.len() as u64 * input.columns() as u64);
    if is_named && name_bytes.sum::<u64>() > MAX_NAME_BYTES {
        return Err(unsupported("an ONNX model whose columns' names come to more than 64 MiB"));
    }
    let mut vocabularies = vocabularies(graph, inputs).into_iter();
    for input in inputs {
        let (name, width) = (&input.name, input.columns());
        let name = |index| if width == 1 { name.clone() } else { format!("{name}[{index}]") };
        columns.extend((0..width).map(|index| InputColumn {
            name: is_named.then(|| name(index).into()),
            takes: match input.element {
                STRING => Takes::Text(vocabularies.next().expect("one for each column of strings")),
                _ => Takes::Number,
            },
        }));
    }
    Ok(columns)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_is_not_repeated_for_each_of_many_columns() {
        let input =
            |name: String| Input { name, element: FLOAT, width: Some(500_000), single_row: false };
        let inputs = ["a".repeat(100_000), "b".into()].map(input);
        let refusal = columns(&proto::Graph::default(), &inputs).unwrap_err();
        assert!(refusal.to_string().contains("more than 64 MiB"), "{refusal}");
    }
}
