//! Permutation importance and the strength of interactions, against closed forms.

use xai_effects::{Effects, Table, Value, WarningKind, review::Loss};

use crate::world::{assert_fails, assert_near, classifier, named, normals, regression, stream};

#[test]
fn a_group_is_shuffled_as_one_feature() {
    // Shuffling a term of a line adds twice its variance to the squared error.
    let data = normals(20_000, 0.9, &mut stream(0));
    let labels = Vec::from_iter(data.rows().map(|x| x[0] - x[1]));
    let rises = |data: &Table| {
        let effects = Effects::new(regression(|x| x[0] - x[1]), data).unwrap();
        effects.importance(labels.clone()).unwrap().features
    };
    assert_near(named(&rises(&data), "x0").value, 2.0, 0.06);
    assert_eq!(named(&rises(&data), "x2").interval, Some((0.0, 0.0)));
    let grouped = rises(&data.clone().with_group("both", ["x0", "x1"]).unwrap());
    assert_near(named(&grouped, "both").value, 0.4, 0.012);
}

#[test]
fn each_loss_of_a_classifier_is_what_its_name_says() {
    let data = Table::builder().continuous("p", [0.2, 0.4, 0.9, 0.6]).build().unwrap();
    let losses = |builder: xai_effects::EffectsBuilder| {
        let effects = builder.build(classifier(|x| x[0]), &data).unwrap();
        let found = effects.importance(["no", "yes", "yes", "yes"]).unwrap();
        [found.model_loss.value, found.constant_loss.value]
    };
    let entropy = -(0.25 * 0.25_f64.ln() + 0.75 * 0.75_f64.ln());
    for (builder, expected) in [
        (Effects::builder(), [-(0.8 * 0.4 * 0.9 * 0.6_f64).ln() / 4.0, entropy]),
        (Effects::builder().loss(Loss::SquaredError), [0.57 / 4.0, 0.1875]),
        (Effects::builder().loss(Loss::ErrorRate), [0.25, 0.25]),
        (Effects::builder().loss(Loss::ErrorRate).cutoff(0.3), [0.0, 0.25]),
    ] {
        losses(builder).iter().zip(expected).for_each(|(&x, y)| assert_near(x, y, 1e-12));
    }
}

#[test]
fn labels_that_do_not_fit_are_refused_or_warned_of() {
    let data = Table::builder().continuous("p", [0.1, 0.9]).build().unwrap();
    let effects = Effects::new(classifier(|x| x[0]), &data).unwrap();
    assert_fails(effects.importance(["no"]), "the number of labels is 1");
    assert_fails(effects.importance(["no", "maybe"]), "row 1: its label is maybe");
    assert_fails(effects.importance([Value::Missing, 1.0.into()]), "row 0: its label is missing");
    assert!(effects.importance([1.0, 0.0]).unwrap().scope.run.has_warning(WarningKind::PoorFit));
    assert!(!effects.importance([0.0, 1.0]).unwrap().scope.run.has_warning(WarningKind::PoorFit));
    let effects = Effects::builder().loss(Loss::LogLoss).build(regression(|x| x[0]), &data);
    assert_fails(effects.unwrap().importance([0.0, 1.0]), "loss is the log loss");
}

#[test]
fn strengths_are_the_spreads_of_the_models_terms() {
    let data = normals(30_000, 0.0, &mut stream(1));
    let effects =
        Effects::new(regression(|x| 3.0 * x[0] + 2.0 * x[0] * x[1] + x[2]), &data).unwrap();
    let found = effects.interaction_strength().unwrap();
    let expected = [("x0", 13_f64.sqrt(), 2.0), ("x1", 2.0, 2.0), ("x2", 1.0, 0.0)];
    for (own, (name, total, interacting)) in found.features.iter().zip(expected) {
        assert_eq!(&*own.feature, name);
        assert_near(own.total.value, total, 0.03 * total);
        assert_near(own.interacting.value, interacting, 0.03 * interacting + 1e-12);
    }
    assert_eq!(found.pairs[0].features, ["x0".into(), "x1".into()]);
    assert_near(found.pairs[0].strength.value, 2.0, 0.06);
    assert!(found.pairs[1].strength.value < 1e-12);
}

#[test]
fn correlation_is_not_taken_for_an_interaction() {
    let data = normals(500, 0.95, &mut stream(2));
    let effects = Effects::new(regression(|x| x[0].sin() + x[1].exp()), &data).unwrap();
    assert!(effects.interaction_strength().unwrap().pairs[0].strength.value < 1e-12);
}
