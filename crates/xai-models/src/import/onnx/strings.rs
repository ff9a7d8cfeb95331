//! Following each column of strings through a graph, to the lists that it is looked up in.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use super::{
    graph::Input,
    proto::{Constant, Graph, Node, STRING},
};
use crate::import::{levels::Levels, vocabulary::Vocabulary};

/// The most passages of a column through a node that are followed. Each Concat can double them.
const MAX_PASSAGES: usize = 10_000_000;

/// One for each column of `inputs` that holds strings.
pub(super) fn vocabularies(graph: &Graph, inputs: &[Input]) -> Vec<Vocabulary> {
    let (mut columns, mut count) = (HashMap::new(), 0);
    for input in inputs.iter().filter(|input| input.element == STRING) {
        columns.insert(input.name.as_str(), Vec::from_iter(count..count + input.columns()));
        count += input.columns();
    }
    let mut flow = Flow {
        constants: graph.initializer.iter().map(|constant| (&*constant.name, constant)).collect(),
        columns,
        vocabularies: vec![Vocabulary::default(); count],
        passages_left: MAX_PASSAGES,
    };
    match graph.node.iter().try_for_each(|node| flow.follow(node)) {
        Some(()) => flow.vocabularies,
        None => vec![Vocabulary { lists: Vec::new(), is_open: true }; count],
    }
}

struct Flow<'a> {
    constants: HashMap<&'a str, &'a Constant>,
    /// For each value that holds the input's strings, which of them is in each of its columns.
    columns: HashMap<&'a str, Vec<usize>>,
    vocabularies: Vec<Vocabulary>,
    passages_left: usize,
}

impl<'a> Flow<'a> {
    /// `None` if the columns cannot be followed any further.
    fn follow(&mut self, node: &'a Node) -> Option<()> {
        // Their bodies use values without listing them.
        if ["If", "Loop", "Scan"].contains(&node.op_type.as_str()) {
            return None;
        }
        let mut entering = Vec::<usize>::new();
        for columns in node.input.iter().filter_map(|name| self.columns.get(name.as_str())) {
            self.passages_left = self.passages_left.checked_sub(columns.len())?;
            entering.extend(columns);
        }
        if entering.is_empty() || node.op_type == "Shape" {
            return Some(());
        }
        if let Some(list) = looked_up_in(node) {
            entering.iter().for_each(|&column| self.vocabularies[column].lists.push(list.clone()));
        } else if let (Some(leaving), [output]) = (self.leaving(node, &entering), &node.output[..])
        {
            self.columns.insert(output, leaving);
        } else {
            entering.iter().for_each(|&column| self.vocabularies[column].is_open = true);
        }
        Some(())
    }

    /// The columns of the node's output, if all that it does is pass strings on.
    fn leaving(&mut self, node: &Node, entering: &[usize]) -> Option<Vec<usize>> {
        let is_followed = |name: &&String| self.columns.contains_key(name.as_str());
        let followed = node.input.iter().filter(is_followed).count();
        let along_columns = node.attribute("axis").is_some_and(|axis| axis.int.unsigned_abs() == 1);
        match node.op_type.as_str() {
            // An imputer's Where puts a constant in the place of missing cells.
            "Identity" | "Reshape" | "Flatten" | "Squeeze" | "Unsqueeze" | "Where"
                if followed == 1 =>
            {
                Some(entering.into())
            }
            "Concat" if along_columns && followed == node.input.len() => Some(entering.into()),
            "Gather" if along_columns => self.picked(node, entering),
            "ArrayFeatureExtractor" => self.picked(node, entering),
            _ => None,
        }
    }

    fn picked(&mut self, node: &Node, entering: &[usize]) -> Option<Vec<usize>> {
        let indices = self.constants.get(node.input.get(1)?.as_str())?.whole_numbers()?;
        let pick = |index: i64| {
            self.passages_left = self.passages_left.checked_sub(1)?;
            entering.get(usize::try_from(index).ok()?).copied()
        };
        indices.map(pick).collect()
    }
}

/// The strings that an encoder knows.
fn looked_up_in(node: &Node) -> Option<Arc<Levels>> {
    let list = match node.op_type.as_str() {
        "OneHotEncoder" | "CategoryMapper" => node.attribute("cats_strings"),
        "LabelEncoder" => node.attribute("keys_strings").or(node.attribute("classes_strings")),
        _ => None,
    };
    let names = list?.strings.iter().filter_map(|name| str::from_utf8(name).ok());
    let names = BTreeSet::from_iter(names).into_iter().map(Arc::from).collect();
    Levels::new(names, false).ok().map(Arc::new)
}

#[cfg(test)]
mod tests {
    use xai_core::Column;

    use super::{super::proto::Attribute, *};

    fn node(op_type: &str, inputs: &[&str], output: &str) -> Node {
        Node {
            input: inputs.iter().map(|&name| name.into()).collect(),
            output: vec![output.into()],
            op_type: op_type.into(),
            attribute: vec![Attribute { name: "axis".into(), int: 1, ..Attribute::default() }],
            ..Node::default()
        }
    }

    fn notes_on_lima(nodes: Vec<Node>) -> Vec<String> {
        let input = Input { name: "x".into(), element: STRING, width: None, single_row: false };
        let found = vocabularies(&Graph { node: nodes, ..Graph::default() }, &[input]);
        let mut notes = Vec::new();
        found[0].spell(&Column::categorical("city", ["Lima"]), &mut notes);
        notes
    }

    #[test]
    fn strings_that_cannot_be_followed_get_a_note() {
        let doubling = Vec::from_iter((0..100).map(|_| node("Concat", &["x", "x"], "x")));
        for nodes in
            [vec![node("StringNormalizer", &["x"], "y")], vec![node("If", &["c"], "y")], doubling]
        {
            assert!(notes_on_lima(nodes)[0].contains("does not show whether"));
        }
    }

    #[test]
    fn a_column_that_the_graph_drops_gets_none() {
        assert_eq!(notes_on_lima(vec![node("Identity", &["x"], "y")]), [""; 0]);
    }
}
