//! Boosted trees as a file has them, and as a table needs them.

use std::collections::{HashMap, VecDeque};

use xai_core::{
    Error, Node, Outputs, Result, Schema, Split, SplitTest, Tree, TreeEnsemble, TreeLink,
};

use super::{damaged, marker::Marker, matching::Source};

/// Trees over the file's own columns and category codes.
#[derive(Debug, Clone)]
pub(super) struct Booster {
    pub link: TreeLink,
    pub base: Vec<f64>,
    pub trees: Vec<Tree>,
    /// How many of the trees early stopping chose, if not all.
    pub best_trees: Option<usize>,
    /// The margin above which the library predicts the second of two classes, if that is not 0.
    pub cut: Option<f64>,
    /// The number that stands for a missing value, if one does.
    pub marker: Option<Marker>,
}

impl Booster {
    /// Fails unless the trees are sound over `width` columns, and can give these outputs.
    pub fn check(&self, width: usize, outputs: &Outputs) -> Result<()> {
        let schema = Schema::continuous((0..width).map(|column| column.to_string()))?;
        let (base, trees) = (self.base.clone(), self.trees.clone());
        TreeEnsemble::new(schema, outputs.clone(), self.link, base, trees).map(drop)
    }

    pub fn splits(&self) -> impl Iterator<Item = &Split> {
        self.trees.iter().flat_map(Tree::splits)
    }

    /// Each column that is split into sets, with a code that occurs in one of them.
    pub fn largest_codes(&self) -> impl Iterator<Item = (usize, usize)> {
        self.splits().filter_map(|split| match split.test() {
            SplitTest::Levels(codes) => Some((split.column(), *codes.last()? as usize)),
            _ => None,
        })
    }

    /// The same model over a table's columns and level indices.
    pub fn bind(
        &self,
        schema: &Schema,
        sources: &[Source],
        outputs: &Outputs,
    ) -> Result<TreeEnsemble> {
        let mut sources = sources.to_vec();
        let codes = sources.iter_mut().flat_map(|source| source.recoding.iter_mut().flatten());
        let marked = codes.filter(|cell| self.marker.is_some_and(|marker| marker.covers(**cell)));
        marked.for_each(|cell| *cell = f64::NAN);
        let columns: Vec<TableColumn<'_>> = sources.iter().map(TableColumn::new).collect();
        let translate = |node: &Node| match *node {
            Node::Branch { ref split, left, right, cover } => {
                Ok(Node::Branch { split: columns[split.column()].ask(split)?, left, right, cover })
            }
            Node::Leaf { .. } => Ok(node.clone()),
        };
        let trees = self.trees.iter().take(self.best_trees.unwrap_or(usize::MAX)).map(|tree| {
            Tree::new(
                tree.outputs().start,
                tree.nodes().iter().map(translate).collect::<Result<_>>()?,
            )
        });
        let mut trees: Vec<Tree> = trees.collect::<Result<_>>()?;
        if let Some(marker) = self.marker {
            trees = marker.rewrite(&trees, |column| schema.columns()[column].levels().is_none())?;
        }
        TreeEnsemble::new(schema.clone(), outputs.clone(), self.link, self.base.clone(), trees)
    }
}

pub(super) struct TableColumn<'a> {
    source: &'a Source,
    /// The table's levels by the model's code, so that a set is translated in time of its own size.
    by_code: HashMap<u32, Vec<u32>>,
}

impl<'a> TableColumn<'a> {
    pub fn new(source: &'a Source) -> Self {
        let mut by_code = HashMap::<u32, Vec<u32>>::new();
        for (level, &cell) in (0..).zip(source.recoding.iter().flatten()) {
            if (0.0..=f64::from(u32::MAX)).contains(&cell) {
                by_code.entry(cell as u32).or_default().push(level);
            }
        }
        Self { source, by_code }
    }

    /// The split that sends the table's cells the way that `split` sends the model's.
    pub fn ask(&self, split: &Split) -> Result<Split> {
        let column = self.source.column;
        let asked = match (&self.source.recoding, split.test()) {
            (None, SplitTest::AtMost(threshold)) => {
                Split::at_most(column, *threshold).with_zero_as_missing(split.zero_is_missing())
            }
            (None, SplitTest::Levels(codes)) => Split::levels(column, codes.iter().copied()),
            (None, test) => {
                return Err(Error::Unsupported(format!("no file has the test {test:?}")));
            }
            // A level that stands for a missing value has no code, and here it goes right.
            (Some(_), SplitTest::Levels(codes)) if !split.missing_left() => {
                let levels = codes.iter().filter_map(|code| self.by_code.get(code));
                Split::levels(column, levels.flatten().copied())
            }
            (Some(cells), _) => {
                let left = (0..).zip(cells).filter(|&(_, &cell)| split.goes_left(cell));
                Split::levels(column, left.map(|(level, _)| level))
            }
        };
        Ok(asked.with_missing_left(split.missing_left()))
    }
}

/// Makes a tree of the nodes that are reached from node 0, in whatever order a file numbers them.
/// `read` gives a node with its children's numbers in the file, all of which are below `count`.
pub(super) fn assemble(
    first_output: usize,
    count: usize,
    mut read: impl FnMut(usize) -> Result<Node>,
) -> Result<Tree> {
    let (mut nodes, mut waiting) = (Vec::new(), VecDeque::from([0]));
    let mut reached = vec![false; count];
    while let Some(number) = waiting.pop_front() {
        match reached.get_mut(number) {
            Some(reached @ false) => *reached = true,
            Some(true) => return Err(damaged("a node is reached twice, so it is not a tree")),
            None => return Err(damaged("a node that is needed does not exist")),
        }
        let mut node = read(number)?;
        if let Node::Branch { left, right, .. } = &mut node {
            for child in [left, right] {
                waiting.push_back(*child);
                *child = nodes.len() + waiting.len();
            }
        }
        nodes.push(node);
    }
    Tree::new(first_output, nodes)
}

/// Says which tree a fault is in.
pub(super) fn in_tree(index: usize) -> impl Fn(Error) -> Error {
    move |error| match error {
        Error::Format(cause) => damaged(format!("tree {index}: {cause}")),
        other => other,
    }
}
