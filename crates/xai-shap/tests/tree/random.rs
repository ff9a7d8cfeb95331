//! Seeded ensembles and rows with every kind of split, and many cells on a threshold.

use rand::{RngExt, SeedableRng};
use xai_core::{
    Column, Node, Outputs, Schema, Split, Table, Tree, TreeEnsemble, TreeLink,
    internal::random::Stream,
};

pub struct Random {
    stream: Stream,
    zero_may_be_missing: bool,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self { stream: Stream::seed_from_u64(seed), zero_may_be_missing: true }
    }

    /// Some methods leave a tree alone if any of its splits takes zero for missing.
    pub fn without_zero_as_missing(self) -> Self {
        Self { zero_may_be_missing: false, ..self }
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.stream.random_range(0..limit)
    }

    /// Every third column is categorical, and half of the schemas have a group.
    pub fn schema(&mut self, width: usize) -> Schema {
        let name = |index| format!("x{index}");
        let column = |index| match index % 3 {
            2 => Column::categorical(name(index), (0..[4, 70][self.below(2)]).map(name)),
            _ => Column::continuous(name(index)),
        };
        let schema = Schema::new((0..width).map(column)).unwrap();
        if width < 3 || self.below(2) == 0 {
            return schema;
        }
        schema.with_group("group", [name(0), name(1 + self.below(width - 1))]).unwrap()
    }

    pub fn table(&mut self, schema: &Schema, rows: usize) -> Table {
        let mut cell = |column: &Column| match column.levels() {
            _ if self.below(8) == 0 => f64::NAN,
            Some(levels) => self.below(levels.len()) as f64,
            None => self.number(),
        };
        let rows = (0..rows).map(|_| schema.columns().iter().map(&mut cell).collect::<Vec<_>>());
        Table::from_rows(schema.clone(), rows).unwrap()
    }

    /// Up to four trees, each adding to a run of up to three outputs.
    pub fn ensemble(&mut self, schema: &Schema, depth: usize) -> TreeEnsemble {
        let sums = 1 + self.below(3);
        let tree = |random: &mut Self| {
            let first = random.below(sums);
            let (mut nodes, leaf_width) = (Vec::new(), 1 + random.below(sums - first));
            random.grow(&mut nodes, schema, depth, leaf_width);
            Tree::new(first, nodes).unwrap()
        };
        let trees = (0..1 + self.below(4)).map(|_| tree(self)).collect();
        let base = (0..sums).map(|_| self.number()).collect();
        let outputs = Outputs::values((0..sums).map(|sum| format!("y{sum}")));
        TreeEnsemble::new(schema.clone(), outputs, TreeLink::Identity, base, trees).unwrap()
    }

    fn number(&mut self) -> f64 {
        (self.below(9) as f64 - 4.0) / 2.0
    }

    /// Appends a subtree and returns its cover. Some covers are 0, but never the leftmost leaf's.
    fn grow(&mut self, nodes: &mut Vec<Node>, schema: &Schema, depth: usize, width: usize) -> f64 {
        let here = nodes.len();
        let values = (0..width).map(|_| self.stream.random_range(-1.0..1.0)).collect();
        let leftmost = nodes.iter().all(|node| matches!(node, Node::Branch { .. }));
        let cover = (self.below(5) + usize::from(leftmost)).pow(3) as f64;
        if depth == 0 || self.below(5) == 0 {
            nodes.push(Node::Leaf { values, cover });
            return cover;
        }
        let split = self.split(schema);
        nodes.push(Node::Branch { split: split.clone(), left: 0, right: 0, cover: 0.0 });
        let left_cover = self.grow(nodes, schema, depth - 1, width);
        let right = nodes.len();
        let cover = left_cover + self.grow(nodes, schema, depth - 1, width);
        nodes[here] = Node::Branch { split, left: here + 1, right, cover };
        cover
    }

    fn split(&mut self, schema: &Schema) -> Split {
        let column = self.below(schema.columns().len());
        let split = match schema.columns()[column].levels().map(|levels| levels.len() as u32) {
            Some(levels) => Split::levels(column, (0..levels).filter(|_| self.below(2) == 0)),
            // Level codes may also be stored in a column of numbers.
            None if self.below(8) == 0 => Split::levels(column, [self.below(3) as u32]),
            None => Split::at_most(column, self.number()),
        };
        let split = split.with_missing_left(self.below(2) == 0);
        split.with_zero_as_missing(self.below(6) == 0 && self.zero_may_be_missing)
    }
}
