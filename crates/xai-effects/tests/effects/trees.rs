//! Curves from the structure of trees, against a plain walk of every made-up row.

use ndarray::Array2;
use rand::RngExt;
use xai_core::{Node, Split, Tree, TreeLink, internal::random::Stream, predict};
use xai_effects::{
    Column, Effects, Outputs, Schema, Sweep, Table, TreeEnsemble, review::IntervalOver,
    review::PartialDependence,
};

use crate::world::{assert_near, normal, stream};

fn table(rows: usize, stream: &mut Stream) -> Table {
    let levels = Column::categorical("level", ["a", "b", "c", "d", "e"]);
    let columns = [Column::continuous("real"), Column::integer("whole"), levels];
    let columns = columns.into_iter().chain(["p", "q"].map(Column::integer));
    let cells = Array2::from_shape_fn((rows, 5), |(_, column)| match column {
        _ if column < 3 && stream.random_ratio(1, 10) => f64::NAN,
        0 if stream.random_ratio(1, 10) => 0.0,
        0 => normal(stream),
        1 => stream.random_range(-3..4).into(),
        2 => stream.random_range(0..5).into(),
        _ => stream.random_range(0..2).into(),
    });
    Table::new(Schema::new(columns).unwrap(), cells).unwrap().with_group("pq", ["p", "q"]).unwrap()
}

fn grow(nodes: &mut Vec<Node>, depth: usize, width: usize, stream: &mut Stream) -> usize {
    let index = nodes.len();
    nodes.push(Node::Leaf {
        values: (0..width).map(|_| normal(stream) / 3.0).collect(),
        cover: 1.0,
    });
    if depth > 0 && stream.random_ratio(5, 6) {
        let split = match stream.random_range(0..6) {
            2 => Split::levels(2, (0..5).filter(|_| stream.random())),
            5 => Split::alternating(stream.random_range(0..2), vec![-1.0, 0.2, 1.0]),
            column @ 0..2 => Split::at_most(column, normal(stream)),
            column => Split::at_most(column, 0.5),
        };
        let split = split.with_missing_left(stream.random());
        let split = split.with_zero_as_missing(stream.random_ratio(1, 8));
        let [left, right] = [(); 2].map(|()| grow(nodes, depth - 1, width, stream));
        nodes[index] = Node::Branch { split, left, right, cover: 1.0 };
    }
    index
}

fn ensemble(schema: &Schema, kind: u64, stream: &mut Stream) -> TreeEnsemble {
    let (outputs, link, sums) = match kind {
        0 => (Outputs::margins(["no", "yes"]), TreeLink::Identity, 1),
        1 => (Outputs::probabilities(["no", "yes"]), TreeLink::Sigmoid { scale: 1.5 }, 1),
        2 => (Outputs::probabilities(["a", "b", "c"]), TreeLink::Softmax, 3),
        3 => (Outputs::values(["u", "v"]), TreeLink::Identity, 2),
        // So steep a sigmoid would overflow a product of the leaves' exponentials.
        4 => (Outputs::probabilities(["no", "yes"]), TreeLink::Sigmoid { scale: 200.0 }, 1),
        5 => (Outputs::regression("size"), TreeLink::Softplus, 1),
        _ => (Outputs::regression("count"), TreeLink::Exp, 1),
    };
    let tree = |index: usize| {
        let (first, width) = if index.is_multiple_of(2) { (0, sums) } else { (index % sums, 1) };
        let mut nodes = Vec::new();
        grow(&mut nodes, [0, 2, 4, 6, 11][index % 5], width, stream);
        Tree::new(first, nodes).unwrap()
    };
    let trees = (0..10).map(tree).collect();
    TreeEnsemble::new(schema.clone(), outputs, link, vec![0.3; sums], trees).unwrap()
}

fn assert_same(fast: &PartialDependence, slow: &PartialDependence) {
    assert_eq!((&fast.grids, &fast.individual), (&slow.grids, &slow.individual));
    assert_eq!([fast, slow].map(|own| own.scope.interval_over), [IntervalOver::Nothing; 2]);
    for (fast, slow) in fast.values.concat().iter().zip(slow.values.concat()) {
        assert_near(fast.value, slow.value, 1e-11 * slow.value.abs().max(1.0));
    }
}

#[test]
fn the_structure_gives_what_calling_the_model_gives() {
    for seed in 0..42 {
        let stream = &mut stream(seed);
        let mut data = table([1, 64, 700][seed as usize % 3], stream);
        if seed % 2 == 1 {
            let weights = Vec::from_iter(data.rows().map(|_| stream.random_range(0.1..5.0)));
            data = data.with_weights(weights).unwrap();
        }
        let trees = ensemble(data.schema(), seed % 7, stream);
        let fast = Effects::builder().build_trees(&trees, &data).unwrap();
        let slow = Effects::new(&trees, &data).unwrap();
        let unsorted = Sweep::new("real").at([1.0, f64::NAN, -9.0, 0.0, 1.0, 0.2]);
        for sweep in
            ["real", "whole", "level", "pq", "q"].map(Sweep::new).into_iter().chain([unsorted])
        {
            let [fast, slow] =
                [fast.partial_dependence(sweep.clone()), slow.partial_dependence(sweep)];
            assert_same(&fast.unwrap(), &slow.unwrap());
        }
        for [a, b] in [["real", "level"], ["pq", "whole"]] {
            assert_same(
                &fast.joint_dependence(a, b).unwrap(),
                &slow.joint_dependence(a, b).unwrap(),
            );
        }
    }
}

#[test]
fn a_curve_of_trees_is_exact_whatever_the_budget_and_the_threads() {
    let stream = &mut stream(99);
    let data = table(9000, stream);
    let trees = ensemble(data.schema(), 1, stream);
    let on_threads = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let effects = Effects::builder().budget(100).individual(0).build_trees(&trees, &data);
            effects.unwrap().partial_dependence(Sweep::new("real").at([0.5])).unwrap()
        })
    };
    let curve = on_threads(1);
    assert_eq!((&curve, curve.scope.run.model_rows), (&on_threads(3), 0));

    let mut cells = data.values().to_owned();
    cells.column_mut(0).fill(0.5);
    let scores = predict(&trees, &Table::new(data.schema().clone(), cells).unwrap()).unwrap();
    assert_near(curve.values[0][1].value, scores.scores().column(1).mean().unwrap(), 1e-12);
}
