//! Trees behind a link are sampled. Scoring their coalitions from the trees must equal calling them.

use xai_core::{FnModel, Link, Model, Outputs, Stop, TreeEnsemble, TreeLink};
use xai_shap::Shap;

use crate::{assert_close, random::Random};

#[test]
fn coalitions_that_are_scored_from_the_trees_give_the_values_of_calling_them() {
    let mut stops = Vec::new();
    for seed in 0..60 {
        let mut random = Random::new(seed);
        let schema = random.schema([8, 13, 30][seed as usize % 3]);
        let plain = random.ensemble(&schema, 6);
        let (outputs, link, scale) = match (plain.base().len(), seed % 2) {
            (1, parity) => (
                Outputs::probabilities(["no", "yes"]),
                TreeLink::Sigmoid { scale: 1.5 },
                [Link::Identity, Link::Logit][parity as usize],
            ),
            (2, 0) => (Outputs::probabilities(["no", "yes"]), TreeLink::Softmax, Link::Identity),
            _ => (plain.outputs().clone(), TreeLink::Exp, Link::Identity),
        };
        let model = TreeEnsemble::new(
            schema.clone(),
            outputs.clone(),
            link,
            plain.base().into(),
            plain.trees().into(),
        )
        .unwrap();
        let called = FnModel::new(outputs, |rows| model.predict(rows).unwrap());
        let (data, rows) = (random.table(&schema, 6), random.table(&schema, 2));
        let settings = Shap::builder().budget([2500, 20_000][seed as usize / 3 % 2]).link(scale);
        let found =
            settings.clone().build(&model, &data).unwrap().explain_all_outputs(&rows).unwrap();
        let expected = settings.build(&called, &data).unwrap().explain_all_outputs(&rows).unwrap();
        for (found, expected) in found.iter().flatten().zip(expected.iter().flatten()) {
            assert_eq!(
                (found.run.stop, found.run.model_rows),
                (expected.run.stop, expected.run.model_rows)
            );
            // Along a walk, the leaves are rounded to a billionth of the trees' range.
            let tolerance = if found.run.stop == Stop::Exact { 1e-12 } else { 1e-7 };
            assert_close(&found.values(), &expected.values(), tolerance);
            for (found, expected) in found.features.iter().zip(&expected.features) {
                assert_close(
                    &[found.std_error.unwrap()],
                    &[expected.std_error.unwrap()],
                    tolerance,
                );
                assert!(
                    expected.attribution != 0.0 || found.attribution.abs() < 1e-14,
                    "{seed}: {found:?}"
                );
            }
            stops.push(found.run.stop);
        }
    }
    assert!(stops.contains(&Stop::Exact) && stops.contains(&Stop::BudgetSpent));
}
