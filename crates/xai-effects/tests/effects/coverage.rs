//! Simulations of how often each kind of 95% interval holds the true figure.
//!
//! Each runs once on rows of equal weight, and once on a survey that takes half as many of the rows with
//! a positive last column, and gives those twice the weight.

use std::{collections::BTreeMap, f64::consts::PI};

use rand::RngExt;
use rayon::prelude::*;
use xai_core::internal::random::Stream;
use xai_effects::{
    Effects, Grouping, Outputs, Sweep, Table,
    review::{Loss, Measure},
};
use xai_shap::Shap;

use crate::world::{classifier, named, normal, normals, of_rows, regression, sigmoid, stream};

const TRIALS: u64 = 1000;

/// What an interval is of, the interval, and the true figure.
type Outcome = (&'static str, Measure, f64);

fn survey(rows: usize, correlation: f64, is_weighted: bool, stream: &mut Stream) -> Table {
    if !is_weighted {
        return normals(rows, correlation, stream);
    }
    let all = normals(2 * rows, correlation, stream);
    let kept = (0..all.len()).filter(|&row| all.row(row)[2] < 0.0 || stream.random()).take(rows);
    let data = all.select(kept).unwrap();
    let weights = Vec::from_iter(data.rows().map(|row| if row[2] < 0.0 { 1.0 } else { 2.0 }));
    data.with_weights(weights).unwrap()
}

fn simulate(rows: usize, correlation: f64, trial: impl Fn(u64, Table) -> Vec<Outcome> + Sync) {
    let mut misses = Vec::new();
    for is_weighted in [false, true] {
        let run = |seed| trial(seed, survey(rows, correlation, is_weighted, &mut stream(seed)));
        let outcomes: Vec<Outcome> = (0..TRIALS).into_par_iter().flat_map(run).collect();
        let mut held = BTreeMap::new();
        for (what, measure, truth) in outcomes {
            let holds = measure.interval.is_some_and(|(low, high)| (low..=high).contains(&truth));
            *held.entry(what).or_insert(0.0) += f64::from(holds) / TRIALS as f64;
        }
        println!("weighted: {is_weighted}, {held:.3?}");
        misses.extend(held.into_iter().filter(|(_, share)| !(0.92..=0.98).contains(share)));
    }
    assert!(misses.is_empty(), "{misses:?}");
}

#[test]
fn partial_dependence_on_a_sample() {
    simulate(300, 0.5, |seed, data| {
        let at_one = |budget| {
            let effects = Effects::builder().seed(seed).budget(budget).individual(0);
            let effects = effects.build(classifier(|x| sigmoid(x[0] + x[1] + 2.0 * x[2])), &data);
            effects.unwrap().partial_dependence(Sweep::new("x0").at([1.0])).unwrap().values[0][1]
        };
        vec![("dependence", at_one(150), at_one(300).value)]
    });
}

#[test]
fn accumulated_effects() {
    // The mean slope of x0 · (x1 + x2) in a step is 0.6 times the mean of x0 there. By symmetry, the two
    // steps are -size and size, and the rows' mean height is size · (mean - 1).
    let mean = (1.0 - (-0.5_f64).exp()) / (2.0 * PI).sqrt() / 0.341_344_746_068_543;
    let size = 0.6 * mean;
    simulate(500, 0.6, |seed, data| {
        let curve = |budget| {
            let effects = Effects::builder().seed(seed).budget(budget);
            let effects = effects.build(regression(|x| x[0] * (x[1] + x[2])), &data).unwrap();
            effects.accumulated_effects(Sweep::new("x0").at([-1.0, 0.0, 1.0])).unwrap().values
        };
        let (whole, sampled) = (curve(10_000), curve(300));
        vec![
            ("end", whole[0][0], size * (1.0 - mean)),
            ("middle", whole[1][0], -size * mean),
            ("end of a sample", sampled[2][0], size * (1.0 - mean)),
        ]
    });
}

#[test]
fn importance() {
    simulate(600, 0.5, |seed, data| {
        let noise = &mut stream(seed + TRIALS);
        let labels = Vec::from_iter(data.rows().map(|x| 2.0 * x[0] + x[2] + normal(noise)));
        let of_line = |budget| {
            let effects = Effects::builder().seed(seed).budget(budget);
            let effects = effects.build(regression(|x| 2.0 * x[0] + x[2]), &data).unwrap();
            effects.importance(labels.clone()).unwrap()
        };
        let (whole, sampled) = (of_line(100_000), of_line(1200));
        let effects = Effects::builder().seed(seed).loss(Loss::ErrorRate);
        let effects = effects.build(classifier(|x| sigmoid(x[0])), &data).unwrap();
        let errors = effects.importance(data.rows().map(|x| f64::from(x[1] > 0.0))).unwrap();
        // Two normals of correlation 0.5 differ in sign a third of the time.
        vec![
            ("rise", named(&whole.features, "x0"), 8.0),
            ("rise on a sample", named(&sampled.features, "x2"), 2.0),
            ("loss", whole.model_loss, 1.0),
            ("rise in errors", named(&errors.features, "x0"), 1.0 / 6.0),
            ("error rate", errors.model_loss, 1.0 / 3.0),
        ]
    });
}

#[test]
fn interaction_strength() {
    simulate(600, 0.0, |seed, data| {
        let model = regression(|x| 3.0 * x[0] + 2.0 * x[0] * x[2] + x[1]);
        let found = Effects::builder().seed(seed).build(model, &data).unwrap();
        let found = found.interaction_strength().unwrap();
        vec![
            ("total", found.features[0].total, 13_f64.sqrt()),
            ("interacting", found.features[0].interacting, 2.0),
            ("pair", found.pairs[0].strength, 2.0),
        ]
    });
}

#[test]
fn gaps_between_groups() {
    // The groups are the signs of x1, whose means of x0 differ by this much.
    let gap = 0.5 * 2.0 * (2.0 / PI).sqrt();
    simulate(200, 0.5, |seed, data| {
        let model = of_rows(Outputs::margins(["no", "yes"]), |x| x[0] + x[0].signum() * x[2].abs());
        // Against this one row, x0 and x2 share the gap in their product equally.
        let reference = Table::from_rows(data.schema().clone(), [[1.0, 0.0, 0.0]]).unwrap();
        let shap = Shap::new(&model, &reference).unwrap();
        let by = Grouping::new("sign", data.rows().map(|x| x[1].signum())).group(1.0);
        let effects = Effects::builder().seed(seed).target("yes").build(&model, &data).unwrap();
        let [whole, sampled] =
            [200, 80].map(|most| effects.group_gaps(&by, &shap, most).unwrap().remove(0));
        // The mean sign of x0 differs by 2/3 between the groups, and the mean size of x2 is √(2/π).
        let interaction = 2.0 / 3.0 * (2.0 / PI).sqrt();
        vec![
            ("gap", whole.gaps[0].total, gap + interaction),
            ("part", named(&whole.gaps[0].features, "x0"), gap + interaction / 2.0),
            ("part on a sample", named(&sampled.gaps[0].features, "x2"), interaction / 2.0),
            ("share decided", whole.groups[0].decisions[0], 2.0 / 3.0),
            ("gap in decisions", whole.decision_gaps[0], 1.0 / 3.0),
        ]
    });
}

#[test]
fn changes_between_models() {
    simulate(200, 0.0, |seed, data| {
        let margin = |score| of_rows(Outputs::margins(["no", "yes"]), score);
        let (old, new) = (margin(|x| x[0]), margin(|x| x[1] + x[2]));
        let reference = Table::from_rows(data.schema().clone(), [[0.0; 3]]).unwrap();
        let shaps = [&old, &new].map(|model| Shap::new(model, &reference).unwrap());
        let builder = Effects::builder().seed(seed).target("yes");
        let [old, new] = [&old, &new].map(|model| builder.clone().build(model, &data).unwrap());
        let [whole, sampled] =
            [200, 120].map(|most| new.model_change(&old, [&shaps[0], &shaps[1]], most).unwrap());
        let risen = whole.flips.iter().find(|flip| &*flip.to == "yes").unwrap();
        // The change is a normal of variance 3, to which each column adds a third.
        let size = (6.0 / PI).sqrt();
        vec![
            ("mean change", whole.mean_changes[0], 0.0),
            ("size", whole.sizes[0].total, size),
            ("part of the size", named(&whole.sizes[0].features, "x2"), size / 3.0),
            ("part on a sample", named(&sampled.sizes[0].features, "x2"), size / 3.0),
            ("flipped", whole.flipped.unwrap(), 0.5),
            (
                "part of a flip",
                named(&risen.change.as_ref().unwrap().features, "x0"),
                (2.0 / PI).sqrt(),
            ),
        ]
    });
}

#[test]
fn parts_from_sampled_shapley_values_of_repeated_rows() {
    // There are only eight different rows, so the errors of their values do not average out.
    let model = regression(|x| x[0] * x[1] + x[1] * x[2] + x[0]);
    let reference = normals(200, 0.0, &mut stream(2 * TRIALS));
    let exact = Shap::new(&model, &reference).unwrap();
    let corners =
        (0..8).map(|corner| [1, 2, 4].map(|bit| if corner & bit > 0 { 1.0 } else { -1.0 }));
    let corners = Table::from_rows(reference.schema().clone(), corners).unwrap();
    let values = exact.explain_batch(&corners).unwrap();
    let of_corner = |corner: usize| values[corner].features[1].attribution * corners.row(corner)[0];
    let truth = (0..8).map(of_corner).sum::<f64>() / 4.0;
    simulate(400, 0.0, |seed, data| {
        let mut signs = Table::from_array(data.values().mapv(f64::signum)).unwrap();
        if let Some(weights) = data.weights() {
            signs = signs.with_weights(weights.to_vec()).unwrap();
        }
        let shap = Shap::builder().seed(seed).budget(65).build(&model, &reference).unwrap();
        let by = Grouping::of_column(&signs, "x0").unwrap().group(1.0);
        let gaps = Effects::new(&model, &signs).unwrap().group_gaps(&by, &shap, 400).unwrap();
        vec![("part", named(&gaps[0].gaps[0].features, "x1"), truth)]
    });
}
