//! Shapley's four axioms, on random polynomials.

use ndarray::Array2;
use proptest::{prelude::*, test_runner::RngSeed};
use xai_shap::{Attribution, Estimator, Table};

use crate::oracle::{assert_close, brute_force, explain, with};

const PLAYERS: usize = 6;
const ENUMERATING: [Estimator; 3] = [Estimator::Auto, Estimator::Exact, Estimator::Kernel];

/// Budgets at which the estimators enumerate, and at which they must mostly sample.
const RUNS: [(Estimator, u64); 6] = [
    (Estimator::Exact, 6000),
    (Estimator::Auto, 6000),
    (Estimator::Kernel, 6000),
    (Estimator::Sampling, 6000),
    (Estimator::Auto, 200),
    (Estimator::Kernel, 200),
];

/// Terms of a coefficient and the set of features that it multiplies.
#[derive(Debug, Clone)]
struct Polynomial(Vec<(f64, usize)>);

impl Polynomial {
    fn at(&self, row: &[f64]) -> f64 {
        let product = |set: usize| {
            (0..PLAYERS).filter(|i| set >> i & 1 == 1).map(|i| row[i]).product::<f64>()
        };
        self.0.iter().map(|&(coefficient, set)| coefficient * product(set)).sum()
    }
}

fn polynomial() -> impl Strategy<Value = Polynomial> {
    prop::collection::vec((-2.0..2.0, 0..1_usize << PLAYERS), 1..8).prop_map(Polynomial)
}

/// Often 0 or 1, so that rows repeat and agree with the explained one.
fn row() -> impl Strategy<Value = Vec<f64>> {
    prop::collection::vec(prop_oneof![Just(0.0), Just(1.0), -2.0..2.0], PLAYERS)
}

fn background() -> impl Strategy<Value = Vec<Vec<f64>>> {
    prop::collection::vec(row(), 1..12).prop_map(|rows| [&rows[..], &rows[..1]].concat())
}

fn table(rows: &[Vec<f64>]) -> Table {
    Table::from_array(Array2::from_shape_vec((rows.len(), PLAYERS), rows.concat()).unwrap())
        .unwrap()
}

/// Three margins of error: two features, or a feature and zero, further apart than this differ.
fn slack(explanation: &Attribution, features: &[usize]) -> f64 {
    1e-9 + 3.0
        * features.iter().map(|&f| explanation.features[f].margin_of_error.unwrap()).sum::<f64>()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn enumeration_is_the_definition(f in polynomial(), rows in background(), row in row()) {
        let data = table(&rows);
        for estimator in ENUMERATING {
            let found = explain(with(estimator), |x| f.at(x), &data, &row);
            assert_close(&found.values(), &brute_force(|x| f.at(x), &data, &row));
            prop_assert!(found.features.iter().all(|feature| feature.std_error == Some(0.0)));
        }
    }

    #[test]
    fn efficiency_holds_at_any_budget(f in polynomial(), rows in background(), row in row(), budget in 121..600_u64) {
        let base = rows.iter().map(|row| f.at(row)).sum::<f64>() / rows.len() as f64;
        for estimator in [Estimator::Auto, Estimator::Sampling, Estimator::Kernel] {
            let found = explain(with(estimator).budget(budget), |x| f.at(x), &table(&rows), &row);
            assert_close(&[found.base, found.values().iter().sum()], &[base, f.at(&row) - base]);
            prop_assert!(found.run.model_rows <= budget);
        }
    }

    #[test]
    fn symmetric_features_get_equal_values(f in polynomial(), rows in background(), mut row in row()) {
        let swapped = |x: &[f64]| [&[x[1], x[0]], &x[2..]].concat();
        let mirrored: Vec<_> = rows.iter().flat_map(|row| [row.clone(), swapped(row)]).collect();
        row[1] = row[0];
        for (estimator, budget) in RUNS {
            let found = explain(with(estimator).budget(budget), |x| f.at(x) + f.at(&swapped(x)), &table(&mirrored), &row);
            prop_assert!((found.values()[0] - found.values()[1]).abs() <= slack(&found, &[0, 1]));
        }
    }

    #[test]
    fn a_dummy_gets_nothing(f in polynomial(), rows in background(), row in row()) {
        let ignoring_last = |x: &[f64]| f.at(&[&x[..PLAYERS - 1], &[1.0]].concat());
        for (estimator, budget) in RUNS {
            let found = explain(with(estimator).budget(budget), ignoring_last, &table(&rows), &row);
            prop_assert!(found.values()[PLAYERS - 1].abs() <= slack(&found, &[PLAYERS - 1]));
        }
    }

    #[test]
    fn values_of_a_sum_add_up(f in polynomial(), g in polynomial(), rows in background(), row in row()) {
        for (estimator, budget) in RUNS {
            let of = |model: &(dyn Fn(&[f64]) -> f64 + Sync)| explain(with(estimator).budget(budget), model, &table(&rows), &row);
            let parts = [of(&|x| f.at(x)), of(&|x| g.at(x)), of(&|x| f.at(x) + g.at(x))];
            for player in 0..PLAYERS {
                let [a, b, sum] = parts.each_ref().map(|part| part.values()[player]);
                prop_assert!((a + b - sum).abs() <= parts.iter().map(|part| slack(part, &[player])).sum());
            }
        }
    }
}
