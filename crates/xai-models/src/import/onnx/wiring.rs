//! Finding where a graph's values come from.

use std::collections::HashMap;

use super::proto::{Constant, Graph, Node};

/// The operators that pass their first input on, in another shape or type at most.
const COPIES: [&str; 6] = ["Identity", "Cast", "Reshape", "Flatten", "Squeeze", "Unsqueeze"];

/// The most steps of a walk back from a value. A damaged file's nodes may form a ring.
pub(super) const LONGEST_WALK: usize = 100;

pub(super) struct Wiring<'a> {
    producers: HashMap<&'a str, &'a Node>,
    constants: HashMap<&'a str, &'a Constant>,
}

impl<'a> Wiring<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let mut constants: HashMap<_, _> =
            graph.initializer.iter().map(|constant| (&*constant.name, constant)).collect();
        let mut producers = HashMap::new();
        for node in &graph.node {
            let value = node.attribute("value").and_then(|value| value.tensor.as_ref());
            for output in &node.output {
                match value.filter(|_| node.op_type == "Constant") {
                    Some(constant) => drop(constants.insert(output, constant)),
                    None => drop(producers.insert(output.as_str(), node)),
                }
            }
        }
        Self { producers, constants }
    }

    /// The value that `value` is a copy of, or else `value` itself.
    pub fn original(&self, mut value: &'a str) -> &'a str {
        for _ in 0..LONGEST_WALK {
            let copy = self.producers.get(value).filter(|node| COPIES.contains(&&*node.op_type));
            let Some(source) = copy.and_then(|node| node.input.first()) else { break };
            value = source;
        }
        value
    }

    /// The node that computes `value`, looking past copies.
    pub fn producer(&self, value: &'a str) -> Option<&'a Node> {
        self.producers.get(self.original(value)).copied()
    }

    /// The constant that `value` is, looking past copies.
    pub fn constant(&self, value: &'a str) -> Option<&'a Constant> {
        self.constants.get(self.original(value)).copied()
    }
}
