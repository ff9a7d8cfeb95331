//! The difference between two models on the same rows.

use std::{collections::BTreeMap, sync::Arc};

use ndarray::Array2;
use xai_core::{
    Error, Explainer, Result, Warning, WarningKind,
    review::{Breakdown, Flip, IntervalOver, Measure, ModelChange},
};

use super::{
    gap::samples,
    parts::{self, Part},
    shares::Shares,
};
use crate::{
    estimate::{self, Estimate},
    sample::{Sample, weights_of},
    study::{Study, few_rows_warning},
};

/// How many kinds of flip, the commonest, are split among the features.
const FLIPS_EXPLAINED: usize = 6;

/// The rows whose class changes from one to another.
struct Flipped {
    classes: [usize; 2],
    rows: Vec<usize>,
}

/// `studies` and `explainers` are those of the earlier model and of the later one.
pub fn change(
    studies: [&Study<'_>; 2],
    explainers: [&dyn Explainer; 2],
    most_rows: usize,
) -> Result<ModelChange> {
    let [earlier, study] = studies;
    require_comparable(earlier, study)?;
    let (shared, names) = (study.shared, study.outputs().names());
    let classes = earlier.decisions()?.zip(study.decisions()?);
    let flipped =
        classes.as_ref().map_or_else(Vec::new, |(from, to)| flips(from, to, &shared.weights));

    let all = shared.all_rows();
    let sets = flipped.iter().take(FLIPS_EXPLAINED).map(|flip| &flip.rows[..]);
    let sets = Vec::from_iter([&all[..]].into_iter().chain(sets));
    // The flipped rows cost nothing more if every row is explained.
    let samples =
        samples(study, &sets, if most_rows >= all.len() { usize::MAX } else { most_rows })?;
    let mut explained = Vec::from_iter(samples.iter().flat_map(|own| own.rows.iter().copied()));
    explained.sort_unstable();
    explained.dedup();
    let shares = [
        Shares::of(earlier, explainers[0], &explained)?,
        Shares::of(study, explainers[1], &explained)?,
    ];
    study.charge(shares[0].model_rows + shares[1].model_rows);
    let comparison = Comparison::new(studies, &shares)?;

    let methods = format!("{} and {}", shares[0].method, shares[1].method);
    let settings: [(_, &dyn ToString); 1] = [("shapley_values", &methods)];
    let mut scope =
        study.scope("model-change", &settings, explained.len(), IntervalOver::Population);
    if let Some(noise) = earlier.noise.filter(|_| study.noise.is_none()) {
        let message = noise.message("the comparison with the earlier model has no intervals");
        scope.run.warnings.push(Warning::new(WarningKind::RandomModel, message));
        scope.interval_over = IntervalOver::Withheld;
    }
    scope.run.warnings.extend(few_rows_warning("the comparison", &samples[0].weights));
    scope.run.warnings.extend(shares.iter().flat_map(|own| own.warnings.iter().cloned()));

    let share_where = |is_marked: &dyn Fn(usize) -> bool| {
        comparison.stated(estimate::share(all.iter().map(|&row| is_marked(row)), &shared.weights))
    };
    let mut listed = Vec::new();
    for (place, Flipped { classes: [from, to], rows }) in flipped.iter().enumerate() {
        // Two classes are always spoken of by the second, and more by the one that is now decided on.
        let output = if names.len() == 2 { 1 } else { *to };
        let output = shared.outputs.iter().position(|&own| own == output).unwrap_or(0);
        let sample = samples.get(place + 1);
        let change = sample.map(|sample| comparison.breakdown(rows, sample, output, false));
        let what = format!("the split of the flips from {} to {}", names[*from], names[*to]);
        scope.run.warnings.extend(sample.and_then(|own| few_rows_warning(&what, &own.weights)));
        let positions = rows.iter().map(|&row| shared.positions[row] as u64).collect();
        let share = share_where(&|row| rows.binary_search(&row).is_ok());
        listed.push(Flip::from_parts(
            names[*from].clone(),
            names[*to].clone(),
            positions,
            share,
            change,
        ));
    }

    let outputs = 0..shared.outputs.len();
    let mean_change = |output| {
        let changes = comparison.changes.column(output);
        comparison.stated(Estimate::mean(changes.iter().copied(), &shared.weights).measure())
    };
    Ok(ModelChange::from_parts(
        outputs.clone().map(mean_change).collect(),
        outputs.map(|output| comparison.breakdown(&all, &samples[0], output, true)).collect(),
        classes.as_ref().map(|(from, to)| share_where(&|row| from[row] != to[row])),
        listed,
        scope,
    ))
}

fn require_comparable(earlier: &Study<'_>, later: &Study<'_>) -> Result<()> {
    let [a, b] = [earlier, later].map(|study| (study.outputs(), study.shared));
    let cause = if a.0.scale() != b.0.scale() {
        format!("the earlier one gives a {}, and the later one a {}", a.0.scale(), b.0.scale())
    } else if a.0.names().len() != b.0.names().len() || (a.0.is_classifier() && a.0 != b.0) {
        format!(
            "the earlier one has the outputs {:?}, and the later one {:?}",
            a.0.names(),
            b.0.names()
        )
    } else if a.1.outputs != b.1.outputs {
        "they have different targets".into()
    } else if (&a.1.positions, &a.1.weights) != (&b.1.positions, &b.1.weights) {
        "they need the same rows, with the same weights".into()
    } else {
        return Ok(());
    };
    Err(Error::Unsupported(format!("the two models cannot be compared: {cause}")))
}

/// Each change of class that occurs, the one with most weight first.
fn flips(from: &[usize], to: &[usize], weights: &[f64]) -> Vec<Flipped> {
    let mut found: BTreeMap<[usize; 2], Vec<usize>> = BTreeMap::new();
    for row in (0..from.len()).filter(|&row| from[row] != to[row]) {
        found.entry([from[row], to[row]]).or_default().push(row);
    }
    let weigh = |rows: &[usize]| rows.iter().map(|&row| weights[row]).sum::<f64>();
    let mut found = Vec::from_iter(
        found.into_iter().map(|(classes, rows)| (weigh(&rows), Flipped { classes, rows })),
    );
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().map(|(_, flip)| flip).collect()
}

struct Comparison<'a> {
    studies: [&'a Study<'a>; 2],
    shares: &'a [Shares; 2],
    /// The features of either model.
    features: Vec<Arc<str>>,
    /// Each one's place among the features of each model.
    places: Vec<[Option<usize>; 2]>,
    /// The later scores less the earlier ones: rows × the study's outputs.
    changes: Array2<f64>,
}

impl<'a> Comparison<'a> {
    fn new(studies: [&'a Study<'a>; 2], shares: &'a [Shares; 2]) -> Result<Self> {
        let mut features = shares[1].features.clone();
        features.extend(
            shares[0].features.iter().filter(|own| !shares[1].features.contains(own)).cloned(),
        );
        let place = |name| shares.each_ref().map(|own| own.features.iter().position(|f| f == name));
        let changes = &studies[1].scores()? - &studies[0].scores()?;
        let changes = changes.select(ndarray::Axis(1), &studies[1].shared.outputs);
        Ok(Self {
            studies,
            shares,
            places: features.iter().map(place).collect(),
            features,
            changes,
        })
    }

    fn stated(&self, measure: Measure) -> Measure {
        self.studies[0].stated(self.studies[1].stated(measure))
    }

    /// The mean change of these `rows`, or the mean size of it, split on a `sample` of them.
    fn breakdown(
        &self,
        rows: &[usize],
        sample: &Sample,
        output: usize,
        is_size: bool,
    ) -> Breakdown {
        let (study, [earlier, later]) = (self.studies[1], self.shares);
        let sign = |row: usize| match self.changes[[row, output]] {
            _ if !is_size => 1.0,
            0.0 => 0.0,
            change => change.signum(),
        };
        let totals = rows.iter().map(|&row| sign(row) * self.changes[[row, output]]);
        let total = Estimate::mean(totals, &weights_of(rows, &study.shared.weights));
        // The change of the base is one more part, after those of the features.
        let part = |row: usize, index: usize| {
            let Some(&[before, after]) = self.places.get(index) else {
                return Part {
                    value: sign(row) * (later.bases[output] - earlier.bases[output]),
                    error: 0.0,
                };
            };
            let before = before.map_or((0.0, 0.0), |feature| earlier.get(row, feature, output));
            let after = after.map_or((0.0, 0.0), |feature| later.get(row, feature, output));
            Part {
                value: sign(row) * (after.0 - before.0),
                error: sign(row) * after.1.hypot(before.1),
            }
        };
        let entry = |row: usize| (earlier.entry_of_row[row], later.entry_of_row[row]);
        let means = parts::means(sample, total, self.features.len() + 1, part, entry);
        let mut means = Vec::from_iter(means.into_iter().map(|mean| self.stated(mean.measure())));
        let (name, common) = (&study.outputs().names()[study.shared.outputs[output]], means.pop());
        let features = parts::ranked(&self.features, means.into_iter());
        Breakdown::from_parts(name.clone(), self.stated(total.measure()), common, features)
    }
}
