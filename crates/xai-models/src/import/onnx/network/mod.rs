//! Reading a graph of matrix products and element-wise activations as a dense network.
//!
//! `operators` follows the graph and notes what each value is, in the terms of `flow`. `layers`
//! then turns the way to the scores into layers, and `agreement` checks the result.

mod agreement;
mod flow;
mod gates;
mod layers;
mod operators;
mod tensor;

pub(super) use agreement::require_agreement;
use xai_core::{Error, Network, Outputs, Result, Scale, Schema};

use self::flow::Stages;
use super::{graph::Graph, interface::decode};
use crate::import::matching::Source;

/// The network of the table's columns. `sources` has the table's column for each of the graph's.
pub(super) fn read(
    graph: &Graph,
    schema: &Schema,
    sources: &[Source],
    outputs: &Outputs,
) -> Result<Network> {
    let scores = graph.scores.as_ref().filter(|_| outputs.scale() != Scale::Label);
    let no_scores = "the ONNX model gives only labels here, and a network needs its scores";
    let scores = scores.ok_or_else(|| Error::Unsupported(no_scores.into()))?;
    let mut stages = Stages::for_file_of(graph.bytes.len());
    let columns = sources.iter().map(|source| source.column);
    let nodes = decode(&graph.bytes)?;
    let flow = operators::follow(&nodes, &graph.inputs, columns, &scores.name, &mut stages)?;
    let (layers, link) = layers::leading_to(flow, schema.columns().len(), outputs, &mut stages)?;
    let mut network = Network::new(schema.clone(), outputs.clone(), link, layers)?;
    for source in sources {
        if let Some(values) = &source.recoding {
            let name = schema.columns()[source.column].name();
            network = network.with_level_values(name, values.clone())?;
        }
    }
    Ok(network)
}

/// The error for a graph that is sound, but is no dense network.
fn no_network(why: impl std::fmt::Display) -> Error {
    Error::Unsupported(format!("the ONNX graph is not a dense network: {why}"))
}

#[cfg(test)]
mod tests;
