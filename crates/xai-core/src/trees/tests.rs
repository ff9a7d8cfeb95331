use ndarray::{Array2, array};
use rand::{RngExt, seq::IndexedRandom};

use super::sliced::{BLOCK_ROWS, MOST_BRANCHES, Scratch, Slices};
use crate::{
    Column, Error, Model, Node, Outputs, Scale, Schema, Split, Tree, TreeEnsemble, TreeLink,
    internal::{
        random::{Stream, StreamKey},
        simd::Instructions,
    },
};

fn leaf(value: f64) -> Node {
    Node::Leaf { values: vec![value], cover: 1.0 }
}

fn branch(split: Split, left: usize, right: usize) -> Node {
    Node::Branch { split, left, right, cover: 2.0 }
}

fn stump(split: Split) -> Tree {
    Tree::new(0, vec![branch(split, 1, 2), leaf(-1.0), leaf(2.0)]).unwrap()
}

fn regression(schema: Schema, link: TreeLink, trees: Vec<Tree>) -> crate::Result<TreeEnsemble> {
    TreeEnsemble::new(schema, Outputs::regression("y"), link, vec![0.0], trees)
}

fn one_column() -> Schema {
    Schema::continuous(["x"]).unwrap()
}

#[test]
fn a_split_sends_each_kind_of_cell_its_stated_way() {
    let cut = Split::at_most(0, 1.0);
    assert!(cut.goes_left(1.0) && cut.goes_left(0.0));
    assert!(!cut.goes_left(1f64.next_up()) && !cut.goes_left(f64::NAN));
    assert!(cut.clone().with_missing_left(true).goes_left(f64::NAN));
    let sparse = cut.with_zero_as_missing(true);
    assert!(!sparse.goes_left(0.0) && !sparse.goes_left(-Split::ZERO));
    assert!(sparse.goes_left(Split::ZERO.next_up()));
    let band = Split::alternating(0, vec![1.0, 2.0]);
    assert_eq!([1.0, 1.5, 2.0, 2.5].map(|c| band.goes_left(c)), [false, true, true, false]);
    assert!(Split::at_most(0, f64::MAX).goes_left(f64::INFINITY));
    let set = Split::levels(0, [70, 0, u32::MAX]);
    let cells = [0.0, 0.5, 70.0, 1.0, -0.5, 1e30, f64::NAN];
    assert_eq!(cells.map(|c| set.goes_left(c)), [true, true, true, false, false, false, false]);
}

const CELLS: [f64; 16] = [
    f64::NAN,
    f64::INFINITY,
    f64::MAX,
    -1.5,
    -0.5,
    -0.0,
    0.0,
    1e-36,
    0.5,
    1.0,
    2.0,
    2.5,
    63.0,
    64.0,
    u32::MAX as f64,
    1e30,
];

/// A few cells that tie often, or any number among the levels.
fn random_cell(stream: &mut Stream, cells: &[f64]) -> f64 {
    if stream.random() { *cells.choose(stream).unwrap() } else { stream.random_range(-1.0..4.0) }
}

/// `kinds` is how many of the six kinds of split may occur.
fn random_tree(stream: &mut Stream, kinds: u32, most_nodes: usize) -> Tree {
    let width = stream.random_range(1..=3);
    let (mut nodes, mut count) = (Vec::new(), 1);
    while nodes.len() < count {
        if count > most_nodes || (count > most_nodes / 50 && stream.random_bool(0.3)) {
            let values = (0..width).map(|_| stream.random()).collect();
            nodes.push(Node::Leaf { values, cover: 1.0 });
            continue;
        }
        let (column, threshold) = (stream.random_range(0..4), random_cell(stream, &CELLS[2..]));
        let split = match stream.random_range(0..kinds) {
            0 => Split::at_most(column, threshold),
            1 => Split::levels(column, [0, 1, 2, 63].into_iter().filter(|_| stream.random())),
            2 => Split::levels(column, [1, 64, u32::MAX]),
            3 => Split::at_most(column, threshold).with_zero_as_missing(true),
            4 => Split::alternating(column, vec![-0.5, 1.0, 2.5][..2 + count % 4 / 2].to_vec()),
            _ => Split::levels(column, [0, 2]).with_zero_as_missing(true),
        };
        let [left, right] = if stream.random() { [count, count + 1] } else { [count + 1, count] };
        nodes.push(branch(split.with_missing_left(stream.random()), left, right));
        count += 2;
    }
    Tree::new(stream.random_range(0..=3 - width), nodes).unwrap()
}

fn ensemble_of(trees: Vec<Tree>) -> TreeEnsemble {
    let schema = Schema::continuous(["a", "b", "c", "d"]).unwrap();
    let outputs = Outputs::values(["p", "q", "r"]);
    TreeEnsemble::new(schema, outputs, TreeLink::Identity, vec![1.0, 2.0, 3.0], trees).unwrap()
}

fn random_ensemble(stream: &mut Stream) -> TreeEnsemble {
    ensemble_of((0..40).map(|index| random_tree(stream, 1 + index % 6, 40)).collect())
}

fn plain_sums(trees: &[Tree], mut sums: Vec<f64>, row: &[f64]) -> Vec<f64> {
    for tree in trees {
        let values = tree.outputs().zip(tree.leaf_values(row));
        values.for_each(|(output, value)| sums[output] += value);
    }
    sums
}

#[test]
fn batches_get_the_bits_of_a_plain_walk() {
    let stream = &mut StreamKey::new(0, "trees").stream();
    // Trees of several stands, with one between them that is too large for any.
    let sizes = [40, 30_000, 30_000, 600, 30_000, 3 * MOST_BRANCHES, 40, 2000];
    let mixed = ensemble_of(sizes.map(|size| random_tree(stream, 6, size)).into());
    for model in [random_ensemble(stream), mixed] {
        for count in [0, 1, 7, 8, 23, 512, 1203] {
            let columns = Array2::from_shape_fn((4, count), |_| random_cell(stream, &CELLS));
            let answers = model.predict(columns.t()).unwrap();
            assert_eq!(answers.dim(), (count, 3));
            for (row, answer) in columns.columns().into_iter().zip(answers.rows()) {
                let sums = plain_sums(model.trees(), model.base().to_vec(), &row.to_vec());
                assert_eq!(answer.to_vec(), sums);
            }
        }
    }
}

#[test]
fn slices_get_the_bits_of_a_plain_walk_with_any_instructions() {
    let mut scratch = Scratch::default();
    for seed in 0..100 {
        let stream = &mut StreamKey::new(seed, "slices").stream();
        // 510 and 512 give 256 and 257 leaves: the last of one byte, and the first of two.
        let sizes = [0, 2, 40, 510, 512, 3000, 2 * MOST_BRANCHES];
        let sizes = &sizes[..if seed == 0 { 7 } else { 6 }];
        let trees: Vec<_> = sizes.iter().map(|&size| random_tree(stream, 6, size)).collect();
        let (slices, rows) = (Slices::new(&trees), stream.random_range(1..=BLOCK_ROWS));
        let cells: Vec<f64> = (0..4 * rows).map(|_| random_cell(stream, &CELLS)).collect();
        for instructions in [Instructions::Widest, Instructions::Portable] {
            let mut sums = [[0.0; BLOCK_ROWS]; 3];
            slices.add(instructions, (&cells, 4), &mut sums, &mut scratch);
            for (index, row) in cells.chunks(4).enumerate() {
                let found = Vec::from_iter(sums.iter().map(|sums| sums[index]));
                assert_eq!(found, plain_sums(&trees, vec![0.0; 3], row), "seed {seed}");
            }
        }
    }
}

#[test]
fn json_keeps_a_model_and_is_checked_when_read() {
    let model = random_ensemble(&mut StreamKey::new(1, "trees").stream());
    let json = serde_json::to_string(&model).unwrap();
    assert_eq!(serde_json::from_str::<TreeEnsemble>(&json).unwrap(), model);
    for (from, to, cause) in [
        ("\"left\":1,", "\"left\":0,", "reached twice"),
        ("\"left\":1,", "\"left\":999,", "does not exist"),
        ("\"column\":1,", "\"column\":4,", "column 4"),
        ("[1,64,", "[64,1,", "ascending"),
        ("\"first_output\":0", "\"first_output\":3", "raw sum"),
        ("\"cover\":1.0", "\"cover\":-1.0", "cover"),
        ("\"identity\"", "\"softmax\"", "link"),
    ] {
        let error = serde_json::from_str::<TreeEnsemble>(&json.replacen(from, to, 1)).unwrap_err();
        assert!(error.to_string().contains(cause), "{to}: {error}");
    }
}

#[test]
fn what_is_not_a_tree_of_finite_numbers_is_refused() {
    let cut = |threshold| Split::at_most(0, threshold);
    let wide = Node::Leaf { values: vec![1.0, 2.0], cover: 1.0 };
    for nodes in [
        vec![],
        vec![leaf(f64::NAN)],
        vec![leaf(1.0), leaf(1.0)],
        vec![branch(cut(0.0), 1, 1), leaf(1.0)],
        vec![branch(cut(0.0), 1, 2), wide, leaf(1.0)],
        vec![branch(cut(f64::INFINITY), 1, 2), leaf(1.0), leaf(1.0)],
    ] {
        assert!(matches!(Tree::new(0, nodes.clone()), Err(Error::Format(_))), "{nodes:?}");
    }
    let two_levels = Schema::new([Column::categorical("x", ["a", "b"])]).unwrap();
    assert!(
        regression(two_levels, TreeLink::Identity, vec![stump(Split::levels(0, [2]))]).is_err()
    );
}

#[test]
fn a_very_deep_tree_needs_no_stack() {
    let depth = 100_000;
    let rung =
        |i: usize| [branch(Split::at_most(0, i as f64), 2 * i + 1, 2 * i + 2), leaf(i as f64)];
    let tree = Tree::new(0, (0..depth).flat_map(rung).chain([leaf(-1.0)]).collect()).unwrap();
    assert_eq!(tree.depth(), depth);
    let model = regression(one_column(), TreeLink::Identity, vec![tree]).unwrap();
    let rows = Array2::from_shape_fn((9, 1), |(row, _)| 99_990.0 + row as f64);
    assert_eq!(model.predict(rows.view()).unwrap(), rows);
}

#[test]
fn links_match_their_formulas() {
    let e = std::f64::consts::E;
    for (link, expected) in [
        (TreeLink::Sigmoid { scale: 2.0 }, [1.0 / (1.0 + e * e), 1.0 / (1.0 + e.powi(-4))]),
        (TreeLink::Exp, [1.0 / e, e * e]),
        (TreeLink::Softplus, [(1.0 + 1.0 / e).ln(), (1.0 + e * e).ln()]),
        (TreeLink::SignedSquare, [-1.0, 4.0]),
    ] {
        let model = regression(one_column(), link, vec![stump(Split::at_most(0, 0.0))]).unwrap();
        let rows = array![[0.0], [1.0]];
        let answers = model.predict(rows.view()).unwrap();
        assert!(answers.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-14), "{link:?}");
        assert_eq!(model.margins().predict(rows.view()).unwrap(), array![[-1.0], [2.0]]);
        assert_eq!(model.margins().outputs(), &Outputs::regression("y (margin)"));
    }
    let mut sums = [1000.0, 1000.0 + 3f64.ln()];
    TreeLink::Softmax.apply(&mut sums);
    assert!((sums[0] - 0.25).abs() < 1e-12 && (sums[1] - 0.75).abs() < 1e-12);
}

#[test]
fn margins_declare_the_scale_of_the_sums() {
    let classifier = |link, base: &[f64]| {
        let outputs = Outputs::probabilities(["no", "yes"]);
        TreeEnsemble::new(one_column(), outputs, link, base.to_vec(), Vec::new())
    };
    let scale = |link, base| classifier(link, base).unwrap().margins().outputs().scale();
    assert_eq!(scale(TreeLink::Sigmoid { scale: 1.0 }, &[0.0]), Scale::Margin);
    assert_eq!(scale(TreeLink::Softmax, &[0.0, 0.0]), Scale::Margin);
    assert_eq!(scale(TreeLink::Identity, &[0.5, 0.5]), Scale::Probability);
    assert!(classifier(TreeLink::Sigmoid { scale: -1.0 }, &[0.0]).is_err());
    assert!(classifier(TreeLink::Softmax, &[0.0]).is_err());
    assert!(classifier(TreeLink::Exp, &[0.0, 0.0]).is_err());
}

#[test]
fn other_columns_are_refused() {
    let schema = |first, levels: [&str; 2]| Schema::new([first, Column::categorical("c", levels)]);
    let own = schema(Column::continuous("x"), ["a", "b"]).unwrap();
    let model = regression(own, TreeLink::Identity, Vec::new()).unwrap();
    let accepts = |first, levels| model.check_schema(&schema(first, levels).unwrap()).is_ok();
    assert!(accepts(Column::integer("x"), ["a", "b"]));
    assert!(!accepts(Column::continuous("x"), ["b", "a"]));
    assert!(!accepts(Column::continuous("y"), ["a", "b"]));
    assert!(!accepts(Column::categorical("x", ["1"]), ["a", "b"]));
    assert!(model.check_schema(&one_column()).is_err());
    assert!(model.predict(array![[1.0]].view()).is_err());
}
