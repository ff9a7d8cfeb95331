//! Random ensembles against enumeration.

use xai_shap::{Estimator, Shap, Table, TreeShap};

use crate::{assert_close, brute_force::Game, random::Random};

/// Checks every output of each row, and the target's interactions.
fn check(shap: &TreeShap, rows: &Table, game: impl Fn(&[f64], usize) -> Game) {
    let dense = shap.explain_dense(rows).unwrap();
    for (index, outputs) in shap.explain_all_outputs(rows).unwrap().iter().enumerate() {
        for (sum, found) in outputs.iter().enumerate() {
            let game = game(rows.row(index).cells(), sum);
            assert_close(&found.values(), &game.values(), 1e-12);
            assert_close(&[found.base, found.prediction], &game.base_and_prediction(), 1e-12);
            assert_eq!(dense.values.slice(ndarray::s![index, .., sum]).to_vec(), found.values());
            assert_eq!(dense.base_values[sum], found.base);
            if sum == 0 {
                let split = shap.interactions(rows.row(index)).unwrap();
                assert_close(&split.values.concat(), &game.interactions(), 1e-12);
                assert_close(&split.attribution.values(), &game.values(), 1e-12);
            }
        }
    }
}

#[test]
fn path_dependent_values_equal_enumeration() {
    for seed in 0..150 {
        let mut random = Random::new(seed);
        let schema = random.schema(1 + seed as usize % 11);
        let model = random.ensemble(&schema, 1 + seed as usize % 13);
        let shap = TreeShap::path_dependent(&model).unwrap();
        check(&shap, &random.table(&schema, 2), |row, sum| Game::path_dependent(&model, row, sum));
    }
}

#[test]
fn interventional_values_equal_enumeration() {
    for seed in 0..150 {
        let mut random = Random::new(seed);
        let schema = random.schema(1 + seed as usize % 11);
        let model = random.ensemble(&schema, 1 + seed as usize % 13);
        let data = random.table(&schema, 1 + seed as usize % 17);
        let shap = TreeShap::new(&model, &data).unwrap();
        let game = |row: &[f64], sum| Game::interventional(&model, &data, row, sum);
        check(&shap, &random.table(&schema, 2), game);
    }
}

#[test]
fn large_batches_equal_enumeration() {
    for seed in 0..12 {
        let mut random = Random::new(seed);
        let schema = random.schema(10);
        let model = random.ensemble(&schema, 3 + seed as usize);
        let (data, rows) = (random.table(&schema, 130), random.table(&schema, 1100));
        let last = rows.row(rows.len() - 1);
        for (shap, game) in [
            (TreeShap::new(&model, &data), Game::interventional(&model, &data, last.cells(), 0)),
            (TreeShap::path_dependent(&model), Game::path_dependent(&model, last.cells(), 0)),
        ] {
            let found = shap.unwrap().explain_batch(&rows).unwrap().pop().unwrap();
            assert_close(&found.values(), &game.values(), 1e-12);
            assert_close(&[found.base, found.prediction], &game.base_and_prediction(), 1e-12);
        }
    }
}

#[test]
fn interventional_values_equal_those_of_the_black_box() {
    for seed in 0..20 {
        let mut random = Random::new(seed);
        let schema = random.schema(8);
        let model = random.ensemble(&schema, 7);
        let (data, rows) = (random.table(&schema, 150), random.table(&schema, 3));
        let exact = Shap::builder().estimator(Estimator::Exact).build(&model, &data).unwrap();
        let found = TreeShap::new(&model, &data).unwrap().explain_batch(&rows).unwrap();
        for (found, expected) in found.iter().zip(exact.explain_batch(&rows).unwrap()) {
            assert_close(&found.values(), &expected.values(), 1e-12);
            assert_close(&[found.base], &[expected.base], 1e-12);
        }
    }
}

#[test]
fn the_base_of_much_reference_data_is_its_mean_prediction() {
    // From this many rows on, the base comes from the tables' counts.
    for seed in 0..20 {
        let mut random = Random::new(seed);
        let schema = random.schema(1 + seed as usize % 11);
        let (model, data) =
            (random.ensemble(&schema, 1 + seed as usize % 13), random.table(&schema, 1100));
        let scores = xai_shap::predict(&model.margins(), &data).unwrap();
        let means = scores.scores().mean_axis(ndarray::Axis(0)).unwrap();
        let dense = TreeShap::new(&model, &data).unwrap().explain_dense(&data.select([0]).unwrap());
        assert_close(&dense.unwrap().base_values.to_vec(), &means.to_vec(), 1e-12);
    }
}

#[test]
fn weighted_values_equal_enumeration() {
    for seed in 0..60 {
        let mut random = Random::new(seed);
        let schema = random.schema(1 + seed as usize % 8);
        let model = random.ensemble(&schema, 1 + seed as usize % 13);
        let data = random.table(&schema, 2 + seed as usize % 17);
        // These are whole numbers, square roots, or numbers many orders of magnitude apart.
        let power = [1.0, 0.5, 30.0][seed as usize % 3];
        let weight = |row| ((random.below(5) + usize::from(row == 1)) as f64).powf(power);
        let data = data.clone().with_weights((0..data.len()).map(weight)).unwrap();
        let shap = TreeShap::new(&model, &data).unwrap();
        let game = |row: &[f64], sum| Game::interventional(&model, &data, row, sum);
        check(&shap, &random.table(&schema, 2), game);
    }
}

#[test]
fn many_weighted_rows_equal_repeated_ones_with_the_same_bits_on_any_threads() {
    let mut random = Random::new(0);
    let schema = random.schema(6);
    let model = random.ensemble(&schema, 7);
    // So many rows are tallied in several blocks on each of several threads.
    let [data, rows] = [20_000, 20].map(|count| random.table(&schema, count));
    let counts = Vec::from_iter((0..data.len()).map(|_| 1 + random.below(3)));
    let repeated = data.select((0..data.len()).flat_map(|row| vec![row; counts[row]])).unwrap();
    let weighted = data.with_weights(counts.iter().map(|&count| count as f64)).unwrap();
    let values = |data: &Table, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let dense = pool.install(|| TreeShap::new(&model, data)?.explain_dense(&rows)).unwrap();
        Vec::from_iter(dense.values.into_iter().chain(dense.base_values))
    };
    assert_close(&values(&weighted, 1), &values(&repeated, 1), 1e-12);
    assert_eq!(values(&weighted, 3), values(&weighted, 1));
}
