//! Submodular pick, against brute force.

use rand::RngExt;
use xai_core::internal::random::StreamKey;
use xai_lime::{
    Attribution, Error, FnModel, Lime, Outputs, Scale, Schema, SubmodularPick, Table, Target,
    ndarray::Array2,
};

fn named(names: &[&str], shares: &[f64]) -> Attribution {
    let schema = Schema::continuous(names).unwrap();
    Attribution::new(&schema, shares, "y", Scale::Value, 0.0, shares).unwrap()
}

/// The share of the importance that a set of rows covers, straight from its definition.
fn coverage(shares: &[[f64; 10]], top: usize, is_chosen: impl Fn(usize) -> bool) -> f64 {
    let weight = |i: usize, j: usize| {
        let larger = shares[i].iter().filter(|other| other.abs() > shares[i][j].abs()).count();
        if larger < top { shares[i][j].abs() } else { 0.0 }
    };
    let importance = |j| (0..shares.len()).map(|i| weight(i, j)).sum::<f64>().sqrt();
    let is_covered = |&j: &usize| (0..shares.len()).any(|i| is_chosen(i) && weight(i, j) > 0.0);
    (0..10).filter(is_covered).map(importance).sum::<f64>() / (0..10).map(importance).sum::<f64>()
}

#[test]
fn every_step_is_the_best_one_and_the_whole_is_near_the_optimum() {
    let mut worst: f64 = 1.0;
    for seed in 0..300 {
        let mut stream = StreamKey::new(seed, "pick").stream();
        let (budget, top) = (stream.random_range(1..5), stream.random_range(1..5));
        let shares = [[0.0; 10]; 8].map(|row| row.map(|_| stream.random_range(-1.0..1.0)));
        let rows =
            shares.map(|row| named(&["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"], &row));
        let pick = SubmodularPick::new(budget).top_features(top).among(&rows).unwrap();
        let indices = pick.indices();
        assert!(indices.len() == budget || (indices.len() < budget && pick.coverage == 1.0));
        for (step, picked) in pick.rows.iter().enumerate() {
            let with = |next| coverage(&shares, top, |i| i == next || indices[..step].contains(&i));
            assert!((picked.coverage - with(indices[step])).abs() < 1e-12, "seed {seed}");
            assert!((0..8).all(|other| with(other) < picked.coverage + 1e-12), "seed {seed}");
        }
        let sets = (0..256_u32).filter(|set| set.count_ones() as usize == budget);
        let best =
            sets.map(|set| coverage(&shares, top, |i| set >> i & 1 == 1)).fold(0.0, f64::max);
        worst = worst.min(pick.coverage / best);
    }
    println!("the worst share of the optimum is {worst}");
    assert!(worst >= 1.0 - (-1.0_f64).exp());
}

#[test]
fn features_are_matched_by_name_and_zeros_cover_nothing() {
    let texts = [
        named(&["good", "film", "plot"], &[5.0, 0.0, 1e-17]),
        named(&["dull", "plot"], &[-4.0, 1.0]),
        named(&["not", "good"], &[-4.0, 4.0]),
    ];
    let pick = SubmodularPick::new(3).among(&texts).unwrap();
    let importances = [("good", 3.0), ("dull", 2.0), ("not", 2.0), ("plot", 1.0)];
    assert_eq!(pick.importances, importances.map(|(name, size)| (name.into(), size)));
    assert_eq!((pick.indices(), pick.rows[0].coverage, pick.coverage), (vec![2, 1], 0.625, 1.0));
    let nothing = SubmodularPick::new(3).among([&named(&["a"], &[0.0])]).unwrap();
    assert_eq!((nothing.indices(), nothing.coverage), (vec![], 0.0));
}

#[test]
fn three_classes_are_picked_by_predicted_class_or_by_a_stated_one() {
    // Each class's margin is a column of its own.
    let model = FnModel::new(Outputs::margins(["a", "b", "c"]), |rows| rows.to_owned());
    let cells = Array2::from_shape_fn((6, 3), |(row, column)| f64::from(row / 2 == column) * 2.5);
    let data = Table::from_array(cells).unwrap();
    let picked = |target: Target| {
        let lime = Lime::builder().target(target).build(&model, &data).unwrap();
        let explained = lime.explain_batch(&data).unwrap();
        let pick =
            SubmodularPick::new(3).top_features(1).among(explained.iter().map(|e| &e.attribution));
        let rows = pick.unwrap().rows;
        let mut rows =
            Vec::from_iter(rows.iter().map(|r| format!("{} {} {}", r.row, r.output, r.adds[0])));
        rows.sort();
        rows
    };
    assert_eq!(picked(Target::Predicted), ["0 a x0", "2 b x1", "4 c x2"]);
    assert_eq!(picked("c".into()), ["0 c x2"]);
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let (row, pick) = (named(&["a"], &[1.0]), SubmodularPick::new(2));
    assert!(matches!(pick.among([]), Err(Error::NoRows { .. })));
    for bad in [SubmodularPick::new(0), SubmodularPick::new(1001), pick.clone().top_features(0)] {
        assert!(matches!(bad.among([&row]), Err(Error::Setting { .. })));
    }
    let (mut margin, mut broken) = (row.clone(), row.clone());
    (margin.scale, broken.features[0].attribution) = (Scale::Margin, f64::NAN);
    assert!(matches!(pick.among([&row, &margin]), Err(Error::Unsupported(_))));
    assert!(matches!(pick.among([&row, &broken]), Err(Error::Numeric(_))));
}
