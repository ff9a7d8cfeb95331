//! The additive surrogate against known models and against enumeration.

use rand::RngExt;
use xai_core::internal::random::StreamKey;
use xai_lime::{
    Column, Error, FnModel, GlobalSurrogate, Kernel, Lime, LimeBuilder, Outputs, Record, Sampling,
    Schema, Surrogate, SurrogateKind, Table, TimeKind, WarningKind, ndarray::ArrayView2,
};

use crate::{explain, regression, uniform};

fn additive() -> LimeBuilder {
    Lime::builder().surrogate(SurrogateKind::Additive)
}

fn mean_over(data: &Table, f: impl Fn(&[f64]) -> f64) -> f64 {
    let weight = |row: usize| data.weights().map_or(1.0, |weights| weights[row]);
    let sum: f64 = (0..data.len()).map(|row| weight(row) * f(data.row(row).cells())).sum();
    sum / (0..data.len()).map(weight).sum::<f64>()
}

fn has_warning(found: &Surrogate, kind: WarningKind) -> bool {
    found.attribution.run.has_warning(kind)
}

/// Every kind of column, with a group of two and with weights.
fn mixed() -> Table {
    const DAY: f64 = 86_400e6;
    let schema = Schema::new([
        Column::continuous("income"),
        Column::categorical("job", ["clerk", "nurse", "pilot"]),
        Column::time("opened", TimeKind::Local),
        Column::continuous("ratio").with_infinities(),
        Column::integer("north"),
        Column::integer("south"),
    ]);
    let cells = |i: usize| {
        [
            [1.5, 2.5, 4.0, f64::NAN, 9.0][i % 5],
            [0.0, 1.0, 2.0, f64::NAN][i % 4],
            (19_000 + 30 * (i % 7)) as f64 * DAY,
            [f64::NEG_INFINITY, 0.5, f64::INFINITY][i % 3],
            f64::from(i % 11 < 3),
            f64::from(i % 11 > 6),
        ]
    };
    let data = Table::from_rows(schema.unwrap(), (0..120).map(cells)).unwrap();
    let weights = Vec::from_iter((0..120).map(|i| 1.0 + f64::from(i % 5) * 0.7));
    data.with_group("region", ["north", "south"]).unwrap().with_weights(weights).unwrap()
}

const PARTS: [fn(&[f64]) -> f64; 5] = [
    |x| if x[0].is_nan() { -3.0 } else { x[0].sqrt() },
    |x| if x[1].is_nan() { 0.7 } else { x[1] * x[1] },
    |x| (x[2] / 86_400e6).sin(),
    |x| x[3].clamp(-2.0, 1.0),
    |x| 2.0 * x[4] - x[5],
];

fn sum_of_parts(x: &[f64]) -> f64 {
    PARTS.iter().map(|part| part(x)).sum()
}

#[test]
fn a_sum_of_steps_is_recovered_exactly_in_every_kind_of_column() {
    let data = mixed();
    let rows = data.select(0..12).unwrap();
    let lime = additive().build(regression(sum_of_parts), &data).unwrap();
    for (row, found) in rows.rows().zip(lime.explain_batch(&rows).unwrap()) {
        assert!(found.warnings().is_empty(), "{found}");
        assert!((found.attribution.base - mean_over(&data, sum_of_parts)).abs() < 1e-9);
        assert!((found.local_prediction - sum_of_parts(row.cells())).abs() < 1e-9);
        let record = Record::new(0, found.clone());
        assert!(record.to_json().starts_with(r#"{"format_version":2"#));
        assert_eq!(Record::from_json(&record.to_json()).unwrap(), record);
        for (feature, part) in found.attribution.features.iter().zip(PARTS) {
            let centred = |cells: &[f64]| part(cells) - mean_over(&data, part);
            assert!((feature.attribution - centred(row.cells())).abs() < 1e-9, "{found}");
            let curves = &found.model.as_additive().unwrap().curves;
            let curve = curves.iter().find(|curve| curve.feature == feature.name).unwrap();
            for (other, value) in data.rows().zip(curve.predict(&data).unwrap()) {
                assert!((value - centred(other.cells())).abs() < 1e-9, "{curve:?}");
            }
        }
    }
}

#[test]
fn a_smooth_sum_is_recovered_even_at_a_value_outside_the_data() {
    let parts: [fn(&[f64]) -> f64; 3] = [|x| 3.0 * x[0], |x| (6.0 * x[1]).sin(), |_| 0.0];
    let (data, row) = (uniform(500, 3), [2.5, 0.31, 0.5]);
    let found = explain(additive(), |x| parts.iter().map(|part| part(x)).sum(), &data, &row);
    assert!(found.fidelity.held_out_r2 > 0.99 && found.warnings().is_empty(), "{found}");
    for (feature, part) in found.attribution.features.iter().zip(parts) {
        let (error, exact) = (feature.std_error.unwrap(), part(&row) - mean_over(&data, part));
        assert!((feature.attribution - exact).abs() < 4.0 * error && error < 0.01, "{found}");
    }
}

/// A smooth number, one that is mostly 0, a category with rare levels, and one that is not used.
fn skewed() -> Table {
    let rows = || 0..40_i32;
    Table::builder()
        .continuous("a", rows().map(|i| f64::from(i).sin()))
        .integer("b", rows().map(|i| (i - 33).max(0)))
        .categorical("c", rows().map(|i| ["p", "q", "r", "s"][(i as usize % 13).saturating_sub(9)]))
        .integer("d", rows().map(|i| i % 2))
        .build()
        .unwrap()
}

fn tangled(x: &[f64]) -> f64 {
    x[0] * (1.0 + x[1] / 2.0) + f64::from(x[2] > 0.0) * (2.0 * x[0]).cos() * 2.0 + x[1] * x[2] / 3.0
}

/// The mean of `tangled` when each of its three columns is the row's with this chance.
fn expected(data: &Table, row: &[f64], chances: [f64; 3]) -> f64 {
    let [a, b, c] = [0, 1, 2].map(|column| {
        let share = (1.0 - chances[column]) / data.len() as f64;
        let others = data.rows().map(|other| (other[column], share));
        Vec::from_iter(others.chain([(row[column], chances[column])]))
    });
    let pairs = a.iter().flat_map(|a| b.iter().map(move |b| (a, b)));
    let term = |a: &(f64, f64), b: &(f64, f64), c: &(f64, f64)| {
        a.1 * b.1 * c.1 * tangled(&[a.0, b.0, c.0])
    };
    pairs.map(|(a, b)| c.iter().map(|c| term(a, b, c)).sum::<f64>()).sum()
}

/// The mean effect of the row's value of each feature, by enumeration.
fn mean_effects(data: &Table, row: &[f64]) -> [f64; 4] {
    let with = |feature: usize, chance| {
        expected(data, row, [0, 1, 2].map(|column| if column == feature { chance } else { 0.5 }))
    };
    [0, 1, 2, 3].map(|feature| with(feature, 1.0) - with(feature, 0.0))
}

#[test]
fn the_intervals_cover_the_enumerated_effects_as_often_as_they_claim() {
    let (data, seeds) = (skewed(), 300);
    let rows = data.select([1, 11, 38]).unwrap();
    let exact = Vec::from_iter(rows.rows().flat_map(|row| mean_effects(&data, row.cells())));
    for samples in [300, 2000] {
        let (mut covered, mut squares) = (vec![0.0; exact.len()], 0.0);
        for seed in 0..seeds {
            let lime = additive().samples(samples).seed(seed).fresh_samples(seed % 2 == 0);
            let found =
                lime.build(regression(tangled), &data).unwrap().explain_batch(&rows).unwrap();
            for (at, feature) in found.iter().flat_map(|one| &one.attribution.features).enumerate()
            {
                let miss = (feature.attribution - exact[at]).abs();
                // A feature with a step that no sample landed on has no interval, and so is missed.
                let Some(margin) = feature.margin_of_error else { continue };
                covered[at] += f64::from(miss <= margin) / seeds as f64;
                squares += (miss / feature.std_error.unwrap()).powi(2);
            }
        }
        let all = covered.iter().sum::<f64>() / covered.len() as f64;
        let ratio = (squares / (seeds as f64 * exact.len() as f64)).sqrt();
        println!("{samples} samples: {all:.3} covered, errors {ratio:.2} times the stated ones");
        // One share of 300 has a standard deviation of 0.013.
        assert!(covered.iter().all(|&share| share > 0.9), "{samples}: {covered:?}");
        assert!((0.93..0.975).contains(&all) && (0.85..1.1).contains(&ratio), "{all}, {ratio}");
    }
}

#[test]
fn the_errors_of_the_steps_are_their_spread_between_seeds() {
    let (data, row, seeds) = (skewed(), [0.3, 2.0, 1.0, 0.0], 200);
    let steps = |seed| {
        let found = explain(additive().samples(2000).seed(seed), tangled, &data, &row);
        let mut curves = found.model.as_additive().unwrap().curves.clone();
        curves.sort_by(|a, b| a.feature.cmp(&b.feature));
        Vec::from_iter(curves.into_iter().flat_map(|curve| curve.steps))
    };
    let runs = Vec::from_iter((0..seeds).map(steps));
    for at in 0..runs[0].len() {
        let mean = |f: &dyn Fn(&xai_lime::CurveStep) -> f64| {
            runs.iter().map(|run| f(&run[at])).sum::<f64>() / seeds as f64
        };
        let centre = mean(&|step| step.value);
        let spread = mean(&|step| (step.value - centre).powi(2));
        let ratio = (spread / mean(&|step| step.std_error.unwrap().powi(2))).sqrt();
        // The spread of 200 values is itself uncertain by 5%.
        assert!((0.8..1.2).contains(&ratio), "{}: {ratio}", runs[0][at].rule);
    }
}

#[test]
fn the_held_out_fit_is_that_of_the_stored_curves_on_new_samples() {
    let (data, row) = (skewed(), [0.3, 0.0, 1.0, 0.0]);
    let found = explain(additive().samples(100_000), tangled, &data, &row);
    let stream = &mut StreamKey::new(0, "new samples").stream();
    let mut cell = |column: usize| {
        if stream.random() {
            row[column]
        } else {
            data.row(stream.random_range(0..data.len()))[column]
        }
    };
    let near = Vec::from_iter((0..40_000).map(|_| [0, 1, 2, 3].map(&mut cell)));
    let near = Table::from_rows(data.schema().clone(), near).unwrap();
    let misses = near.rows().zip(found.model.predict(&near).unwrap());
    let missed: f64 = misses.map(|(x, value)| (tangled(x.cells()) - value).powi(2)).sum();
    let centre = mean_over(&near, tangled);
    let r2 = 1.0 - missed / near.len() as f64 / mean_over(&near, |x| (tangled(x) - centre).powi(2));
    assert!(r2 < 0.9 && (found.fidelity.held_out_r2 - r2).abs() < 0.02, "{r2}\n{found}");
    let own = Table::from_rows(data.schema().clone(), [row]).unwrap();
    assert!((found.model.predict(&own).unwrap()[0] - found.local_prediction).abs() < 1e-12);
}

#[test]
fn a_model_of_interactions_alone_is_warned_of_and_a_line_points_here() {
    let (data, row) = (uniform(400, 6), [0.2, 0.7, 0.4, 0.9, 0.1, 0.6]);
    let parity = |x: &[f64]| x.iter().map(|x| (x - 0.5).signum()).product();
    let found = explain(additive(), parity, &data, &row);
    assert!(
        has_warning(&found, WarningKind::PoorFit) && has_warning(&found, WarningKind::WrongAtRow)
    );
    assert!(found.warnings()[0].message.contains(r#"surrogate="tree""#));

    let sum = |x: &[f64]| x.iter().sum();
    let line = explain(Lime::builder(), sum, &data, &row);
    assert!(line.warnings()[0].message.contains(r#"surrogate="additive""#), "{line}");
    assert!(explain(additive(), sum, &data, &row).warnings().is_empty());
}

#[test]
fn too_few_samples_for_the_steps_give_a_warning_and_no_errors() {
    let data = uniform(100, 40);
    let found = explain(additive().samples(100), |x| x[0], &data, data.row(0).cells());
    assert!(has_warning(&found, WarningKind::FewSamples));
    assert!(found.attribution.features.iter().all(|feature| feature.std_error.is_none()));
}

#[test]
fn thousands_of_levels_share_a_step_but_the_rows_own_has_one() {
    let levels = Vec::from_iter((0..3001).map(|level| level.to_string()));
    let schema = Schema::new([Column::categorical("zip", levels)]).unwrap();
    let data = Table::from_rows(schema, (0..3000).map(|level| [f64::from(level)])).unwrap();
    for (level, is_unseen) in [(7.0, false), (3000.0, true)] {
        let found = explain(additive(), move |x| f64::from(x[0] == level), &data, &[level]);
        let exact = 1.0 - mean_over(&data, |x| f64::from(x[0] == level));
        assert!((found.attribution.values()[0] - exact).abs() < 1e-9, "{found}");
        assert_eq!(found.model.as_additive().unwrap().curves[0].steps.len(), 1);
        assert_eq!(has_warning(&found, WarningKind::UnseenValue), is_unseen);
    }
}

#[test]
fn the_attributions_of_all_classes_cancel() {
    let model =
        FnModel::new(Outputs::probabilities(["a", "b", "c"]), |rows: ArrayView2<'_, f64>| {
            let chances = |a: f64, b: f64| [a, (1.0 - a) * b, (1.0 - a) * (1.0 - b)];
            Vec::from_iter(rows.rows().into_iter().map(|x| chances(x[0], x[1])))
        });
    let data = uniform(200, 2);
    let lime = additive().build(model, &data).unwrap();
    let classes = lime.explain_all_outputs(&data.select([0]).unwrap()).unwrap().remove(0);
    for feature in 0..2 {
        let sum: f64 = classes.iter().map(|class| class.attribution.values()[feature]).sum();
        assert!(sum.abs() < 0.1 * classes[1].attribution.features[feature].std_error.unwrap());
    }
    assert!(
        (classes[0].attribution.values()[0] - (data.row(0)[0] - mean_over(&data, |x| x[0]))).abs()
            < 0.005
    );
}

#[test]
fn the_first_of_two_classes_gets_the_fit_that_it_would_get_alone() {
    let (data, second) = (uniform(200, 2), |x: &[f64]| x[0] * x[1]);
    let model = FnModel::new(Outputs::probabilities(["a", "b"]), |rows: ArrayView2<'_, f64>| {
        &rows.column(0) * &rows.column(1)
    });
    let lime = additive().build(model, &data).unwrap();
    let first = lime.explain_all_outputs(&data.select([0]).unwrap()).unwrap().remove(0).remove(0);
    let alone = explain(additive(), |x| 1.0 - second(x), &data, data.row(0).cells());
    let figures = |found: &Surrogate| {
        let shares = found.attribution.features.iter();
        let shares = shares.flat_map(|share| [share.attribution, share.std_error.unwrap()]);
        Vec::from_iter(shares.chain([found.attribution.base, found.fidelity.held_out_r2]))
    };
    assert!(figures(&first).iter().zip(figures(&alone)).all(|(a, b)| (a - b).abs() < 1e-12));
}

#[test]
fn given_edges_become_the_steps_and_a_saved_explainer_gives_the_same_bits() {
    let (data, step) = (uniform(200, 2), |x: &[f64]| f64::from(x[0] > 0.37));
    let settings = additive().sampling(Sampling::Edges([("x0".into(), vec![0.37])].into()));
    let (lime, mut saved) = (settings.build(regression(step), &data).unwrap(), Vec::new());
    let found = lime.explain([0.9, 0.5]).unwrap();
    assert!(found.fidelity.held_out_rmse < 1e-9, "{found}");
    lime.save(&mut saved).unwrap();
    assert_eq!(
        Lime::load(&saved[..], regression(step)).unwrap().explain([0.9, 0.5]).unwrap(),
        found
    );
}

#[test]
fn settings_that_it_cannot_honour_are_refused() {
    let (data, model) = (uniform(3000, 2), regression(|x| x[0]));
    let edges =
        Sampling::Edges([("x0".into(), (1..300).map(|i| f64::from(i) / 300.0).collect())].into());
    for (settings, cause) in [
        (additive().sampling(Sampling::Gaussian), "Gaussian"),
        (additive().kernel_width(1.0), "kernel_width"),
        (additive().kernel(Kernel::Laplace), "kernel"),
        (additive().sampling(edges).samples(100_000), "at most 250"),
    ] {
        let refusal = settings.build(&model, &data).err().unwrap().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
    let global = GlobalSurrogate::builder().surrogate(SurrogateKind::Additive);
    assert!(matches!(global.fit(&model, &data, &data), Err(Error::Unsupported(_))));
}
