//! Each fast method against the walk of one row, which the integration tests compare with
//! enumeration.

#[path = "../../tests/tree/random.rs"]
mod random;

use xai_core::internal::{simd::Instructions, weights::counted};

use super::{
    TreeShapBuilder, engine::Engine, method::Method, plan::Plan, reference::cells,
    set_walk::SetWalk,
};

/// Calls `check` with a maker of engines, and rows, for both kinds on many random ensembles.
fn for_random_cases(check: impl Fn(&dyn Fn(usize) -> Engine, &[f64], &[Method])) {
    for seed in 0..120 {
        let mut random = random::Random::new(seed);
        let schema = random.schema([1, 4, 9, 14, 80][seed as usize % 5]);
        let model = random.ensemble(&schema, seed as usize % 13);
        let counts = [1 + random.below(70), 1 + random.below(70)];
        let [data, rows] = counts.map(|count| random.table(&schema, count));
        let weights = (0..data.len()).map(|_| (1.0 + random.below(50) as f64).sqrt());
        let weighted = counted(&data.clone().with_weights(weights).unwrap()).unwrap();
        let methods = [(false, false), (false, true), (true, false)]
            .map(|(sets, classes)| [false, true].map(|tables| Method { tables, sets, classes }))
            .concat();
        for (data, methods) in
            [(None, &methods[..2]), (Some(&data), &methods[..]), (Some(&weighted), &methods[..])]
        {
            let engine = |memory| {
                Engine::new(&model, &schema, data, &TreeShapBuilder::default().table_memory(memory))
            };
            check(&engine, cells(&rows), methods);
        }
    }
}

fn in_blocks(engine: &Engine, method: Method, cells: &[f64], rows: usize) -> Vec<f64> {
    let plan = Plan::new(engine, 0, method).unwrap();
    cells.chunks(rows * engine.width).flat_map(|cells| plan.values(cells).unwrap()).collect()
}

fn bits(values: Vec<f64>) -> Vec<u64> {
    values.into_iter().map(f64::to_bits).collect()
}

#[test]
fn every_method_agrees_with_the_walk_under_any_memory_cap() {
    for_random_cases(|engine, cells, methods| {
        let expected = in_blocks(&engine(0), Method::WALK, cells, 1);
        for engine in [0, 100_000, usize::MAX].map(engine) {
            for &method in methods {
                let found = in_blocks(&engine, method, cells, 100);
                assert_eq!(found.len(), expected.len());
                for (found, expected) in found.iter().zip(&expected) {
                    assert!(
                        (found - expected).abs() < 1e-12,
                        "{method:?}: {found}, not {expected}"
                    );
                }
            }
        }
    });
}

#[test]
fn neither_the_block_nor_the_instruction_set_changes_a_bit() {
    for_random_cases(|engine, cells, methods| {
        let (widest, mut portable) = (engine(usize::MAX), engine(usize::MAX));
        portable.instructions = Instructions::Portable;
        for &method in methods {
            let expected = bits(in_blocks(&widest, method, cells, 100));
            assert_eq!(bits(in_blocks(&portable, method, cells, 100)), expected, "{method:?}");
            assert_eq!(bits(in_blocks(&widest, method, cells, 3)), expected, "{method:?}");
        }
    });
}

#[test]
fn sets_agree_with_the_walk_over_several_slabs_of_many_distinct_values() {
    let mut walked = 0;
    for seed in 0..60 {
        let mut random = random::Random::new(seed).without_zero_as_missing();
        let schema = random.schema([3, 14, 80][seed as usize % 3]);
        let model = random.ensemble(&schema, 4 + seed as usize % 9);
        let counts = [1 + random.below(700), 3];
        let [data, rows] = counts.map(|count| random.table(&schema, count));
        // Half of the numbers move off the thresholds, each to a value of its own.
        let mut values = data.values().to_owned();
        for ((_, column), cell) in values.indexed_iter_mut() {
            if schema.columns()[column].levels().is_none() && random.below(2) == 0 {
                *cell += random.below(1000) as f64 / 2000.0;
            }
        }
        let data = xai_core::Table::new(schema.clone(), values).unwrap();
        let weights = (0..data.len()).map(|_| (1.0 + random.below(50) as f64).sqrt());
        for data in [counted(&data.clone().with_weights(weights).unwrap()).unwrap(), data] {
            let engine = Engine::new(&model, &schema, Some(&data), &TreeShapBuilder::default());
            walked += engine.terms(0).filter(|&term| SetWalk::can_walk(term)).count();
            let expected = in_blocks(&engine, Method::WALK, cells(&rows), 1);
            let found = in_blocks(&engine, Method::SETS, cells(&rows), 3);
            for (found, expected) in found.iter().zip(&expected) {
                assert!((found - expected).abs() < 1e-12, "{seed}: {found}, not {expected}");
            }
        }
    }
    assert!(walked > 100, "only {walked} trees were walked with sets");
}

#[test]
fn tables_stay_within_their_memory() {
    let largest = std::cell::Cell::new(0);
    for_random_cases(|engine, _, _| {
        let bytes = |memory| engine(memory).tables(0).unwrap().entry_bytes();
        assert_eq!(bytes(0), 0);
        assert!(bytes(100_000) <= 100_000);
        largest.set(largest.get().max(bytes(usize::MAX)));
    });
    assert!(largest.get() > 100_000, "the cap never mattered");
}

#[test]
fn with_tables_always_a_row_has_the_same_bits_alone_as_in_a_large_batch() {
    for seed in 0..20 {
        let mut random = random::Random::new(seed);
        let schema = random.schema(8);
        let model = random.ensemble(&schema, 6);
        let [data, rows] = [5, 600].map(|count| random.table(&schema, count));
        let always = || TreeShapBuilder::default().always_tables(true);
        for shap in [always().build(&model, &data), always().build_path_dependent(&model, &schema)]
        {
            let shap = shap.unwrap();
            let alone = shap.explain_dense(&rows.select([7]).unwrap()).unwrap().values;
            let together = shap.explain_dense(&rows).unwrap().values;
            assert_eq!(alone, together.slice(ndarray::s![7..8, .., ..]));
        }
    }
}

#[test]
fn interactions_by_pattern_equal_those_of_the_walk_on_any_threads() {
    for seed in 0..60 {
        let mut random = random::Random::new(seed);
        let schema = random.schema([1, 4, 9, 14, 40][seed as usize % 5]);
        let model = random.ensemble(&schema, seed as usize % 13);
        let counts = [1 + random.below(70), 1 + random.below(40)];
        let [data, rows] = counts.map(|count| random.table(&schema, count));
        let weights =
            Vec::from_iter((0..data.len()).map(|_| (1.0 + random.below(50) as f64).sqrt()));
        let settings = TreeShapBuilder::default;
        for shap in [
            settings().build_path_dependent(&model, &schema),
            settings().build(&model, &data),
            settings().build(&model, &data.clone().with_weights(weights).unwrap()),
        ] {
            let shap = shap.unwrap();
            let on = |threads| {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                pool.install(|| shap.interactions_dense(&rows).unwrap())
            };
            let dense = on(1);
            assert_eq!(dense, on(3));
            for (row, walked) in shap.interactions_batch(&rows).unwrap().iter().enumerate() {
                let slot = dense.outputs.iter().position(|name| *name == walked.attribution.output);
                let matrix = dense.values.slice(ndarray::s![row, .., .., slot.unwrap()]);
                for (found, expected) in matrix.iter().zip(walked.values.iter().flatten()) {
                    assert!(
                        (found - expected).abs() < 1e-12,
                        "seed {seed}: {found}, not {expected}"
                    );
                }
            }
        }
    }
}
