//! Following a label output back to the list of its classes.

use std::collections::HashMap;

use super::{
    graph::Label,
    proto::Node,
    wiring::{LONGEST_WALK, Wiring},
};
use crate::import::numbered;

/// A step that turns each of `keys` into the value in the same place.
struct Lookup {
    keys: Vec<String>,
    values: Vec<String>,
}

/// The way from a node that chooses a class, through any lookups, to an output.
pub(super) struct Trail<'a> {
    /// The value that the first lookup is given, or else the output itself.
    start: &'a str,
    /// The node that computes `start`.
    pub chooser: Option<&'a Node>,
    /// In the order of running.
    lookups: Vec<Lookup>,
}

impl<'a> Trail<'a> {
    pub fn to(output: &'a str, wiring: &Wiring<'a>) -> Self {
        let (mut start, mut lookups) = (output, Vec::new());
        while lookups.len() < LONGEST_WALK
            && let Some((source, lookup)) = wiring.producer(start).and_then(|n| lookup(n, wiring))
        {
            start = source;
            lookups.insert(0, lookup);
        }
        Self { start, chooser: wiring.producer(start), lookups }
    }

    /// The operator that chooses the class.
    pub fn operator(&self) -> &'a str {
        self.chooser.map_or("", |node| &node.op_type)
    }

    /// What the output holds if it is the same for every input, as a list of the classes is.
    pub fn constant(&self, wiring: &Wiring<'a>) -> Option<Vec<String>> {
        self.looked_up(wiring.constant(self.start)?.names()?)
    }

    /// The output `name` as a label. `width` is the number of scores, if the graph states it.
    pub fn label(&self, name: &str, width: Option<usize>) -> Label {
        let own = self.chooser.and_then(Node::classes);
        let gives_position = self.chooser.is_some_and(gives_position);
        let (classes, is_position) = match (own, self.lookups.first()) {
            (Some(own), None) => (Some(own), gives_position),
            (Some(own), Some(_)) if !gives_position => (self.looked_up(own), false),
            (_, Some(first)) => (self.looked_up(numbered(first.keys.len()).collect()), false),
            (None, None) => {
                let width = width.filter(|&width| gives_position && width > 1);
                (width.map(|width| numbered(width).collect()), gives_position)
            }
        };
        Label { name: name.into(), classes, is_position }
    }

    fn looked_up(&self, names: Vec<String>) -> Option<Vec<String>> {
        self.lookups.iter().try_fold(names, |names, Lookup { keys, values }| {
            let table: HashMap<_, _> = keys.iter().zip(values).collect();
            names.iter().map(|name| table.get(name).map(|&value| value.clone())).collect()
        })
    }
}

/// The value that `node` looks up and the table that it uses, if that is all that it does.
fn lookup<'a>(node: &'a Node, wiring: &Wiring<'a>) -> Option<(&'a str, Lookup)> {
    let (source, keys, values) = match (node.op_type.as_str(), &node.input[..]) {
        ("ArrayFeatureExtractor" | "Gather", [list, position]) => {
            let values = wiring.constant(list)?.names()?;
            (position, numbered(values.len()).collect(), values)
        }
        ("LabelEncoder", [key]) => (key, node.names("keys_")?, node.names("values_")?),
        ("CategoryMapper", [key]) => (key, node.names("cats_int64s")?, node.names("cats_strings")?),
        _ => return None,
    };
    Some((source, Lookup { keys, values }))
}

/// Whether `node` answers with a class's position among the scores.
fn gives_position(node: &Node) -> bool {
    let ints = |name| node.attribute(name).map_or(&[][..], |list| &list.ints);
    match node.op_type.as_str() {
        "ArgMax" | "ArgMin" => true,
        // Where each of two numbered classes has leaves of its own, as in CatBoost's exports, ONNX
        // Runtime answers 0 or 1 whatever the classes' numbers are.
        "TreeEnsembleClassifier" => {
            let leaves = ints("class_ids");
            ints("classlabels_int64s").len() == 2 && leaves.iter().any(|&class| class != leaves[0])
        }
        _ => false,
    }
}
